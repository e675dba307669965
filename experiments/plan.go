package experiments

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/audit"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/store"
	"ranklab/internal/stages"
	"ranklab/internal/usage"
	"ranklab/internal/version"
)

// evaluationRevision is raised whenever a protocol or a metric changes its
// results, so that stored runs are not mistaken for current ones.
const evaluationRevision = 1

// Plan is a spec that has been checked against its data.
type Plan struct {
	Spec Spec   // with every default filled in, and tied to this version of an outside method
	ID   string // the run's name in the store
	// Bytes estimates the memory that one split needs besides the program and the data set.
	Bytes int64
}

// Plan loads a spec's data and makes every check that precedes training. The
// monitor, which may be nil, follows the loading.
func (r *Runner) Plan(ctx context.Context, spec Spec, monitor *Monitor) (Plan, error) {
	p, err := r.plan(ctx, spec, monitor)
	return Plan{p.Spec, p.id, p.bytes}, err
}

type plan struct {
	Spec
	id       string
	largest  workload // of its folds
	bytes    int64    // that it needs
	method   algos.Method
	protocol protocol.Protocol // on the data that is scored
	source   protocol.Protocol // on the data that is trained on, which is usually the same
	stages   *stages.Cache
	given    *rankings // if the run was computed elsewhere

	subject  audit.Subject
	findings audit.Findings
	centres  bool // the rows lie so far from the origin that they must be centred

	trainingID     string       // like id, but the same whatever the steps and the range of splits
	fits           *store.Cache // where models are kept for other settings of the steps; nil if nowhere
	fresh, unsaved bool         // as in RunOptions
	firstModel     *Pipeline    // the first split's, if it need not be trained
	earlier        *Result      // a stored run of the first splits, if they need not be run
}

// plan returns what it has worked out so far even with an error.
func (r *Runner) plan(ctx context.Context, spec Spec, monitor *Monitor) (p *plan, err error) {
	p = &plan{Spec: spec.Clone(), stages: r.stages}
	defer guard(&err)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	if err := p.checkRequest(); err != nil {
		return p, err
	}
	if p.method, p.Code, err = r.resolve(ctx, spec, monitor); err != nil {
		return p, err
	}
	if err := p.completeMethod(); err != nil {
		return p, err
	}
	monitor.stage("reading "+spec.Data, 0, 0)
	d, err := r.OpenData(WithMonitor(ctx, monitor), spec)
	if err != nil {
		return p, err
	}
	if p.GroundTruth != "" {
		if p.GroundTruth, err = filepath.Abs(p.GroundTruth); err != nil {
			return p, err
		}
	}
	if err := p.completeProtocol(d); err != nil {
		return p, err
	}
	if p.fromFirstRelease && p.Features == "" {
		p.Features = data.StoredFeatures(d.UsualFeatures())
	}
	p.fromFirstRelease = false
	if p.method.Origin == algos.Elsewhere {
		err = r.findRankings(ctx, p)
	} else {
		d, err = r.describe(ctx, d, p.Features, monitor)
	}
	if err != nil {
		return p, err
	}
	p.protocol.Data, p.Data, p.Features = d, d.Source, d.Features
	if err := r.planSource(ctx, p, monitor); err != nil {
		return p, err
	}
	p.offerTags()
	p.centres = p.needsCentring()
	training := p.withoutSteps()
	training.FirstSplit, training.Splits = 0, 0
	p.id, p.trainingID = p.identity(p.Spec), p.identity(training)
	if p.stepsText() != "" && p.method.Revision > 0 && p.given == nil {
		p.fits = &r.store.models
	}
	return p, p.checkSplits(ctx)
}

