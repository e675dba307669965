// Package kmeans clusters dense rows, sparse rows, or rows known by their inner
// products: a greedy k-means++ start, then Lloyd's iterations until no row moves.
//
// No cluster is empty, so there are fewer than K if the data has fewer distinct
// rows, or if a cluster lost its last row on the way.
package kmeans

import (
	"context"
	"math/rand/v2"
	"slices"
)

// Options sets a clustering. K and Iterations are at least 1.
type Options struct {
	K          int
	Iterations int // the most times that rows are assigned to centres
	Rand       *rand.Rand
	Progress   func(done, total int) // optional; counts iterations
}

// Partition puts each row in one of Count clusters.
type Partition struct {
	Count   int
	Cluster []int32
}

// Members returns each cluster's rows, ascending.
func (p Partition) Members() [][]int {
	members := make([][]int, p.Count)
	for i, c := range p.Cluster {
		if c != unassigned {
			members[c] = append(members[c], i)
		}
	}
	return members
}

// unassigned is the cluster of every row but the seeds before the first iteration.
const unassigned = -1

// reassign sets next[i] to the cluster of current whose mean is nearest to row i.
type reassign func(current Partition, next []int32) error

// lloyd refines the clusters that consist of one seed each.
func lloyd(ctx context.Context, rows int, seeds []int, options Options, step reassign) (Partition, error) {
	current, next := Partition{len(seeds), slices.Repeat([]int32{unassigned}, rows)}, make([]int32, rows)
	for c, row := range seeds {
		current.Cluster[row] = int32(c)
	}
	for done := range options.Iterations {
		if options.Progress != nil {
			options.Progress(done, options.Iterations)
		}
		if err := step(current, next); err != nil {
			return Partition{}, err
		}
		if slices.Equal(current.Cluster, next) {
			break
		}
		current.Cluster, next = next, current.Cluster
		current.dropEmpty()
	}
	return current, ctx.Err()
}

// dropEmpty renumbers the clusters that have rows, keeping their order.
func (p *Partition) dropEmpty() {
	number := make([]int32, p.Count)
	for _, c := range p.Cluster {
		number[c] = 1
	}
	p.Count = 0
	for c, used := range number {
		number[c] = int32(p.Count)
		p.Count += int(used)
	}
	for i, c := range p.Cluster {
		p.Cluster[i] = number[c]
	}
}
