package experiments

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/store"
	"ranklab/internal/home"
	"ranklab/internal/mapped"
	"ranklab/internal/memory"
	"ranklab/internal/outside"
	"ranklab/internal/stages"
)

// Config holds a runner's settings. The zero value is ready to use.
type Config struct {
	// Home overrides RANKLAB_HOME, the folder of the run store and the caches.
	Home string
	// StageBytes bounds the memory that holds stages for later runs. The default
	// is a quarter of the machine's, and at most 2 GiB.
	StageBytes int64
	// Consent, if set, is asked about an outside method that has not been allowed.
	// Without it, or if it says no, the run is refused with a *ConsentError.
	Consent Consent
	// SpecFile is the file that the runs were read from, if any. No output of theirs may replace it.
	SpecFile string
}

// Runner runs experiments, reusing data, stages and stored runs. It is safe for
// concurrent use.
type Runner struct {
	home     string
	store    *Store
	datasets *datasetCache
	inputs   inputLists
	specFile string
	stages   *stages.Cache
	inMemory *sync.Map // the sets given to Use, by their Source
	host     *outside.Host
	consent  Consent
}

// NewRunner returns a runner. It writes nothing until a run ends.
func NewRunner(config Config) (*Runner, error) {
	dirs, err := home.Find(config.Home)
	if err != nil {
		return nil, err
	}
	if config.SpecFile != "" {
		if config.SpecFile, err = filepath.Abs(config.SpecFile); err != nil {
			return nil, err
		}
	}
	if config.StageBytes == 0 {
		config.StageBytes = min(memory.Limit()/4, mostStageBytes)
	}
	return &Runner{
		home:     config.Home,
		store:    &Store{store.Runs{Dir: filepath.Join(dirs.Data, "runs"), Listing: filepath.Join(dirs.Cache, "run-listing")}, newModelCache(dirs, config.Home)},
		datasets: &datasetCache{held: stages.NewScope(stages.NewCache(memory.Limit()/2), ""), origins: map[string]*origin{}},
		inputs:   inputLists{store.NewCache(dirs.Cache, "inputs", inputListBytes)},
		specFile: config.SpecFile,
		stages:   stages.NewCache(config.StageBytes),
		inMemory: new(sync.Map),
		host:     new(outside.Host),
		consent:  config.Consent,
	}, nil
}

// Home returns Config.Home.
func (r *Runner) Home() string { return r.home }

// Store returns the store that the runner keeps its runs in.
func (r *Runner) Store() *Store { return r.store }

// StageCounts returns how many times each stage has been computed, by name.
func (r *Runner) StageCounts() map[string]int { return r.stages.Computed() }

const memoryPrefix = "memory:"

// Use hands the runner a data set that data.New made, and returns the name by
// which a Spec asks for it. Its runs are stored like any other, but only a runner
// that has been handed the set can restore or verify them.
func (r *Runner) Use(d *data.Dataset) string {
	own := *d
	own.Source = fmt.Sprintf("%s%s-%.8s", memoryPrefix, d.Name, d.Fingerprint)
	r.inMemory.Store(own.Source, &own)
	return own.Source
}

// Open returns a data set as it is read, without computing descriptors. It is
// read again only if one of its files has changed. A large one is mapped, as
// data.Options explains.
func (r *Runner) Open(ctx context.Context, ref string) (*data.Dataset, error) {
	return r.OpenData(ctx, Spec{Data: ref})
}

// OpenData is Open for a spec's data, with the ground truth that the spec names.
func (r *Runner) OpenData(ctx context.Context, spec Spec) (*data.Dataset, error) {
	ref, options := spec.Data, data.Options{Home: r.home, GroundTruth: spec.GroundTruth, Mapped: true}
	if strings.HasPrefix(ref, memoryPrefix) {
		if spec.GroundTruth != "" {
			return nil, fmt.Errorf("%s is made by a program, which must give it its GroundTruth", ref)
		}
		if d, given := r.inMemory.Load(ref); given && d.(*data.Dataset).Fingerprint != "" {
			return d.(*data.Dataset), nil
		}
		return nil, fmt.Errorf("%s exists only in a program that makes it with data.New, and hands it to Runner.Use", ref)
	}
	return r.datasets.get(ctx, "open", ref+"\x00"+spec.GroundTruth, func() (*data.Dataset, error) { return data.Open(ctx, ref, options) })
}