// identity hashes all that decides the numbers of a spec on the plan's data. What
// release 1.0 did not have is added only where it is in use.
func (p *plan) identity(s Spec) string {
	parts := []any{evaluationRevision, p.protocol.Data.Fingerprint, p.methodIdentity(), p.method.Revision, identifying(p.method.Params, s.Params),
		s.Protocol, identifying(p.protocol.Params, s.Options), s.Splits, s.FirstSplit, s.Seed, s.Side}
	if p.protocol.Corrected(s.Side != Test) {
		parts = append(parts, "distractors are no class")
	}
	if p.centres {
		parts = append(parts, "centred")
	}
	if s.TrainData != "" {
		parts = append(parts, "trained on", p.source.Data.Fingerprint)
	}
	if s.Post != "" {
		parts = append(parts, s.Post, identifying(s.DeclaredPostParams(), s.PostParams))
	}
	return digest(parts...)[:16]
}

// identifying returns the values that enter a run's ID: all but those of added
// parameters that stand at their defaults.
func identifying(declared []algos.Param, values algos.Params) algos.Params {
	values = maps.Clone(values)
	for _, p := range declared {
		if usual, _ := p.Parse(p.Default); p.Added && values[p.Name] == usual {
			delete(values, p.Name)
		}
	}
	return values
}

// digest hashes plain values. fmt prints maps in key order.
func digest(values ...any) string {
	hash := sha256.New()
	fmt.Fprintln(hash, values...)
	return hex.EncodeToString(hash.Sum(nil))
}

func (p *plan) completeMethod() error {
	params, err := algos.Complete(p.method.Params, p.Params)
	if err != nil {
		return usage.Errorf("%s: %w", p.method.Name, err)
	}
	p.Method, p.Params, p.Side = p.method.Name, params, cmp.Or(p.Side, Test)
	steps, _ := post.Parse(p.Post)
	if params, err = algos.Complete(post.Params(steps...), p.PostParams); err != nil {
		return usage.Errorf("post-processing: %w", err)
	}
	p.Post, p.PostParams = post.Join(steps), params
	return nil
}

func (p *plan) completeProtocol(d *data.Dataset) error {
	p.Protocol = cmp.Or(p.Protocol, DefaultProtocol(d, p.method))
	options, err := algos.Complete(p.DeclaredOptions(), p.Options)
	if err != nil {
		return usage.Errorf("the %s protocol: %w", p.Protocol, err)
	}
	p.Options, p.protocol = options, protocol.Protocol{Entry: protocol.Named(p.Protocol), Options: options, Data: d, Seed: p.Seed}
	if err := p.protocol.Fits(d); err != nil {
		return usage.Mark(err)
	}
	p.Splits = cmp.Or(p.Splits, p.protocol.DefaultSplits())
	if own := len(p.protocol.OwnSplits()); own > 1 && p.FirstSplit+p.Splits > own {
		return fmt.Errorf("%s brings %d splits, and %d were asked for", d.Name, own, p.FirstSplit+p.Splits)
	}
	if err := Feeds(d, p.method, p.Protocol); err != nil && p.TrainData == "" {
		return err
	}
	if len(p.Columns) == 0 {
		p.Columns = p.protocol.OwnMetrics()
	}
	if p.Spec, err = p.WithMetrics(p.Columns); err != nil {
		return err
	}
	return cmp.Or(p.Admits(p.method), p.protocol.Check())
}

// folds returns the divisions of the rows that one split is scored on. Their
// training rows are the source's.
func (p *plan) folds(split int) (folds []protocol.Split) {
	if p.Side != Test {
		folds = p.protocol.Validation(split, p.Side == CrossValidation)
	} else if folds = append(folds, p.protocol.Test(split)); p.TrainData != "" {
		folds[0].Train = p.source.Test(split).Train
	}
	for i := 0; i < len(folds) && p.method.Supervised(); i++ {
		folds[i].Train = protocol.Classed(p.source.Data, folds[i].Train)
	}
	return folds
}

func (p *plan) checkSplits(ctx context.Context) error {
	if err := p.auditData(ctx); err != nil {
		return err
	}
	for split := p.FirstSplit; split < p.FirstSplit+p.Splits; split++ {
		for _, rows := range p.folds(split) {
			if err := p.checkFold(split, rows); err != nil {
				return err
			}
		}
	}
	return p.checkMemory()
}

