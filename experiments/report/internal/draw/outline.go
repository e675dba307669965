package draw

import (
	"image"
	"image/color"
	"strings"
	"unicode"

	"github.com/disintegration/imaging"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// outlinedPDF draws text that is not ASCII as shapes, because vgpdf embeds fonts
// in an 8-bit encoding that would garble α, β and ±.
type outlinedPDF struct{ *vgpdf.Canvas }

// DrawImage makes up for vgpdf, which turns the page's y axis round and images with it.
func (c outlinedPDF) DrawImage(place vg.Rectangle, picture image.Image) {
	c.Canvas.DrawImage(place, imaging.FlipV(picture))
}

// SetColor makes up for vgpdf, which takes a translucent colour's premultiplied values for
// its plain ones, and so turns it grey.
func (c outlinedPDF) SetColor(ink color.Color) {
	if tint, translucent := ink.(color.NRGBA); translucent {
		ink = color.RGBA(tint)
	}
	c.Canvas.SetColor(ink)
}

func (c outlinedPDF) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	var buffer sfnt.Buffer
	var path vg.Path
	em := fixed.I(int(face.Face.UnitsPerEm()))
	unit := face.Font.Size / vg.Length(em)
	for _, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r) // zero is the font's sign for a missing one
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		var last vg.Point
		for _, segment := range segments {
			var p [3]vg.Point
			for i, arg := range segment.Args {
				p[i] = vg.Point{X: at.X + vg.Length(arg.X)*unit, Y: at.Y - vg.Length(arg.Y)*unit}
			}
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
				last = p[0]
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
				last = p[0]
			default: // TrueType curves are quadratic, and PDF's are cubic
				path.CubeTo(last.Add(p[0].Sub(last).Scale(2.0/3)), p[1].Add(p[0].Sub(p[1]).Scale(2.0/3)), p[1])
				last = p[1]
			}
		}
		at.X += face.Width(string(r))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
