package tour

import (
	"maps"

	"ranklab/algos"
	"ranklab/experiments"
)

// paper is one half of the tour. Its first step trains the method as it stands,
// and each later one changes one thing.
type paper struct {
	title, data, method string
}

var (
	dhpe = paper{"DHPE", "demo-landmarks", "dhpe"}
	tprl = paper{"TPRL", "demo-people", "tprl"}
)

// step is one idea, and a change that tests it. No text here says how a run ends.
type step struct {
	paper
	title, idea string
	// term names the objective's term to highlight; "" highlights them all.
	term string
	// changes are the forms of the step's one change, to choose from.
	changes []change
	// claim, if set, is what the paper says; it holds if the change lowers the score.
	claim string
	// detail, if set, words a figure besides the score.
	detail func(run, base *experiments.Result) string
}

// change is a departure from a paper's first run. The zero value is that run.
type change struct {
	invitation, label string
	method            string
	params            algos.Params
}

func (p paper) spec(c change, splits int) experiments.Spec {
	spec := experiments.Spec{Data: p.data, Method: p.method, Splits: splits, Params: maps.Clone(c.params)}
	if c.method != "" {
		spec.Method = c.method
	}
	return spec
}

// values offers a parameter at each of some values.
func values(invitation, symbol, name string, values ...float64) (changes []change) {
	for _, value := range values {
		label := symbol + " = " + algos.FormatValue(value)
		changes = append(changes, change{invitation: invitation + " to " + algos.FormatValue(value), label: label, params: algos.Params{name: value}})
	}
	return changes
}

var steps = []step{
	{paper: dhpe, title: "A photo in 64 bits",
		idea: "To search millions of photos quickly, give each a short binary code and compare bits. " +
			"DHPE learns the codes B from photos and their noisy tags Y, never from labels. A query needs only its picture.",
		changes: []change{{invitation: "train DHPE"}}, detail: descent},
	{paper: dhpe, title: "Tags say what pixels cannot", term: "tags",
		idea: "Two views of one landmark can look nothing alike, yet people tag them alike. " +
			"The first term asks the codes to predict the tags, which draws such views together.",
		changes: []change{{invitation: "drop the tags from the objective", label: "no tags", method: "dhpe-i"}},
		claim:   "the tags improve the codes"},
	{paper: dhpe, title: "Pair-exemplars", term: "graph",
		idea: "Photos are grouped by their tags, then by their looks, and each of the K groups lends one canonical view. " +
			"The second term keeps codes alike where photos resemble the same views. A query gets its code from the views nearest to it.",
		changes: values("shrink K", "K", "K", 27, 90, 9), claim: "it takes many exemplars to cover a landmark's views"},
	{paper: dhpe, title: "Noisy tags", term: "tags",
		idea: "Some tags, such as a camera's name, say nothing about the scene. " +
			"Each tag's error enters by its length and not its square, so a hopeless tag can be set aside at little cost.",
		changes: []change{{invitation: "square the errors", label: "squared errors", method: "dhpe-frobenius"}},
		claim:   "the ℓ2,1 norm copes better with noisy tags"},
	{paper: dhpe, title: "Bits from the start", term: "graph",
		idea: "Many methods solve for real numbers and round them at the end, which loses some of what was learned. " +
			"DHPE keeps B binary in every iteration.",
		changes: []change{{invitation: "round only at the end", label: "rounded last", method: "dhpe-ii"}},
		claim:   "solving in bits beats rounding afterwards"},
	{paper: dhpe, title: "The paper's own weights", term: "tags",
		idea: "The solver treats a tag's error beyond 1/β as noise, so the right β depends on the data's scale. " +
			"ranklab derives β from the data. The paper prints β = 10,000 and μ = 1 for its own.",
		changes: []change{{invitation: "try the printed β and μ", label: "printed β, μ", params: algos.Params{"beta": 1e4, "mu": 1.0}}},
		detail:  descent},

	{paper: tprl, title: "The same person, from another camera",
		idea: "Given someone seen by one camera, rank all whom another has seen. " +
			"TPRL writes each picture X as a mix A of learned atoms D, and learns a distance f between mixes. It is tested on people it never saw.",
		changes: []change{{invitation: "train TPRL"}}, detail: descent},
	{paper: tprl, title: "Push the match to the top", term: "ranking",
		idea: "Only the top of a ranking gets looked at. " +
			"So each true pair i, j must be nearer than i is to its nearest impostor k, and other strangers do not count.",
		changes: []change{{invitation: "drop the ranking term", label: "β = 0", params: algos.Params{"beta": 0.0}}},
		claim:   "the ranking term improves matching", detail: violations},
	{paper: tprl, title: "The margin", term: "ranking",
		idea: "Winning narrowly in training is not enough for new people, so a match must win by a margin τ. " +
			"A pair that does not is a violation, and only violations pull on the model.",
		changes: values("raise τ", "τ", "tau", 4, 16, 64), detail: violations},
	{paper: tprl, title: "The dictionary", term: "reconstruction",
		idea: "The K atoms must rebuild every training picture, which keeps the codes from fitting the training people alone. " +
			"Fewer atoms give shorter codes that hold less detail.",
		changes: values("shrink K", "K", "K", 20, 80, 5), claim: "a small dictionary is not enough", detail: reconstruction},
	{paper: tprl, title: "A learned distance", term: "metric",
		idea: "The distance f has two learned parts: W_M weighs the difference of two codes, and W_B their product. " +
			"The last term keeps both small.",
		changes: []change{{invitation: "freeze W_M and W_B", label: "fixed distance", method: "dictr"}},
		claim:   "learning the distance improves matching"},
	{paper: tprl, title: "The paper's printed weighting", term: "ranking",
		idea: "As printed, the ranking term is a mean over violations, while reconstruction is a sum over pictures. " +
			"ranklab instead sets w = β·N/P, for N pictures and P pairs, so that both grow with the data.",
		changes: []change{{invitation: "weigh it as printed", label: "as printed", params: algos.Params{"printed": true}}},
		detail:  violations},
}
