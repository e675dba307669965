package onnx

import (
	"fmt"
	"math"
	"slices"
)

// Pool turns one channel's values at all positions into one, and may overwrite them.
type Pool func(values []float64) float64

// Mean is the pooling of SPoC.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// Max is the pooling of MAC.
func Max(values []float64) float64 { return slices.Max(values) }

// GeneralisedMean returns the pooling of GeM, (mean of max(v, 10⁻⁶)^p)^(1/p).
func GeneralisedMean(p float64) Pool {
	return func(values []float64) float64 {
		const least = 1e-6
		top := max(slices.Max(values), least) // dividing by it keeps large powers finite
		for i, v := range values {
			values[i] = math.Pow(max(v, least)/top, p)
		}
		return top * math.Pow(Mean(values), 1/p)
	}
}

// layout says where a picture's values lie in its part of the output.
type layout struct {
	channels, positions int
	channelsLast        bool
}

// newLayout reads the shape of an output. Of a spatial one's axes, the two whose
// ratio is nearer the picture's are the positions. A sequence is [n, tokens, channels].
func newLayout(t tensor, in input) (layout, error) {
	if !slices.Contains([]element{float32Element, float16Element, float64Element}, t.element) {
		return layout{}, fmt.Errorf("does not hold real numbers (its ONNX type is %d)", t.element)
	}
	shape := t.shape
	if len(shape) == 1 && in.batch == 1 {
		shape = []int64{1, shape[0]}
	}
	if len(shape) < 2 || len(shape) > 4 || int(shape[0]) != in.batch || slices.Contains(shape, 0) {
		return layout{}, fmt.Errorf("has the shape %v, which is not a vector, a sequence or a map for each of %d pictures", t.shape, in.batch)
	}
	switch len(shape) {
	case 2:
		return layout{int(shape[1]), 1, false}, nil
	case 3:
		return layout{int(shape[2]), int(shape[1]), true}, nil
	}
	misfit := func(h, w int64) float64 {
		return math.Abs(math.Log(float64(h*int64(in.size.W)) / float64(w*int64(in.size.H))))
	}
	if misfit(shape[1], shape[2]) < misfit(shape[2], shape[3]) {
		return layout{int(shape[3]), int(shape[1] * shape[2]), true}, nil
	}
	return layout{int(shape[1]), int(shape[2] * shape[3]), false}, nil
}

// resized returns the layout of the same layer for pictures of another size, and
// reports whether it still has its channels.
func (l layout) resized(t tensor, batch int) (layout, bool) {
	axis := min(1, len(t.shape)-1)
	if l.channelsLast {
		axis = len(t.shape) - 1
	}
	l.positions = t.len() / (batch * l.channels)
	return l, l.positions > 0 && int(t.shape[axis]) == l.channels
}

// pool fills each row from its picture's part of the output.
func (l layout) pool(t tensor, pool Pool, rows [][]float32) {
	switch t.element {
	case float16Element:
		poolAs(l, entries[uint16](t), fromHalf, pool, rows)
	case float64Element:
		poolAs(l, entries[float64](t), func(v float64) float64 { return v }, pool, rows)
	default:
		poolAs(l, entries[float32](t), func(v float32) float64 { return float64(v) }, pool, rows)
	}
}

func poolAs[T any](l layout, output []T, convert func(T) float64, pool Pool, rows [][]float32) {
	perPosition, perChannel := 1, l.positions
	if l.channelsLast {
		perPosition, perChannel = l.channels, 1
	}
	values := make([]float64, l.positions)
	for k, row := range rows {
		for c := range row {
			plane := output[k*l.channels*l.positions+c*perChannel:]
			for i := range values {
				values[i] = convert(plane[i*perPosition])
			}
			row[c] = float32(pool(values))
		}
	}
}
