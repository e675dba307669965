package scsp

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("scsp.1", &model{}) }

// model encodes a row as each block's u and v in turn. Its distance is
// −Σ_l [(u − u′)W_M(u − u′)ᵀ + 2·vW_Bv′ᵀ]: a quadratic one, whose matrices are block
// diagonal and so are never formed whole.
type model struct {
	Columns int
	Blocks  []block
}

type block struct {
	Reduction reduction
	M, B      algos.Matrix
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := span.CheckWidth(rows.X, m.Columns); err != nil {
		return algos.Encoding{}, err
	}
	var parts []algos.Matrix
	for _, b := range m.Blocks {
		whitened, err := b.Reduction.apply(ctx, rows)
		if err != nil {
			return algos.Encoding{}, err
		}
		u, v := split(whitened)
		parts = append(parts, u, v)
	}
	return algos.Encoding{Vectors: linalg.SideBySide(parts...)}, nil
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

// Compare expands the distance as own(a) + own(b) + 2·Σ_l (uW_Mu′ᵀ − vW_Bv′ᵀ).
func (m *model) Compare(_ context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	mapped, own := m.expand(queries.Vectors)
	_, other := m.expand(gallery.Vectors)
	return func(from int, dst algos.Matrix) {
		linalg.Gemm(linalg.Plain, linalg.Transposed, 2, mapped.Slice(from, from+dst.Rows), gallery.Vectors, 0, dst)
		linalg.EachRow(dst, func(i int, row []float32) {
			for j := range row {
				row[j] += own[from+i] + other[j]
			}
		})
	}, nil
}

// expand returns each block's uW_M and −vW_B in turn, and own = −Σ_l uW_Muᵀ.
func (m *model) expand(x algos.Matrix) (mapped algos.Matrix, own []float32) {
	var parts []algos.Matrix
	own, at := make([]float32, x.Rows), 0
	for _, b := range m.Blocks {
		u, v := linalg.Columns(x, at, at+b.M.Rows), linalg.Columns(x, at+b.M.Rows, at+b.M.Rows+b.B.Rows)
		byM, byB := linalg.Mul(u, b.M), linalg.Mul(v, b.B)
		linalg.Scale(-1, byB.Data)
		linalg.EachRow(byM, func(i int, row []float32) { own[i] -= linalg.Dot(row, u.Row(i)) })
		parts, at = append(parts, byM, byB), at+u.Cols+v.Cols
	}
	return linalg.SideBySide(parts...), own
}
