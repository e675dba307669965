package rerank

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// block is how many rows of the distance matrix a processor holds at a time.
const block = 128

// neighbours is what is kept of the distances among all samples.
type neighbours struct {
	nearest   [][]int // each sample itself, then the others in ascending order
	low, high []float32
}

// scaled maps a distance from sample i onto [0, 1]. For a true distance low is
// zero, which gives the published division by the row's maximum; subtracting it
// serves those that can be negative.
func (n neighbours) scaled(i int, distance float32) float32 {
	if n.high[i] <= n.low[i] {
		return 0
	}
	return (distance - n.low[i]) / (n.high[i] - n.low[i])
}

// describe returns the samples' neighbours, and V after query expansion.
func describe(ctx context.Context, d algos.Distance, all algos.Encoding, k1, k2 int) (neighbours, linalg.Sparse, error) {
	near, err := findNeighbours(ctx, d, all, max(k1+1, k2))
	if err != nil {
		return near, linalg.Sparse{}, err
	}
	members, weights, err := near.weigh(ctx, d, all, k1)
	if err != nil {
		return near, linalg.Sparse{}, err
	}
	vectors, sum := linalg.Sparse{Cols: all.Len()}, make([]float32, all.Len())
	var (
		columns []int32
		values  []float32
	)
	for _, nearest := range near.nearest {
		columns, values = columns[:0], values[:0]
		for _, j := range nearest[:k2] {
			for m, l := range members[j] {
				if sum[l] == 0 {
					columns = append(columns, int32(l))
				}
				sum[l] += weights[j][m]
			}
		}
		for _, l := range columns {
			values, sum[l] = append(values, sum[l]/float32(k2)), 0
		}
		vectors.AppendRow(columns, values)
	}
	return near, vectors, ctx.Err()
}

func findNeighbours(ctx context.Context, d algos.Distance, all algos.Encoding, count int) (neighbours, error) {
	n, score := all.Len(), d.Scorer(all, all)
	out := neighbours{make([][]int, n), make([]float32, n), make([]float32, n)}
	return out, parallel.Blocks(ctx, n, block, func(from, to int) {
		distances := algos.NewMatrix(to-from, n)
		score(from, distances)
		for i := from; i < to; i++ {
			row := distances.Row(i - from)
			out.nearest[i] = smallest(row, i, count)
			out.low[i], out.high[i] = min(row[i], row[out.nearest[i][1]]), slices.Max(row)
		}
	})
}

// smallest returns self, then the indices of the count − 1 smallest other entries.
func smallest(row []float32, self, count int) []int {
	kept := append(make([]int, 0, count), self)
	var worst float32
	for j, v := range row {
		if len(kept) == count && v >= worst || j == self {
			continue
		}
		kept = kept[:min(len(kept), count-1)]
		place := len(kept)
		for place > 1 && row[kept[place-1]] > v {
			place--
		}
		kept = slices.Insert(kept, place, j)
		worst = row[kept[len(kept)-1]]
	}
	return kept
}

// reciprocal returns R(i, k): those of i's k nearest that have i among their own.
func (n neighbours) reciprocal(i, k int) []int {
	return slices.DeleteFunc(slices.Clone(n.nearest[i][:k+1]), func(j int) bool { return !slices.Contains(n.nearest[j][:k+1], i) })
}

// expanded returns R*(i) in ascending order: R(i, k1), joined by each member's
// R(j, k1/2) if more than two thirds of that is in it.
func (n neighbours) expanded(i, k1 int, halves [][]int) []int {
	core := n.reciprocal(i, k1)
	members := slices.Clone(core)
	for _, j := range core {
		shared := 0
		for _, l := range halves[j] {
			if slices.Contains(core, l) {
				shared++
			}
		}
		if 3*shared > 2*len(halves[j]) {
			members = append(members, halves[j]...)
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// weigh returns each R*(i), and weights on it that go as exp(−D) and sum to 1.
func (n neighbours) weigh(ctx context.Context, d algos.Distance, all algos.Encoding, k1 int) ([][]int, [][]float32, error) {
	halves, members, weights := make([][]int, all.Len()), make([][]int, all.Len()), make([][]float32, all.Len())
	parallel.Each(all.Len(), func(i int) { halves[i] = n.reciprocal(i, (k1+1)/2) })
	return members, weights, parallel.Blocks(ctx, all.Len(), block/2, func(from, to int) {
		var rows []int
		for i := from; i < to; i++ {
			rows, members[i] = append(rows, i), n.expanded(i, k1, halves)
		}
		needed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(members[from:to]...))))
		distances := d.Between(gather(all, rows), gather(all, needed))
		for _, i := range rows {
			var sum float32
			for _, j := range members[i] {
				column, _ := slices.BinarySearch(needed, j)
				scaled := min(max(n.scaled(i, distances.At(i-from, column)), 0), 1)
				weight := float32(math.Exp(-float64(scaled)))
				weights[i], sum = append(weights[i], weight), sum+weight
			}
			linalg.Scale(1/sum, weights[i])
		}
	})
}
