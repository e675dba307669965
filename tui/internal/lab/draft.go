package lab

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
)

// Draft is the experiment being edited, with its data.
type Draft struct {
	// Dataset is nil until the first one has been read. It has no descriptors.
	Dataset *data.Dataset
	// Unmapped is what the import screen is to ask about.
	Unmapped *data.MappingError
	// Spec is changed only through Edit, UseData and UseSpec.
	Spec experiments.Spec
	// Refusal says why the last attempt to train the spec did not start.
	Refusal string

	desk             *Desk
	work             *Work
	truth            string // the ground truth that Dataset was opened with, if one was named
	opening          *Job
	whenOpen, edited func()
	usual            usual
	settings         familySettings
	own              ownMethod
	trainingSet      *data.Dataset // the last that was chosen for Spec.TrainData
}

// familySettings keeps the changed parameters of each method, which its variants
// share, for when the user comes back to it.
type familySettings map[string]algos.Params

// Family names a method's ablation: the full method that it is a variant of, or itself.
func Family(name string) string {
	if own, ok := outside.Parse(name); ok {
		return own.WithVariant("").String()
	}
	method, _ := algos.Lookup(name)
	return cmp.Or(method.VariantOf, name)
}

// Method returns the spec's method.
func (dr *Draft) Method() algos.Method { return dr.Spec.Declared() }

// Edit changes the spec, which starts a run if Trainer.AutoRun is on.
func (dr *Draft) Edit(change func(*experiments.Spec)) {
	spec := dr.Spec.Clone()
	change(&spec)
	dr.adopt(spec)
	dr.edited()
}

// adopt takes a spec, with its defaults filled in and without what its method
// and protocol do not declare.
func (dr *Draft) adopt(spec experiments.Spec) {
	if spec.Code != nil && spec.Code.Method.Name != spec.Method {
		spec.Code = nil
	}
	method := spec.Declared()
	if _, err := algos.Lookup(spec.Method); err != nil && spec.Code != nil {
		algos.Declare(method) // as a stored spec has it, until its code is read
	}
	dr.own.name.Store(spec.Method)
	spec.Params = declaredOnly(method.Params, spec.Params)
	spec.Options = declaredOnly(spec.DeclaredOptions(), spec.Options)
	dr.dropUnsuited(&spec, method)
	spec.PostParams = declaredOnly(spec.DeclaredPostParams(), spec.PostParams)
	spec.Side = cmp.Or(spec.Side, experiments.Test)
	dr.Spec, dr.Refusal = spec, ""
	if method.Name == "" { // its values wait for its declaration
		return
	}
	changed, _ := spec.Changes()
	dr.settings[Family(spec.Method)] = algos.Params{}
	for _, c := range changed {
		dr.settings[Family(spec.Method)][c.Param.Name] = c.Value
	}
}

func declaredOnly(declared []algos.Param, given algos.Params) algos.Params {
	values, _ := algos.Complete(declared, nil) // registering has checked the defaults
	for _, p := range declared {
		if value, err := p.Parse(given[p.Name]); err == nil {
			values[p.Name] = value
		}
	}
	return values
}

// UseMethod changes the method, and the protocol if the method is for another task.
func (dr *Draft) UseMethod(method algos.Method) {
	dr.Edit(func(spec *experiments.Spec) {
		if method.Task != algos.AnyTask && method.Task != dr.Method().Task || experiments.Feeds(dr.feeder(), method, spec.Protocol) != nil {
			spec.Protocol = experiments.DefaultProtocol(dr.Dataset, method)
		}
		spec.Options = spec.WithMethod(method.Name).Options
		spec.Method, spec.Params = method.Name, maps.Clone(dr.settings[Family(method.Name)])
	})
}

// SwitchSide goes from test scores to validation scores, and back.
func (dr *Draft) SwitchSide() {
	side, text := experiments.Test, "Runs are now scored on the test rows."
	if dr.Spec.Side == experiments.Test {
		side, text = experiments.Validation, "Runs are now scored on validation rows, cut from the training side."
	}
	dr.desk.Say(look.Muted, text)
	dr.Edit(func(spec *experiments.Spec) { spec.Side = side })
}

