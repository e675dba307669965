package post

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/rerank"
)

// Rerank is k-reciprocal re-ranking. The re-identification protocols also offer
// it among their options.
var Rerank = Entry{
	Name: "rerank", Summary: "Re-rank by k-reciprocal neighbours. It sees all the probes, so it is reported apart.",
	Citation: "Zhong, Zheng, Cao and Li, CVPR 2017", AllQueries: true, AnyDistance: true,
	Params: []algos.Param{
		{Name: "k1", Type: algos.Int, Min: 1, Max: 1000, Default: 20, Help: "Size of the reciprocal neighbourhoods."},
		{Name: "k2", Type: algos.Int, Min: 1, Max: 1000, Default: 6, Help: "Neighbours averaged in query expansion."},
		{Name: "lambda", Type: algos.Float, Max: 1, Default: 0.3, Help: "Weight of the original distance in re-ranking."},
	},
	rank: func(ctx context.Context, s Search, p algos.Params) (algos.Scorer, error) {
		return rerank.Scorer(ctx, s.distance, s.Queries, s.Gallery, p.Int("k1"), p.Int("k2"), p.Float("lambda"))
	},
}

// Options declares a step as options of a protocol: a switch of its name, and
// its parameters, as in rerank_k1.
func (e Entry) Options() []algos.Param {
	return append([]algos.Param{{Name: e.Name, Type: algos.Bool, Default: false, Help: e.Summary}}, e.renamed("_")...)
}
