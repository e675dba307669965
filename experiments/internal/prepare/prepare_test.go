package prepare

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

func TestStandardisingSeesTrainingRowsOnly(t *testing.T) {
	// The training columns are 10⁶ ± 1, ±0.001 and a constant, so the last row
	// standardises to (3, 4, 0), and has length 5.
	x := data.Matrix{Rows: 3, Cols: 3, Data: []float32{1e6 - 1, -1e-3, 7, 1e6 + 1, 1e-3, 7, 1e6 + 3, 4e-3, 99}}
	got := Fit(x, nil, []int{0, 1}, true).Apply(x, []int{2}).Data
	for j, want := range []float32{0.6, 0.8, 0} {
		if math.Abs(float64(got[j]-want)) > 1e-5 {
			t.Fatalf("got %v", got)
		}
	}
	if raw := Fit(x, nil, []int{0, 1}, false).Apply(x, []int{2}).Data; !slices.Equal(raw, x.Row(2)) {
		t.Errorf("without scaling: %v", raw)
	}
}

func TestJoinedDescriptorsWeighAlike(t *testing.T) {
	x := linalg.Gaussian[float32](400, 60, seeded.Rand(1, 0, ""))
	train := make([]int, x.Rows)
	for i := range train {
		train[i] = i
		for j := range 40 {
			x.Set(i, j, 1000*x.At(i, j)+5000)
		}
	}
	blocks := []data.Block{{Name: "a", To: 40}, {Name: "b", From: 40, To: 50, Normalize: true}, {Name: "b", From: 50, To: 60, Normalize: true}}
	for _, standardise := range []bool{false, true} {
		joined := Fit(x, blocks, train, standardise).Apply(x, train)
		first, second := linalg.SumSquares(linalg.Columns(joined, 0, 40).Data), linalg.SumSquares(linalg.Columns(joined, 40, 60).Data)
		if math.Abs(first/second-1) > 0.05 || math.Abs(first+second-400) > 0.01 {
			t.Errorf("the descriptors' energies are %v and %v, and should each be 200", first, second)
		}
	}
}

func TestVocabularyIgnoresTheFilesOrderAndTheTestRows(t *testing.T) {
	tags := data.Matrix{Rows: 4, Cols: 4, Data: []float32{
		0, 1, 1, 0,
		0, 0, 1, 0,
		0, 0, 1, 1,
		1, 0, 0, 1, // not trained on
	}}
	train := []int{0, 1, 2}
	kept := TrainingTags(&data.Dataset{Tags: linalg.Sparsify(tags)}, train, 2)
	if !slices.Equal(kept.Columns, []int{2, 1}) {
		t.Errorf("kept tags %v", kept.Columns)
	}
	for i := range tags.Rows {
		slices.Reverse(tags.Row(i))
	}
	if reversed := TrainingTags(&data.Dataset{Tags: linalg.Sparsify(tags)}, train, 2); !reflect.DeepEqual(reversed.Matrix, kept.Matrix) {
		t.Error("the order of the columns changed the training tags")
	}
}
