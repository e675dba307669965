package report

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
)

// This file words what sets a run up besides its method: the protocol's options,
// the post-processing steps and the training set.

func setting(name string, value any) string { return name + "=" + algos.FormatValue(value) }

// optionSettings returns the options that any of the runs has changed, as name=value.
// Runs that share a table agree on them.
func optionSettings(runs ...*experiments.Result) (settings []string) {
	for _, run := range runs {
		_, changed := run.Changes()
		for _, c := range changed {
			if s := setting(c.Param.Name, c.Value); !slices.Contains(settings, s) {
				settings = append(settings, s)
			}
		}
	}
	return settings
}

// optionOf returns the value of an option, even before the run starts.
func optionOf(run *experiments.Result, name string) any {
	p, _ := algos.FindParam(run.DeclaredOptions(), name)
	if value, err := p.Parse(run.Options[name]); err == nil {
		return value
	}
	value, _ := p.Parse(p.Default)
	return value
}

// sameOptions lets two runs differ in an option only if each is at its own
// method's default, as a supervised and an unsupervised method are in "database".
func sameOptions(a, b *experiments.Result) bool {
	return !slices.ContainsFunc(optionSettings(a, b), func(s string) bool {
		name, _, _ := strings.Cut(s, "=")
		return optionOf(a, name) != optionOf(b, name)
	})
}

// protocolText names the protocol and the changed options that have an effect. A
// search across modalities always names its database, on which its scores hinge.
func protocolText(runs []*experiments.Result) string {
	lead := leadOf(runs)
	settings := slices.DeleteFunc(optionSettings(runs...), func(s string) bool {
		name, _, _ := strings.Cut(s, "=")
		return slices.Contains(lead.IdleOptions, name)
	})
	database := setting("database", optionOf(lead, "database"))
	if slices.ContainsFunc(settings, func(s string) bool { return strings.HasPrefix(s, "direction=") }) && !slices.Contains(settings, database) {
		settings = append(settings, database)
	}
	text, settings := lead.Protocol+" protocol", slices.Concat(lead.Conditions, settings)
	if len(settings) > 0 {
		text += " (" + strings.Join(settings, ", ") + ")"
	}
	if lead.Options.Bool("rerank") {
		text += ", re-ranked"
	}
	return text
}

func trainingSetOf(run *experiments.Result) string {
	if run.TrainData == "" {
		return ""
	}
	return cmp.Or(run.TrainDataName, filepath.Base(run.TrainData))
}

func shareTrainingSet(runs []*experiments.Result) bool {
	return !slices.ContainsFunc(runs, func(run *experiments.Result) bool { return run.TrainData != runs[0].TrainData })
}

// dataText names the data, as "source → target" if all the runs trained on another set.
func dataText(runs []*experiments.Result) string {
	lead := leadOf(runs)
	text := cmp.Or(lead.DataName, lead.Data)
	if lead.TrainData != "" && shareTrainingSet(runs) {
		text = trainingSetOf(lead) + " → " + text
	}
	if lead.Synthetic {
		text += " (synthetic data)"
	}
	return text
}

// setupWords continues a run's label with its steps, those of their parameters that
// any of the runs has changed, and its training set unless the caption names it.
func setupWords(run *experiments.Result, runs []*experiments.Result) (words []string) {
	for _, step := range run.Steps() {
		words = append(words, "+", step)
	}
	values, _ := algos.Complete(run.DeclaredPostParams(), run.PostParams)
	for _, p := range run.DeclaredPostParams() {
		changes := func(other *experiments.Result) bool {
			return slices.ContainsFunc(other.PostChanges(), func(c experiments.Change) bool { return c.Param.Name == p.Name })
		}
		if !isTuned(run) && slices.ContainsFunc(runs, changes) {
			words = append(words, setting(p.Name, values[p.Name]))
		}
	}
	if run.TrainData != "" && !shareTrainingSet(runs) {
		words = append(words, "trained on", trainingSetOf(run))
	}
	return words
}

// sharedArgs returns the flags for all that the runs have besides their methods, and
// whether they do share it.
func sharedArgs(runs []*experiments.Result) (args []string, shared bool) {
	of := func(run *experiments.Result) []string {
		spec := run.Spec
		spec.Method, spec.Params, spec.Options, spec.Code = "", nil, nil, nil
		return spec.Args()
	}
	lead := leadOf(runs)
	args = of(lead)
	for _, s := range optionSettings(runs...) {
		args = append(args, "--set", "protocol."+s)
	}
	return args, shareTrainingSet(runs) && !slices.ContainsFunc(runs, func(run *experiments.Result) bool {
		return run.Post != lead.Post || !maps.Equal(run.PostParams, lead.PostParams)
	})
}
