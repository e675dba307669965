//go:build linux

package main

import (
	"path/filepath"

	"ranklab/internal/memory"
)

const (
	dhpeFlags  = "--method dhpe --set bits=64 --splits 1"
	dhpeScript = "dhpe.py --methods dhpe --bits 64 --splits 1"
)

func (b *bench) div150() ([]row, error) {
	if b.data == "" {
		return nil, nil
	}
	return b.againstReference("`dhpe` on div150, 64 bits, 1 split",
		contest{file: filepath.Join(b.data, "div150.npz"), metric: "map@50", flags: dhpeFlags, script: dhpeScript})
}

func (b *bench) paperSize() ([]row, error) {
	file, err := b.generated("paper-size.npz")
	if err != nil {
		return nil, err
	}
	return b.againstReference("`dhpe` at 38,460 × 4,096 (synthetic)", contest{file: file, metric: "map@50", flags: dhpeFlags, script: dhpeScript})
}

func (b *bench) viper() ([]row, error) {
	if b.data == "" {
		return nil, nil
	}
	file := filepath.Join(b.scratch, "viper.npz")
	if _, err := b.measure(b.ranklab, "features", "--data", filepath.Join(b.data, "viper"), "--features", "lomo", "--out", file); err != nil {
		return nil, err
	}
	return b.againstReference("`tprl` on VIPeR's LOMO, 10 splits",
		contest{file: file, metric: "rank1", flags: "--method tprl --splits 10", script: "tprl.py --methods tprl --splits 10"})
}

// alone runs a command that has no peer on a generated set.
func (b *bench) alone(set, flags string) (cost, error) {
	file, err := b.generated(set)
	if err != nil {
		return cost{}, err
	}
	costs, err := b.inTurn(b.runOf(b.ranklab, contest{file: file, flags: flags}))
	return costs[0], err
}

func (b *bench) scaling() ([]row, error) {
	small, err := b.alone("8000-rows.npz", dhpeFlags+" --set K=2250")
	if err != nil {
		return nil, err
	}
	large, err := b.alone("80000-rows.npz", dhpeFlags+" --set K=2250")
	return []row{{"`dhpe` at 80,000 × 1,024, K = 2,250 (synthetic)", large.String(), "itself at 8,000 rows, " + small.String(), growth(small, large)}}, err
}

func (b *bench) market() ([]row, error) {
	ours, err := b.alone("market.npz", "--method euclidean --protocol market")
	return []row{{"scoring 3,368 × 19,732, 2,048 columns (synthetic)", ours.String(), "", memory.Format(ours.bytes)}}, err
}
