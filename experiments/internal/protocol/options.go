package protocol

import (
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/post"
	"ranklab/internal/linalg"
)

// DefaultVocabulary is how many tags the DHPE paper keeps.
const DefaultVocabulary = 500

// The values of the option "direction": what the queries are, then what is searched.
const (
	ImageImage = "image-image"
	ImageText  = "image-text"
	TextImage  = "text-image"
)

var (
	untagged = algos.Param{Name: "untagged", Type: algos.Choice, Choices: []string{"drop", "keep"}, Default: "drop",
		Help: "Drop images without tags, as the DHPE paper does, or keep them in the database."}
	scale = algos.Param{Name: "scale", Type: algos.Choice, Choices: []string{"standard", "none"}, Default: "standard",
		Help: "Standardise columns by the training rows, then scale rows to unit length."}
	database = algos.Param{Name: "database", Type: algos.Choice, Choices: []string{"learned", "encoded"}, Default: "learned",
		Help: "Training rows keep the codes that training gave them, or all go through the hash function (the default for supervised methods)."}
	direction = algos.Param{Name: "direction", Type: algos.Choice, Choices: []string{ImageImage, ImageText, TextImage}, Default: ImageImage, Added: true,
		Help: "Search images by images, texts by images, or images by texts."}
	ignoreGroup = algos.Param{Name: "ignore_group", Type: algos.Bool, Default: false,
		Help: "Leave out items of the query's own group, such as its uploader's photos."}
	queriesPerClass = algos.Param{Name: "queries", Type: algos.Int, Min: 1, Max: 1e6, Log: true, Default: 20,
		Help: "Queries drawn per class, at most a fifth of it."}
	vocabulary = algos.Param{Name: "vocabulary", Type: algos.Int, Min: 1, Max: 20000, Log: true, Default: DefaultVocabulary,
		Help: "How many of the commonest training tags are used."}
	testIdentities = algos.Param{Name: "test_identities", Type: algos.Int, Min: 1, Max: 1e7, Log: true, Default: algos.Auto,
		Help: "People to test on; auto is the set's usual count, or half."}
	cameraRule = algos.Param{Name: "camera_rule", Type: algos.Bool, Default: true,
		Help: "Count only matches from another camera than the query's."}
)

var metricOptions = []algos.Param{
	{Name: "ap", Type: algos.Choice, Default: string(metrics.Mean),
		Choices: []string{string(metrics.Mean), string(metrics.Trapezoid), string(metrics.Expected)},
		Help:    "Form of mAP: mean precision at each match, the trapezoid area, or the expectation over tie orders."},
	{Name: "k", Type: algos.Int, Min: 1, Max: 1e7, Log: true, Default: metrics.StandardScope,
		Help: "A further scope for mAP@k and precision@k, beside 50."},
	{Name: "divisor", Type: algos.Choice, Choices: []string{"hits", "relevant"}, Default: "hits",
		Help: "Divide AP@k by the hits in the top k, or by min(k, relevant items)."},
}

// OptionsFor declares the protocol's options, with the defaults that a method gets.
// The codes that a supervised method learns spell out the labels, so they stay out
// of the database unless they are asked for.
func (e Entry) OptionsFor(m algos.Method) []algos.Param {
	declared := slices.Clone(e.Params)
	for i, p := range declared {
		if p.Name == database.Name && m.Supervised() {
			declared[i].Default = "encoded"
		}
	}
	return declared
}

// Idle says why an option can have no effect on this data, or returns "" if it can.
// Validation is set if the training side is cut once more to score on.
func (p Protocol) Idle(option string, validation bool) string {
	d, own := p.Data, p.OwnSplits()
	for _, c := range []struct {
		idle   bool
		reason string
	}{
		{option == queriesPerClass.Name && len(own) > 0 && !validation, "the data brings its own queries"},
		{option == testIdentities.Name && len(own) > 0, "the data brings its own split"},
		{option == TrainSize.Name && p.Options.Int(option) >= len(p.whole(0).Train), "the training side has no more rows than that"},
		{option == distractors.Name && (d.GroundTruth == nil || d.GroundTruth.Distractors == nil), "the data has no distractors"},
		{option == cameraRule.Name && d.Cameras == nil, "the data has no cameras"},
		{(option == vocabulary.Name || option == untagged.Name) && len(d.Tags.Index) == 0, "the data has no tags"},
		{option == vocabulary.Name && d.DenseText, "the data's text is vectors, which are used whole"},
		{option == vocabulary.Name && d.Tags.Cols <= min(DefaultVocabulary, p.Options.Int(option)), "the data has no more tags than that"},
		{option == untagged.Name && len(p.tagged(linalg.Counting(0, d.Len()))) == d.Len(), "every image has a tag"},
		{option == scale.Name && d.Distance != "", "the ground truth holds for the vectors as they are, so they are never standardised"},
		{option == scale.Name && len(own) > 0 && len(own[0].Train)+len(own[0].Gallery) == 0, "nothing is scaled without training rows"},
		{option == database.Name && len(own) > 0 && !validation && !slices.ContainsFunc(own, searchesTrainingRows), "the database holds no training row"},
		{strings.HasPrefix(option, post.Rerank.Name+"_") && !p.Options.Bool(post.Rerank.Name), "protocol.rerank is off"},
	} {
		if c.idle {
			return c.reason
		}
	}
	return ""
}

// Scoring returns the metrics to score, and their chosen definitions.
func (p Protocol) Scoring() metrics.Options {
	return metrics.Options{
		Form:       metrics.Form(p.Options.Choice("ap")),
		Scope:      p.Options.Int("k"),
		ByRelevant: p.Options.Choice("divisor") == "relevant",
		Further:    slices.Concat(p.Metrics, p.alsoScored),
	}
}

// OwnMetrics returns the scores to show for this data, if they are not Metrics.
func (p Protocol) OwnMetrics() []string {
	if p.metricsFor == nil {
		return nil
	}
	return p.metricsFor(p)
}
