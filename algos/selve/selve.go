// Package selve is sparse embedding and least variance encoding: rows are
// described by their nearest anchors in a projected space, and a dictionary for
// those descriptions is learned whose codes vary little about their mean.
package selve

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/dictionary"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("selve", model{}) }

// Method declares SELVE.
func Method() algos.Method {
	return algos.Method{
		Name: "selve", Title: "Sparse embedding and least variance encoding",
		Summary:  "Learns a dictionary for anchor weights, and thresholds its codes at their mean.",
		Citation: "Zhu, Zhang and Huang, IEEE TIP 2014",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "beta", Min: 0.01, Max: 10}, {Param: "lambda", Min: 0.001, Max: 10}, {Param: "anchors", Min: 100, Max: 2000}},
		Params: slices.Concat([]algos.Param{
			algos.Bits(),
			hashing.OptionalWeight("beta", "β", 0.5, "How much the projection shuns directions that vary within clusters."),
			hashing.Weight("lambda", "λ", 0.1, "Weight of the codes' variance."),
			{Name: "dimensions", Symbol: "p", Type: algos.Int, Min: 1, Max: 10000, Log: true, Default: 300,
				Help: "Size of the space in which anchors are looked up."},
			algos.Iterations(10),
		}, anchors.Params(2, 10)),
		Objective: []algos.TermInfo{{Name: "reconstruction", Formula: "‖Z − SD‖²"}, {Name: "variance", Formula: "λ‖S − 1u‖²"}},
		Check: func(shape algos.Shape, params algos.Params) error {
			return checkAnchors(params, anchors.Read(params, shape.Rows, algos.Discard).Anchors)
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return pca.SpanMemory(shape) + anchors.Memory(shape, params)
		},
		Train: train,
	}
}

func checkAnchors(params algos.Params, m int) error {
	return hashing.CheckBits(params.Int("bits"), hashing.Limit{Bits: m, Reason: fmt.Sprintf("%d anchors", m)})
}

type model struct {
	Mean       []float32
	Projection linalg.Matrix
	Hash       anchors.Hash
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, m, rows)
}

func (m model) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	projected, err := hashing.Linear{Mean: m.Mean, W: m.Projection}.Project(ctx, x)
	if err != nil {
		return projected, err
	}
	return m.Hash.Project(ctx, projected)
}

func (model) Distance() algos.Distance { return hashing.Hamming() }

// embedding is a projection, and the anchor graph of the projected rows.
type embedding struct {
	mean       []float32
	projection linalg.Matrix
	graph      anchors.Graph
}

// embed projects on the top eigenvectors of XᵀX − βGᵀG, where G holds each row
// less its centre. GᵀG is XᵀX less the scatter of the centres.
func embed(ctx context.Context, set algos.Training, s anchors.Settings, beta float64, dimensions int, observer algos.Observer) (embedding, error) {
	clusters, err := anchors.Cluster(ctx, set, s.Anchors, s.Passes, observer)
	if err != nil {
		return embedding{}, err
	}
	observer.Progress("projection", 0, 0)
	span, err := pca.Span(ctx, set.Rows)
	if err != nil {
		return embedding{}, err
	}
	centres, err := span.Project(ctx, clusters.Centres)
	if err != nil {
		return embedding{}, err
	}
	members := clusters.Members()
	scatter := linalg.ColumnGram(hashing.ScaleRows(linalg.Convert[float64](centres), func(j int) float64 { return math.Sqrt(beta * float64(len(members[j]))) }))
	for j, total := range span.Scatter {
		scatter.Row(j)[j] += (1 - beta) * total
	}
	eigen, err := linalg.EigenTop(scatter, min(dimensions, scatter.Rows))
	if err != nil {
		return embedding{}, err
	}
	vectors := linalg.Convert[float32](eigen.Vectors)
	e := embedding{mean: span.Mean, projection: linalg.Mul(span.Directions, vectors)}
	projected, err := pca.Centred{X: set.X, Mean: e.mean}.Mul(ctx, e.projection)
	if err != nil {
		return embedding{}, err
	}
	e.graph, err = anchors.NewGraph(ctx, projected, linalg.Mul(centres, vectors), s.Nearest)
	return e, err
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	settings, beta, dimensions := anchors.Read(params, set.X.Rows, observer), params.Float("beta"), params.Int("dimensions")
	e, err := algos.Stage(ctx, set.Rows, "selve embedding", fmt.Sprint(settings, beta, dimensions), func() (embedding, error) {
		return embed(ctx, set, settings, beta, dimensions, observer)
	})
	if err != nil {
		return nil, algos.Failed, err
	}
	if e.projection.Cols < dimensions {
		observer.Resolved("dimensions", float64(e.projection.Cols))
	}
	if err := checkAnchors(params, e.graph.Anchors.Rows); err != nil {
		return nil, algos.Failed, err
	}
	s, total := newSolver(e.graph, params.Int("bits"), params.Float("lambda"), set.Rand("selve dictionary")), params.Int("iterations")
	for number := 1; number <= total; number++ {
		terms, err := s.step()
		if err != nil {
			return nil, algos.Failed, err
		}
		it := hashing.Objective(number, total, terms...)
		it.Snapshot = func() (algos.Matrix, []int) {
			hash := s.hash()
			return hashing.Signs(hashing.Subtract(linalg.SparseMul(e.graph.Z, hash.W), hash.Threshold)), nil
		}
		if err := algos.Report(ctx, observer, it); err != nil {
			return nil, algos.Failed, err
		}
	}
	return model{e.mean, e.projection, s.hash()}, algos.IterationLimit, nil
}

