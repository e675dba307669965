package insight

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/linalg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// clusters returns classes of rows scattered about random centres.
func clusters(classes, each int, apart float32) (x algos.Matrix, labels []int) {
	rng := rand.New(rand.NewPCG(1, 2))
	x = linalg.Gaussian[float32](classes*each, 16, rng)
	centres := linalg.Gaussian[float32](classes, 16, rng)
	for i := range x.Rows {
		linalg.Axpy(apart, centres.Row(i/each), x.Row(i))
		labels = append(labels, i/each)
	}
	return x, labels
}

func TestBitsAgreeWithGonum(t *testing.T) {
	x, _ := clusters(5, 1000, 1)
	codes := algos.Pack(x)
	b, columns := must(BitsOf(t.Context(), codes)), linalg.Transpose(linalg.Convert[float64](codes.Signs()))
	for i := range codes.Bits {
		for j := range codes.Bits {
			if want := stat.Correlation(columns.Row(i), columns.Row(j), nil); math.Abs(float64(b.Correlation.At(i, j))-want) > 1e-5 {
				t.Fatalf("bits %d and %d: r = %v, want %v", i, j, b.Correlation.At(i, j), want)
			}
		}
		if want := (stat.Mean(columns.Row(i), nil) + 1) / 2; math.Abs(b.Ones[i]-want) > 1e-9 {
			t.Fatalf("bit %d is set in %v, want %v", i, b.Ones[i], want)
		}
	}
}

// Of the four pairs of a match in {0, 1} and a non-match in {1, 2}, three are won and one is tied.
func TestNearerCountsATieAsHalf(t *testing.T) {
	if got := (Hamming{Matches: []float64{1, 1, 0}, Others: []float64{0, 1, 1}}).Nearer(); got != 3.5/4 {
		t.Errorf("got %v", got)
	}
}

func TestAtomsOfAWorkedCase(t *testing.T) {
	codes := algos.Matrix{Rows: 2, Cols: 2, Data: []float32{1, -2, 1, 2}}
	atoms := Atoms(codes)
	if !slices.Equal(atoms, []Atom{{1, 0.8}, {0, 0.2}}) || Carrying(atoms, 0.5) != 1 || Carrying(atoms, 0.9) != 2 || ByAtom(codes, 1)[0] != 1 {
		t.Errorf("got %v", atoms)
	}
}

// With two images per person a triplet is a training pair, so the solver's own
// count of violations, and evaluation's rank-1, must come out again.
func TestTripletsAgreeWithTrainingAndEvaluation(t *testing.T) {
	x, labels := clusters(80, 2, 1)
	path := filepath.Join(t.TempDir(), "pairs.npz")
	if err := data.WriteNPZ(path, map[string]any{"X": x, "labels": labels, "cameras": slices.Repeat([]int{0, 1}, 80)}); err != nil {
		t.Fatal(err)
	}
	runner := must(experiments.NewRunner(experiments.Config{Home: t.TempDir()}))
	run := must(runner.Run(t.Context(), experiments.Spec{Data: path, Method: "tprl", Splits: 1, Params: algos.Params{"iterations": 2}}, experiments.RunOptions{}))
	trained := must(runner.Restore(t.Context(), run.Summary, 0, nil))
	violations := int(run.Trace[len(run.Trace)-1].Stats["violations"])
	if got := Below(must(TrainingTriplets(t.Context(), runner, run.Summary, 0, trained)), 1); got != violations || got == 0 || got == len(trained.Train) {
		t.Errorf("%d triplets miss the margin, and the solver counts %d", got, violations)
	}
	found := must(QueryTriplets(t.Context(), trained))
	if got := 1 - float64(Below(found, 0))/float64(len(found)); math.Abs(got-run.Metrics["rank1"].Mean) > 1e-9 {
		t.Errorf("%v of the matches win, and rank-1 is %v", got, run.Metrics["rank1"].Mean)
	}
}

func TestFilmIsBoundedFaithfulAndSteady(t *testing.T) {
	const iterations = 201
	x, labels := clusters(4, 15, 4)
	r := &recorder{Observer: algos.Discard, labels: labels, every: 1}
	for number := range iterations + 1 {
		r.Iteration(algos.Iteration{Number: number, Total: iterations, Snapshot: func() (algos.Matrix, []int) { return x, nil }})
	}
	first, last := &r.frames[0], &r.frames[len(r.frames)-1]
	if err := layOut(t.Context(), r.frames); err != nil || len(r.frames) > mostFrames || first.Iteration != 0 || last.Iteration != iterations {
		t.Fatalf("%d frames, from %d to %d: %v", len(r.frames), first.Iteration, last.Iteration, err)
	}
	if !slices.Equal(first.Points, last.Points) || last.Agreement < 0.999 {
		t.Errorf("points of unchanged codes move, or agree only in %v", last.Agreement)
	}
	for i, p := range last.Points {
		nearest, least := -1, math.Inf(1)
		for j, q := range last.Points {
			if distance := math.Hypot(p[0]-q[0], p[1]-q[1]); j != i && distance < least {
				nearest, least = j, distance
			}
		}
		if labels[r.rows[nearest]] != labels[r.rows[i]] {
			t.Fatalf("point %d lies among another class", i)
		}
	}
}

// Identical codes say nothing of classes, so agreement must be near chance, 1 in 10.
func TestTiesFavourNoClass(t *testing.T) {
	_, labels := clusters(10, 30, 0)
	r := &recorder{labels: labels, rows: spread(300, 300)}
	if r.add(0, algos.NewMatrix(300, 300)); r.frames[0].Agreement > 0.2 {
		t.Errorf("agreement is %v", r.frames[0].Agreement)
	}
}

func TestViewsTakeAModelsOwnDistance(t *testing.T) {
	x, labels := clusters(6, 20, 5)
	runner := must(experiments.NewRunner(experiments.Config{Home: t.TempDir()}))
	spec := experiments.Spec{Data: runner.Use(must(data.New(t.Context(), data.Dataset{X: x, Labels: labels}))), Method: "pq", Params: algos.Params{"centres": 12}, Splits: 1}
	run := must(runner.Run(t.Context(), spec, experiments.RunOptions{})).Summary
	trained := must(runner.Restore(t.Context(), run, 0, nil))
	if film := must(Record(t.Context(), runner, run, 0, trained, algos.Discard)); film.Frames[0].Agreement < 0.99 {
		t.Errorf("on the map of distant clusters, %g of the neighbours agree", film.Frames[0].Agreement)
	}
	if triplets := must(TrainingTriplets(t.Context(), runner, run, 0, trained)); len(triplets) != len(trained.Train) || Below(triplets, 0) > 0 {
		t.Errorf("%d of %d training rows have an impostor first", Below(triplets, 0), len(triplets))
	}
}
