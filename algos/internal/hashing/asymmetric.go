package hashing

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"ranklab/algos"
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

func init() { algos.RegisterModel("asymmetric hash", asymmetric{}) }

// OfferAsymmetric gives a method of sign codes the parameter that chooses the
// asymmetric distance. Its models are Functions, or say how they take it.
func OfferAsymmetric(m algos.Method) algos.Method {
	m.Params = append(slices.Clip(m.Params), algos.Param{Name: "asymmetric", Type: algos.Bool, Default: false, Common: true, Added: true,
		Help: "Keep a query's real values, and weigh each bit that differs by the value's size, in place of the Hamming distance."})
	train := m.Train
	m.Train = func(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
		model, stop, err := train(ctx, set, params, observer)
		if err != nil || !params.Bool("asymmetric") {
			return model, stop, err
		}
		if holder, ok := model.(interface{ Asymmetric() algos.Model }); ok {
			return holder.Asymmetric(), stop, nil
		}
		return asymmetric{model.(Function)}, stop, nil
	}
	return m
}

// asymmetric leaves a query's values v unrounded. Its distance to a code is Σ|v_k|
// over the bits that differ from sgn(v), which ranks as falling v·b does.
type asymmetric struct{ Function }

func (asymmetric) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

func (m asymmetric) EncodeQueries(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return encode(ctx, m.Function, rows.X.Rows, rows.X.Slice, true)
}

func (m asymmetric) EncodeText(ctx context.Context, text algos.Sparse) (algos.Encoding, error) {
	both, ok := m.Function.(CrossModal)
	if !ok {
		return algos.Encoding{}, algos.ErrNoTextEncoder
	}
	return both.encodeText(ctx, text, true)
}

func (asymmetric) Compare(_ context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	if queries.Vectors.Cols != gallery.Codes.Bits {
		return nil, fmt.Errorf("queries of %d values do not fit codes of %d bits", queries.Vectors.Cols, gallery.Codes.Bits)
	}
	return TableScorer(gallery.Codes, func(query int, tables []Table) {
		for b, values := range slices.Collect(slices.Chunk(queries.Vectors.Row(query), 8)) {
			fillWithDifferences(&tables[b], values)
		}
	}), nil
}

// fillWithDifferences gives each byte the sum of |v_k| over its bits that differ from sgn(v).
func fillWithDifferences(table *Table, v []float32) {
	own := 0
	for k, value := range v {
		if value > 0 {
			own |= 1 << k
		}
	}
	table[own] = 0
	for differing := 1; differing < 1<<len(v); differing++ {
		lowest := v[bits.TrailingZeros(uint(differing))]
		table[own^differing] = table[own^(differing&(differing-1))] + max(lowest, -lowest)
	}
}

// Table holds what each value of one byte of a code adds to a distance.
type Table [256]float32

// TableScorer scores codes by a look-up per byte, in the tables that fill writes for a
// query. It lays the tables of several queries side by side, so that one look-up serves them all.
func TableScorer(gallery algos.Codes, fill func(query int, tables []Table)) algos.Scorer {
	const lanes, run = kernels.TableLanes, 256
	words := (gallery.Bits + 63) / 64
	return func(from int, dst algos.Matrix) {
		parallel.Chunks(dst.Rows, lanes, func(top, bottom int) {
			own, joined := make([]Table, 8*words*(bottom-top)), make([]kernels.WordTables, words) // those past the code's last byte stay zero
			for q := range bottom - top {
				fill(from+top+q, own[8*words*q:][:8*words])
			}
			entries := 8 * words * len(Table{})
			kernels.Transpose(bottom-top, entries, unsafe.Slice(&own[0][0], entries*(bottom-top)), entries, unsafe.Slice(&joined[0][0][0][0], entries*lanes), lanes)
			buffer := make([]float32, run*lanes)
			for left := 0; left < gallery.Rows; left += run {
				sums := buffer[:lanes*min(run, gallery.Rows-left)]
				clear(sums)
				for w := range joined {
					kernels.TableSums(gallery.Words[left*words+w:], words, &joined[w], bottom-top, sums)
				}
				kernels.Transpose(len(sums)/lanes, bottom-top, sums, lanes, dst.Data[top*dst.Cols+left:], dst.Cols)
			}
		})
	}
}
