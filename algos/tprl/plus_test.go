package tprl

import (
	"maps"
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
	"ranklab/internal/stages"
)

// striped returns people whose 24 columns are two cues of two stripes.
func striped(rows, identities int) algos.Training {
	set := toy.Clusters(rows, 24, identities)
	region := func(stripe, from, to int) regions.Region {
		return regions.Region{Stripe: stripe, Parts: [][]regions.Range{{{From: from, To: to}}, {{From: 12 + from, To: 12 + to}}}}
	}
	set.Descriptors = []regions.Descriptor{{To: 24, Regions: []regions.Region{region(0, 0, 12), region(1, 0, 6), region(2, 6, 12)}}}
	return set
}

func TestBlocksAreEachCuesStripesAndTheirSum(t *testing.T) {
	set := striped(20, 10)
	set.Descriptors[0].Regions = slices.Repeat(set.Descriptors[0].Regions, 2) // a kind that recurs counts once
	cues, columns := cuesOf(set, linalg.Counting(0, 20), true), [][2]int{{0, 6}, {6, 12}, {0, 12}, {12, 18}, {18, 24}, {12, 24}}
	for _, source := range []plus{{set: set, rows: linalg.Counting(0, 20)}, {set: set}} { // among the anchors, and from any rows
		seen := 0
		toy.Must(t, eachBlock(t.Context(), cues, source.distances, func(l int, distances algos.Matrix) error {
			x := linalg.Columns(set.X, columns[l][0], columns[l][1])
			toy.Same(t, "distances", distances, linalg.SquaredDistances(x, x), 1e-5)
			seen++
			return nil
		}))
		if seen != 6 || countBlocks(cues) != 6 {
			t.Errorf("saw %d blocks and counted %d", seen, countBlocks(cues))
		}
	}
	if got := blockWeights(cues, []float64{3}); !slices.Equal(got, []float64{0.125, 0.125, 0.25, 0.125, 0.125, 0.25}) {
		t.Errorf("the weights are %v", got)
	}
}

// A wide Gaussian kernel is linear, and its mirror is then the explicit
// [√ρ·x, √(1 − ρ)·x in the camera's own block].
func TestTheMirroredKernelGivesEachCameraItsOwnDirections(t *testing.T) {
	const sharing = 0.7
	set := toy.Clusters(20, 5, 5)
	distances, x, wide := linalg.SquaredDistances(set.X, set.X), toy.Centred(set.X), algos.NewMatrix(20, 15)
	for i, camera := range set.Cameras {
		linalg.Axpy(float32(math.Sqrt(sharing)), x.Row(i), wide.Row(i))
		linalg.Axpy(float32(math.Sqrt(1-sharing)), x.Row(i), wide.Row(i)[5+5*camera:])
	}
	k, v := newKernel(distances, 1e4), newViews(set.Cameras, sharing)
	values := k.values(distances, v, set.Cameras)
	linalg.Scale(float32(k.Delta/2), values.Data)
	toy.Same(t, "products", values, linalg.RowGram(wide), 1e-3)

	between := k.values(distances, v, make([]int, 20))
	linalg.Axpby(0.5, k.values(distances, v, slices.Repeat([]int{1}, 20)).Data, 0.5, between.Data)
	toy.Same(t, "rows of an unknown camera", k.values(distances, v, slices.Repeat([]int{7}, 20)), between, 1e-9)
}

// With next to no ridge, the leading directions are those in which no identity varies.
func TestTheNullSpaceMakesAPointOfEachTrainingIdentity(t *testing.T) {
	set := toy.Clusters(30, 60, 10)
	distances, v := linalg.SquaredDistances(set.X, set.X), newViews(set.Cameras, 0.6)
	values := newKernel(distances, 4).values(distances, v, set.Cameras)
	s, err := newScatter(values, linalg.Counting(0, 30), set.Labels, set.Cameras, v)
	toy.Must(t, err)
	p, err := s.whiten(whitening{1e-4, 9}, set.Rand("test"))
	toy.Must(t, err)
	codes := p.apply(values, v, set.Cameras)
	toy.Near(t, "scatter within identities", linalg.SumSquares(pairs.Deviations(codes, pairs.Groups(set.Labels)).Data), 0, 1e-3)
	toy.Near(t, "total scatter", linalg.SumSquares(toy.Centred(codes).Data), 30, 0.01)
}

