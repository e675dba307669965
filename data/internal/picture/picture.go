// Package picture decodes image files to upright, opaque RGB.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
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
func checkHeader(content []byte) error {
	config, _, err := image.DecodeConfig(bytes.NewReader(content))
	switch {
	case errors.Is(err, image.ErrFormat):
		return errors.New("it is not a JPEG, PNG, BMP, PGM, PPM, TIFF, WebP or GIF picture: convert or remove it")
	case err != nil:
		return damaged(err)
	case config.Width < 1 || config.Height < 1:
		return errors.New("the picture has no pixels: remove it")
	case config.Width > MaxPixels/config.Height:
		return fmt.Errorf("the picture claims %d×%d pixels, and the limit is %d: shrink or remove it", config.Width, config.Height, MaxPixels)
	case config.Width*config.Height > max(1<<22, array.MaxInflation*len(content)):
		return damaged(fmt.Sprintf("it claims %d×%d pixels in %d bytes", config.Width, config.Height, len(content)))
	}
	const bytesPerPixel = 12 // as decoded, and as RGB
	return array.CheckMemory(int64(config.Width * config.Height * bytesPerPixel))
}

func damaged(cause any) error {
	return fmt.Errorf("the picture is cut short or damaged (%v): replace or remove it", cause)
}

// Decode applies the EXIF rotation, and lays transparent parts over white.
func Decode(content []byte) (picture *image.NRGBA, err error) {
	defer func() { // the decoders are not ours to mend
		if cause := recover(); cause != nil {
			picture, err = nil, damaged(cause)
		}
	}()
	if err := checkHeader(content); err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, damaged(err)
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
