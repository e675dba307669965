package ensemble

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("ensemble.1", &model{}) }

// model encodes a row as each base does, in turn.
type model struct {
	Columns int
	Bases   []base
}

type base struct {
	Model    algos.Model
	From, To int // the feature columns that it reads
	Width    int // of its encodings
	Weight   float32
}

func columns(rows algos.Rows, from, to int) algos.Rows {
	if to-from == rows.X.Cols {
		return rows
	}
	return algos.Rows{X: linalg.Columns(rows.X, from, to), Cameras: rows.Cameras}
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := span.CheckWidth(rows.X, m.Columns); err != nil {
		return algos.Encoding{}, err
	}
	parts := make([]algos.Matrix, len(m.Bases))
	for t, b := range m.Bases {
		e, err := b.Model.Encode(ctx, columns(rows, b.From, b.To))
		if err != nil {
			return e, err
		}
		parts[t] = e.Vectors
	}
	return algos.Encoding{Vectors: linalg.SideBySide(parts...)}, nil
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

// scorers returns each base's distances, with every query's mapped onto [0, 1].
func (m *model) scorers(queries, gallery algos.Matrix) (all []algos.Scorer) {
	at := 0
	for _, b := range m.Bases {
		part := func(x algos.Matrix) algos.Encoding { return algos.Encoding{Vectors: linalg.Columns(x, at, at+b.Width)} }
		score := b.Model.Distance().Scorer(part(queries), part(gallery))
		all = append(all, func(from int, dst algos.Matrix) {
			score(from, dst)
			linalg.EachRow(dst, func(_ int, row []float32) { spreadOverUnit(row) })
		})
		at += b.Width
	}
	return all
}

func spreadOverUnit(row []float32) {
	if len(row) == 0 {
		return
	}
	least, most := slices.Min(row), slices.Max(row)
	for j := range row {
		if row[j] -= least; most > least {
			row[j] /= most - least
		}
	}
}

func (m *model) Compare(_ context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	scorers := m.scorers(queries.Vectors, gallery.Vectors)
	return func(from int, dst algos.Matrix) {
		clear(dst.Data)
		part := algos.NewMatrix(dst.Rows, dst.Cols)
		for t, score := range scorers {
			score(from, part)
			linalg.Axpy(m.Bases[t].Weight, part.Data, dst.Data)
		}
	}, nil
}