// OwnName has UseData list a set under the name that it comes with.
const OwnName = "."

// UseData opens a data set, and keeps the method if it suits it. Given a name, it
// also adds the set to the list.
func (dr *Draft) UseData(ref, name string) {
	dr.open(ref, "", func(d *data.Dataset) {
		if dr.adopt(dr.specFor(d, dr.Spec, "")); name == OwnName {
			name = data.NameFor(d.Name)
		}
		if options := dr.work.DataOptions(); name != "" {
			dr.work.Queue(func() error { return data.Add(name, d.Source, options) }, func(err error) {
				if dr.work.SetChanges++; err != nil {
					dr.desk.Say(look.Warning, "In use, but not listed: "+err.Error())
				}
			})
		}
		if dr.desk.Screen == DataScreen {
			dr.desk.Say(look.Good, d.Name+" is ready for "+outside.Short(dr.Spec.Method)+". Enter goes on to Train.")
		}
	})
}

// PickGroundTruth asks for lists of each query's matches, and scores the data by them.
func (dr *Draft) PickGroundTruth() {
	dr.BrowseGroundTruth(dr.Dataset.Source, func(path string) {
		dr.open(dr.Dataset.Source, path, func(d *data.Dataset) {
			dr.adopt(dr.specFor(d, dr.Spec, ""))
			dr.desk.Say(look.Good, d.Name+" is scored by "+filepath.Base(path)+", under the "+dr.Spec.Protocol+" protocol.")
		})
	})
}

// BrowseGroundTruth opens the file browser for a ground truth, beside some data.
func (dr *Draft) BrowseGroundTruth(source string, choose func(path string)) {
	dr.desk.Open(browser.New("Ground truth: a .pkl or .mat file, or a folder of text lists", filepath.Dir(source), dr.work.Tasks, data.CanOpen, choose))
}

// UseSpec takes a whole spec into the editor, opening its data if need be, and
// then calls then, if it is set.
func (dr *Draft) UseSpec(spec experiments.Spec, then func()) {
	if _, err := algos.Lookup(spec.Method); spec.Code == nil && dr.desk.Fail("This run cannot be edited", err) {
		return
	}
	use := func(d *data.Dataset) {
		spec.Data = d.Source
		if dr.adopt(spec); then != nil {
			then()
		}
	}
	if dr.Dataset == nil || dr.Dataset.Source != spec.Data || dr.truth != spec.GroundTruth {
		dr.open(spec.Data, spec.GroundTruth, use)
		return
	}
	dr.opening.Cancel()
	use(dr.Dataset)
}

// open reads a data set in the background. If that fails, all stays as it was;
// with no data set yet, the demo steps in.
func (dr *Draft) open(ref, truth string, opened func(*data.Dataset)) {
	dr.opening.Cancel()
	fallBack := func() {
		if dr.whenOpen = nil; dr.Dataset == nil && ref != firstData {
			dr.UseData(firstData, "")
		}
	}
	var d *data.Dataset
	runner := dr.work.Runner
	dr.opening = dr.work.Start(&Job{Title: "reading " + filepath.Base(ref), Stopped: func() { dr.whenOpen = nil }}, func(ctx context.Context, _ *task.Task) (err error) {
		if truth != "" {
			if truth, err = filepath.Abs(truth); err != nil {
				return err
			}
		}
		d, err = runner.OpenData(ctx, experiments.Spec{Data: ref, GroundTruth: truth})
		return err
	}, func(err error) {
		if err != nil {
			fallBack()
			if unclear, ok := errors.AsType[*data.MappingError](err); ok {
				dr.Unmapped, dr.desk.Screen = unclear, ImportScreen
			} else {
				dr.desk.Fail("This data set cannot be read", err)
			}
			return
		}
		dr.Dataset, dr.truth = d, truth
		opened(d)
		if then := dr.whenOpen; then != nil {
			dr.whenOpen = nil
			then()
		}
	})
}

// demoSplits is few enough that a demo set answers a change within a second.
const demoSplits = 3

