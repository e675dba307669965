package report

import (
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/outside"
)

// mark is a word beside a method's name, for what sets its scores apart.
type mark struct {
	word, meaning string
	applies       func(experiments.Spec, algos.Method) bool
	// advantage, if set, says where such a run is not starred against those without it.
	advantage func(experiments.Spec) bool
}

var marks = []mark{
	{
		word: "supervised", meaning: "it learns from the training labels",
		applies: func(s experiments.Spec, m algos.Method) bool {
			return m.Supervised() && (m.Task != algos.ReID || labelsAreUnusual(s))
		},
		advantage: labelsAreUnusual,
	},
	{
		word: "sees the gallery", meaning: "as in re-ranking, a distance depends on the other gallery images",
		applies:   func(_ experiments.Spec, m algos.Method) bool { return m.SeesGallery },
		advantage: func(experiments.Spec) bool { return true },
	},
	{
		word: "extension", meaning: "its text encoder is ranklab's, not the publication's",
		applies: func(s experiments.Spec, m algos.Method) bool {
			direction := s.Options.Choice("direction")
			return m.TextIsExtension && direction != "" && direction != protocol.ImageImage
		},
	},
	{
		word: "computed elsewhere", meaning: "ranklab scored its rankings, but did not see what it was trained on",
		applies: func(_ experiments.Spec, m algos.Method) bool { return m.Origin == algos.Elsewhere },
	},
}

// labelsAreUnusual is false in re-identification, where every learned method has them.
func labelsAreUnusual(s experiments.Spec) bool {
	return slices.Contains(protocol.Named(s.Protocol).Tasks, algos.Hashing)
}

// MarkedMethod returns a run's method as it is named beside scores: followed by
// marks such as "(supervised)" or "(computed elsewhere)", where they apply.
func MarkedMethod(spec experiments.Spec) string {
	name, method := outside.Short(spec.Method), spec.Declared()
	for _, m := range marks {
		if m.applies(spec, method) {
			name += " (" + m.word + ")"
		}
	}
	return name
}

// favours reports whether the mark gives a run an advantage.
func (m mark) favours(run *experiments.Result) bool {
	return run != nil && m.advantage != nil && m.advantage(run.Spec) && m.applies(run.Spec, run.Declared())
}

// bars reports whether the mark keeps a run from the table's stars: it favours that
// run, and not some other.
func (m mark) bars(run *experiments.Result, t Table) bool {
	return m.favours(run) && slices.ContainsFunc(t.Runs, func(other *experiments.Result) bool { return !m.favours(other) })
}

// competes reports whether a cell can be its column's best.
func (t Table) competes(c Cell) bool {
	return c.Status == experiments.Done && !slices.ContainsFunc(marks, func(m mark) bool { return m.bars(c.Run, t) })
}

// markNotes explains the marks of the table's runs.
func (t Table) markNotes() (notes []string) {
	for _, m := range marks {
		at := slices.IndexFunc(t.Runs, func(run *experiments.Result) bool { return m.applies(run.Spec, run.Declared()) })
		if at < 0 {
			continue
		}
		note := "(" + m.word + "): " + m.meaning
		if m.bars(t.Runs[at], t) {
			note += ", so it is not ranked against the others"
		}
		notes = append(notes, note+".")
	}
	return notes
}