// describe returns the data set with its features, all of them finite.
func (r *Runner) describe(ctx context.Context, d *data.Dataset, features string, monitor *Monitor) (*data.Dataset, error) {
	key := fmt.Sprint(d.Source, " ", d.Fingerprint, " ", features)
	return r.datasets.get(ctx, "describe", key, func() (*data.Dataset, error) {
		described, err := data.Describe(ctx, d, features, data.Options{Home: r.home, Progress: monitor.stage, Mapped: true})
		if err != nil {
			return nil, err
		}
		survey, err := surveyOf(ctx, r.stages, described) // one pass over the rows serves this and the audit
		if err != nil {
			return nil, err
		}
		if row := survey.FirstNonFinite(described.X); row >= 0 {
			return nil, fmt.Errorf("%s: row %d holds NaN or an infinite value: mend or remove it "+
				"(`ranklab data check` lists every such row)", d.Name, row+1)
		}
		return described, nil
	})
}

// RunOptions holds the choices that do not change a run's numbers.
type RunOptions struct {
	Monitor *Monitor // follows the run, if set
	Fresh   bool     // train even if the store has this run
	Unsaved bool     // leave the store as it is
}

// ErrNotStored is wrapped by the error of a run whose result is sound, but not in the store.
var ErrNotStored = errors.New("the run could not be stored")

// Run carries out an experiment and stores it. The result is never nil: its
// Status tells how far the run got, and the error why it got no further. If only
// storing failed, the status is Done and there is an error too.
func (r *Runner) Run(ctx context.Context, spec Spec, options RunOptions) (*Result, error) {
	p, err := r.plan(ctx, spec, options.Monitor)
	if err != nil {
		return p.refused(err), err
	}
	if !options.Unsaved {
		r.recordInputs(p)
	}
	if p.fresh, p.unsaved = options.Fresh, options.Unsaved; !options.Fresh && p.method.Revision > 0 {
		if stored, err := r.reuse(ctx, p, options.Monitor); stored != nil {
			return stored, err
		}
		if p.earlier = r.earlierRun(p); p.earlier != nil {
			p.firstModel, _ = r.store.Pipeline(p.earlier.ID) // without it, the model is trained when it is needed
		}
	}
	result, first, err := execute(ctx, p, options.Monitor)
	if result.Status == Stopped && len(result.Trace)+len(result.PerSplit) == 0 || options.Unsaved {
		return result, err
	}
	options.Monitor.stage("saving", 0, 0)
	if saveErr := r.store.save(result, first); saveErr != nil {
		err = errors.Join(err, fmt.Errorf("%w: %w", ErrNotStored, saveErr))
	}
	return result, err
}

// reuse returns the stored run with any scores that it lacked, or nil if it must be made anew.
func (r *Runner) reuse(ctx context.Context, p *plan, monitor *Monitor) (*Result, error) {
	stored, err := r.store.load(p.id)
	if err != nil {
		return nil, err
	}
	if p.auditOutdates(stored) {
		return nil, nil
	}
	if stored.locations() != p.locations() && !p.unsaved && stored.movedFlag() != "" {
		_ = r.store.relocate(p.id, p.Spec) // a store that cannot be written still serves the run
	}
	for _, note := range p.protocol.Data.Notes { // an earlier release may not have made them all
		if !slices.Contains(stored.Notes, note) {
			stored.Notes = append(stored.Notes, note)
		}
	}
	stored.Spec, stored.DataName, stored.Reused = p.Spec, p.protocol.Data.Name, true
	if p.noteIdleOptions(stored); stored.Status == Diverged {
		return stored, errors.New(stored.Error)
	}
	if len(stored.Lacks(p.Columns)) > 0 || p.lacksGroups(stored) {
		if err := r.addScores(ctx, p, stored, monitor); errors.Is(err, errOtherScores) {
			return nil, err
		} else if err != nil {
			return p.refused(err), err
		}
	}
	return stored, nil
}

// Stored returns a planned run from the store, if it is there, whole, and has the
// plan's metrics.
func (r *Runner) Stored(plan Plan) (*Result, error) {
	stored, err := r.store.load(plan.ID)
	if err != nil {
		return nil, err
	}
	if lacking := stored.Lacks(plan.Spec.Columns); len(lacking) > 0 {
		return nil, fmt.Errorf("run %s has no %s", plan.ID, lacking[0])
	}
	// The plan's spec gives the same numbers, but may name equal data in another place.
	stored.Spec, stored.Reused = plan.Spec, true
	stored.Code = plan.Spec.Code.unpinned()
	return stored, nil
}

// IsMemoryLimit reports whether a run was refused for want of memory.
func IsMemoryLimit(err error) bool { return errors.As(err, new(*memoryError)) }

// StatusOf returns the status of a run that ends with this error.
func StatusOf(err error) Status {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Stopped
	case errors.As(err, new(*algos.LimitError)), IsMemoryLimit(err):
		return Limit
	case errors.As(err, new(*algos.DivergedError)):
		return Diverged
	}
	return Failed
}

// guard turns a panic into an error. Defer it.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = mapped.Explain(cause)
	}
}