// HasDemoSplits reports whether a demo set still has the few splits that it opens with.
func (dr *Draft) HasDemoSplits() bool { return dr.Dataset.Synthetic && dr.Spec.Splits == demoSplits }

// specFor returns a spec for a data set. Its method is the named one. Without a
// name, it is the old spec's if that suits the data, and otherwise the paper's.
func (dr *Draft) specFor(d *data.Dataset, old experiments.Spec, named string) experiments.Spec {
	usual := experiments.DefaultProtocol(d, algos.Method{Task: algos.AnyTask})
	method, err := algos.Lookup(named)
	for _, name := range []string{old.Method, "dhpe", "tprl", "itq", "euclidean"} {
		if candidate, unknown := algos.Lookup(name); err != nil && unknown == nil &&
			experiments.DefaultProtocol(d, candidate) == usual && experiments.Feeds(d, candidate, "") == nil {
			method, err = candidate, nil
		}
	}
	if d.Source != old.Data || dr.truth != old.GroundTruth {
		old = experiments.Spec{GroundTruth: dr.truth, Seed: old.Seed, Side: old.Side}
		if d.Synthetic {
			old.Splits = demoSplits
		}
	}
	old.Data, old.Method, old.Params = d.Source, method.Name, dr.settings[Family(method.Name)]
	old.Protocol = experiments.DefaultProtocol(d, method)
	return old
}

// usual holds the default features and number of splits. They depend on the data,
// so they are learnt from the runs whose specs left them open.
type usual struct {
	features map[string]string // by data
	splits   map[string]int    // by data and protocol
}

func (u usual) learn(asked, run experiments.Spec) {
	if asked.Features == "" {
		u.features[run.Data] = run.Features
	}
	if asked.Splits == 0 {
		u.splits[run.Data+run.Protocol] = run.Splits
	}
}

// filled returns the spec with what is known of its defaults.
func (dr *Draft) filled() experiments.Spec {
	spec := dr.Spec
	spec.Features = cmp.Or(spec.Features, dr.usual.features[spec.Data])
	spec.Splits = cmp.Or(spec.Splits, dr.usual.splits[spec.Data+spec.Protocol])
	return spec
}

// Asks reports whether a spec, which may leave features and splits open, asks for a run.
func Asks(spec, run experiments.Spec) bool {
	if spec.Code != nil && run.Code != nil && spec.Code.Digest != run.Code.Digest {
		return false
	}
	if len(spec.Columns) > 0 && !slices.Equal(spec.Columns, run.KeyMetrics()) || spec.Post != run.Post || !maps.Equal(spec.PostParams, run.PostParams) {
		return false
	}
	return spec.Data == run.Data && spec.GroundTruth == run.GroundTruth && spec.TrainData == run.TrainData && spec.Method == run.Method && spec.Protocol == run.Protocol && spec.Seed == run.Seed &&
		spec.Side == run.Side && spec.FirstSplit == run.FirstSplit && cmp.Or(spec.Splits, run.Splits) == run.Splits &&
		cmp.Or(spec.Features, run.Features) == run.Features && maps.Equal(spec.Params, run.Params) && maps.Equal(spec.Options, run.Options)
}

// reopen returns to the spec that was left, unless the flags name data or a method.
func (dr *Draft) reopen(c Config, left experiments.Spec) {
	if _, err := algos.Lookup(left.Method); (err == nil || left.Code != nil) && c.Data == "" && c.Method == "" {
		dr.adopt(left)
		dr.UseSpec(left, nil)
		return
	}
	ref := cmp.Or(c.Data, firstData)
	if method, _ := algos.Lookup(c.Method); c.Data == "" && method.Task == algos.ReID {
		ref = "demo-people"
	}
	dr.adopt(experiments.Spec{Data: ref})
	dr.open(ref, c.GroundTruth, func(d *data.Dataset) {
		if dr.adopt(dr.specFor(d, left, c.Method)); outside.Is(c.Method) {
			dr.load(outside.Absolute(c.Method, ""), func() {})
		}
	})
}
