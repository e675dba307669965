package experiments

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/store"
	"ranklab/internal/home"
	"ranklab/internal/linalg"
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
}

// Runner runs experiments, reusing data, stages and stored runs. It is safe for
// concurrent use.
type Runner struct {
	home     string
	store    *Store
	datasets stages.Scope
	stages   *stages.Cache
	fits     store.Cache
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
	if config.StageBytes == 0 {
		config.StageBytes = min(memory.Limit()/4, 2<<30)
	}
	return &Runner{
		home:     config.Home,
		store:    &Store{store.Runs{Dir: filepath.Join(dirs.Data, "runs"), Listing: filepath.Join(dirs.Cache, "run-listing")}},
		datasets: stages.NewScope(stages.NewCache(memory.Limit()/2), ""),
		stages:   stages.NewCache(config.StageBytes),
		fits:     store.Cache(filepath.Join(dirs.Cache, "fits")),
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

// heldDataset lets the cache weigh a data set by its features alone, without
// walking through its pictures, which are in use elsewhere.
type heldDataset struct {
	features data.Matrix
	get      func() *data.Dataset
}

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
// read again only if its file has changed.
func (r *Runner) Open(ctx context.Context, ref string) (*data.Dataset, error) {
	if strings.HasPrefix(ref, memoryPrefix) {
		if d, given := r.inMemory.Load(ref); given && d.(*data.Dataset).Fingerprint != "" {
			return d.(*data.Dataset), nil
		}
		return nil, fmt.Errorf("%s exists only in a program that makes it with data.New, and hands it to Runner.Use", ref)
	}
	key := ref
	if info, err := os.Stat(ref); err == nil {
		key = fmt.Sprint(ref, " ", info.Size(), " ", info.ModTime().UnixNano())
	}
	held, err := stages.Do(ctx, r.datasets, "open", key, func() (heldDataset, error) {
		d, err := data.Open(ctx, ref, data.Options{Home: r.home})
		if err != nil {
			return heldDataset{}, err
		}
		return heldDataset{d.X, func() *data.Dataset { return d }}, nil
	})
	if err != nil {
		return nil, err
	}
	return held.get(), nil
}

// describe returns the data set with its features, all of them finite.
func (r *Runner) describe(ctx context.Context, d *data.Dataset, features string, monitor *Monitor) (*data.Dataset, error) {
	key := fmt.Sprint(d.Source, " ", d.Fingerprint, " ", features)
	held, err := stages.Do(ctx, r.datasets, "describe", key, func() (heldDataset, error) {
		described, err := data.Describe(ctx, d, features, data.Options{Home: r.home, Progress: monitor.stage})
		if err != nil {
			return heldDataset{}, err
		}
		if row := linalg.FirstNonFinite(described.X); row >= 0 {
			return heldDataset{}, fmt.Errorf("%s: row %d holds NaN or an infinite value: mend or remove it "+
				"(`ranklab data check` lists every such row)", d.Name, row+1)
		}
		return heldDataset{described.X, func() *data.Dataset { return described }}, nil
	})
	if err != nil {
		return nil, err
	}
	return held.get(), nil
}

// RunOptions holds the choices that do not change a run's numbers.
type RunOptions struct {
	Monitor *Monitor // follows the run, if set
	Fresh   bool     // train even if the store has this run
	Unsaved bool     // leave the store as it is
}

// Run carries out an experiment and stores it. The result is never nil: its
// Status tells how far the run got, and the error why it got no further. If only
// storing failed, the status is Done and there is an error too.
func (r *Runner) Run(ctx context.Context, spec Spec, options RunOptions) (*Result, error) {
	p, err := r.plan(ctx, spec, options.Monitor)
	if err != nil {
		return p.refused(err), err
	}
	if p.fresh, p.unsaved = options.Fresh, options.Unsaved; !options.Fresh && p.method.Revision > 0 {
		if stored, err := r.reuse(ctx, p, options.Monitor); stored != nil {
			return stored, err
		}
	}
	result, first, err := execute(ctx, p, options.Monitor)
	if result.Status == Stopped && len(result.Trace)+len(result.PerSplit) == 0 || options.Unsaved {
		return result, err
	}
	options.Monitor.stage("saving", 0, 0)
	if saveErr := r.store.save(result, first); saveErr != nil {
		err = errors.Join(err, fmt.Errorf("the run could not be stored: %w", saveErr))
	}
	return result, err
}

// reuse returns the stored run with any scores that it lacked, or nil if it must be made anew.
func (r *Runner) reuse(ctx context.Context, p *plan, monitor *Monitor) (*Result, error) {
	stored, err := r.store.load(p.id)
	if err != nil {
		return nil, err
	}
	stored.Spec, stored.DataName, stored.Reused = p.Spec, p.protocol.Data.Name, true
	if p.noteIdleOptions(stored); stored.Status == Diverged {
		return stored, errors.New(stored.Error)
	}
	if len(stored.Lacks(p.Columns)) > 0 {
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
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
