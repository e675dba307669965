package picture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
)

func init() {
	for _, magic := range []string{"P2", "P3", "P5", "P6"} {
		image.RegisterFormat("netpbm", magic, decodeNetpbm, func(r io.Reader) (image.Config, error) {
			h, err := readNetpbmHeader(bufio.NewReader(r))
			config := image.Config{ColorModel: color.NRGBAModel, Width: h.width, Height: h.height}
			if h.white > 255 {
				config.ColorModel = color.NRGBA64Model
			}
			return config, err
		})
	}
}

type netpbmHeader struct {
	width, height, white, channels int
	plain                          bool // samples are decimal text
}

var errNetpbm = errors.New("a number of the PGM or PPM file is not valid")

func readNetpbmHeader(r *bufio.Reader) (h netpbmHeader, err error) {
	var magic [2]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return h, err
	}
	h.plain, h.channels = magic[1] <= '3', 1
	if magic[1] == '3' || magic[1] == '6' {
		h.channels = 3
	}
	for _, field := range []*int{&h.width, &h.height, &h.white} {
		if *field, err = readDecimal(r); err != nil {
			return h, err
		}
	}
	if h.white < 1 || h.white > 65535 {
		return h, errNetpbm
	}
	return h, nil
}

// readDecimal skips space and comments, and reads a number and the one byte that
// ends it. The byte after that may be a pixel, whatever it looks like.
func readDecimal(r *bufio.Reader) (int, error) {
	n, digits, inComment := 0, 0, false
	for {
		b, err := r.ReadByte()
		switch {
		case err == io.EOF && digits > 0:
			return n, nil
		case err != nil:
			return 0, err
		case b == '#' || inComment && b != '\n' && b != '\r':
			inComment = true
		case b >= '0' && b <= '9' && digits < 10:
			n, digits = 10*n+int(b-'0'), digits+1
		case b != ' ' && (b < '\t' || b > '\r'):
			return 0, errNetpbm
		case digits > 0:
			return n, nil
		default:
			inComment = false
		}
	}
}

func (h netpbmHeader) sample(r *bufio.Reader) (int, error) {
	if h.plain {
		return readDecimal(r)
	}
	high, err := r.ReadByte()
	if h.white < 256 || err != nil {
		return int(high), err
	}
	low, err := r.ReadByte()
	return int(high)<<8 | int(low), err
}

// deepNetpbm is a picture of more than 8 bits, together with its nearest 8-bit values.
type deepNetpbm struct {
	*image.NRGBA64
	rounded *image.NRGBA
}

// decodeNetpbm grows the picture as samples arrive, so a false header costs nothing.
func decodeNetpbm(source io.Reader) (image.Image, error) {
	r := bufio.NewReader(source)
	h, err := readNetpbmHeader(r)
	if err != nil {
		return nil, err
	}
	var pix, deep []uint8
	for range h.width * h.height {
		pixel := [3]int{}
		for c := range h.channels {
			v, err := h.sample(r)
			if err != nil {
				return nil, err
			}
			pixel[c] = min(v, h.white)
		}
		if h.channels == 1 {
			pixel[1], pixel[2] = pixel[0], pixel[0]
		}
		for _, v := range [4]int{pixel[0], pixel[1], pixel[2], h.white} {
			if pix = append(pix, uint8((v*255+h.white/2)/h.white)); h.white > 255 {
				deep = binary.BigEndian.AppendUint16(deep, uint16(v*0xffff/h.white))
			}
		}
	}
	rounded := &image.NRGBA{Pix: pix, Stride: 4 * h.width, Rect: image.Rect(0, 0, h.width, h.height)}
	if deep == nil {
		return rounded, nil
	}
	return deepNetpbm{&image.NRGBA64{Pix: deep, Stride: 8 * h.width, Rect: rounded.Rect}, rounded}, nil
}
