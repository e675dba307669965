package pq

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

func init() { algos.RegisterModel("product quantiser", model{}) }

// model cuts (x − Mean)·Map into blocks of columns. A gallery row keeps a byte per
// block, the number of its nearest centre there, and a query keeps its values.
type model struct {
	Mean    []float32
	Map     linalg.Matrix   // without rows if there is none
	Centres []linalg.Matrix // of each block
}

func (model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

func (m model) EncodeQueries(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := hashing.CheckRows(rows.X, len(m.Mean)); err != nil {
		return algos.Encoding{}, err
	}
	if m.Map.Rows == 0 {
		return algos.Encoding{Vectors: linalg.Centred(rows.X, m.Mean)}, nil
	}
	mapped, err := pca.Centred{X: rows.X, Mean: m.Mean}.Mul(ctx, m.Map)
	return algos.Encoding{Vectors: mapped}, err
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	const size = 1024
	n := rows.X.Rows
	codes := hamming.New(n, 8*len(m.Centres))
	return algos.Encoding{Codes: codes}, parallel.Try(ctx, max(1, (n+size-1)/size), func(part int) error {
		from := part * size
		values, err := m.EncodeQueries(ctx, algos.Rows{X: rows.X.Slice(from, min(from+size, n))})
		if err != nil {
			return err
		}
		for b, block := range cut(values.Vectors, len(m.Centres)) {
			nearest, err := linalg.Nearest(ctx, block, m.Centres[b], 1, linalg.NearestOptions{})
			if err != nil {
				return err
			}
			for i, centre := range nearest.Index {
				linalg.Bytes(codes.Row(from + i))[b] = byte(centre)
			}
		}
		return nil
	})
}

// Compare gives the squared distance from a query to the centres that a code names.
func (m model) Compare(_ context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	width := 0
	for _, centres := range m.Centres {
		width += centres.Cols
	}
	if queries.Vectors.Cols != width || gallery.Codes.Bits != 8*len(m.Centres) {
		return nil, fmt.Errorf("queries of %d values and codes of %d bits do not fit the model", queries.Vectors.Cols, gallery.Codes.Bits)
	}
	return func(from int, dst algos.Matrix) {
		parallel.Chunks(dst.Rows, 48, func(top, bottom int) { // enough queries for a fast product
			toCentres := cut(queries.Vectors.Slice(from+top, from+bottom), len(m.Centres))
			for b, block := range toCentres {
				toCentres[b] = linalg.SquaredDistances(block, m.Centres[b])
			}
			hashing.TableScorer(gallery.Codes, func(query int, tables []hashing.Table) {
				for b, distances := range toCentres {
					copy(tables[b][:], distances.Row(query))
				}
			})(0, dst.Slice(top, bottom))
		})
	}, nil
}

// bounds returns the columns of block b, among count blocks that are as equal in width as they can be.
func bounds(b, count, width int) (from, to int) { return b * width / count, (b + 1) * width / count }

// cut returns a copy of each block of x's columns.
func cut(x linalg.Matrix, count int) []linalg.Matrix {
	blocks := make([]linalg.Matrix, count)
	for b := range blocks {
		from, to := bounds(b, count, x.Cols)
		blocks[b] = linalg.Columns(x, from, to)
	}
	return blocks
}
