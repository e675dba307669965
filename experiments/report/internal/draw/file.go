// Package draw makes figures for print with gonum/plot.
package draw

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"ranklab/internal/safetext"
)

const printDPI = 300

// Picture is a figure that has been laid out.
type Picture struct {
	width, height vg.Length
	paint         func(draw.Canvas)
}

// SVG returns the picture, with a description in its metadata.
func (p Picture) SVG(description string) ([]byte, error) {
	canvas := vgsvg.New(p.width, p.height)
	content, err := p.render(canvas)
	// gonum/plot names one font, which many machines lack; the others share its widths.
	content = bytes.ReplaceAll(content, []byte(`style="font-family:Liberation Sans`), []byte(`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif`))
	return bytes.Replace(content, []byte("<g "), []byte("<desc>"+html.EscapeString(clean(description))+"</desc>\n<g "), 1), err
}

// PNG returns the picture at print resolution, with a description in its metadata.
func (p Picture) PNG(description string) ([]byte, error) {
	const headerEnd = 8 + 25 // the signature and IHDR
	content, err := p.render(vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(printDPI))})
	if err != nil {
		return nil, err
	}
	perMetre := binary.BigEndian.AppendUint32(nil, printDPI*10000/254)
	return slices.Concat(content[:headerEnd], pngChunk("pHYs", slices.Concat(perMetre, perMetre, []byte{1})),
		pngChunk("iTXt", []byte("Description\x00\x00\x00\x00\x00"+clean(description))), content[headerEnd:]), nil
}

func pngChunk(kind string, content []byte) []byte {
	body := append([]byte(kind), content...)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}

var pdfTrailer = regexp.MustCompile(`trailer\s*<<([^>]*/Info (\d+) 0 R[^>]*)>>\s*startxref\s*(\d+)\s*%%EOF\s*$`)

// PDF returns the picture, with a description as its subject. vgpdf offers no
// metadata, so that is added as an incremental update of the Info object.
func (p Picture) PDF(description string) ([]byte, error) {
	content, err := p.render(outlinedPDF{vgpdf.New(p.width, p.height)})
	if err != nil {
		return nil, err
	}
	trailer := pdfTrailer.FindSubmatch(content)
	if trailer == nil {
		return nil, errors.New("the PDF has no trailer")
	}
	subject, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune("\ufeff"+clean(description))))
	info := fmt.Sprintf("%s 0 obj\n<< /Creator (ranklab) /Subject <%X> >>\nendobj\n", trailer[2], subject)
	return fmt.Appendf(content, "%sxref\n0 1\n0000000000 65535 f \n%s 1\n%010d 00000 n \ntrailer\n<<%s/Prev %s\n>>\nstartxref\n%d\n%%%%EOF\n",
		info, trailer[2], len(content), trailer[1], trailer[3], len(content)+len(info)), nil
}

func (p Picture) render(canvas vg.CanvasWriterTo) (content []byte, err error) {
	defer func() { // gonum/plot panics when it cannot prepare a font
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot draw the figure: %v", cause)
		}
	}()
	p.paint(draw.New(canvas))
	var b bytes.Buffer
	_, err = canvas.WriteTo(&b)
	return b.Bytes(), err
}

// clean also removes the two characters that are valid UTF-8 but not valid XML.
func clean(text string) string {
	return strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").Replace(safetext.Lines(text))
}

func cleanLine(text string) string { return clean(safetext.Line(text)) }