func TestJoinedVectorsGiveTheWeighedSumOfDistances(t *testing.T) {
	const rows = 5
	j := joiner{Weights: []float64{0.25, 0.75}, Commonness: 0.4, Offset: 0.3, Scale: 2, Mix: 0.35, Cohort: toy.Gaussian(7, 7, 9)}
	null, dictionary := codes{toy.Gaussian(rows, 3, 1), toy.Gaussian(rows, 4, 2)}, codes{toy.Gaussian(rows, 2, 3), toy.Gaussian(rows, 3, 4)}
	want := algos.NewMatrix(rows, rows)
	for l, a := range dictionary {
		d := algos.Distance{Kind: algos.Quadratic, M: linalg.RowGram(toy.Gaussian(a.Cols, 4, 5)), B: linalg.RowGram(toy.Gaussian(a.Cols, 4, 6))}
		j.Metrics = append(j.Metrics, d)
		linalg.Axpy(float32(0.35*2*j.Weights[l]), d.Between(algos.Encoding{Vectors: a}, algos.Encoding{Vectors: a}).Data, want.Data)
		linalg.Axpy(float32(0.65*j.Weights[l]), linalg.SquaredDistances(null[l], null[l]).Data, want.Data)
	}
	likeness := linalg.MulNT(j.weighed(null), j.Cohort) // of so few, only the nearest counts
	for at := range want.Data {
		want.Data[at] += 0.35*0.3 + 0.65*2*0.4*(slices.Max(likeness.Row(at/rows))+slices.Max(likeness.Row(at%rows)))
	}
	toy.Same(t, "distances", j.among(null, dictionary), want, 1e-4)
	toy.Near(t, "the mean of the largest three", meanOfLargest([]float32{1, 9, -2, 4, 8, 3}, 3), 7, 1e-9)
}

func TestHeldOutIdentitiesAreNotTrainedOn(t *testing.T) {
	set := toy.Clusters(150, 2, 50)
	kept, held := holdOut(set, 0.2)
	if len(kept) != 120 || len(held) != 30 {
		t.Fatalf("kept %d rows and held out %d", len(kept), len(held))
	}
	for _, i := range held {
		if slices.ContainsFunc(kept, func(j int) bool { return set.Labels[j] == set.Labels[i] }) {
			t.Fatalf("identity %d is on both sides", set.Labels[i])
		}
	}
}

// On a line, person 0 is at 0 and 3, and person 1 at 2.5 and 1, the first of each in
// camera 0. Across cameras every row meets the impostor first. Among all rows, the ranks
// are 3, 3, 2 and 2.
func TestReciprocalRanks(t *testing.T) {
	x, labels, cameras := algos.Matrix{Rows: 4, Cols: 1, Data: []float32{0, 3, 2.5, 1}}, []int{0, 0, 1, 1}, []int{0, 1, 0, 1}
	distances := linalg.SquaredDistances(x, x)
	if got := reciprocalRanks(distances, people{labels, cameras}, cameras); !slices.Equal(got, []float64{0.5, 0.5}) {
		t.Errorf("across cameras: %v", got)
	}
	if got := reciprocalRanks(distances, people{labels: labels}, nil); !slices.Equal(got, []float64{1.0 / 3, 0.5}) {
		t.Errorf("without cameras: %v", got)
	}
}

func TestOnlyAClearGainDisplacesTheUsualValue(t *testing.T) {
	scores := [][]float64{{0.5, 0.5, 0.5, 0.5}, {1, 1, 1, 0}, {0.6, 0.6, 0.6, 0.7}, {0.4, 0.4, 0.4, 0.4}} // the second gains most, by one standard error
	for n, want := range map[int]int{1: 0, 2: 0, 4: 2} {
		if got := clearlyBest(n, func(i int) []float64 { return scores[i] }); got != want {
			t.Errorf("of %d options it takes %d, want %d", n, got, want)
		}
	}
}

func TestHeldOutIdentitiesPlayDownADescriptorOfNoise(t *testing.T) {
	set := toy.Clusters(480, 8, 240)
	set.X, set.Descriptors = linalg.SideBySide(set.X, toy.Gaussian(480, 8, 1)), []regions.Descriptor{{To: 8}, {From: 8, To: 16}}
	model, _ := toy.Fit[*plusModel](t, plusMethods()[0], set, algos.Params{"mix": 0, "K": 8, "dimensions": 16})
	if w := model.Joiner.Weights; w[0] < 2*w[1] {
		t.Errorf("the signal and the noise weigh %v", w)
	}
}

