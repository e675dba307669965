package algos

import (
	"context"
	"fmt"
	"math"
)

// Observer follows training. Progress may be called from several goroutines.
// Training waits for each call, which is how it can be paused.
type Observer interface {
	// Progress names the current step. Total is zero if its length is unknown.
	Progress(stage string, done, total int)
	// Iteration receives the objective. Methods call it through Report.
	Iteration(Iteration)
	// Resolved gives the number in effect for a parameter that was auto or capped.
	Resolved(param string, value float64)
	// Note gives a sentence that the user should read.
	Note(text string)
}

// Discard is the Observer that ignores everything.
var Discard Observer = discard{}

type discard struct{}

func (discard) Progress(string, int, int) {}
func (discard) Iteration(Iteration)       {}
func (discard) Resolved(string, float64)  {}
func (discard) Note(string)               {}

// Term is a named number.
type Term struct {
	Name  string
	Value float64
}

// Iteration is the state of training after one step.
type Iteration struct {
	Number    int // from 1; 0 is the starting point
	Total     int // the most that will be run
	Objective float64
	Terms     []Term // they add up to the objective
	Stats     []Term // other figures, such as residuals or violations
	// Advice, if set, says that training has stalled and what to change. It takes
	// the place of the lab's own, more general, advice.
	Advice string
	// Snapshot, if set, returns a copy of the current codes, and the training row
	// of each (nil if they are all there, in order). It is valid during the call
	// to the observer only.
	Snapshot func() (codes Matrix, rows []int)
}

// DivergedError reports an objective that is no longer a number.
type DivergedError struct {
	Term      string
	Iteration int
}

func (e *DivergedError) Error() string {
	return fmt.Sprintf("diverged at iteration %d: %s is not finite", e.Iteration, e.Term)
}

// Report sends an iteration to the observer. Training must end with the error
// that it returns, if the run diverged or was cancelled.
func Report(ctx context.Context, observer Observer, it Iteration) error {
	for _, terms := range [][]Term{it.Terms, {{"the objective", it.Objective}}, it.Stats} {
		for _, term := range terms {
			if math.IsNaN(term.Value) || math.IsInf(term.Value, 0) {
				return &DivergedError{term.Name, it.Number}
			}
		}
	}
	observer.Iteration(it)
	return ctx.Err()
}
