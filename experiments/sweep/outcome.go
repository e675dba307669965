package sweep

import (
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments"
)

// Trial is one setting, scored on the validation side of every split.
type Trial struct {
	Setting algos.Params `json:"setting"` // the value on each axis
	RunID   string       `json:"run,omitempty"`
	// Status is empty until the trial has ended. Only a Done trial can win.
	Status experiments.Status `json:"status,omitempty"`
	Score  experiments.Stat   `json:"score"` // in the sweep's metric
	// Result is the whole run. It is nil in an outcome read from the store.
	Result *experiments.Result `json:"-"`
}

// Winner is the trial that did best on one split's validation side.
type Winner struct {
	Split int    `json:"split"`
	Trial int    `json:"trial"`
	RunID string `json:"run,omitempty"` // of its run on that split's test side
}

// Outcome is the state of a sweep. Once handed out it does not change.
type Outcome struct {
	ID      string    `json:"id"`
	Request Request   `json:"request"` // with its defaults filled in
	Started time.Time `json:"started"`
	// Trials lists those proposed so far, in a stable order; Request.Trials is how
	// many there will be, unless a Declared search runs out of settings.
	Trials  []Trial  `json:"trials"`
	Winners []Winner `json:"winners,omitempty"`
	// Tuned joins the winners' test runs, and is the sweep's result. Its Params
	// are those of Best. It is nil until the sweep has ended.
	Tuned *experiments.Result `json:"tuned,omitempty"`
	Notes []string            `json:"notes,omitempty"`
	// Left is the time that the sweep still needs, or 0 if there is no estimate.
	Left time.Duration `json:"-"`
}

// Best returns the trial with the best mean over all splits, or −1 if none has
// finished. Since splits overlap, this choice is exploratory: Tuned is the score
// to report.
func (o Outcome) Best() int { return o.best(func(s experiments.Stat) float64 { return s.Mean }) }

func (o Outcome) best(score func(experiments.Stat) float64) int {
	best := -1
	for i, trial := range o.Trials {
		if trial.Status == experiments.Done && (best < 0 || score(trial.Score) > score(o.Trials[best].Score)) {
			best = i
		}
	}
	return best
}

// Finished returns how many trials have ended.
func (o Outcome) Finished() (n int) {
	for _, trial := range o.Trials {
		if trial.Status != "" {
			n++
		}
	}
	return n
}

// Spec returns the base spec with one trial's setting.
func (o Outcome) Spec(trial int) experiments.Spec { return o.Request.specWith(o.Trials[trial].Setting) }

func (r Request) specWith(setting algos.Params) experiments.Spec {
	spec := r.Base.Clone()
	for name, value := range setting {
		valuesWith(spec, name)[name] = value
	}
	return spec
}

// valuesWith returns those of a complete spec's values that hold a parameter.
func valuesWith(spec experiments.Spec, param string) algos.Params {
	if _, ofStep := spec.PostParams[param]; ofStep {
		return spec.PostParams
	}
	return spec.Params
}

func (o Outcome) clone() Outcome {
	o.Trials, o.Winners = slices.Clone(o.Trials), slices.Clone(o.Winners)
	return o
}
