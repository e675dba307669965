package picture

import (
	"bytes"
	"image"
	"testing"
)

// The two parsers are called directly, since Decode would turn a panic into an error.

func FuzzNetpbm(f *testing.F) {
	f.Add([]byte("P5 2 1 255\n\n "))
	f.Add([]byte("P3\n# c\n1 1 65535 5 0 1"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if !bytes.HasPrefix(content, []byte("P")) || checkHeader(content) != nil {
			return
		}
		if decoded, err := decodeNetpbm(bytes.NewReader(content)); err == nil && !decoded.(*image.NRGBA).Opaque() {
			t.Error("a picture with pixels missing")
		}
	})
}

const turnedRight = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"

var carriers = []string{"", "\xff\xd8\xff\xe0\x00\x02\xff\xe1\x00\x1eExif\x00\x00", "\x89PNG\r\n\x1a\n\x00\x00\x00\x16eXIf", "RIFF....WEBPVP8X\x01\x00\x00\x00..EXIF\x16\x00\x00\x00"}

func TestOrientation(t *testing.T) {
	for _, carrier := range carriers {
		if got := orientation([]byte(carrier + turnedRight)); got != 6 {
			t.Errorf("%q: got %d", carrier, got)
		}
	}
}

func FuzzOrientation(f *testing.F) {
	for _, carrier := range carriers {
		f.Add([]byte(carrier + turnedRight))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if turned := upright(image.NewNRGBA(image.Rect(0, 0, 2, 1)), orientation(content)); len(turned.Pix) != 8 {
			t.Errorf("turning gave %v", turned.Rect)
		}
	})
}
