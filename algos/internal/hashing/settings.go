package hashing

import (
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Limit is a bound on the code length, and what sets it.
type Limit struct {
	Bits   int
	Reason string
}

// Features limits the code length to the width of the data.
func Features(shape algos.Shape) Limit {
	return Limit{shape.Cols, fmt.Sprintf("%d features", shape.Cols)}
}

// CentredRows limits the code length to the rank that centred rows can have.
func CentredRows(rows int) Limit {
	return Limit{rows - 1, fmt.Sprintf("%d training rows − 1", rows)}
}

// CheckBits returns a *algos.LimitError for the tightest limit, if bits is past it.
func CheckBits(bits int, limits ...Limit) error {
	tightest := slices.MinFunc(limits, func(a, b Limit) int { return a.Bits - b.Bits })
	if bits <= tightest.Bits {
		return nil
	}
	return &algos.LimitError{Param: "bits", Value: bits, Limit: tightest.Bits, Reason: tightest.Reason}
}

// CheckPrincipal is the Check of a method that needs a principal direction per bit.
func CheckPrincipal(shape algos.Shape, params algos.Params) error {
	return CheckBits(params.Int("bits"), Features(shape), CentredRows(shape.Rows))
}

// Capped returns a whole parameter, or limit if that is lower, in which case the
// observer is told.
func Capped(params algos.Params, name string, limit int, observer algos.Observer) int {
	if params.Int(name) > limit {
		observer.Resolved(name, float64(limit))
	}
	return min(params.Int(name), limit)
}

// Samples declares how many rows a method trains on.
func Samples(most int) algos.Param {
	return algos.Param{Name: "samples", Type: algos.Int, Min: 2, Max: 1e6, Log: true, Default: most,
		Help: "The most training rows to learn from, drawn at random."}
}

// Sample returns n random training rows in ascending order, or all if there are
// no more.
func Sample(set algos.Training, n int) []int {
	rows := set.Rand("sample").Perm(set.X.Rows)[:min(n, set.X.Rows)]
	slices.Sort(rows)
	return rows
}

// UnitRows returns a copy of the listed rows, about the mean of all the rows and
// scaled to unit length, and that mean.
func UnitRows(x linalg.Matrix, rows []int) (linalg.Matrix, []float32) {
	mean := linalg.ColumnMeans(x)
	unit := Subtract(linalg.Gather(x, rows), mean)
	linalg.NormalizeRows(unit)
	return unit, mean
}

// SampleMemory returns the estimator of a method that holds so many copies of the
// rows that Samples allows, and of their projections.
func SampleMemory(copies int64) func(algos.Shape, algos.Params) int64 {
	return func(shape algos.Shape, params algos.Params) int64 {
		return 4 * copies * int64(min(shape.Rows, params.Int("samples"))) * int64(shape.Cols+params.Int("bits"))
	}
}

// Hyperplanes returns the d×bits Gaussian matrix of a training set. That of a
// shorter code is its first columns.
func Hyperplanes(set algos.Training, bits int) linalg.Matrix {
	return linalg.Transpose(linalg.Gaussian[float32](bits, set.X.Cols, set.Rand("hyperplanes")))
}

// ScaleRows multiplies row i of m by factor(i), in place, and returns m.
func ScaleRows[T linalg.Float](m linalg.Dense[T], factor func(i int) float64) linalg.Dense[T] {
	linalg.EachRow(m, func(i int, row []T) { linalg.Scale(T(factor(i)), row) })
	return m
}

// Objective returns the iteration whose objective is the sum of the terms.
func Objective(number, total int, terms ...algos.Term) algos.Iteration {
	it := algos.Iteration{Number: number, Total: total, Terms: terms}
	for _, term := range terms {
		it.Objective += term.Value
	}
	return it
}

// Ended reports whether training ends with this iteration, and why.
func Ended(it algos.Iteration, converged bool) (algos.Stop, bool) {
	if converged {
		return algos.Converged, true
	}
	return algos.IterationLimit, it.Number >= it.Total
}

// CheckFeatures is the Check of a method that gives at most a bit per feature.
func CheckFeatures(shape algos.Shape, params algos.Params) error {
	return CheckBits(params.Int("bits"), Features(shape))
}

// Weight declares a positive parameter that is adjusted by factors.
func Weight(name, symbol string, value any, help string) algos.Param {
	return algos.Param{Name: name, Symbol: symbol, Type: algos.Float, Min: 1e-6, Max: 1e6, Log: true, Default: value, Help: help}
}

// OptionalWeight declares a Weight that may be zero.
func OptionalWeight(name, symbol string, value any, help string) algos.Param {
	p := Weight(name, symbol, value, help)
	p.Min = 0
	return p
}
