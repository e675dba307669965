// Package anchors describes a row by its few nearest k-means centres. With Z
// holding those weights and Λ = diag(Zᵀ1), the anchor graph is A = ZΛ⁻¹Zᵀ.
package anchors

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/kmeans"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Map gives a row's Nearest anchors the weights exp(−‖x − u‖²/Width), scaled to
// sum to 1.
type Map struct {
	Anchors linalg.Matrix
	Nearest int
	Width   float64
}

// Apply returns the weights of each row.
func (m Map) Apply(ctx context.Context, x linalg.Matrix) (linalg.Sparse, error) {
	near, err := linalg.Nearest(ctx, x, m.Anchors, m.Nearest, linalg.NearestOptions{})
	if err != nil {
		return linalg.Sparse{}, err
	}
	return m.weigh(near), nil
}

// weigh turns the distances into weights, in their own storage.
func (m Map) weigh(near linalg.Neighbours) linalg.Sparse {
	rows := len(near.Index) / near.K
	z := linalg.Sparse{Rows: rows, Cols: m.Anchors.Rows, Start: make([]int, rows+1), Index: near.Index, Value: near.Squared}
	for i := range rows {
		z.Start[i+1] = (i + 1) * near.K
		_, values := z.Row(i)
		nearest, sum := values[0], float32(0)
		for k, squared := range values {
			values[k] = float32(math.Exp(float64(nearest-squared) / m.Width))
			sum += values[k]
		}
		linalg.Scale(1/sum, values)
	}
	return z
}

// Graph is an anchor map with its training rows.
type Graph struct {
	Map
	Z      linalg.Sparse
	Degree []float64 // Zᵀ1
}

// NewGraph links each row to its nearest anchors, and drops the anchors that are
// left without weight. The width is the square of the mean distance to the last
// of a row's anchors.
func NewGraph(ctx context.Context, x, centres linalg.Matrix, nearest int) (Graph, error) {
	const leastDegree = 1e-6
	g := Graph{Map: Map{Anchors: centres, Nearest: min(nearest, centres.Rows)}, Degree: make([]float64, centres.Rows)}
	near, err := linalg.Nearest(ctx, x, centres, g.Nearest, linalg.NearestOptions{})
	if err != nil {
		return Graph{}, err
	}
	reach := 0.0
	for i := range x.Rows {
		_, squared := near.Of(i)
		reach += math.Sqrt(float64(squared[g.Nearest-1])) / float64(x.Rows)
	}
	g.Width = max(reach*reach, math.SmallestNonzeroFloat32)
	g.Z = g.weigh(near)
	for k, j := range g.Z.Index {
		g.Degree[j] += float64(g.Z.Value[k])
	}
	var used []int
	for j, degree := range g.Degree {
		if degree >= leastDegree {
			used = append(used, j)
		}
	}
	switch len(used) {
	case 0:
		return Graph{}, pca.ErrTooLarge
	case centres.Rows:
		return g, nil
	}
	return NewGraph(ctx, x, linalg.Gather(centres, used), nearest)
}

// Smooth returns AB.
func (g Graph) Smooth(b linalg.Matrix) linalg.Matrix {
	sums := linalg.SparseMul(linalg.TransposeSparse(g.Z), b)
	return linalg.SparseMul(g.Z, hashing.ScaleRows(sums, func(j int) float64 { return 1 / g.Degree[j] }))
}

// InverseRoot returns entry j of Λ^(−1/2).
func (g Graph) InverseRoot(j int) float64 { return 1 / math.Sqrt(g.Degree[j]) }

// Reduced returns Λ^(−1/2)ZᵀZΛ^(−1/2), which has the non-zero eigenvalues of A.
func (g Graph) Reduced() linalg.Matrix64 {
	reduced := Cross(g.Z, g.Z)
	linalg.EachRow(reduced, func(i int, row []float64) {
		for j := range row {
			row[j] /= math.Sqrt(g.Degree[i] * g.Degree[j])
		}
	})
	return reduced
}

// MeanOf returns the column means of ZW.
func (g Graph) MeanOf(w linalg.Matrix) []float32 {
	mean := make([]float32, w.Cols)
	for j, degree := range g.Degree {
		linalg.Axpy(float32(degree/float64(g.Z.Rows)), w.Row(j), mean)
	}
	return mean
}

// Cross returns AᵀB.
func Cross(a, b linalg.Sparse) linalg.Matrix64 {
	cross := linalg.New[float64](a.Cols, b.Cols)
	for i := range a.Rows {
		own, weights := a.Row(i)
		columns, values := b.Row(i)
		for k, j := range own {
			row := cross.Row(int(j))
			for l, column := range columns {
				row[column] += float64(weights[k]) * float64(values[l])
			}
		}
	}
	return cross
}

// Cluster returns at most k clusters of the training rows, as a stage.
func Cluster(ctx context.Context, set algos.Training, k, passes int, observer algos.Observer) (kmeans.Result, error) {
	return algos.SharedStage(ctx, set.Rows, "k-means", fmt.Sprint(k, passes), func() (kmeans.Result, error) {
		return kmeans.Dense(ctx, set.X, kmeans.Options{K: k, Iterations: passes, Rand: set.Rand("k-means"),
			Progress: func(done, total int) { observer.Progress("k-means", done, total) }})
	})
}
