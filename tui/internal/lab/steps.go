package lab

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
)

// This file chooses what goes round a method: its post-processing steps, the set
// that it trains on, and the metrics.

// Params declares all that can be adjusted or swept: the method's parameters, then its steps'.
func Params(spec experiments.Spec) []algos.Param {
	return slices.Concat(spec.Declared().Params, spec.DeclaredPostParams())
}

// Values returns the values of Params.
func Values(spec experiments.Spec) algos.Params {
	values := algos.Params{}
	maps.Copy(values, spec.Params)
	maps.Copy(values, spec.PostParams)
	return values
}

// UseValues takes new values of Params.
func (dr *Draft) UseValues(values algos.Params) {
	dr.Edit(func(spec *experiments.Spec) { spec.Params, spec.PostParams = values, values }) // each keeps what it declares
}

// MethodName names a spec's method with its steps, as in "cosine + whiten + aqe".
func MethodName(spec experiments.Spec) string {
	return strings.TrimSpace(outside.Short(spec.Method) + " " + stepsPhrase(spec))
}

// stepsPhrase returns "+ whiten + aqe", or "" without steps.
func stepsPhrase(spec experiments.Spec) string {
	return strings.TrimSpace(strings.Join(append([]string{""}, spec.Steps()...), " + "))
}

const noSteps, sameSet = "none", "the same set"

// PickSteps asks for the post-processing steps.
func (dr *Draft) PickSteps() {
	items := []picker.Item{{Name: noSteps, Summary: "rank what the method gives"}}
	for _, step := range experiments.Steps() {
		item := picker.Item{Name: step.Name, Summary: step.Summary, Detail: step.Summary + " " + step.Citation}
		if err := (experiments.Spec{Post: step.Name}).Admits(dr.Method()); err != nil {
			item.WhyNot = err.Error()
		}
		items = append(items, item)
	}
	dr.desk.Open(picker.Many("Post-processing steps", items, strings.Split(dr.Spec.Post, "+"), func(ticked []string) {
		var names []string
		for _, step := range experiments.Steps() { // in the order in which they run
			if slices.Contains(ticked, step.Name) && !slices.Contains(ticked, noSteps) {
				names = append(names, step.Name)
			}
		}
		with, err := dr.Spec.WithPost(strings.Join(names, "+"))
		if dr.desk.Fail("These steps cannot be used", cmp.Or(err, with.Admits(dr.Method()))) {
			return
		}
		if dr.Edit(func(spec *experiments.Spec) { *spec = with }); with.Post != "" {
			dr.desk.Say(look.Muted, MethodName(with)+". The steps' parameters are last in Train; moving one trains nothing again.")
		}
	}))
}

// dropUnsuited takes away steps that a new method cannot have, and metrics that a new
// protocol cannot give.
func (dr *Draft) dropUnsuited(spec *experiments.Spec, method algos.Method) {
	if _, err := spec.WithMetrics(spec.Columns); err != nil {
		spec.Columns = nil
	}
	if err := (experiments.Spec{Post: spec.Post}).Admits(method); err != nil {
		dr.desk.Say(look.Warning, "The steps are off: "+err.Error())
		spec.Post = ""
	}
}

// PickMetrics asks for the scores that tables show.
func (dr *Draft) PickMetrics() {
	var names []string
	for _, metric := range experiments.Metrics() {
		names = append(names, metric.Name)
	}
	help := "Separated by commas, the main one first, with a number for K and N: " + strings.Join(names, ", ") + ". Leave it empty for the protocol's own."
	dr.desk.Open(dialog.Ask("Metrics", help, strings.Join(dr.Spec.KeyMetrics(), ", "), func(text string) error {
		with, err := dr.Spec.WithMetrics(strings.Fields(strings.ReplaceAll(text, ",", " ")))
		if err == nil {
			dr.Edit(func(spec *experiments.Spec) { spec.Columns = with.Columns })
			dr.desk.Say(look.Muted, "The next run shows these scores. A stored run gains those that it lacks.")
		}
		return err
	}))
}

// PickTrainingSet asks for another set to train on.
func (dr *Draft) PickTrainingSet() {
	const browse = "browse…"
	options := dr.work.DataOptions()
	task.Fetch(dr.work.Tasks, func(context.Context) ([]data.Entry, error) { return data.List(options) }, func(entries []data.Entry, _ error) {
		items := []picker.Item{{Name: sameSet, Summary: "train on the training side of " + dr.Dataset.Name}}
		for _, e := range entries { // what could be read; Data reports the rest
			if e.Kind != data.Published {
				items = append(items, picker.Item{Name: e.Name, Summary: e.About, Detail: dr.Dataset.Name + " is then only scored. Both sets need the same features."})
			}
		}
		items = append(items, picker.Item{Name: browse, Summary: "a file or folder"})
		dr.desk.Open(picker.One("Train on", items, cmp.Or(dr.Spec.TrainData, sameSet), func(name string) {
			switch name {
			case sameSet:
				dr.Edit(func(spec *experiments.Spec) { spec.TrainData = "" })
			case browse:
				dr.desk.Open(browser.New("Train on", dr.desk.Dir, dr.work.Tasks, data.CanOpen, dr.useTrainingSet))
			default:
				dr.useTrainingSet(name)
			}
		}))
	})
}

func (dr *Draft) useTrainingSet(ref string) {
	runner := dr.work.Runner
	task.Fetch(dr.work.Tasks, func(ctx context.Context) (*data.Dataset, error) { return runner.Open(ctx, ref) }, func(d *data.Dataset, err error) {
		if !dr.desk.Fail("This data set cannot be read", err) {
			dr.trainingSet = d
			dr.Edit(func(spec *experiments.Spec) { spec.TrainData = d.Source })
		}
	})
}

// feeder returns the set that must have what a method learns from.
func (dr *Draft) feeder() *data.Dataset {
	if dr.trainingSet != nil && dr.trainingSet.Source == dr.Spec.TrainData {
		return dr.trainingSet
	}
	return dr.Dataset
}

// trainingSetName shortens the other set that a spec trains on, or returns "" if it has none.
func trainingSetName(spec experiments.Spec) string {
	if spec.TrainData == "" {
		return ""
	}
	name := DataName(experiments.Spec{Data: spec.TrainData})
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Across names a scored set, as "source → target" if the spec trains on another.
func Across(spec experiments.Spec, scored string) string {
	if spec.TrainData == "" {
		return scored
	}
	return trainingSetName(spec) + " → " + scored
}
