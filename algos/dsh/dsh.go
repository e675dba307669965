// Package dsh is density sensitive hashing: of the planes midway between
// neighbouring k-means centres, it keeps those that split the data most evenly.
package dsh

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares density sensitive hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "dsh", Title: "Density sensitive hashing",
		Summary:  "Keeps the planes between neighbouring clusters that split the data most evenly.",
		Citation: "Jin, Li, Lin and Cai, IEEE Transactions on Cybernetics 2014",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "alpha", Min: 0.5, Max: 5}, {Param: "adjacent", Min: 1, Max: 10}},
		Params: []algos.Param{
			algos.Bits(),
			{Name: "alpha", Symbol: "α", Type: algos.Float, Min: 0.1, Max: 20, Log: true, Default: 1.5, Help: "Clusters per bit."},
			{Name: "adjacent", Symbol: "r", Type: algos.Int, Min: 1, Max: 50, Default: 3,
				Help: "How many of its nearest centres each centre is paired with."},
			anchors.Passes(3),
		},
		Check: check,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			k := int64(clusterCount(params))
			return 12*k*k + 8*k*int64(shape.Cols)
		},
		Train: train,
	}
}

func clusterCount(params algos.Params) int {
	return max(int(math.Round(params.Float("alpha")*params.Float("bits"))), params.Int("adjacent")+1)
}

func check(shape algos.Shape, params algos.Params) error {
	if r := params.Int("adjacent"); r >= shape.Rows {
		limit := hashing.CentredRows(shape.Rows)
		return &algos.LimitError{Param: "adjacent", Value: r, Limit: limit.Bits, Reason: limit.Reason}
	}
	alpha := params.Float("alpha")
	most := int(math.Ceil((float64(shape.Rows)+0.5)/alpha)) - 1
	return hashing.CheckBits(params.Int("bits"), hashing.Limit{Bits: most, Reason: fmt.Sprintf("%d training rows, at %g clusters per bit", shape.Rows, alpha)})
}

// plane lies midway between two centres.
type plane struct {
	i, j      int
	imbalance int     // the difference between the rows on its two sides
	gap       float64 // ‖μᵢ − μⱼ‖²
}

// candidates returns the planes between each centre and its r nearest, the most
// even first. A whole cluster counts as being on the side of its centre.
func candidates(centres linalg.Matrix, members [][]int, r int) []plane {
	exact := linalg.Convert[float64](centres)
	distances := linalg.SquaredDistances(exact, exact)
	var planes []plane
	seen := map[[2]int]bool{}
	for i := range centres.Rows {
		others := slices.Clone(distances.Row(i))
		others[i] = math.Inf(1)
		for range min(r, centres.Rows-1) {
			j := linalg.ArgMin(others)
			others[j] = math.Inf(1)
			if pair := [2]int{min(i, j), max(i, j)}; !seen[pair] {
				seen[pair] = true
				planes = append(planes, plane{i, j, imbalance(distances.Row(i), distances.Row(j), members), distances.At(i, j)})
			}
		}
	}
	slices.SortStableFunc(planes, func(a, b plane) int { return cmp.Or(a.imbalance-b.imbalance, cmp.Compare(a.gap, b.gap)) })
	return planes
}

func imbalance(toFirst, toSecond []float64, members [][]int) int {
	difference := 0
	for l, rows := range members {
		if toFirst[l] < toSecond[l] {
			difference += len(rows)
		} else {
			difference -= len(rows)
		}
	}
	return max(difference, -difference)
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits := params.Int("bits")
	data, err := pca.Centre(ctx, set.Rows)
	if err != nil {
		return nil, algos.Failed, err
	}
	clusters, err := anchors.Cluster(ctx, set, clusterCount(params), params.Int("kmeans_iterations"), observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	centres := linalg.Centred(clusters.Centres, data.Mean)
	planes := candidates(centres, clusters.Members(), params.Int("adjacent"))
	if err := hashing.CheckBits(bits, hashing.Limit{Bits: len(planes), Reason: fmt.Sprintf("the adjacent pairs among %d clusters", centres.Rows)}); err != nil {
		return nil, algos.Failed, err
	}
	normals, thresholds, norms := linalg.New[float32](bits, centres.Cols), make([]float32, bits), linalg.SquaredNorms(centres)
	for bit, p := range planes[:bits] {
		copy(normals.Row(bit), centres.Row(p.i))
		linalg.Axpy(-1, centres.Row(p.j), normals.Row(bit))
		thresholds[bit] = (norms[p.i] - norms[p.j]) / 2
	}
	return hashing.Linear{Mean: data.Mean, W: linalg.Transpose(normals), Threshold: thresholds}, algos.Solved, ctx.Err()
}
