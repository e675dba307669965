package xcrc

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("xcrc.1", &model{}) }

// model encodes a row as its direction in XQDA's subspace, followed by the side
// that it takes as a query: 1 if it is from the second of two cameras, and else 0.
// The whole gallery then takes the other side.
type model struct {
	Base         *models.Linear
	Origin       []float32 // in Base's subspace
	Sigma        float64
	Sides        [2]side
	SecondCamera int // −1 unless training had two
}

type side struct {
	Anchors algos.Matrix // this side's view of each training identity
	Codes   algos.Matrix // takes kernel values to what they add to [a, b]
}

func (m *model) directions(z algos.Matrix) algos.Matrix {
	z = linalg.Centred(z, m.Origin)
	linalg.NormalizeRows(z)
	return z
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	z, err := m.Base.Map.Apply(ctx, rows)
	if err != nil {
		return algos.Encoding{}, err
	}
	sides := algos.NewMatrix(z.Rows, 1)
	for i, camera := range rows.Cameras {
		if camera == m.SecondCamera {
			sides.Data[i] = 1
		}
	}
	return algos.Encoding{Vectors: linalg.SideBySide(m.directions(z), sides)}, nil
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

// share is what some rows add to the two codes of any pair that they are in.
type share struct {
	a, b       algos.Matrix
	aa, bb, ab []float32 // each row's products with itself
}

func (m *model) shareOf(encoded algos.Matrix, s int) share {
	side := m.Sides[s]
	codes, n := linalg.Mul(m.kernel(linalg.Columns(encoded, 0, encoded.Cols-1), side.Anchors), side.Codes), side.Anchors.Rows
	out := share{a: linalg.Columns(codes, 0, n), b: linalg.Columns(codes, n, 2*n), ab: make([]float32, codes.Rows)}
	out.aa, out.bb = linalg.SquaredNorms(out.a), linalg.SquaredNorms(out.b)
	linalg.EachRow(out.a, func(i int, row []float32) { out.ab[i] = linalg.Dot(row, out.b.Row(i)) })
	return out
}

// Compare scores 1 − cos(a, b), where each code is the sum of the query's share and
// the gallery image's.
func (m *model) Compare(ctx context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	var opposite [2]*share // the gallery's, for queries of each side
	sideOf := func(query int) int { return int(queries.Vectors.At(query, queries.Vectors.Cols-1)) }
	for i := range queries.Len() {
		if s := sideOf(i); opposite[s] == nil {
			opposite[s] = new(m.shareOf(gallery.Vectors, 1-s))
		}
	}
	return func(from int, dst algos.Matrix) {
		var rows [2][]int
		for i := from; i < from+dst.Rows; i++ {
			rows[sideOf(i)] = append(rows[sideOf(i)], i)
		}
		for s, listed := range rows {
			if listed != nil {
				scores := cosineScores(m.shareOf(linalg.Gather(queries.Vectors, listed), s), *opposite[s])
				linalg.EachRow(scores, func(at int, row []float32) { copy(dst.Row(listed[at]-from), row) })
			}
		}
	}, ctx.Err()
}

func cosineScores(q, g share) algos.Matrix {
	aa, bb, scores := linalg.MulNT(q.a, g.a), linalg.MulNT(q.b, g.b), linalg.MulNT(q.a, g.b)
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, q.b, g.a, 1, scores)
	linalg.EachRow(scores, func(i int, row []float32) {
		for j, cross := range row {
			lengths := float64(q.aa[i]+g.aa[j]+2*aa.At(i, j)) * float64(q.bb[i]+g.bb[j]+2*bb.At(i, j))
			if row[j] = 1; lengths > 0 {
				row[j] = float32(max(0, 1-float64(q.ab[i]+g.ab[j]+cross)/math.Sqrt(lengths)))
			}
		}
	})
	return scores
}
