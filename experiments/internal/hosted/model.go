package hosted

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"ranklab/algos"
	"ranklab/internal/outside"
)

// Logger is an Observer that wants what a method prints.
type Logger interface{ Log(text string) }

// returned is the only stop reason that the lab can know of.
const returned algos.Stop = "returned"

// Trainable returns one of the methods that Declare gave, ready to train.
func Trainable(m algos.Method, host *outside.Host, v *outside.Version) algos.Method {
	name, _ := outside.Parse(m.Name)
	m.Memory = func(shape algos.Shape, _ algos.Params) int64 { // the files, and one copy of them
		return 8 * int64(shape.Rows) * int64(shape.Cols+shape.Tags)
	}
	m.Train = func(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
		model := &Model{host: host, version: v, set: set, params: arguments(v, name.Variant, params)}
		observer.Progress("training", 0, 0)
		var err error
		if model.fitted, err = model.fit(ctx, listener(ctx, observer, params)); err != nil {
			return nil, algos.Failed, fmt.Errorf("%s: %w", outside.Short(m.Name), err)
		}
		return model, returned, nil
	}
	return m
}

func listener(ctx context.Context, observer algos.Observer, params algos.Params) outside.Listener {
	l := outside.Listener{Quiet: func(text string) { observer.Progress(text, 0, 0) }}
	if logger, ok := observer.(Logger); ok {
		l.Log = logger.Log
	}
	number := func(value *float64) float64 {
		if value == nil {
			return math.NaN()
		}
		return *value
	}
	points, total := 0, params.Int(algos.Iterations(0).Name)
	l.Report = func(point outside.Point) error {
		if points++; points > total {
			total = 0 // it does not report once an iteration
		}
		it := algos.Iteration{Number: points, Total: total, Objective: number(point.Objective)}
		for _, name := range slices.Sorted(maps.Keys(point.Terms)) {
			it.Terms = append(it.Terms, algos.Term{Name: name, Value: number(point.Terms[name])})
		}
		return algos.Report(ctx, observer, it)
	}
	return l
}

// Model is an instance in the method's process, which it holds until Release.
// After that each use trains it again, with the same rows and seed.
type Model struct {
	host    *outside.Host
	version *outside.Version
	set     algos.Training
	params  map[string]any

	mu     sync.Mutex
	fitted *outside.Fitted
	// What transform returns, which is known only once it has been called.
	width   int
	boolean bool
}

func (m *Model) takes(input string) bool {
	return slices.Contains(m.version.Needs, input) || slices.Contains(m.version.Takes, input)
}

func (m *Model) cameras(rows algos.Rows) []int {
	if !m.takes("cameras") {
		return nil
	}
	return rows.Cameras
}

func (m *Model) fit(ctx context.Context, l outside.Listener) (*outside.Fitted, error) {
	set := outside.Training{X: m.set.X, Labels: m.set.Labels, Cameras: m.cameras(m.set.Rows), Params: m.params,
		Seed: m.set.Rand("outside seed").Int32(), Shuffle: m.set.Rand("outside row order")}
	if m.takes("tags") {
		set.Tags = m.set.Tags.Dense()
	}
	if m.set.LabelSets != nil {
		for _, member := range m.set.Classes().Dense().Data {
			set.Labels = append(set.Labels, int(member))
		}
	}
	return m.host.Fit(ctx, m.version, set, l)
}

// Release frees the process for the next split.
func (m *Model) Release(ctx context.Context) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fitted != nil {
		m.fitted.Close(ctx)
		m.fitted = nil
	}
}

func (m *Model) use(ctx context.Context, do func(*outside.Fitted) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fitted != nil {
		return do(m.fitted)
	}
	fitted, err := m.fit(ctx, outside.Listener{})
	if err != nil {
		return err
	}
	defer fitted.Close(ctx)
	return do(fitted)
}

// Encode implements algos.Model.
func (m *Model) Encode(ctx context.Context, rows algos.Rows) (encoding algos.Encoding, err error) {
	err = m.use(ctx, func(fitted *outside.Fitted) error {
		got, err := fitted.Transform(ctx, rows.X, m.cameras(rows))
		switch {
		case err != nil:
			return err
		case m.width > 0 && got.Cols != m.width:
			return fmt.Errorf("transform returned %d columns for some rows and %d for others: fix the width in fit", m.width, got.Cols)
		case m.width > 0 && got.Boolean != m.boolean:
			return errors.New("transform returned booleans for some rows and numbers for others: return one kind")
		case got.Boolean && !m.version.Distances && got.Cols > math.MaxUint16:
			return fmt.Errorf("transform returned codes of %d bits, and the most is %d: return numbers instead", got.Cols, math.MaxUint16)
		}
		if m.width, m.boolean = got.Cols, got.Boolean; got.Boolean && !m.version.Distances {
			encoding.Codes = algos.Pack(got.Matrix)
		} else {
			encoding.Vectors = got.Matrix
		}
		return nil
	})
	return encoding, err
}

// Distance implements algos.Model. Call Encode first.
func (m *Model) Distance() algos.Distance {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.version.Distances:
		return algos.Distance{Kind: algos.Own}
	case m.boolean:
		return algos.Distance{Kind: algos.Hamming}
	}
	return algos.Distance{Kind: algos.Euclidean}
}

// Compare implements algos.Comparer.
func (m *Model) Compare(ctx context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	var distances algos.Matrix
	err := m.use(ctx, func(fitted *outside.Fitted) (err error) {
		distances, err = fitted.Distances(ctx, outside.Rows{Matrix: queries.Vectors, Boolean: m.boolean}, outside.Rows{Matrix: gallery.Vectors, Boolean: m.boolean})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", outside.Short(m.version.Name.String()), err)
	}
	return algos.Precomputed(distances), nil
}
