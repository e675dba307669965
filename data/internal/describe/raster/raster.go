// Package raster holds what the image descriptors share: sizes, resizing and
// colour spaces.
package raster

import (
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/disintegration/imaging"
)

// MaxSide is the longest side that a descriptor resizes to.
const MaxSide = 1024

// Size is a picture's height and width, in the order that papers give them.
type Size struct{ H, W int }

// ParseSize reads "128x48".
func ParseSize(text string) (Size, error) {
	height, width, _ := strings.Cut(strings.NewReplacer("×", "x", "X", "x").Replace(text), "x")
	h, errH := strconv.Atoi(height)
	w, errW := strconv.Atoi(width)
	if errH != nil || errW != nil || min(h, w) < 1 || max(h, w) > MaxSide {
		return Size{}, fmt.Errorf("size %q is not HEIGHTxWIDTH with sides from 1 to %d, such as 128x48", text, MaxSide)
	}
	return Size{h, w}, nil
}

func (s Size) String() string { return fmt.Sprintf("%dx%d", s.H, s.W) }

// Area returns the number of pixels.
func (s Size) Area() int { return s.H * s.W }

// AtLeast returns an error if either side is shorter than the smallest size's.
func (s Size) AtLeast(smallest Size) error {
	if s.H < smallest.H || s.W < smallest.W {
		return fmt.Errorf("size %v is too small: the least is %v", s, smallest)
	}
	return nil
}

// Resize returns the picture's pixels at the given size, four bytes each and row
// by row. The filter is bilinear, widened when shrinking so as not to alias. The
// result may share the picture's storage.
func Resize(picture *image.NRGBA, s Size) []uint8 {
	if picture.Rect.Dx() == s.W && picture.Rect.Dy() == s.H && picture.Stride == 4*s.W {
		return picture.Pix[:4*s.Area()]
	}
	return imaging.Resize(picture, s.W, s.H, imaging.Linear).Pix
}
