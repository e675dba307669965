package post

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

func count(name string, least float64, usual int, help string) algos.Param {
	return algos.Param{Name: name, Type: algos.Int, Min: least, Max: 10000, Log: true, Default: usual, Help: help}
}

var aqe = Entry{
	Name: "aqe", Summary: "Average query expansion: search again with the mean of the query and its first results.",
	Citation: "Chum, Philbin, Sivic, Isard and Zisserman, ICCV 2007",
	Params:   []algos.Param{count("k", 0, 5, "Results added to the query.")},
	queries: func(ctx context.Context, s Search, p algos.Params) (algos.Matrix, error) {
		return expand(ctx, s.Queries.Vectors, s.Gallery.Vectors, s.Own, p.Int("k"), func(int, float32) float32 { return 1 })
	},
}

var alphaQE = Entry{
	Name: "alpha-qe", Summary: "Query expansion that weighs each result by its similarity to the power α.",
	Citation: "Radenović, Tolias and Chum, TPAMI 2019",
	Params: []algos.Param{count("k", 0, 50, "Results added to the query."),
		{Name: "alpha", Type: algos.Float, Max: 100, Log: true, Default: 3, Help: "The larger it is, the less a distant result weighs."}},
	queries: func(ctx context.Context, s Search, p algos.Params) (algos.Matrix, error) {
		alpha := p.Float("alpha")
		return expand(ctx, s.Queries.Vectors, s.Gallery.Vectors, s.Own, p.Int("k"),
			func(_ int, similarity float32) float32 { return float32(affinity(similarity, alpha)) })
	},
}

var dba = Entry{
	Name: "dba", Summary: "Database-side augmentation: mix each database row with its nearest others, the i-th by 1 − i/k.",
	Citation: "Gordo, Almazán, Revaud and Larlus, IJCV 2017",
	Params:   []algos.Param{count("k", 1, 20, "Rows in each mix, the row itself included.")},
	gallery: func(ctx context.Context, rows algos.Matrix, p algos.Params) (algos.Matrix, error) {
		k := min(p.Int("k"), rows.Rows)
		return expand(ctx, rows, rows, linalg.Counting(0, rows.Rows), k-1, func(i int, _ float32) float32 { return 1 - float32(i)/float32(k) })
	},
}

// affinity is max(s, 0)^power.
func affinity(similarity float32, power float64) float64 {
	return math.Pow(float64(max(similarity, 0)), power)
}

// expand returns unit(x + Σ_i w_i·g_i) for each row x, over its k nearest gallery
// rows g_1 … g_k. The weight w_i depends on i and on x·g_i.
func expand(ctx context.Context, x, gallery algos.Matrix, own []int, k int, weight func(i int, similarity float32) float32) (algos.Matrix, error) {
	lists, err := neighbours(ctx, x, gallery, own, k)
	if err != nil {
		return x, err
	}
	expanded := x.Clone()
	linalg.EachRow(expanded, func(i int, row []float32) {
		for place, j := range lists[i] {
			neighbour := gallery.Row(int(j))
			linalg.Axpy(weight(place+1, linalg.Dot(x.Row(i), neighbour)), neighbour, row)
		}
		linalg.Normalize(row)
	})
	return expanded, nil
}

// neighbours lists, for each row of x, the k gallery rows of greatest dot product,
// the nearest first. It leaves out the row's own place in the gallery.
func neighbours(ctx context.Context, x, gallery algos.Matrix, own []int, k int) ([][]int32, error) {
	// Euclidean distance gives that order if all gallery rows have unit length. So a
	// zero row gets a 1 in a further column, which adds nothing to any dot product.
	if lengths := linalg.SquaredNorms(gallery); slices.Contains(lengths, 0) {
		x = withColumn(x, func(int) bool { return false })
		gallery = withColumn(gallery, func(i int) bool { return lengths[i] == 0 })
	}
	nearest, err := linalg.Nearest(ctx, x, gallery, min(k+1, gallery.Rows), linalg.NearestOptions{})
	lists := make([][]int32, x.Rows)
	for i := range lists {
		list, _ := nearest.Of(i)
		list = slices.DeleteFunc(list, func(j int32) bool { return own != nil && int(j) == own[i] })
		lists[i] = list[:min(k, len(list))]
	}
	return lists, err
}

func withColumn(m algos.Matrix, isOne func(row int) bool) algos.Matrix {
	wider := algos.NewMatrix(m.Rows, m.Cols+1)
	linalg.EachRow(wider, func(i int, row []float32) {
		if copy(row, m.Row(i)); isOne(i) {
			row[m.Cols] = 1
		}
	})
	return wider
}
