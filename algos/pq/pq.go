// Package pq is product quantisation, plain and optimised. A code names the nearest
// k-means centre in each block of columns, a byte for each. Queries are not
// quantised, and the Hamming distance between such codes means nothing.
package pq

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares product quantisation.
func Method() algos.Method {
	return algos.Method{
		Name: "pq", Title: "Product quantisation",
		Summary:  "Keeps a row's nearest centre in each block of columns, and compares exact queries with those centres.",
		Citation: "Jégou, Douze and Schmid, TPAMI 2011",
		Task:     algos.Hashing, Group: algos.GroupQuantisation, Origin: algos.Published, Revision: 1,
		Params:    declared(algos.Iterations(25)),
		Tune:      []algos.Tunable{{Param: "iterations", Min: 5, Max: 100}, {Param: "samples", Min: 1 << 14, Max: 1 << 18}},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖X − X̂‖²"}},
		Check:     check,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return 8 * int64(min(shape.Rows, params.Int("samples"))) * int64(shape.Cols+params.Int("bits")/4)
		},
		Train: trainPlain,
	}
}

// Optimised declares optimised product quantisation.
func Optimised() algos.Method {
	return algos.Method{
		Name: "opq", Title: "Optimised product quantisation",
		Summary:  "Product quantisation of the leading principal components, rotated so that it loses least.",
		Citation: "Ge, He, Ke and Sun, CVPR 2013",
		Task:     algos.Hashing, Group: algos.GroupQuantisation, Origin: algos.Published, Revision: 1,
		Params: declared(algos.Iterations(20), anchors.Passes(25),
			algos.Param{Name: "block", Type: algos.Int, Min: 1, Max: 1024, Log: true, Default: 16, Help: "The most principal directions in each block."}),
		Tune:      []algos.Tunable{{Param: "block", Min: 4, Max: 64}, {Param: "iterations", Min: 5, Max: 100}},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖VR − V̂‖²"}},
		Check:     check,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			p := min(params.Int("bits")/8*params.Int("block"), shape.Cols)
			return pca.Memory(shape, p) + int64(p)*(24*int64(shape.Rows)+64*int64(p))
		},
		Train: trainOptimised,
	}
}

func declared(own ...algos.Param) []algos.Param {
	return append([]algos.Param{
		algos.Bits(),
		{Name: "centres", Type: algos.Int, Min: 2, Max: 256, Log: true, Default: 256, Help: "Centres in each block. A block takes 8 bits, however few they are."},
		hashing.Samples(1 << 16),
	}, own...)
}

func check(shape algos.Shape, params algos.Params) error {
	bits, rows := params.Int("bits"), min(shape.Rows, params.Int("samples"))
	if centres := params.Int("centres"); centres > rows {
		return &algos.LimitError{Param: "centres", Value: centres, Limit: rows, Reason: "the number of training rows"}
	}
	return hashing.CheckBits(bits, hashing.Limit{Bits: bits / 8 * 8, Reason: "codes are whole bytes"},
		hashing.Limit{Bits: 8 * shape.Cols, Reason: fmt.Sprintf("a byte for each of %d features", shape.Cols)})
}

// iterate reports the start and every step, until no row changes its centre.
func (q *quantiser) iterate(ctx context.Context, total int, observer algos.Observer, step func(context.Context) error) (algos.Stop, error) {
	for number := 0; ; number++ {
		it := hashing.Objective(number, total, algos.Term{Name: "quantisation", Value: q.loss})
		err := algos.Report(ctx, observer, it)
		if stop, done := hashing.Ended(it, number > 0 && q.settled); done || err != nil {
			return stop, err
		}
		if err := step(ctx); err != nil {
			return algos.Failed, err
		}
	}
}

func trainPlain(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	x := linalg.Gather(set.X, hashing.Sample(set, params.Int("samples")))
	mean := linalg.ColumnMeans(x) // distances about the mean lose less to rounding
	q, err := newQuantiser(ctx, hashing.Subtract(x, mean), params.Int("bits")/8, params.Int("centres"), set.Rand("pq"))
	if err != nil {
		return nil, algos.Failed, err
	}
	stop, err := q.iterate(ctx, params.Int("iterations"), observer, q.step)
	return model{Mean: mean, Centres: q.centres()}, stop, err
}

func trainOptimised(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	count := params.Int("bits") / 8
	observer.Progress("principal directions", 0, 0)
	basis, err := pca.Fit(ctx, set.Rows, count*params.Int("block"))
	if err != nil {
		return nil, algos.Failed, err
	}
	rank := len(basis.Scatter)
	if err := hashing.CheckBits(8*count, hashing.Limit{Bits: 8 * rank, Reason: fmt.Sprintf("a byte for each of the %d directions in which the rows vary", rank)}); err != nil {
		return nil, algos.Failed, err
	}
	basis.Directions = linalg.Transpose(linalg.Gather(linalg.Transpose(basis.Directions), allocate(basis.Scatter[:rank/count*count], count)))
	v, err := basis.Project(ctx, linalg.Gather(set.X, hashing.Sample(set, params.Int("samples"))))
	if err != nil {
		return nil, algos.Failed, err
	}
	q, err := newQuantiser(ctx, v, count, params.Int("centres"), set.Rand("pq"))
	for pass, total := 0, params.Int("kmeans_iterations"); err == nil && pass < total && !q.settled; pass++ {
		observer.Progress("k-means", pass, total)
		err = q.step(ctx)
	}
	if err != nil {
		return nil, algos.Failed, err
	}
	rotation := linalg.Identity[float32](v.Cols)
	stop, err := q.iterate(ctx, params.Int("iterations"), observer, func(ctx context.Context) error {
		cross := linalg.MulTN(v, q.reconstruction(v.Cols))
		next, err := linalg.Polar(cross)
		if err != nil {
			return err
		}
		rotation = next
		q.setRows(linalg.Mul(v, rotation), params.Int("centres"))
		if err := q.assign(ctx); err != nil {
			return err
		}
		settled := q.settled
		err = q.step(ctx)
		q.settled = q.settled && settled
		return err
	})
	return model{basis.Mean, linalg.Mul(basis.Directions, rotation), q.centres()}, stop, err
}

// allocate deals the directions, whose variances descend, to blocks of one size, so
// that the blocks' products of variances come out alike. It lists them block by block.
func allocate(variances []float64, count int) []int {
	size, least := len(variances)/count, variances[len(variances)-1]
	order, held, logs := make([]int, len(variances)), make([]int, count), make([]float64, count)
	for j, variance := range variances {
		b := linalg.ArgMin(logs)
		order[b*size+held[b]] = j
		logs[b] += math.Log(variance / least)
		if held[b]++; held[b] == size {
			logs[b] = math.MaxFloat64
		}
	}
	return order
}
