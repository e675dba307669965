package experiments

import (
	"time"

	"ranklab/algos"
)

// Status says how a run ended.
type Status string

// The statuses. Only a Done run's scores are final.
const (
	Running  Status = "running"
	Done     Status = "done"
	Stopped  Status = "stopped"
	Diverged Status = "diverged"
	Failed   Status = "failed"
	Limit    Status = "limit" // refused before training: a setting is too much for this data or this machine
)

// Stat is a score over the splits, as a fraction.
type Stat struct {
	Mean   float64   `json:"mean"`
	Std    float64   `json:"std"`    // the sample deviation; 0 for one split
	Values []float64 `json:"values"` // one per split, in order
}

// Summary is what a list of runs needs to know of each.
type Summary struct {
	// ID is a hash of all that decides the run's numbers.
	ID     string `json:"id"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Spec has every default filled in, and auto as written.
	Spec
	DataName    string `json:"data_name"`
	Layout      string `json:"layout,omitempty"` // the published set, if recognised
	Synthetic   bool   `json:"synthetic"`
	Fingerprint string `json:"fingerprint"` // of the data's content
	// Conditions says what a caption must add to the protocol, such as "whole-picture queries".
	Conditions []string `json:"conditions,omitempty"`
	// TrainDataName and TrainFingerprint are set with Spec.TrainData.
	TrainDataName    string `json:"train_data_name,omitempty"`
	TrainFingerprint string `json:"train_fingerprint,omitempty"`
	// Metrics holds rank1, rank5, rank10, rank20, rank30, map, map@50 and precision@50,
	// the protocol's KeyMetrics, and any that Columns has asked for.
	Metrics map[string]Stat `json:"metrics"`
	// Warnings says what casts doubt on the scores. A Result has them among its Notes too.
	Warnings []string `json:"warnings,omitempty"`
	// Inapplicable lists the metrics that were asked for, and that this run cannot have.
	Inapplicable []string `json:"inapplicable,omitempty"`
	// IdleOptions lists the options that were changed, and have no effect on this data.
	IdleOptions []string  `json:"idle_options,omitempty"`
	Version     string    `json:"version"` // of the program
	Started     time.Time `json:"started"`
	// TrainSeconds is the mean time to train one model, beside any other splits in
	// flight. Stages that were reused count at what they first cost.
	TrainSeconds float64 `json:"train_seconds"`
	// QuerySeconds is the mean time to encode one query and find its distances to the
	// gallery, and CodeBytes the size of one encoded gallery item. Each is 0 if unknown.
	QuerySeconds float64 `json:"query_seconds,omitempty"`
	CodeBytes    int     `json:"code_bytes,omitempty"`
	Label
}

// Label is what the user has put on a stored run.
type Label struct {
	Name   string `json:"name,omitempty"`
	Pinned bool   `json:"pinned,omitempty"`
}

// Result is the outcome of a run. Treat it as read-only.
type Result struct {
	Summary
	// Resolved holds the numbers behind auto or capped parameters, on the first split.
	Resolved map[string]float64 `json:"resolved"`
	Notes    []string           `json:"notes,omitempty"`
	// Advice says what to change if the objective hardly moved, or diverged.
	Advice   string        `json:"advice,omitempty"`
	PerSplit []SplitResult `json:"per_split"`
	Curves   Curves        `json:"curves"`
	Trace    []TracePoint  `json:"trace"`
	// TunedBy is set on a sweep's tuned result, whose parameters were chosen inside
	// each split. It holds the arguments of the command that makes it again.
	TunedBy []string `json:"tuned_by,omitempty"`
	// Tuning says how they were chosen. Results that release 1.0 stored lack it.
	Tuning *Tuning `json:"tuning,omitempty"`
	// Queries has an entry per split.
	Queries []QueryScores `json:"-"`
	// Source holds the files that an outside method ran from, its own first, and Log
	// what it printed.
	Source []SourceFile `json:"-"`
	Log    string       `json:"-"`
	// Reused says that the result came from the store, not from training.
	Reused bool `json:"-"`
	// ReusedSplits counts the first splits that came from a stored run with fewer.
	ReusedSplits int `json:"-"`

	given   *rankings // to be stored with it
	tally   *tally    // nil unless it finished, and was stored by a release that can continue it
	audited bool      // its rankings went through the audit, which release 1.0 did not have
}

// Tuning records the search behind a tuned result.
type Tuning struct {
	Metric string   `json:"metric"` // which the winners maximise on the validation side
	Trials int      `json:"trials"`
	Params []string `json:"params"`
	// Equal is the N of the `compare --tune N` that makes this search, or 0 if none does.
	// Trials is less where the ranges have too few settings.
	Equal int `json:"equal_effort,omitempty"`
	// Start has the method's parameters as they were before the search.
	Start algos.Params `json:"start"`
	// Settings has each split's winner.
	Settings []algos.Params `json:"settings"`
}

// SplitResult gives the sizes of a split, and how its training ended. Under
// cross-validation the queries are those of all folds, and the rest the last's.
type SplitResult struct {
	Split        int        `json:"split"`
	Train        int        `json:"train"`
	Gallery      int        `json:"gallery"`
	Queries      int        `json:"queries"`
	ValidQueries int        `json:"valid_queries"` // the others have no match, and are left out
	Stop         algos.Stop `json:"stop"`
}

// Curves holds the mean curves over the splits.
type Curves struct {
	CMC             Curve `json:"cmc"` // against rank; it ends where it reaches 1
	PrecisionScope  Curve `json:"precision_scope"`
	PrecisionRecall Curve `json:"precision_recall"`
}

// Curve is a list of points.
type Curve struct {
	X []float64 `json:"x"`
	Y []float64 `json:"y"`
}

// TracePoint is the objective after one iteration. Under cross-validation only
// the first fold is traced.
type TracePoint struct {
	Split     int                `json:"split"`
	Iteration int                `json:"iteration"`
	Objective float64            `json:"objective"`
	Terms     map[string]float64 `json:"terms"`
	Stats     map[string]float64 `json:"stats,omitempty"`
}

// QueryScores holds the score of each query of one split.
type QueryScores struct {
	Split int       `json:"split"`
	Rows  []int     `json:"rows"` // of the data set
	AP    []float64 `json:"ap"`
	// FirstMatch is the rank of the first relevant item, or 0 if there is none.
	FirstMatch []int `json:"first_match"`
	// PrecisionScope and PrecisionRecall are this split's curves, at the places of
	// Result.Curves. Runs of release 1.0 lack them.
	PrecisionScope  []float64 `json:"precision_scope,omitempty"`
	PrecisionRecall []float64 `json:"precision_recall,omitempty"`
	// Groups is set on the test side of data that has one fixed split.
	Groups *QueryGroups `json:"groups,omitempty"`
}

// TraceOf returns the trace of one split.
func (r *Result) TraceOf(split int) (points []TracePoint) {
	for _, point := range r.Trace {
		if point.Split == split {
			points = append(points, point)
		}
	}
	return points
}
