package picture

import (
	"crypto/sha256"
	"fmt"
	"image"
	"math"

	"github.com/disintegration/imaging"
)

// Selection is a list of pictures that are taken from sets, whole or in part.
type Selection []Selected

// Selected is picture Row of a set. An empty Box stands for all of it.
type Selected struct {
	From *Set
	Row  int
	Box  image.Rectangle
	Name string // for messages
}

// Select returns all the pictures of a set.
func Select(from *Set) Selection {
	s := make(Selection, len(from.digests))
	for i := range s {
		s[i] = Selected{From: from, Row: i}
	}
	return s
}

// Image returns picture i, cut to its box.
func (s Selection) Image(i int) (*image.NRGBA, error) {
	whole, err := s[i].From.Image(s[i].Row)
	box := s[i].Box
	if err != nil || box.Empty() {
		return whole, err
	}
	// A box that was drawn by hand may overshoot a little.
	if slack := 2 + max(whole.Rect.Dx(), whole.Rect.Dy())/50; !box.In(whole.Rect.Inset(-slack)) || !box.Overlaps(whole.Rect) {
		return nil, fmt.Errorf("%s has %d×%d pixels, and its query's box is %v: the ground truth is for the pictures at their full size",
			s[i].Name, whole.Rect.Dx(), whole.Rect.Dy(), box)
	}
	return imaging.Crop(whole, box), nil
}

// Shrunk scales a crop, as Image gave it, by the factor that would bring its whole
// picture down to a longer side. So things keep the size that they have in the database.
func (s Selection) Shrunk(i int, part *image.NRGBA, side int) (*image.NRGBA, error) {
	if s[i].Box.Empty() {
		return part, nil
	}
	whole, err := s[i].From.Image(s[i].Row)
	if err != nil {
		return nil, err
	}
	factor := min(1, float64(side)/float64(max(whole.Rect.Dx(), whole.Rect.Dy())))
	scaled := func(length int) int { return max(1, int(math.Round(factor*float64(length)))) }
	return imaging.Resize(part, scaled(part.Rect.Dx()), scaled(part.Rect.Dy()), imaging.Linear), nil
}

// Digest returns a hash of picture i's content and box.
func (s Selection) Digest(i int) ([32]byte, error) {
	sum, err := s[i].From.Digest(s[i].Row)
	if s[i].Box.Empty() {
		return sum, err
	}
	return sha256.Sum256(fmt.Append(sum[:], s[i].Box)), err
}

// Warning is that of the first picture's set.
func (s Selection) Warning() string { return s[0].From.Warning() }
