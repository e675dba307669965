package picture

import (
	"bytes"
	"crypto/sha256"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// The two parsers are called directly, since Decode would turn a panic into an error.

func FuzzNetpbm(f *testing.F) {
	f.Add([]byte("P5 2 1 255\n\n "))
	f.Add([]byte("P3\n# c\n1 1 65535 5 0 1"))
	f.Fuzz(func(t *testing.T, content []byte) {
		config, _, err := image.DecodeConfig(bytes.NewReader(content))
		if !bytes.HasPrefix(content, []byte("P")) || checkHeader(config, err, len(content)) != nil {
			return
		}
		if decoded, err := decodeNetpbm(bytes.NewReader(content)); err == nil && !decoded.(interface{ Opaque() bool }).Opaque() {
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

func TestProgressiveWithRestarts(t *testing.T) {
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	want, err := Decode(read("plain.jpg"))
	if err != nil {
		t.Fatal(err)
	}
	// apart.jpg is plain.jpg through jpegtran -restart 2B, with a DC scan for each component.
	for _, name := range []string{"rows.jpg", "blocks.jpg", "apart.jpg"} {
		content := read(name)
		if got, err := Decode(content); err != nil || !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%s has other pixels than the plain picture: %v", name, err)
		}
		for cut := 2; cut < len(content)-2; cut += 7 {
			if _, err := Decode(content[:cut]); err == nil {
				t.Errorf("%s cut to %d bytes was taken for whole", name, cut)
			}
		}
	}
}

func TestSixteenBits(t *testing.T) {
	encoded := func(values ...uint16) string {
		deep := image.NewGray16(image.Rect(0, 0, len(values), 1))
		for x, value := range values {
			deep.SetGray16(x, 0, color.Gray16{Y: value})
		}
		var out strings.Builder
		if err := png.Encode(&out, deep); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for name, c := range map[string]struct {
		content   string
		grey      [3]uint8
		stretched bool
	}{
		"narrow":     {encoded(8000, 8020, 8100), [3]uint8{0, 51, 255}, true},
		"narrow PGM": {"P2 3 1 65535 8000 8020 8100", [3]uint8{0, 51, 255}, true},
		"wide":       {encoded(0x1000, 0x2080, 0x8000), [3]uint8{0x10, 0x20, 0x80}, false},
		"12-bit PGM": {"P2 3 1 4095 0 819 4095", [3]uint8{0, 51, 255}, false},
		"flat":       {encoded(0x1f00, 0x1f00, 0x1f00), [3]uint8{0x1f, 0x1f, 0x1f}, false},
	} {
		set := Files([]string{"a"}, "", fstest.MapFS{"a": {Data: []byte(c.content)}}.Open)
		got, err := set.Image(0)
		if err != nil || [3]uint8{got.Pix[0], got.Pix[4], got.Pix[8]} != c.grey {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		digest, _ := set.Digest(0)
		if (digest != sha256.Sum256([]byte(c.content))) != c.stretched || (set.Warning() != "") != c.stretched {
			t.Errorf("%s: the digest must change, with a warning, just if it is stretched; got %q", name, set.Warning())
		}
	}
}
