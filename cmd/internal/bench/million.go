//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/index"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
	"ranklab/internal/synthetic"
)

// withQueries returns the generator of so many rows to train on and search, and
// of queries that are spread evenly among them.
func withQueries(rows, queries, cols, tags, classes int) func(string) error {
	return archive(func() map[string]any {
		arrays, split := synthetic.Landmarks(rows+queries, cols, tags, classes, 2), slices.Repeat([]string{"train"}, rows+queries)
		for i := range queries {
			split[i*len(split)/queries] = "query"
		}
		arrays["split"] = split
		return arrays
	})
}

// fullMAP has ten classes, as scoring costs more the more items are relevant.
func (b *bench) fullMAP() ([]row, error) {
	file, err := b.generated("5000-queries.npz")
	if err != nil {
		return nil, err
	}
	c := contest{file: file, metric: "map", flags: "--method lsh --set bits=64 --splits 1"}
	costs, err := b.inTurn(b.runOf(b.ranklab, c), b.releaseOf(c))
	ours, theirs := costs[0], costs[1]
	r := race("full mAP, 5,000 queries × 1,000,000 codes of 64 bits, in CPU time (synthetic)", ours.cpuSeconds, "the release", theirs.cpuSeconds)
	if r.ours += fmt.Sprintf(", map %.6f", ours.score); theirs.seconds > 0 {
		r.peer += fmt.Sprintf(", %.6f", theirs.score)
	}
	return []row{r}, err
}

// search times an index in memory, as FAISS's is, against the function "search" of peers.py.
func (b *bench) search() (rows []row, err error) {
	const items, cols, queries, top = 1_000_000, 128, 1000, 100
	for _, bits := range []int{0, 64, 128} {
		spec, work := experiments.Spec{Method: "euclidean"}, "exact"
		if bits > 0 {
			spec, work = experiments.Spec{Method: "pq", Params: algos.Params{"bits": bits}}, fmt.Sprintf("`pq` at %d bits,", bits)
		}
		ix, failure := b.millionIndex(spec)
		if failure != nil {
			return nil, failure
		}
		asked := linalg.Gaussian[float32](queries, cols, seeded.Rand(0, 0, "queries"))
		ours := b.timed(func() { _, failure = ix.Search(context.Background(), asked, index.SearchOptions{Top: top}) })
		if failure != nil {
			return nil, failure
		}
		for python := range strings.SplitSeq(b.faiss, ",") {
			r, err := b.againstPeer(python, work+" top 100, 1,000 queries × 1,000,000 × 128", ours, "search", items, cols, bits, queries, top)
			if err != nil {
				return nil, err
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// millionIndex trains on a small set, and encodes a million rows.
func (b *bench) millionIndex(spec experiments.Spec) (*index.Index, error) {
	collection, err := b.generated("1000000x128.npz")
	if err != nil {
		return nil, err
	}
	if spec.Data, err = b.generated("10000x128.npz"); err != nil {
		return nil, err
	}
	runner, err := experiments.NewRunner(experiments.Config{Home: filepath.Join(b.scratch, "search")})
	if err != nil {
		return nil, err
	}
	spec.Splits = 1
	run, err := runner.Run(context.Background(), spec, experiments.RunOptions{})
	if err != nil {
		return nil, err
	}
	return index.Build(context.Background(), runner, run.Summary, 0, index.BuildOptions{Data: collection})
}

func (b *bench) plusScaling() ([]row, error) {
	const flags = "--method dhpe-plus --set bits=64 --splits 1"
	small, err := b.once().alone("100000x128.npz", flags)
	if err != nil {
		return nil, err
	}
	file, err := b.generated("1000000x128.npz")
	if err != nil {
		return nil, err
	}
	c := contest{file: file, metric: "precision@50", flags: flags}
	costs, err := b.once().inTurn(b.runOf(b.ranklab, c), b.releaseOf(c))
	large, release := costs[0], costs[1]
	const work = "`dhpe-plus` on 1,000,000 training rows × 128 (synthetic)"
	r := race(work, large.seconds, "the release", release.seconds)
	if r.ours += fmt.Sprintf(", precision@50 %.3f", large.score); release.seconds > 0 {
		r.peer += fmt.Sprintf(", %.3f", release.score)
	}
	return []row{r, {work, large.String(), "itself on 100,000 rows, " + small.String(), fmt.Sprintf("%.1f× the time", large.seconds/small.seconds)}}, err
}
