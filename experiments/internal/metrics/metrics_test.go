package metrics

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/algos"
)

// score ranks by the given distances; marks has + for relevant, - for not, and
// ? for ignored.
func score(t *testing.T, distances [][]float32, marks []string, levels int, options Options) (Scores, error) {
	t.Helper()
	verdictOf := map[byte]Verdict{'+': Relevant, '-': Irrelevant, '?': Ignored}
	return Score(t.Context(), Task{
		Queries: len(marks), Gallery: len(marks[0]), Levels: levels,
		Distances: func(from int, dst algos.Matrix) {
			for i := range dst.Rows {
				copy(dst.Row(i), distances[from+i])
			}
		},
		Counts: func(from int, dst []uint16) { copy(dst, whole(slices.Concat(distances[from:]...))) },
		Judge: func(query int, verdicts []Verdict) {
			for j := range verdicts {
				verdicts[j] = verdictOf[marks[query][j]]
			}
		},
	}, options)
}

func whole(values []float32) (counts []uint16) {
	for _, v := range values {
		counts = append(counts, uint16(v))
	}
	return counts
}

// inOrder scores rankings that are written out, best first.
func inOrder(t *testing.T, options Options, marks ...string) Scores {
	t.Helper()
	row := make([]float32, len(marks[0]))
	for j := range row {
		row[j] = float32(j)
	}
	s, err := score(t, slices.Repeat([][]float32{row}, len(marks)), marks, 0, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-6 {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The expected values in this file are worked from the definitions.
func TestAveragePrecision(t *testing.T) {
	for _, c := range []struct {
		marks, metric string
		options       Options
		want          float64
	}{
		{"-+", "map", Options{}, 1.0 / 2},
		{"+-+", "map", Options{}, 5.0 / 6},
		{"-+", "map", Options{Form: Trapezoid}, 1.0 / 4},
		{"+-+", "map", Options{Form: Trapezoid}, 19.0 / 24},
		{"+-++++", "map@3", Options{Scope: 3}, 5.0 / 6},
		{"+--++++", "map@3", Options{Scope: 3}, 1},
		{"+-++++", "map@3", Options{Scope: 3, ByRelevant: true}, 5.0 / 9},
		{"+--++++", "map@3", Options{Scope: 3, ByRelevant: true}, 1.0 / 3},
		{"+-++++", "precision@3", Options{Scope: 3}, 2.0 / 3},
		{"?-?-+", "map", Options{}, 1.0 / 3},
	} {
		near(t, c.marks+" "+c.metric, inOrder(t, c.options, c.marks).Named[c.metric], c.want)
	}
}

func TestExpectedPrecisionIgnoresTheOrderOfTies(t *testing.T) {
	for _, marks := range []string{"++--", "--++", "+--+"} {
		for _, levels := range []int{0, 9} {
			s, err := score(t, [][]float32{{3, 3, 3, 3}}, []string{marks}, levels, Options{Form: Expected})
			if err != nil {
				t.Fatal(err)
			}
			near(t, marks, s.Named["map"], 49.0/72)
		}
	}
}

func TestQueriesWithoutAMatchAreLeftOut(t *testing.T) {
	s := inOrder(t, Options{Scope: 2}, "+--", "--+", "---")
	near(t, "map@2", s.Named["map@2"], 0.5)
	if s.Valid != 2 || !slices.Equal(s.FirstMatch, []int{1, 3, 0}) {
		t.Errorf("%d valid queries with first matches %v", s.Valid, s.FirstMatch)
	}
	if _, err := score(t, [][]float32{{1, 2}}, []string{"--"}, 0, Options{}); !errors.Is(err, ErrNoValidQuery) {
		t.Errorf("with no valid query: %v", err)
	}
}

func TestRanksPastTheGallery(t *testing.T) {
	s := inOrder(t, Options{}, "-+-", "+--")
	for name, want := range map[string]float64{"rank1": 0.5, "rank5": 1, "rank30": 1, "map": 0.75} {
		near(t, name, s.Named[name], want)
	}
	if !slices.Equal(s.CMC, []float64{0.5, 1}) {
		t.Errorf("CMC = %v", s.CMC)
	}
}

func TestCurves(t *testing.T) {
	s := inOrder(t, Options{}, "+--+")
	for i, want := range []float64{1, 1.0 / 2, 1.0 / 3, 1.0 / 2} {
		near(t, "precision at a scope", s.PrecisionScope[i], want)
	}
	near(t, "precision at recall 0.5", s.PrecisionRecall[RecallLevels/2-1], 1)
	near(t, "precision at recall 0.55", s.PrecisionRecall[RecallLevels/2], 0.5)
}

func TestDistancesThatAreNotNumbersAreRefused(t *testing.T) {
	if _, err := score(t, [][]float32{{1, float32(math.NaN())}}, []string{"+-"}, 0, Options{}); err == nil {
		t.Error("NaN was ranked")
	}
}

func TestRanksAgreeWithAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := new(ranker)
	for trial := range 500 {
		n, levels, ignored, relevant := 1+rng.IntN(60), 1+rng.IntN(40), 0.3, rng.Float64()
		if trial%20 == 0 { // several runs, and whole words of marks
			n, levels, ignored = 5000+rng.IntN(64), 1+rng.IntN(3000), 0.0005
		}
		values, verdicts := make([]float32, n), make([]Verdict, n)
		var order []int
		for j := range n {
			values[j], verdicts[j] = float32(rng.IntN(levels)), Verdict(one(rng.Float64() < relevant))
			if rng.Float64() < ignored {
				verdicts[j] = Ignored
			} else {
				order = append(order, j)
			}
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
		var want []int32
		for place, j := range order {
			if verdicts[j] == Relevant {
				want = append(want, int32(place+1))
			}
		}
		// These keep the order, but crowd most values into one cell of the grid, or spread them over all floats.
		crowded, spread := make([]float32, n), make([]float32, n)
		for j, v := range values {
			crowded[j], spread[j] = float32(math.Exp(80*float64(v)/float64(levels))), (2*v/float32(levels)-1)*math.MaxFloat32
		}
		for form, d := range []distances{{counts: whole(values), levels: levels}, {values: values}, {values: crowded}, {values: spread}} {
			if got := r.rank(d, verdicts, Mean); !slices.Equal(got.ranks, want) || got.size != len(order) {
				t.Fatalf("trial %d, form %d: ranks %v, want %v", trial, form, got.ranks, want)
			}
		}
	}
}

func TestProgressCountsTheQueries(t *testing.T) {
	var seen []int
	inOrder(t, Options{Progress: func(done, total int) { seen = append(seen, 100*done/total) }}, slices.Repeat([]string{"+-"}, 1000)...)
	if len(seen) < 5 || !slices.IsSorted(seen) || seen[len(seen)-1] != 100 {
		t.Errorf("shares %v", seen)
	}
}

func TestExpectedPrecisionIsTheMeanOverAllOrders(t *testing.T) {
	values, verdicts := []float32{0, 1, 1, 1, 2, 2}, []Verdict{Irrelevant, Relevant, Relevant, Irrelevant, Relevant, Irrelevant}
	want, orders := new(ranker).rank(distances{values: values}, verdicts, Expected).ap, 0
	var sum float64
	var permute func(from int)
	permute = func(from int) {
		if from == len(values) {
			sum, orders = sum+new(ranker).rank(distances{values: values}, verdicts, Mean).ap, orders+1
		}
		for j := from; j < len(values); j++ {
			swap := func() {
				values[from], values[j] = values[j], values[from]
				verdicts[from], verdicts[j] = verdicts[j], verdicts[from]
			}
			swap()
			permute(from + 1)
			swap()
		}
	}
	permute(0)
	near(t, "mean over orders", sum/float64(orders), want)
}