func (p *plan) checkFold(split int, rows protocol.Split) error {
	d := p.protocol.Data
	if len(rows.Queries) == 0 || len(rows.Gallery) == 0 {
		return fmt.Errorf("%s gives no %s queries under the %s protocol: %s", d.Name, p.Side, p.Protocol, p.protocol.NoQueries)
	}
	if err := p.auditSplit(rows); err != nil {
		return err
	}
	f := p.newFold(split, rows)
	if p.crossModal() {
		if _, err := f.vocabulary(); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(p.chain().Entries(), func(e post.Entry) bool { return e.AllQueries }) && len(rows.Queries) == len(rows.Gallery) && !slices.Contains(f.ownPlaces(), -1) && p.Post != "" {
		return usage.Errorf("re-ranking needs queries apart from the gallery, and the %s protocol has none: try --post diffusion", p.Protocol)
	}
	set := f.unprepared()
	shape := set.Shape()
	shape.Rows, shape.Cols = len(rows.Train), d.X.Cols
	if err := p.method.Accepts(shape, p.Params); err != nil {
		return err
	}
	if w := p.workloadOf(rows, shape); p.foldBytes(w) > p.bytes {
		p.largest, p.bytes = w, p.foldBytes(w)
	}
	return nil
}

// newResult returns the result of a run that has not yet trained.
func (p *plan) newResult() *Result {
	r := &Result{
		Summary: Summary{ID: p.id, Status: Running, Spec: p.Spec, DataName: p.Data,
			Metrics: map[string]Stat{}, Version: version.Number, Started: time.Now().UTC()},
		Resolved: map[string]float64{}, PerSplit: []SplitResult{}, Trace: []TracePoint{},
	}
	r.Code, r.Source = p.Code.unpinned(), p.Code.sourceFiles()
	if d := p.protocol.Data; d != nil {
		r.DataName, r.Layout, r.Synthetic, r.Fingerprint = d.Name, d.Layout, d.Synthetic, d.Fingerprint
		r.Notes, r.Conditions = slices.Concat(d.Notes, p.protocol.Notes()), p.protocol.Conditions()
		if p.Side != Test && p.TrainData == "" {
			r.Notes = append(r.Notes, p.protocol.NoteOfValidation()...)
		}
		if source := p.source.Data; p.TrainData != "" && source != nil {
			r.TrainDataName, r.TrainFingerprint, r.Synthetic = source.Name, source.Fingerprint, d.Synthetic || source.Synthetic
		}
		if len(p.protocol.OwnSplits()) == 1 && p.Splits > 1 && p.Side == Test {
			r.Notes = append(r.Notes, "the data has one fixed split, so the splits differ only in their random draws")
		}
		p.noteIdleOptions(r)
		if p.given != nil {
			r.Notes, r.given = append(r.Notes, p.given.Notes...), p.given
		}
		r.warn(p.warnings()...)
	}
	return r
}

// noteIdleOptions tells of the options that were set to no effect.
func (p *plan) noteIdleOptions(r *Result) {
	_, changed := p.Changes()
	for _, c := range changed {
		name := c.Param.Name
		reason := p.protocol.Idle(name, p.Side == Validation)
		if p.TrainData != "" && p.source.Data != nil && p.source.Idle(name, p.Side == Validation) == "" {
			reason = ""
		}
		if reason != "" && !slices.Contains(r.IdleOptions, name) {
			r.IdleOptions = append(r.IdleOptions, name)
			r.Notes = append(r.Notes, fmt.Sprintf("protocol.%s=%s has no effect: %s", name, algos.FormatValue(c.Value), reason))
		}
	}
}

func (p *plan) refused(err error) *Result {
	r := p.newResult()
	r.Status, r.Error = StatusOf(err), err.Error()
	return r
}
