package paper

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/settings"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

const bitsName, optionPrefix = "bits", "protocol."

// Plan is a paper's work, checked against its data.
type Plan struct {
	paper  *Paper
	runner *experiments.Runner
	jobs   []*job
}

// job is an item, with the choices that it inherits.
type job struct {
	item
	own     choices // as the file has them
	batches []*batch
	options report.Output
}

// batch is an item's runs on one data set.
type batch struct {
	name    string // that the paper prints; empty for the set's own
	specs   []experiments.Spec
	metrics []string // that the item shows
	plan    *compare.Plan
}

// Plan makes every check that precedes training, for all the items. The monitor, which
// may be nil, follows the loading.
func (p *Paper) Plan(ctx context.Context, runner *experiments.Runner, monitor *experiments.Monitor) (*Plan, error) {
	plan := &Plan{paper: p, runner: runner}
	for _, it := range p.items() {
		j := &job{item: it, own: it.choices}
		if inherit(&j.choices, p.choices); !slices.Contains([]string{"", bitsName, protocol.TrainSize.Name}, strings.TrimPrefix(j.Against, optionPrefix)) {
			j.Tune = j.own.Tune // tuning would undo the values that the figure is about
		}
		if err := p.expand(ctx, runner, j); err != nil {
			return nil, j.failed(err)
		}
		plan.jobs = append(plan.jobs, j)
	}
	if err := plan.shareMetrics(ctx, monitor); err != nil {
		return nil, err
	}
	for _, j := range plan.jobs {
		for _, b := range j.batches {
			var err error
			if b.plan, err = compare.Of(ctx, runner, b.specs, *cmp.Or(j.Tune, new(0)), monitor); err != nil {
				return nil, j.failed(err)
			}
		}
	}
	if err := plan.settleOptions(); err != nil {
		return nil, err
	}
	plan.shareLegend()
	return plan, plan.checkOutputs(ctx)
}

// shareLegend gives a curve's label one look in all the figures.
func (plan *Plan) shareLegend() {
	var labels []string
	for _, j := range plan.jobs {
		if !j.isFigure || j.options.Figure == report.Ranked {
			continue
		}
		for _, label := range j.options.CurveLabels(j.pending()) {
			if !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		j.options.Legend = labels
	}
}

// expand lists a job's runs. An item's own choices outrank a data set's, and those the
// ones at the top. The settings of all three add up, in the reverse order.
func (p *Paper) expand(ctx context.Context, runner *experiments.Runner, j *job) error {
	if len(j.Data) == 0 || len(j.Methods) == 0 {
		return usage.Errorf(`give data = ["…"] and methods = ["…"], here or at the top`)
	}
	for _, name := range j.Data {
		set, declared := p.Sets[name]
		b, s := &batch{}, j.own.setup
		if declared {
			b.name = name
		}
		inherit(&s, set.setup)
		inherit(&s, p.setup)
		s.Set = slices.Concat(p.settingsFor(j, p.Set), p.settingsFor(j, set.Set), j.own.Set)
		c, err := p.comparison(j, cmp.Or(set.Path, name), s)
		for _, each := range j.atEachValue(c) {
			var specs []experiments.Spec
			if err == nil {
				specs, err = runner.Expand(ctx, each)
			}
			for _, spec := range specs { // a method without that setting is the same at each value
				if !slices.ContainsFunc(b.specs, func(other experiments.Spec) bool { return slices.Equal(other.Args(), spec.Args()) }) {
					b.specs = append(b.specs, spec)
				}
			}
		}
		if err != nil {
			return fmt.Errorf("on %s: %w", name, err)
		}
		j.batches = append(j.batches, b)
	}
	return nil
}

// settingsFor leaves out the inherited settings of methods and steps that the paper has
// and the job has not.
func (p *Paper) settingsFor(j *job, inherited []string) []string {
	owns := func(c choices, owner string) bool {
		return slices.ContainsFunc(c.Methods, func(method string) bool {
			return strings.EqualFold(method, owner) || outside.Answers(outside.Absolute(method, filepath.Dir(p.path)), owner)
		}) || slices.Contains(strings.Split(strings.Join(c.Post, "+"), "+"), owner)
	}
	return slices.DeleteFunc(slices.Clone(inherited), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		owner := strings.TrimSpace(name[:max(0, strings.LastIndex(name, "."))])
		return !owns(j.choices, owner) && !slices.Contains(j.Methods, experiments.AllMethods) &&
			(owns(p.choices, owner) || slices.ContainsFunc(p.items(), func(it item) bool { return owns(it.choices, owner) }))
	})
}

// featureFile matches the file of a descriptor such as onnx:net.onnx,layer=pool5.
var featureFile = regexp.MustCompile(`:[^,+]+`)

