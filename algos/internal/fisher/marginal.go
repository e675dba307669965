package fisher

import (
	"cmp"
	"errors"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// MarginalParams declares the regulariser and the sizes of the two graphs.
func MarginalParams(matches any, impostors int) []algos.Param {
	help := "Nearest images of the same identity that each image is kept close to."
	if matches == algos.Auto {
		help += " Auto is the size of the smallest identity − 1."
	}
	return []algos.Param{
		shrinkage(0.01),
		{Name: "matches", Symbol: "k₁", Type: algos.Int, Min: 1, Max: 1000, Log: true, Default: matches, Help: help},
		{Name: "impostors", Symbol: "k₂", Type: algos.Int, Min: 1, Max: 1000, Log: true, Default: impostors, Paper: impostors,
			Help: "Nearest images of other identities that each image is pushed away from."},
	}
}

// Margins holds the two graphs of marginal Fisher analysis, each edge once.
type Margins struct{ Within, Between []pairs.Pair }

// FindMargins joins each row of a kernel to its nearest matches, and to its
// nearest impostors.
func FindMargins(k algos.Matrix, labels []int, params algos.Params, observer algos.Observer) Margins {
	smallest := slices.MinFunc(pairs.Groups(labels), func(a, b []int) int { return len(a) - len(b) })
	matches := int(params.Resolve("matches", float64(max(1, len(smallest)-1)), observer))
	within, between := make([][]pairs.Pair, k.Rows), make([][]pairs.Pair, k.Rows)
	linalg.EachRow(k, func(i int, row []float32) {
		order, distances := make([]int, k.Rows), make([]float32, k.Rows)
		for j := range order {
			order[j], distances[j] = j, k.At(j, j)-2*row[j]
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), a-b) })
		impostors := params.Int("impostors")
		for _, j := range order {
			switch edge := (pairs.Pair{I: min(i, j), J: max(i, j)}); {
			case labels[i] != labels[j] && len(between[i]) < impostors:
				between[i] = append(between[i], edge)
			case labels[i] == labels[j] && i != j && len(within[i]) < matches:
				within[i] = append(within[i], edge)
			}
		}
	})
	return Margins{eachOnce(within), eachOnce(between)}
}

func eachOnce(lists [][]pairs.Pair) []pairs.Pair {
	edges := slices.Concat(lists...)
	slices.SortFunc(edges, func(a, b pairs.Pair) int { return cmp.Or(a.I-b.I, a.J-b.J) })
	return slices.Compact(edges)
}

// graphScatter returns XᵀLap(W)X for the graph with these edges.
func graphScatter(x linalg.Matrix64, edges []pairs.Pair) linalg.Matrix64 {
	spread := linalg.New[float64](x.Rows, x.Cols)
	for _, edge := range edges {
		for _, ends := range [2][2]int{{edge.I, edge.J}, {edge.J, edge.I}} {
			linalg.Axpy(1, x.Row(ends[0]), spread.Row(ends[0]))
			linalg.Axpy(-1, x.Row(ends[1]), spread.Row(ends[0]))
		}
	}
	return linalg.MulTN(x, spread)
}

// Solve returns the r directions among the features that most spread the impostors
// for a given spread of the matches, with VᵀS_wV = I.
func (m Margins) Solve(features algos.Matrix, beta float64, r int) (algos.Matrix, error) {
	x := linalg.Convert[float64](features)
	x = linalg.Centred(x, linalg.ColumnMeans(x))
	between := graphScatter(x, m.Between)
	if linalg.Trace(between) < 1e-30 {
		return algos.Matrix{}, errors.New("the training images coincide with their nearest impostors, so there is no margin to widen")
	}
	return leading(graphScatter(x, m.Within), between, beta, r)
}
