package algos

import (
	"context"
	"math/rand/v2"
	"slices"

	"ranklab/internal/linalg"
	"ranklab/internal/regions"
	"ranklab/internal/seeded"
	"ranklab/internal/stages"
)

// Matrix is a dense row-major float32 matrix, with the fields Rows, Cols and
// Data and the methods At, Set, Row, Slice and Clone.
type Matrix = linalg.Matrix

// Sparse is a matrix in compressed sparse row form, with the fields Rows and
// Cols and the methods Row, AppendRow and Dense.
type Sparse = linalg.Sparse

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return linalg.New[float32](rows, cols) }

// Mul returns A·B, on every core and with the processor's vector instructions. A
// row of the result depends neither on the other rows nor on the number of cores.
// It panics if the shapes do not fit, as do MulNT and MulTN. If it is called on
// Train's own goroutine and the run is stopped, it does not return: deferred calls run,
// and Fit returns the context's error.
func Mul(a, b Matrix) Matrix { return linalg.Mul(a, b) }

// MulNT returns A·Bᵀ.
func MulNT(a, b Matrix) Matrix { return linalg.MulNT(a, b) }

// MulTN returns Aᵀ·B.
func MulTN(a, b Matrix) Matrix { return linalg.MulTN(a, b) }

// Rows is a set of images to train on or to encode.
type Rows struct {
	X       Matrix
	Cameras []int // numbered from 0; nil if unknown
	// Stages remembers work on these rows, for Stage. The lab sets it; the zero
	// value remembers nothing.
	Stages stages.Scope
}

// Training is what a method learns from.
type Training struct {
	Rows
	// Tags has a row per image, or no rows if the data has no tags.
	Tags Sparse
	// DenseText says that Tags holds real vectors, such as topics, not counts.
	DenseText bool
	// Labels numbers the classes from 0 without gaps. Only supervised methods get them.
	Labels []int
	Seed   uint64
	Split  int
	// LabelSets takes the place of Labels if a row can have several classes, or none.
	LabelSets [][]int
	// Descriptors says which columns of X are whose. It is nil if that is unknown.
	Descriptors []DescriptorColumns
}

// DescriptorColumns is one descriptor's share of the features: the columns [From, To),
// and its Regions, if it declares any. A region has a Stripe, counted from 1 at the
// top or 0 for the whole picture, and its method Of copies its columns from a Matrix.
type DescriptorColumns = regions.Descriptor

// Classes returns a 0/1 matrix with a row per image and a column per class, from
// Labels or LabelSets. It has no rows if there are neither.
func (t Training) Classes() Sparse {
	var y Sparse
	add := func(classes ...int) {
		columns := make([]int32, len(classes))
		for k, class := range classes {
			columns[k], y.Cols = int32(class), max(y.Cols, class+1)
		}
		y.AppendRow(columns, slices.Repeat([]float32{1}, len(classes)))
	}
	for _, classes := range t.LabelSets {
		add(classes...)
	}
	for _, class := range t.Labels {
		add(class)
	}
	return y
}

// Rand returns the random stream of a stage. It is the same for every method,
// and does not depend on what other stages drew.
func (t Training) Rand(stage string) *rand.Rand { return seeded.Rand(t.Seed, t.Split, stage) }

// Shape gives the sizes of a training set.
type Shape struct {
	Rows, Cols int
	Tags       int // columns of text
	Classes    int // zero without labels
	Cameras    int
}

// Shape returns the set's sizes.
func (t Training) Shape() Shape {
	return Shape{t.X.Rows, t.X.Cols, t.Tags.Cols, distinct(append(slices.Concat(t.LabelSets...), t.Labels...)), distinct(t.Cameras)}
}

func distinct(values []int) int {
	seen := map[int]bool{}
	for _, v := range values {
		seen[v] = true
	}
	return len(seen)
}

// Stage returns the result of a named step on rows, computing it only if no
// earlier run of the same method has. The key must spell out every parameter and
// model that the step depends on; the rows, their tags and labels, and the seed are
// implied. The result is shared between runs and must not be modified.
func Stage[T any](ctx context.Context, rows Rows, name, key string, compute func() (T, error)) (T, error) {
	return stages.Do(ctx, rows.Stages, name, stages.Owner(rows.Stages)+"\x00"+key, compute)
}

// SharedStage is Stage for a step that several methods have in common: all that
// give the same name and key get one result. The built-in methods' names are plain
// words, so start yours with that of your package.
func SharedStage[T any](ctx context.Context, rows Rows, name, key string, compute func() (T, error)) (T, error) {
	return stages.Do(ctx, rows.Stages, name, key, compute)
}