// Of the columns, 24 tell people apart and 200 do not, and whitening makes them all as loud.
func TestHeldOutIdentitiesCutDirectionsOfNoise(t *testing.T) {
	all := toy.Clusters(1500, 24, 150)
	linalg.Scale(5, all.X.Data) // from unit rows to columns about as wide as the noise
	all.X, all.Cameras = linalg.SideBySide(all.X, toy.Gaussian(1500, 200, 1)), nil
	side := func(tested bool) algos.Training {
		return pairs.Subset(all, slices.DeleteFunc(linalg.Counting(0, 1500), func(i int) bool { return all.Labels[i] >= 110 != tested }))
	}
	score := func(dimensions any) (sum float64) {
		model, _ := toy.Fit[*plusModel](t, plusMethods()[0], side(false), algos.Params{"mix": 0, "K": 8, "dimensions": dimensions})
		for _, score := range reciprocalRanks(toy.Among(t, model, side(true).Rows), people{labels: side(true).Labels}, nil) {
			sum += score / 40
		}
		return sum
	}
	if chosen, usual := score(algos.Auto), score(usualDimensions); chosen < usual+0.05 {
		t.Errorf("the mean reciprocal rank is %.2f with the chosen directions, and %.2f with the usual", chosen, usual)
	}
}

func TestPlusRanksUnseenPeopleWithManyShotsAndAnyCameras(t *testing.T) {
	const identities, shots = 40, 6
	for name, camera := range map[string]func(row int) int{
		"no cameras": nil, "two cameras": func(row int) int { return row / identities % 2 },
		"seven cameras": func(row int) int { return row % 7 }, "a camera per person": func(row int) int { return row % identities },
	} {
		all := striped(identities*shots, identities)
		if all.Cameras = nil; camera != nil {
			for row := range all.X.Rows {
				all.Cameras = append(all.Cameras, camera(row))
			}
		}
		side := func(tested bool) algos.Training {
			return pairs.Subset(all, slices.DeleteFunc(linalg.Counting(0, all.X.Rows), func(i int) bool { return all.Labels[i] >= 30 != tested }))
		}
		for _, samples := range []int{70, 2048} {
			model, trace := toy.Fit[*plusModel](t, plusMethods()[0], side(false), algos.Params{"samples": samples, "K": 10, "dimensions": 20})
			if used := model.Views.Known != nil; used != (name == "two cameras" || name == "seven cameras") || len(trace.Notes) > 0 != (samples == 70) {
				t.Errorf("%s, %d samples: it knows the cameras %v, and notes %q", name, samples, model.Views.Known, trace.Notes)
			}
			test, sum := side(true), 0.0
			for _, score := range reciprocalRanks(toy.Among(t, model, test.Rows), people{labels: test.Labels}, nil) {
				sum += score
			}
			if sum/10 < 0.6 { // chance is below 0.1
				t.Errorf("%s, %d samples: the mean reciprocal rank is %.2f", name, samples, sum/10)
			}
		}
	}
}

func TestEachVariantOfPlusChangesTheDistances(t *testing.T) {
	set, params := striped(60, 30), algos.Params{"K": 8, "dimensions": 12}
	full, _ := toy.Fit[algos.Model](t, plusMethods()[0], set, params)
	for _, m := range plusMethods()[1:] {
		model, _ := toy.Fit[algos.Model](t, m, set, params)
		// So few identities are never held out.
		if same := toy.Gap(toy.Among(t, model, set.Rows), toy.Among(t, full, set.Rows)) == 0; same != (m.Name == "tprl-plus-no-holdout") {
			t.Errorf("%s gives the full method's distances: %v", m.Name, same)
		}
	}
}

func TestManyRowsAreEncodedAsFewAre(t *testing.T) {
	model, _ := toy.Fit[algos.Model](t, plusMethods()[0], striped(24, 12), algos.Params{"K": 4, "dimensions": 4})
	many := toy.Clusters(blockRows+13, 24, 12)
	all, err := model.Encode(t.Context(), many.Rows)
	toy.Must(t, err)
	last, err := model.Encode(t.Context(), algos.Rows{X: many.X.Slice(blockRows-2, many.X.Rows), Cameras: many.Cameras[blockRows-2:]})
	toy.Must(t, err)
	toy.Same(t, "the last rows", all.Vectors.Slice(blockRows-2, many.X.Rows), last.Vectors, 0)
}

func TestTheDictionariesParametersRecomputeNoStageOfPlus(t *testing.T) {
	cache, set := stages.NewCache(1<<30), striped(120, 60)
	set.Stages = stages.NewScope(cache, "training")
	var first map[string]int
	for _, params := range []algos.Params{nil, {"alpha": 1, "beta": 2, "tau": 0.1, "lambda": 1}} {
		_, trace := toy.Fit[algos.Model](t, plusMethods()[0], set, params)
		if trace.Falls(t); first == nil {
			first = maps.Clone(cache.Computed())
		}
	}
	if first["whitened blocks"] != 1 || !maps.Equal(cache.Computed(), first) {
		t.Errorf("computed %v, and then %v", first, cache.Computed())
	}
}
