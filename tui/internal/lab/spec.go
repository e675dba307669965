package lab

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// familySettings keeps the changed parameters of each method, which its variants
// share, for when the user comes back to it.
type familySettings map[string]algos.Params

// Family names a method's ablation: the full method that it is a variant of, or itself.
func Family(name string) string {
	method, _ := algos.Lookup(name)
	return cmp.Or(method.VariantOf, name)
}

// Method returns the spec's method.
func (l *Lab) Method() algos.Method {
	method, _ := algos.Lookup(l.Spec.Method) // without one yet, nothing is declared
	return method
}

// Edit changes the spec, and runs it if AutoRun is on.
func (l *Lab) Edit(change func(*experiments.Spec)) {
	spec := l.Spec.Clone()
	change(&spec)
	l.adopt(spec)
	if l.AutoRun && l.Screen == TrainScreen {
		l.Train(TrainOptions{})
	}
}

// adopt takes a spec, with its defaults filled in and without what its method
// and protocol do not declare.
func (l *Lab) adopt(spec experiments.Spec) {
	method, _ := algos.Lookup(spec.Method)
	spec.Params = declaredOnly(method.Params, spec.Params)
	spec.Options = declaredOnly(experiments.ProtocolOptions(spec.Protocol), spec.Options)
	spec.Side = cmp.Or(spec.Side, experiments.Test)
	l.Spec, l.Refusal = spec, ""
	changed, _ := spec.Changes()
	l.settings[Family(spec.Method)] = algos.Params{}
	for _, c := range changed {
		l.settings[Family(spec.Method)][c.Param.Name] = c.Value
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
func (l *Lab) UseMethod(method algos.Method) {
	l.Edit(func(spec *experiments.Spec) {
		if method.Task != algos.AnyTask && method.Task != l.Method().Task || experiments.Feeds(l.Dataset, method, spec.Protocol) != nil {
			spec.Protocol = experiments.DefaultProtocol(l.Dataset, method)
		}
		spec.Method, spec.Params = method.Name, maps.Clone(l.settings[Family(method.Name)])
	})
}

// SwitchSide goes from test scores to validation scores, and back.
func (l *Lab) SwitchSide() {
	side, text := experiments.Test, "Runs are now scored on the test rows."
	if l.Spec.Side == experiments.Test {
		side, text = experiments.Validation, "Runs are now scored on validation rows, cut from the training side."
	}
	l.Say(look.Muted, text)
	l.Edit(func(spec *experiments.Spec) { spec.Side = side })
}

// OwnName has UseData list a set under the name that it comes with.
const OwnName = "."

// UseData opens a data set, and keeps the method if it suits it. Given a name, it
// also adds the set to the list.
func (l *Lab) UseData(ref, name string) {
	l.open(ref, func(d *data.Dataset) {
		if l.adopt(l.specFor(d, l.Spec, "")); name == OwnName {
			name = data.NameFor(d.Name)
		}
		if options := l.DataOptions(); name != "" {
			l.Queue(func() error { return data.Add(name, d.Source, options) }, func(err error) {
				if l.SetChanges++; err != nil {
					l.Say(look.Warning, "In use, but not listed: "+err.Error())
				}
			})
		}
		if l.Screen == DataScreen {
			l.Say(look.Good, d.Name+" is ready for "+l.Spec.Method+". Enter goes on to Train.")
		}
	})
}

// UseSpec takes a whole spec into the editor, opening its data if need be, and
// then calls then, if it is set.
func (l *Lab) UseSpec(spec experiments.Spec, then func()) {
	if _, err := algos.Lookup(spec.Method); l.Fail("This run cannot be edited", err) {
		return
	}
	use := func(d *data.Dataset) {
		spec.Data = d.Source
		if l.adopt(spec); then != nil {
			then()
		}
	}
	if l.Dataset == nil || l.Dataset.Source != spec.Data {
		l.open(spec.Data, use)
		return
	}
	l.opening.Cancel()
	use(l.Dataset)
}

// open reads a data set in the background. If that fails, all stays as it was;
// with no data set yet, the demo steps in.
func (l *Lab) open(ref string, opened func(*data.Dataset)) {
	l.opening.Cancel()
	fallBack := func() {
		if l.whenOpen = nil; l.Dataset == nil && ref != firstData {
			l.UseData(firstData, "")
		}
	}
	var d *data.Dataset
	runner := l.Runner
	l.opening = l.Start(&Job{Title: "reading " + filepath.Base(ref), Stopped: func() { l.whenOpen = nil }}, func(ctx context.Context, _ *task.Task) (err error) {
		d, err = runner.Open(ctx, ref)
		return err
	}, func(err error) {
		if err != nil {
			fallBack()
			if unclear, ok := errors.AsType[*data.MappingError](err); ok {
				l.Unmapped, l.Screen = unclear, ImportScreen
			} else {
				l.Fail("This data set cannot be read", err)
			}
			return
		}
		l.Dataset = d
		opened(d)
		if then := l.whenOpen; then != nil {
			l.whenOpen = nil
			then()
		}
	})
}

// demoSplits is few enough that a demo set answers a change within a second.
const demoSplits = 3

// specFor returns a spec for a data set with the named method, or else with the
// old one if that is for the same task, or else with the paper's.
func (l *Lab) specFor(d *data.Dataset, old experiments.Spec, named string) experiments.Spec {
	usual := experiments.DefaultProtocol(d, algos.Method{Task: algos.AnyTask})
	method, err := algos.Lookup(named)
	for _, name := range []string{old.Method, "dhpe", "tprl", "itq", "euclidean"} {
		if candidate, unknown := algos.Lookup(name); err != nil && unknown == nil &&
			experiments.DefaultProtocol(d, candidate) == usual && experiments.Feeds(d, candidate, "") == nil {
			method, err = candidate, nil
		}
	}
	if d.Source != old.Data {
		old = experiments.Spec{Seed: old.Seed, Side: old.Side}
		if d.Synthetic {
			old.Splits = demoSplits
		}
	}
	old.Data, old.Method, old.Params = d.Source, method.Name, l.settings[Family(method.Name)]
	old.Protocol = experiments.DefaultProtocol(d, method)
	return old
}

// usual holds what the features and the number of splits come to when a spec
// leaves them open, as far as runs have shown it.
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
func (l *Lab) filled() experiments.Spec {
	spec := l.Spec
	spec.Features = cmp.Or(spec.Features, l.usual.features[spec.Data])
	spec.Splits = cmp.Or(spec.Splits, l.usual.splits[spec.Data+spec.Protocol])
	return spec
}

// Edited reports whether the spec would give another run than the current one.
func (l *Lab) Edited() bool {
	return l.Current != nil && !Asks(l.filled(), l.Current.Spec)
}

// Asks reports whether a spec, which may leave features and splits open, asks for a run.
func Asks(spec, run experiments.Spec) bool {
	return spec.Data == run.Data && spec.Method == run.Method && spec.Protocol == run.Protocol && spec.Seed == run.Seed &&
		spec.Side == run.Side && spec.FirstSplit == run.FirstSplit && cmp.Or(spec.Splits, run.Splits) == run.Splits &&
		cmp.Or(spec.Features, run.Features) == run.Features && maps.Equal(spec.Params, run.Params) && maps.Equal(spec.Options, run.Options)
}
