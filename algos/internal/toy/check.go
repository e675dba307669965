package toy

import (
	"math"
	"sync"
	"testing"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Trace is an Observer that keeps what it is told.
type Trace struct {
	mu         sync.Mutex
	Iterations []algos.Iteration
	Notes      []string
	Values     map[string]float64 // of the resolved parameters
}

// Progress does nothing.
func (*Trace) Progress(string, int, int) {}

// Iteration keeps the iteration.
func (t *Trace) Iteration(it algos.Iteration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Iterations = append(t.Iterations, it)
}

// Resolved keeps the value.
func (t *Trace) Resolved(param string, value float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Values == nil {
		t.Values = map[string]float64{}
	}
	t.Values[param] = value
}

// Note keeps the text.
func (t *Trace) Note(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Notes = append(t.Notes, text)
}

// Last returns the last objective.
func (t *Trace) Last() float64 { return t.Iterations[len(t.Iterations)-1].Objective }

// Falls checks that the objective ends below its start and never rises by more
// than rounding.
func (t *Trace) Falls(tb testing.TB) {
	tb.Helper()
	if len(t.Iterations) < 2 || t.Last() >= t.Iterations[0].Objective {
		tb.Fatalf("the objective did not fall in %d iterations", len(t.Iterations))
	}
	for i, it := range t.Iterations[1:] {
		if before := t.Iterations[i].Objective; it.Objective > before+1e-4*math.Abs(before) {
			tb.Errorf("the objective rose from %g to %g at iteration %d", before, it.Objective, it.Number)
		}
	}
}

// Fit trains a method that must succeed, and returns its model as an M.
func Fit[M algos.Model](tb testing.TB, method algos.Method, set algos.Training, params algos.Params) (M, *Trace) {
	tb.Helper()
	trace := &Trace{}
	model, _, err := method.Fit(tb.Context(), set, params, trace)
	Must(tb, err)
	return model.(M), trace
}

// Encode encodes rows that the model must accept.
func Encode(tb testing.TB, model algos.Model, x linalg.Matrix) algos.Encoding {
	tb.Helper()
	encoding, err := model.Encode(tb.Context(), algos.Rows{X: x})
	Must(tb, err)
	return encoding
}

// Distances returns the model's distances, queries × gallery.
func Distances(tb testing.TB, model algos.Model, queries, gallery algos.Encoding) linalg.Matrix {
	tb.Helper()
	score, err := algos.Compare(tb.Context(), model, queries, gallery)
	Must(tb, err)
	distances := algos.NewMatrix(queries.Len(), gallery.Len())
	score(0, distances)
	return distances
}

// Must ends the test if there is an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Near checks that got is within a share of want, or of 1 if want is smaller.
func Near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if gap := math.Abs(got - want); math.IsNaN(gap) || gap > tolerance*max(1, math.Abs(want)) {
		tb.Fatalf("%s: got %g, want %g", what, got, want)
	}
}

// Same checks that two matrices have one shape, and entries that are Near.
func Same[T linalg.Float](tb testing.TB, what string, got, want linalg.Dense[T], tolerance float64) {
	tb.Helper()
	if got.Rows != want.Rows || got.Cols != want.Cols {
		tb.Fatalf("%s: got %d×%d, want %d×%d", what, got.Rows, got.Cols, want.Rows, want.Cols)
	}
	for i, v := range got.Data {
		Near(tb, what, float64(v), float64(want.Data[i]), tolerance)
	}
}

// Orthonormal checks that MᵀM = I.
func Orthonormal(tb testing.TB, what string, m linalg.Matrix) {
	tb.Helper()
	Same(tb, what+" should be orthonormal", linalg.ColumnGram(m), linalg.Identity[float32](m.Cols), 1e-3)
}

// Gap returns ‖A − B‖².
func Gap(a, b linalg.Matrix) float64 {
	difference := a.Clone()
	linalg.Axpy(-1, b.Data, difference.Data)
	return linalg.SumSquares(difference.Data)
}