// solver works on Z̃ = ZΛ^(−1/2) through its mean z̄ and its scatter alone. The
// codes S = (Z̃ − 1z̄)W + 1u are never formed, so a step's cost is free of N.
type solver struct {
	graph         anchors.Graph
	lambda        float64
	mean, scatter linalg.Matrix64
	d, wT, u      linalg.Matrix64 // D, Wᵀ, and u as a column
}

func newSolver(graph anchors.Graph, bits int, lambda float64, rng *rand.Rand) *solver {
	m, n := graph.Anchors.Rows, float64(graph.Z.Rows)
	s := &solver{graph: graph, lambda: lambda, mean: linalg.New[float64](1, m), scatter: graph.Reduced(),
		d: linalg.New[float64](bits, m), u: linalg.New[float64](bits, 1)}
	for j, degree := range graph.Degree {
		s.mean.Data[j] = math.Sqrt(degree) / n
	}
	linalg.Gemm(linalg.Transposed, linalg.Plain, -n, s.mean, s.mean, 1, s.scatter)
	atoms := linalg.Transpose(s.d)
	for i := range atoms.Data {
		atoms.Data[i] = rng.Float64() - 0.5
	}
	s.d = linalg.Transpose(linalg.Centred(atoms, linalg.ColumnMeans(atoms)))
	linalg.NormalizeRows(s.d)
	return s
}

// step updates S, u and D, and returns the terms of the objective.
func (s *solver) step() ([]algos.Term, error) {
	system, n := linalg.RowGram(s.d), float64(s.graph.Z.Rows)
	linalg.AddDiagonal(system, s.lambda)
	factor, err := linalg.NewCholesky(system)
	if err != nil {
		return nil, err
	}
	s.wT = factor.Solve(s.d)
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, s.d, s.mean, s.lambda, s.u)
	s.u = factor.Solve(s.u)
	h := linalg.Mul(s.wT, s.scatter)
	g := linalg.MulNT(h, s.wT)
	variance := linalg.Trace(g)
	linalg.Gemm(linalg.Plain, linalg.Transposed, n, s.u, s.u, 1, g)
	linalg.Gemm(linalg.Plain, linalg.Plain, n, s.u, s.mean, 1, h)
	dictionary.Step(s.d, g, h, 10)
	squares := linalg.Trace(s.scatter) + n*linalg.SumSquares(s.mean.Data)
	return []algos.Term{{Name: "reconstruction", Value: dictionary.Error(s.d, g, h, squares)}, {Name: "variance", Value: s.lambda * variance}}, nil
}

// hash returns the function that gives the training rows sgn(S − 1u).
func (s *solver) hash() anchors.Hash {
	w := linalg.Convert[float32](hashing.ScaleRows(linalg.Transpose(s.wT), s.graph.InverseRoot))
	return anchors.Hash{Map: s.graph.Map, W: w, Threshold: s.graph.MeanOf(w)}
}
