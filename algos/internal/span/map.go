package span

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Map sends a row x to (x − Mean)·W, scaling x − Mean to unit length first if
// Unit is set.
type Map struct {
	Mean []float32
	Unit bool
	W    algos.Matrix
	// anchors, if set, are rows that W combines: it then has a row per anchor, not
	// per feature. The costly half of Apply is then one stage for every such Map.
	anchors *Anchors
}

// Then returns the map followed by a product with w.
func (m Map) Then(w algos.Matrix) Map {
	m.W = linalg.Mul(m.W, w)
	return m
}

// Folded returns the same map with a row of W per feature, which needs no
// training rows.
func (m Map) Folded() Map {
	if m.anchors != nil {
		m.W, m.anchors = m.anchors.Combine(m.W), nil
	}
	return m
}

// Apply maps rows.
func (m Map) Apply(ctx context.Context, rows algos.Rows) (algos.Matrix, error) {
	if err := CheckWidth(rows.X, len(m.Mean)); err != nil {
		return algos.Matrix{}, err
	}
	if m.anchors == nil {
		out := algos.NewMatrix(rows.X.Rows, m.W.Cols)
		return out, m.eachBlock(ctx, rows.X, func(from int, block algos.Matrix) {
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, block, m.W, 0, out.Slice(from, from+block.Rows))
		})
	}
	products, err := m.anchors.Products(ctx, rows)
	if err != nil {
		return algos.Matrix{}, err
	}
	out := linalg.Mul(products.Dots, m.W)
	linalg.EachRow(out, func(i int, row []float32) { linalg.Scale(float32(m.scale(products.Squared[i])), row) })
	return out, ctx.Err()
}

// CheckWidth refuses rows that do not have the columns a model was trained on.
func CheckWidth(x algos.Matrix, columns int) error {
	if x.Cols != columns {
		return fmt.Errorf("the model was trained on %d features, and these rows have %d", columns, x.Cols)
	}
	return nil
}

// scale returns the factor for a centred row of that squared length.
func (m Map) scale(squared float32) float64 {
	switch {
	case !m.Unit:
		return 1
	case squared > 1e-24:
		return 1 / math.Sqrt(float64(squared))
	}
	return 0
}

// eachBlock hands over the centred, and perhaps scaled, rows of x a few at a time.
func (m Map) eachBlock(ctx context.Context, x algos.Matrix, do func(from int, block algos.Matrix)) error {
	height := min(max(1<<23/max(x.Cols, 1), 256), 2048)
	buffer := make([]float32, min(height, x.Rows)*x.Cols)
	for from := 0; from < x.Rows && ctx.Err() == nil; from += height {
		block := centre(buffer, x.Slice(from, min(from+height, x.Rows)), m.Mean, 0, x.Cols)
		if m.Unit {
			linalg.NormalizeRows(block)
		}
		do(from, block)
	}
	return ctx.Err()
}
