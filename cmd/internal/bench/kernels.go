//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/experiments"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

// product is C (m×n) = op(A)·op(B), with an inner length of k.
type product struct {
	use      string
	bits     int
	opA, opB linalg.Op
	m, k, n  int
}

func timeProduct[T linalg.Float](b *bench, p product) float64 {
	factor := func(op linalg.Op, rows, cols int) linalg.Dense[T] {
		if op == linalg.Transposed {
			rows, cols = cols, rows
		}
		return linalg.Gaussian[T](rows, cols, seeded.Rand(0, 0, "factor"))
	}
	x, y, c := factor(p.opA, p.m, p.k), factor(p.opB, p.k, p.n), linalg.New[T](p.m, p.n)
	return b.timed(func() { linalg.Gemm(p.opA, p.opB, 1, x, y, 0, c) })
}

func (b *bench) products() (rows []row, err error) {
	const plain, transposed = linalg.Plain, linalg.Transposed
	for _, p := range []product{
		{"AB", 32, plain, plain, 2000, 2000, 2000},
		{"AB", 64, plain, plain, 2000, 2000, 2000},
		{"ABᵀ, rows by exemplars", 32, plain, transposed, 8000, 945, 2250},
		{"AB, projecting", 32, plain, plain, 8000, 945, 64},
		{"AᵀB, codes by tags", 32, transposed, plain, 64, 8000, 500},
		{"ABᵀ, mining", 32, plain, transposed, 632, 250, 632},
		{"ABᵀ, LOMO rows", 32, plain, transposed, 632, 26960, 632},
	} {
		measure := timeProduct[float32]
		if p.bits == 64 {
			measure = timeProduct[float64]
		}
		seconds := measure(b, p)
		r, err := b.againstPeer(b.python, fmt.Sprintf("float%d %s, %d × %d × %d", p.bits, p.use, p.m, p.k, p.n), seconds,
			"product", p.bits, number(p.opA), number(p.opB), p.m, p.k, p.n)
		if err != nil {
			return nil, err
		}
		r.ours += fmt.Sprintf(", %.0f GFLOP/s", 2e-9*float64(p.m)*float64(p.k)*float64(p.n)/seconds)
		rows = append(rows, r)
	}
	return rows, nil
}

func number(op linalg.Op) int {
	if op == linalg.Transposed {
		return 1
	}
	return 0
}

func (b *bench) eigen() ([]row, error) {
	const n = 1500
	var failure error
	a := linalg.RowGram(linalg.Gaussian[float64](n, n, seeded.Rand(0, 0, "eigen")))
	r, err := b.againstPeer(b.python, "symmetric eigenproblem, n = 1,500", b.timed(func() { _, failure = linalg.EigenSym(a) }), "eigen", n)
	if failure != nil {
		return nil, failure
	}
	return []row{r}, err
}

// training times the methods that FAISS has too, each against the function of its name in peers.py.
func (b *bench) training() (table []row, err error) {
	for _, c := range []struct {
		method, size     string
		rows, cols, bits int
	}{{"itq", "8,000 × 945", 8000, 945, 64}, {"pq", "10,000 × 784", 10000, 784, 32}, {"pq", "50,000 × 128", 50000, 128, 128}} {
		method, failure := algos.Lookup(c.method)
		set := algos.Training{Rows: algos.Rows{X: linalg.Gaussian[float32](c.rows, c.cols, seeded.Rand(0, 0, c.method))}}
		ours := b.timed(func() { _, _, failure = method.Fit(context.Background(), set, algos.Params{"bits": c.bits}, nil) })
		if failure != nil {
			return nil, failure
		}
		for python := range strings.SplitSeq(b.faiss, ",") {
			r, err := b.againstPeer(python, fmt.Sprintf("`%s` training, %s, %d bits", c.method, c.size, c.bits), ours, c.method, c.rows, c.cols, c.bits)
			if err != nil {
				return nil, err
			}
			table = append(table, r)
		}
	}
	return table, nil
}

func (b *bench) hamming() (rows []row, err error) {
	const size, queries, top = 1_000_000, 100, 50
	rng := seeded.Rand(0, 0, "codes")
	random := func(n, bits int) hamming.Codes {
		codes := hamming.New(n, bits)
		for i := range codes.Words {
			codes.Words[i] = rng.Uint64()
		}
		return codes
	}
	for _, bits := range []int{64, 256} {
		asked, codes := random(queries, bits), random(size, bits)
		ours := b.timed(func() { hamming.Nearest(asked, codes, top) })
		for python := range strings.SplitSeq(b.faiss, ",") {
			r, err := b.againstPeer(python, fmt.Sprintf("top 50 of a million %d-bit codes, 100 queries", bits), ours, "hamming", size, bits, queries, top)
			if err != nil {
				return nil, err
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// rerun times what the app does on a demo set: a first run from nothing, and
// then runs with β moved, each scored and stored.
func (b *bench) rerun() (rows []row, err error) {
	for _, spec := range []experiments.Spec{{Data: "demo-landmarks", Method: "dhpe", Splits: 3}, {Data: "demo-people", Method: "tprl", Splits: 3}} {
		runner, failure := experiments.NewRunner(experiments.Config{Home: filepath.Join(b.scratch, spec.Data)})
		if failure != nil {
			return nil, failure
		}
		run := func() {
			if _, err := runner.Run(context.Background(), spec, experiments.RunOptions{}); err != nil {
				failure = err
			}
			spec.Params = algos.Params{"beta": spec.Params.Float("beta") + 0.05}
		}
		start := time.Now()
		run()
		cold, again := time.Since(start).Seconds(), b.timed(run)
		if failure != nil {
			return nil, failure
		}
		rows = append(rows, row{fmt.Sprintf("`%s` on %s after moving β, 3 splits", spec.Method, spec.Data),
			duration(again), "itself from a cold start, " + duration(cold), duration(again)})
	}
	return rows, nil
}
