// Package reproduce makes the tables and figures of the DHPE and TPRL papers on
// any data, and judges the papers' claims by them.
//
// A Study lists its runs, the caller carries them out in any way it likes, and
// Write builds everything from their results.
package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/suggest"
)

// The default numbers of splits. Ten pairs let the sign-flip test pass Holm's
// correction over any table of either paper.
const wholeSplits, quickSplits = 10, 2

// Papers lists the papers, by the name of their method.
func Papers() []string { return []string{"dhpe", "tprl"} }

// Request asks for a paper's experiments.
type Request struct {
	Paper string
	// Base gives the data, and may give the features, protocol, splits and seed.
	Base experiments.Spec
	// Set holds settings as in experiments.Comparison.
	Set []string
	// Quick takes fewer splits, code lengths and parameter values.
	Quick bool
	// AutoSplits is as in experiments.Comparison.
	AutoSplits bool
	// Tune is the number of validation trials for each method of the tables; see Study.Tuning.
	Tune int
}

// Study is the plan of a paper's experiments on one data set.
type Study struct {
	runner  *experiments.Runner
	request Request
	bases   map[string]experiments.Spec // by method, for those that the data can feed
	unfed   map[string]string           // why it cannot feed the others

	// runs stand in for the results until Write fills them in.
	runs  []*experiments.Result
	known map[string]*experiments.Result

	contending []*experiments.Result // those in the tables of methods
	tuned      map[*experiments.Result]*experiments.Result

	claims []func() Claim
	parts  []part
}

// New checks a request against its data, and lists its runs. The monitor, which
// may be nil, follows the loading.
func New(ctx context.Context, runner *experiments.Runner, request Request, monitor *experiments.Monitor) (*Study, error) {
	request.Paper = strings.ToLower(request.Paper)
	s := &Study{runner: runner, request: request, bases: map[string]experiments.Spec{}, unfed: map[string]string{},
		known: map[string]*experiments.Result{}, tuned: map[*experiments.Result]*experiments.Result{}}
	switch request.Paper {
	case "dhpe":
		if err := s.configure(ctx, runner, slices.Concat(dhpeVariants, hashingRivals, crossModalRivals), monitor); err != nil {
			return nil, err
		}
		s.planDHPE()
		return s, nil
	case "tprl":
		if err := s.configure(ctx, runner, slices.Concat(tprlVariants, reIDRivals), monitor); err != nil {
			return nil, err
		}
		return s, s.planTPRL(ctx)
	}
	return nil, suggest.Unknown("paper", request.Paper, Papers())
}

// configure finds the spec of each method. Only the paper's own must be able to run.
func (s *Study) configure(ctx context.Context, runner *experiments.Runner, others []string, monitor *experiments.Monitor) error {
	own, err := runner.Expand(ctx, experiments.Comparison{Base: s.request.Base, Methods: []string{s.request.Paper}})
	if err != nil {
		return err
	}
	base := own[0]
	d, err := runner.OpenData(ctx, base)
	if err != nil {
		return err
	}
	if base.Splits == 0 && !s.request.AutoSplits {
		if base.Splits = choose(s, wholeSplits, quickSplits); len(d.Splits) > 1 {
			base.Splits = max(1, min(base.Splits, len(d.Splits)-base.FirstSplit))
		}
	}
	methods := []string{base.Method}
	for _, name := range others {
		method, err := algos.Lookup(name)
		if err == nil {
			err = experiments.Feeds(d, method, base.Protocol)
		}
		if err != nil {
			s.unfed[name] = err.Error()
			continue
		}
		methods = append(methods, name)
	}
	specs, err := runner.Expand(ctx, experiments.Comparison{Base: base, Methods: methods, Set: s.settings(methods), AutoSplits: s.request.AutoSplits})
	if err != nil {
		return err
	}
	plan, err := runner.Plan(ctx, specs[0], monitor)
	if err != nil && experiments.StatusOf(err) != experiments.Limit {
		return err
	}
	for _, spec := range specs {
		spec.Data, spec.Features = plan.Spec.Data, plan.Spec.Features
		s.bases[spec.Method] = spec
	}
	return nil
}

