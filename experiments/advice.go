package experiments

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"ranklab/algos"
)

// stallShare is the least share of its size that a working objective moves by.
const stallShare = 0.005

// advise says what to change after a run that stalled or diverged.
func advise(r *Result, method algos.Method) string {
	if r.Status == Diverged && !hasWeights(method) {
		return "Training diverged."
	}
	if r.Status == Diverged {
		return "Training diverged. " + suspects(r, method, "Lower the step size or the weights of the terms.")
	}
	trace := r.TraceOf(r.FirstSplit)
	if r.Status != Done || len(trace) < 3 || !hasWeights(method) {
		return ""
	}
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, point := range trace {
		lowest, highest = min(lowest, point.Objective), max(highest, point.Objective)
	}
	size := max(math.Abs(lowest), math.Abs(highest), math.SmallestNonzeroFloat64)
	if highest-lowest >= stallShare*size {
		return ""
	}
	return fmt.Sprintf("The objective hardly moved (%.2f%%), so the model is close to its start. ", 100*(highest-lowest)/size) +
		suspects(r, method, "Try weights ten times larger or smaller.")
}

// hasWeights reports whether a method has any real-valued parameter to advise on.
func hasWeights(method algos.Method) bool {
	return slices.ContainsFunc(method.Params, func(p algos.Param) bool { return p.Type == algos.Float })
}

// suspects names the real-valued parameters that the user has moved, or gives
// the fallback if there are none.
func suspects(r *Result, method algos.Method, fallback string) string {
	var moved []string
	for _, c := range changes(method.Params, r.Params) {
		if c.Param.Type == algos.Float {
			moved = append(moved, fmt.Sprintf("%s from %s toward %s",
				c.Param.Label(), algos.FormatValue(c.Value), algos.FormatValue(c.Param.Default)))
		}
	}
	if len(moved) == 0 {
		return fallback
	}
	return "Move " + strings.Join(moved, ", ") + "."
}