func (p *Paper) comparison(j *job, data string, s setup) (c experiments.Comparison, err error) {
	beside := func(path string) string { return settings.Beside(p.path, path) }
	c = experiments.Comparison{Bits: j.Bits, Post: j.Post, Set: s.Set, Base: experiments.Spec{
		Data: beside(data), GroundTruth: beside(s.GroundTruth), TrainData: beside(s.TrainData),
		Features: featureFile.ReplaceAllStringFunc(s.Features, func(file string) string { return ":" + beside(file[1:]) }),
		Protocol: s.Protocol, Seed: *cmp.Or(s.Seed, new(uint64(0))), Side: experiments.Side(s.Side), Columns: s.Metrics,
	}}
	for _, method := range j.Methods {
		c.Methods = append(c.Methods, outside.Absolute(method, filepath.Dir(p.path)))
	}
	number, _ := s.Splits.(int64)
	if c.Base.Splits, c.AutoSplits = int(number), s.Splits == algos.Auto; s.Splits != nil && number < 1 && !c.AutoSplits {
		err = usage.Errorf(`splits must be 1 or more, or "auto"`)
	}
	return c, err
}

// atEachValue returns a comparison for each value of a figure's setting, or else the one given.
func (j *job) atEachValue(c experiments.Comparison) (all []experiments.Comparison) {
	name := j.Against
	if name == protocol.TrainSize.Name {
		name = optionPrefix + name
	}
	for _, value := range j.Values {
		at := c
		if at.Set = append(slices.Clip(c.Set), fmt.Sprint(name, "=", value)); name == bitsName {
			at.Bits = nil
		}
		all = append(all, at)
	}
	if len(all) == 0 {
		return []experiments.Comparison{c}
	}
	return all
}

// shareMetrics has a run score what every item wants of it, since adding a metric to a
// stored run trains most of its splits again.
func (plan *Plan) shareMetrics(ctx context.Context, monitor *experiments.Monitor) error {
	ids, wanted := map[*experiments.Spec]string{}, map[string][]string{}
	for _, j := range plan.jobs {
		for _, b := range j.batches {
			for i, spec := range b.specs {
				planned, err := plan.runner.Plan(ctx, spec, monitor)
				if err != nil && experiments.StatusOf(err) != experiments.Limit {
					return j.failed(err)
				}
				b.metrics, b.specs[i].Columns = planned.Spec.KeyMetrics(), planned.Spec.KeyMetrics()
				ids[&b.specs[i]], wanted[planned.ID] = planned.ID, append(wanted[planned.ID], b.metrics...)
			}
		}
	}
	for spec, id := range ids {
		for _, metric := range wanted[id] {
			if !slices.Contains(spec.Columns, metric) {
				spec.Columns = append(spec.Columns, metric)
			}
		}
	}
	return nil
}

// shown returns a batch's results under the paper's name for their data, and with the item's
// metrics. Ranked pictures have no room for a run beside its tuned result, which follows it.
func (j *job) shown(b *batch, results []*experiments.Result) (copies []*experiments.Result) {
	for i, result := range results {
		if j.Kind == string(report.Ranked) && i+1 < len(results) && results[i+1].TunedBy != nil {
			continue
		}
		own := *result
		own.DataName, own.Columns, own.Name = cmp.Or(b.name, own.DataName), b.metrics, ""
		copies = append(copies, &own)
	}
	return copies
}

func (j *job) pending() (results []*experiments.Result) {
	for _, b := range j.batches {
		results = append(results, j.shown(b, b.plan.Pending())...)
	}
	return results
}

// settleOptions gives each job its options. Of the rows and the base that it inherits, it
// keeps those that it has; but some job must have each.
func (plan *Plan) settleOptions() error {
	refusals, found := map[string]error{}, map[string]bool{}
	for _, j := range plan.jobs {
		pending, path := j.pending(), j.Name+"."+j.formats()[0]
		j.options = report.Output{Figure: report.FigureKind(j.Kind), Against: j.Against,
			Ranked: report.RankedOptions{Queries: j.Queries, Count: j.Count, Top: j.Top, Split: j.Split}}
		if err := j.options.Check(path, pending); err != nil {
			return j.failed(err)
		}
		has := func(entry string, style report.Style) bool {
			trial := j.options
			trial.Style = style
			err := trial.Check(path, pending)
			refusals[entry], found[entry] = cmp.Or(refusals[entry], err), found[entry] || err == nil
			return err == nil
		}
		if j.own.Rows == nil {
			j.Rows = slices.DeleteFunc(slices.Clone(j.Rows), func(row string) bool { return !has(row, report.Style{Rows: []string{row}}) })
		}
		if j.own.Base == "" && j.Base != "" && !has(j.Base, report.Style{Rows: j.Rows, Base: j.Base}) {
			j.Base = ""
		}
		j.Label, j.Differences = cmp.Or(j.Label, j.kind()[:3]+":"+j.Name), cmp.Or(j.Differences, new(false))
		j.options.Style = j.Style
		if err := j.options.Check(path, pending); err != nil {
			return j.failed(err)
		}
	}
	for _, entry := range append(slices.Clone(plan.paper.Rows), plan.paper.Base) {
		if err := refusals[entry]; err != nil && !found[entry] {
			return fmt.Errorf("%s: %w", plan.paper.path, err)
		}
	}
	return nil
}