// settings returns the request's, with each bare parameter of the paper's method given
// to that method and its variants alone. Rivals use the same letters for other things.
func (s *Study) settings(methods []string) (settings []string) {
	own, _ := algos.Lookup(s.request.Paper)
	for _, setting := range s.request.Set {
		name, _, _ := strings.Cut(setting, "=")
		p, err := algos.FindParam(own.Params, name)
		if err != nil || p.Common {
			settings = append(settings, setting)
			continue
		}
		for _, variant := range algos.Variants(own) {
			if _, err := algos.FindParam(variant.Params, p.Name); err == nil && slices.Contains(methods, variant.Name) {
				settings = append(settings, variant.Name+"."+strings.TrimSpace(setting))
			}
		}
	}
	return settings
}

// choose returns the whole form's value or the quick form's.
func choose[T any](s *Study, whole, quick T) T {
	if s.request.Quick {
		return quick
	}
	return whole
}

// want adds a run to the study, once, and returns the place of its result.
func (s *Study) want(spec experiments.Spec) *experiments.Result {
	key := fmt.Sprintf("%q", spec.Args())
	if s.known[key] == nil {
		s.known[key] = &experiments.Result{Summary: experiments.Summary{Spec: spec}}
		s.runs = append(s.runs, s.known[key])
	}
	return s.known[key]
}

func with(spec experiments.Spec, name string, value any) experiments.Spec {
	spec = spec.Clone()
	spec.Params[name] = value
	return spec
}

// contender is a method's runs in a table: one, or one per code length.
type contender struct {
	name string
	runs []*experiments.Result
}

// contenders wants the methods that the data can feed, at each of the lengths if
// any are given.
func (s *Study) contenders(methods []string, lengths ...float64) (all []contender) {
	for _, name := range methods {
		spec, fed := s.bases[name]
		if !fed {
			continue
		}
		c := contender{name: name}
		for _, bits := range lengths {
			c.runs = append(c.runs, s.contend(with(spec, "bits", bits)))
		}
		if len(lengths) == 0 {
			c.runs = append(c.runs, s.contend(spec))
		}
		all = append(all, c)
	}
	return all
}

func runsOf(contenders []contender) (runs []*experiments.Result) {
	for _, c := range contenders {
		runs = append(runs, c.runs...)
	}
	return runs
}

// Specs lists the runs, in the order in which Write takes their results.
func (s *Study) Specs() []experiments.Spec {
	specs := make([]experiments.Spec, len(s.runs))
	for i, run := range s.runs {
		specs[i] = run.Clone()
	}
	return specs
}

// command returns the call that makes the study again.
func (s *Study) command(dir string) string {
	shared := s.bases[s.request.Paper]
	shared.Method, shared.Params, shared.Options = "", nil, s.request.Base.Options
	args := append([]string{"reproduce", s.request.Paper}, shared.Args()...)
	changed, _ := s.request.Base.Changes() // those of a spec file
	for _, c := range changed {
		method, _ := algos.Lookup(s.request.Base.Method)
		for _, variant := range algos.Variants(method) {
			if _, run := s.bases[variant.Name]; run {
				args = append(args, "--set", variant.Name+"."+c.Param.Name+"="+algos.FormatValue(c.Value))
			}
		}
	}
	for _, setting := range s.request.Set {
		args = append(args, "--set", setting)
	}
	if s.request.Tune > 0 {
		args = append(args, "--tune", fmt.Sprint(s.request.Tune))
	}
	if s.request.Quick {
		args = append(args, "--quick")
	}
	return report.Command(append(args, "--out", cmp.Or(dir, "."))...)
}
