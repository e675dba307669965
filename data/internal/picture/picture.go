// Package picture decodes image files to upright, opaque RGB.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"path"
	"slices"
	"strings"

	"github.com/disintegration/imaging" // also registers JPEG, PNG, BMP and TIFF
	_ "golang.org/x/image/webp"         // registers WebP

	"ranklab/data/internal/format/array"
)

// The limits on one picture.
const (
	MaxPixels = 1 << 27
	MaxBytes  = 1 << 29
)

var endings = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".pgm", ".ppm", ".pnm", ".tif", ".tiff", ".webp", ".gif"}

// HasEnding reports whether the name is that of a picture file.
func HasEnding(name string) bool { return slices.Contains(endings, strings.ToLower(path.Ext(name))) }

// checkHeader refuses what is not a picture, or is too large a one. The decoders
// allocate whatever a header claims.
func checkHeader(config image.Config, err error, length int) error {
	switch {
	case errors.Is(err, image.ErrFormat):
		return errors.New("it is not a JPEG, PNG, BMP, PGM, PPM, TIFF, WebP or GIF picture: convert or remove it")
	case err != nil:
		return damaged(err)
	case config.Width < 1 || config.Height < 1:
		return errors.New("the picture has no pixels: remove it")
	case config.Width > MaxPixels/config.Height:
		return fmt.Errorf("the picture claims %d×%d pixels, and the limit is %d: shrink or remove it", config.Width, config.Height, MaxPixels)
	case config.Width*config.Height > max(1<<22, array.MaxInflation*length):
		return damaged(fmt.Sprintf("it claims %d×%d pixels in %d bytes", config.Width, config.Height, length))
	}
	const bytesPerPixel = 12 // as decoded, and as RGB
	return array.CheckMemory(int64(config.Width * config.Height * bytesPerPixel))
}

func damaged(cause any) error {
	return fmt.Errorf("the picture is cut short or damaged (%v): replace or remove it", cause)
}

// decode returns a picture as it is stored, or nil if its colour model is not wanted.
func decode(content []byte, wanted func(color.Model) bool) (decoded image.Image, err error) {
	defer func() { // the decoders are not ours to mend
		if cause := recover(); cause != nil {
			decoded, err = nil, damaged(cause)
		}
	}()
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err := checkHeader(config, err, len(content)); err != nil || !wanted(config.ColorModel) {
		return nil, err
	}
	if decoded, _, err = image.Decode(bytes.NewReader(content)); err == nil {
		return decoded, nil
	}
	if format == "jpeg" {
		if decoded, _, again := image.Decode(bytes.NewReader(withoutRestarts(content))); again == nil {
			return decoded, nil
		}
	}
	return nil, damaged(err)
}

// Decode applies the EXIF rotation, lays transparent parts over white, and stretches
// a 16-bit picture that would lose its contrast.
func Decode(content []byte) (*image.NRGBA, error) {
	decoded, err := decode(content, func(color.Model) bool { return true })
	if err != nil {
		return nil, err
	}
	if contrasted := stretched(decoded); contrasted != nil {
		decoded = contrasted
	} else if deep, ok := decoded.(deepNetpbm); ok {
		decoded = deep.rounded
	}
	picture, ok := decoded.(*image.NRGBA)
	if !ok || picture.Rect.Min != (image.Point{}) {
		picture = imaging.Clone(decoded)
	}
	for i := 0; i < len(picture.Pix); i += 4 {
		if pixel := picture.Pix[i : i+4]; pixel[3] != 255 {
			alpha := int(pixel[3])
			for c := range 3 {
				pixel[c] = uint8((int(pixel[c])*alpha + 255*(255-alpha) + 127) / 255)
			}
			pixel[3] = 255
		}
	}
	return upright(picture, orientation(content)), nil
}
