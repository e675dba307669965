package algos

import (
	"context"
	"errors"
	"fmt"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
	"ranklab/internal/stages"
	"ranklab/internal/usage"
)

// Task is the kind of search that a method is made for.
type Task string

// The tasks.
const (
	Hashing Task = "hashing" // compact codes
	ReID    Task = "re-id"   // a distance, learned from identities
	AnyTask Task = "any"     // nothing is learned, so it suits both
)

// Origin says how far a method's results speak for a publication.
type Origin string

// The origins.
const (
	Published      Origin = "published"
	Reconstruction Origin = "reconstruction" // parts were not checked against a source
	Original       Origin = "ranklab's own"
	Elsewhere      Origin = "computed elsewhere" // another program ranked ranklab's splits
)

// Needs lists what a method must be given besides features.
type Needs struct {
	Tags    bool `json:"tags"`
	Cameras bool `json:"cameras"` // at least two
	// Labels asks for the training rows' classes, which a ReID method gets anyway.
	// Tables mark any other method that asks as supervised.
	Labels bool `json:"labels"`
}

// Method declares a retrieval method. The editor, --set, sweeps and the
// reference page are all derived from it.
type Method struct {
	Name      string   `json:"name"`              // lower case, as typed on the command line
	Aliases   []string `json:"aliases,omitempty"` // other accepted names
	Title     string   `json:"title"`             // the name written out
	Summary   string   `json:"summary"`           // one sentence; for a variant, what it changes
	Citation  string   `json:"citation"`
	Task      Task     `json:"task"`
	Group     string   `json:"group"` // the heading it is listed under
	Origin    Origin   `json:"origin"`
	VariantOf string   `json:"variant_of,omitempty"` // the method whose ablation it belongs to
	// Revision is raised whenever the method's results change, so that stored
	// runs are not mistaken for current ones. While it is 0 the method counts as
	// unfinished, and its stored runs are never reused.
	Revision int      `json:"revision"`
	Needs    Needs    `json:"needs"`
	Params   []Param  `json:"params,omitempty"`
	Presets  []Preset `json:"presets,omitempty"`
	// Objective is the formula that training minimises, if it reports one.
	Objective []TermInfo `json:"objective,omitempty"`
	// Tune lists the two or three parameters that matter most, for tuning to try.
	Tune []Tunable `json:"tune,omitempty"`
	// EncodesText says that its models are TextEncoders.
	EncodesText bool `json:"encodes_text,omitempty"`
	// TextIsExtension says that the publication has no such encoder. Tables of
	// searches with text mark it.
	TextIsExtension bool `json:"text_is_extension,omitempty"`
	// SeesGallery says that the distance to one gallery item depends on the others,
	// as in re-ranking. Tables mark such a method.
	SeesGallery bool `json:"sees_gallery,omitempty"`

	// Quadratic is set if training's time or memory grows as the square of the rows, or faster.
	// It says from which size the method samples, as in "samples past 3,000 rows", or that it does not.
	Quadratic string `json:"quadratic,omitempty"`

	// Check, if set, refuses settings before any work is done: with a *LimitError
	// if they are too much for data of this shape.
	Check func(Shape, Params) error `json:"-"`
	// Memory, if set, estimates the bytes that training needs besides its input.
	Memory func(Shape, Params) int64 `json:"-"`
	// Train does the work of Fit, which has validated its arguments. It must not
	// modify them.
	Train func(context.Context, Training, Params, Observer) (Model, Stop, error) `json:"-"`
}

// Tunable is a parameter and the values worth trying, on the parameter's own
// scale. Of a Choice or a Bool all values are tried, and Min and Max are unused.
type Tunable struct {
	Param string  `json:"param"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

// TermInfo describes one term of an objective.
type TermInfo struct {
	Name    string `json:"name"` // as in Iteration.Terms
	Formula string `json:"formula"`
}

// Preset is a named setting of some of a method's parameters.
type Preset struct {
	Name   string `json:"name"`
	Help   string `json:"help"`
	Values Params `json:"values"`
}

// Stop says why training ended.
type Stop string

// The stop reasons. After Cancelled, Diverged and Failed there is no model.
const (
	Solved         Stop = "solved" // in closed form
	Converged      Stop = "converged"
	IterationLimit Stop = "iteration limit"
	Cancelled      Stop = "cancelled"
	Diverged       Stop = "diverged"
	Failed         Stop = "failed"
)

// LimitError reports a setting that the data cannot support. A table marks that
// cell and goes on.
type LimitError struct {
	Param        string
	Value, Limit int
	Reason       string // what sets the limit, such as "10 training rows − 1"
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s = %d is past the limit of %d (%s)", e.Param, e.Value, e.Limit, e.Reason)
}

// Supervised reports whether the method is given the training rows' labels.
func (m Method) Supervised() bool { return m.Needs.Labels || m.Task == ReID }

// Accepts reports why the method cannot train on data of this shape with these
// complete parameters, or nil if it can.
func (m Method) Accepts(shape Shape, params Params) error {
	switch {
	case m.Needs.Tags && shape.Tags == 0:
		return fmt.Errorf("%s learns from tags, and the data has none", m.Name)
	case m.Needs.Cameras && shape.Cameras < 2:
		return fmt.Errorf("%s needs images from two cameras", m.Name)
	case m.Task == ReID && (shape.Classes < 2 || shape.Classes == shape.Rows):
		return fmt.Errorf("%s needs two or more training identities, and one with two images", m.Name)
	case m.Needs.Labels && shape.Classes < 2:
		return fmt.Errorf("%s learns from labels, and needs two or more classes among the training rows", m.Name)
	case m.Task != AnyTask && shape.Rows < 2:
		return fmt.Errorf("%s needs two or more training rows", m.Name)
	case m.Check == nil:
		return nil
	}
	err := m.Check(shape, params)
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*LimitError)):
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	return usage.Errorf("%s: %w", m.Name, err)
}

// Fit trains the method. Parameters left out take their defaults, and observer
// may be nil. Only a supervised method gets to see labels. A panic in the
// method comes back as an error.
func (m Method) Fit(ctx context.Context, set Training, params Params, observer Observer) (model Model, stop Stop, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s hit an internal error: %v", m.Name, cause)
		} else if err == nil && model == nil {
			err = fmt.Errorf("%s returned neither a model nor an error", m.Name)
		}
		if err != nil {
			model, stop = nil, stopFor(err)
		}
	}()
	defer parallel.Watch(ctx)(&err)
	if !m.Supervised() {
		set.Labels, set.LabelSets = nil, nil
	}
	set.Stages = stages.OwnedBy(set.Stages, m.Name)
	if observer == nil {
		observer = Discard
	}
	if params, err = Complete(m.Params, params); err != nil {
		return nil, Failed, fmt.Errorf("%s: %w", m.Name, err)
	}
	if err := m.Accepts(set.Shape(), params); err != nil {
		return nil, Failed, err
	}
	if row := linalg.FirstNonFinite(set.X); row >= 0 {
		return nil, Failed, fmt.Errorf("training row %d holds NaN or an infinite value", row)
	}
	if err := ctx.Err(); err != nil {
		return nil, Cancelled, err
	}
	return m.Train(ctx, set, params, observer)
}

func stopFor(err error) Stop {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Cancelled
	}
	if _, ok := errors.AsType[*DivergedError](err); ok {
		return Diverged
	}
	return Failed
}
