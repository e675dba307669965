package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/describe/onnx"
	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
	"ranklab/internal/suggest"
)

// views says at which sizes a network sees a picture, and how its maps become a row.
type views struct {
	size raster.Size // of the picture at scale 1, unless side is set
	side int         // if not 0, a picture keeps its shape, and is shrunk to this longer side
	// scales is nil for the plain mean at one size, which keeps its length.
	scales []float64
	pool   onnx.Pool
	power  float64 // of the mean over the scales
	// needsMap says that the pooling would mean nothing for a layer of one position.
	needsMap bool
	// settings spells the options in full.
	settings string
}

// viewsOf reads the options size, side, scales, pool and p.
func viewsOf(t term, model *onnx.Model) (v views, err error) {
	wanted, err := t.size(raster.Size{})
	if err != nil {
		return v, err
	}
	if v.size, err = model.Size(wanted); err != nil {
		return v, err
	}
	o := t.options
	v.pool, v.power, v.settings = onnx.Mean, 1, "size="+v.size.String()
	if o["pool"]+o["p"]+o["scales"]+o["side"] == "" {
		return v, nil
	}
	if v.scales, err = parseScales(cmp.Or(o["scales"], "1")); err != nil {
		return v, err
	}
	switch {
	case model.HasFixedSize() && (o["side"] != "" || !slices.Equal(v.scales, []float64{1})):
		return v, fmt.Errorf("it takes pictures of size %v only, so it has one scale and no side: export it with a free height and width", v.size)
	case o["size"] != "" && o["side"] != "":
		return v, errors.New("size sets a picture's shape and side keeps it: give one of them")
	case !model.HasFixedSize() && o["size"] == "" && o["scales"]+o["side"] != "":
		if v.side, err = strconv.Atoi(cmp.Or(o["side"], strconv.Itoa(raster.MaxSide))); err != nil || v.side < 1 || v.side > raster.MaxSide {
			return v, fmt.Errorf("side must be a whole number from 1 to %d, not %s", raster.MaxSide, o["side"])
		}
		v.settings = fmt.Sprint("side=", v.side)
	}
	if v.side > 0 || !slices.Equal(v.scales, []float64{1}) {
		v.settings += ",scales=" + strings.ReplaceAll(strings.Trim(fmt.Sprint(v.scales), "[]"), " ", ":")
	}
	return v, v.choosePool(strings.ToLower(o["pool"]), o["p"])
}

func (v *views) choosePool(name, power string) (err error) {
	name = cmp.Or(name, "spoc")
	v.settings, v.needsMap = v.settings+",pool="+name, name != "spoc"
	switch {
	case name == "gem":
		if v.power, err = strconv.ParseFloat(cmp.Or(power, "3"), 64); err != nil || !(v.power >= 1 && v.power <= 100) {
			return fmt.Errorf("p must be a number from 1 to 100, not %s", power)
		}
		v.pool, v.settings = onnx.GeneralisedMean(v.power), fmt.Sprint(v.settings, ",p=", v.power)
	case name != "spoc" && name != "mac":
		return suggest.Unknown("pool", name, []string{"spoc", "mac", "gem"})
	case power != "":
		return errors.New("p is the power of pool=gem")
	case name == "mac":
		v.pool = onnx.Max
	}
	return nil
}

func parseScales(text string) (scales []float64, err error) {
	if strings.EqualFold(text, "multi") {
		text = "1:0.7071:0.5"
	}
	for word := range strings.SplitSeq(text, ":") {
		scale, err := strconv.ParseFloat(word, 64)
		if err != nil || !(scale > 0 && scale <= 2) {
			return nil, fmt.Errorf("scales takes multi, or factors up to 2 as in 1:0.7:0.5, not %s", text)
		}
		scales = append(scales, scale)
	}
	return scales, nil
}

// sizeOf returns the size at which the network sees a picture.
func (v views) sizeOf(picture *image.NRGBA, scale float64) raster.Size {
	size := v.size
	if v.side > 0 {
		size = raster.Size{H: picture.Rect.Dy(), W: picture.Rect.Dx()}
		scale *= min(1, float64(v.side)/float64(max(size.H, size.W)))
	}
	scaled := func(side int) int { return max(1, int(math.Round(scale*float64(side)))) }
	return raster.Size{H: scaled(size.H), W: scaled(size.W)}
}

// extract fills a row per picture. They must come one at a time if they keep their shapes.
func (v views) extract(ctx context.Context, session *onnx.Session, pictures []*image.NRGBA, rows [][]float32) error {
	at := func(scale float64) error {
		size, pixels := v.sizeOf(pictures[0], scale), make([][]uint8, len(pictures))
		for k, picture := range pictures {
			pixels[k] = raster.Resize(picture, size)
		}
		err := session.Extract(ctx, pixels, size, v.pool, rows)
		if err != nil && ctx.Err() == nil && size != v.size {
			return fmt.Errorf("at size %v: %w", size, err)
		}
		return err
	}
	if v.scales == nil {
		return at(1)
	}
	sums := linalg.New[float64](len(rows), session.Len())
	for _, scale := range v.scales {
		if err := at(scale); err != nil {
			return err
		}
		for k, row := range rows {
			linalg.Normalize(row)
			for c, value := range row {
				sums.Row(k)[c] += math.Pow(float64(value), v.power)
			}
		}
	}
	for k, row := range rows {
		for c, sum := range sums.Row(k) {
			row[c] = float32(math.Pow(sum, 1/v.power))
		}
		linalg.Normalize(row)
	}
	return nil
}
