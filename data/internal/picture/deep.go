package picture

import (
	"bytes"
	"image"
	"image/color"
	"slices"
)

// Thermal, depth and scientific cameras often fill a narrow band of the 16-bit range.
// Cut to its upper 8 bits, such a picture is nearly flat.

// fewestLevels is how many of the 256 levels a 16-bit picture must span to be left as it is.
const fewestLevels = 32

func isDeep(model color.Model) bool {
	return slices.Contains([]color.Model{color.Gray16Model, color.RGBA64Model, color.NRGBA64Model}, model)
}

// stretched returns a 16-bit picture with its darkest value made black and its
// brightest white, or nil if it has enough contrast as it is, or none at all.
func stretched(decoded image.Image) *image.NRGBA {
	if !isDeep(decoded.ColorModel()) {
		return nil
	}
	bounds, low, high := decoded.Bounds(), 0xffff, 0
	each := func(visit func(k int, rgb [3]int, alpha uint8)) {
		for k := range bounds.Dx() * bounds.Dy() {
			c := color.NRGBA64Model.Convert(decoded.At(bounds.Min.X+k%bounds.Dx(), bounds.Min.Y+k/bounds.Dx())).(color.NRGBA64)
			visit(k, [3]int{int(c.R), int(c.G), int(c.B)}, uint8(c.A>>8))
		}
	}
	each(func(_ int, rgb [3]int, _ uint8) {
		low, high = min(low, slices.Min(rgb[:])), max(high, slices.Max(rgb[:]))
	})
	if high == low || high-low >= fewestLevels<<8 {
		return nil
	}
	out := image.NewNRGBA(image.Rect(0, 0, bounds.Dx(), bounds.Dy()))
	each(func(k int, rgb [3]int, alpha uint8) {
		for c, value := range rgb {
			out.Pix[4*k+c] = uint8(((value-low)*255 + (high-low)/2) / (high - low))
		}
		out.Pix[4*k+3] = alpha
	})
	return out
}

// isStretched reports whether Decode stretches the picture in a file. It decodes only
// 16-bit pictures, which no JPEG file holds.
func isStretched(content []byte) bool {
	if bytes.HasPrefix(content, []byte("\xff\xd8")) {
		return false
	}
	decoded, err := decode(content, isDeep)
	return err == nil && decoded != nil && stretched(decoded) != nil
}
