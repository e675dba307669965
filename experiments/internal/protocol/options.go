package protocol

import (
	"ranklab/algos"
	"ranklab/experiments/internal/metrics"
)

// DefaultVocabulary is how many tags the DHPE paper keeps.
const DefaultVocabulary = 500

var landmarkOptions = []algos.Param{
	{Name: "untagged", Type: algos.Choice, Choices: []string{"drop", "keep"}, Default: "drop",
		Help: "Drop images without tags, as the DHPE paper does, or keep them in the database."},
	{Name: "scale", Type: algos.Choice, Choices: []string{"standard", "none"}, Default: "standard",
		Help: "Standardise columns by the training rows, then scale rows to unit length."},
	{Name: "database", Type: algos.Choice, Choices: []string{"learned", "encoded"}, Default: "learned",
		Help: "Training rows keep the codes that training gave them, or all go through the hash function."},
	{Name: "ignore_group", Type: algos.Bool, Default: false,
		Help: "Leave out items of the query's own group, such as its uploader's photos."},
	{Name: "queries", Type: algos.Int, Min: 1, Max: 1e6, Log: true, Default: 20,
		Help: "Queries drawn per class, at most a fifth of it."},
	{Name: "vocabulary", Type: algos.Int, Min: 1, Max: 20000, Log: true, Default: DefaultVocabulary,
		Help: "How many of the commonest training tags are used."},
}

var testIdentities = algos.Param{Name: "test_identities", Type: algos.Int, Min: 1, Max: 1e7, Log: true, Default: algos.Auto,
	Help: "People to test on; auto is the set's usual count, or half."}

var cameraRule = algos.Param{Name: "camera_rule", Type: algos.Bool, Default: true,
	Help: "Count only matches from another camera than the query's."}

var metricOptions = []algos.Param{
	{Name: "ap", Type: algos.Choice, Default: string(metrics.Mean),
		Choices: []string{string(metrics.Mean), string(metrics.Trapezoid), string(metrics.Expected)},
		Help:    "Form of mAP: mean precision at each match, the trapezoid area, or the expectation over tie orders."},
	{Name: "k", Type: algos.Int, Min: 1, Max: 1e7, Log: true, Default: metrics.StandardScope,
		Help: "A further scope for mAP@k and precision@k, beside 50."},
	{Name: "divisor", Type: algos.Choice, Choices: []string{"hits", "relevant"}, Default: "hits",
		Help: "Divide AP@k by the hits in the top k, or by min(k, relevant items)."},
}

// Scoring returns the metrics to score, and their chosen definitions.
func (p Protocol) Scoring() metrics.Options {
	return metrics.Options{
		Form:       metrics.Form(p.Options.Choice("ap")),
		Scope:      p.Options.Int("k"),
		ByRelevant: p.Options.Choice("divisor") == "relevant",
		Further:    p.Metrics,
	}
}
