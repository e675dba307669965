package metrics

import (
	"math"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
)

func matrix(rows ...[]float32) algos.Matrix {
	return algos.Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

func judgeBy(marks string, verdictOf map[rune]Verdict) Judge {
	return func(_ int, verdicts []Verdict) {
		for j, mark := range marks {
			verdicts[j] = verdictOf[mark]
		}
	}
}

func scoreTask(t *testing.T, task Task, options Options) map[string]float64 {
	t.Helper()
	s, err := Score(t.Context(), task, options)
	if err != nil {
		t.Fatal(err)
	}
	return s.Named
}

// The expected values in this file are worked from the definitions.
func TestMetricsOfRanks(t *testing.T) {
	for _, c := range []struct {
		marks, metric string
		want          float64
	}{
		{"-+-+", "recall@1", 0}, {"-+-+", "recall@2", 1}, {"-+-+", "rank2", 1}, {"-+-+", "recall@1000", 1},
		{"+-+--+", "minp", 3.0 / 6}, {"+-+?--+--", "minp", 3.0 / 6},
		{"-++-+", "r-precision", 2.0 / 3}, {"-++-+", "map@r", 7.0 / 18},
		{"+--+-", "mp@5", 2.0 / 4}, {"+--+-", "mp@2", 1.0 / 2},
		{"-+", "ndcg@2", 1 / math.Log2(3)}, {"+-+", "ndcg@1", 1},
	} {
		got, scored := inOrder(t, Options{Further: []string{c.metric}}, c.marks).Named[c.metric]
		if near(t, c.marks+" "+c.metric, got, c.want); !scored {
			t.Errorf("%s was not scored", c.metric)
		}
	}
}

func TestPrecisionWithinARadiusCountsAnEmptyResultAsZero(t *testing.T) {
	distances, marks := [][]float32{{0, 2, 2, 3, 1}, {3, 4, 4, 5, 0}}, []string{"+-++?", "+---?"}
	options := Options{Further: []string{"hamming-precision@2", "hamming-success@2"}}
	s, err := score(t, distances, marks, 6, options)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "precision", s.Named["hamming-precision@2"], 1.0/3)
	near(t, "non-empty", s.Named["hamming-success@2"], 1.0/2)
	s, _ = score(t, distances, marks, 0, options)
	if _, scored := s.Named["hamming-precision@2"]; scored {
		t.Error("distances that are not Hamming's were given a radius")
	}
}

func TestGainsGrowWithSharedLabels(t *testing.T) {
	shared := []int{1, 1, 2, 0} // ranked as 1, 0, 2, 1
	named := scoreTask(t, Task{Queries: 1, Gallery: 4, Distances: algos.Precomputed(matrix([]float32{4, 1, 3, 2})),
		Judge: judgeBy("+++-", map[rune]Verdict{'+': Relevant}), SharedLabels: func(_, item int) int { return shared[item] },
	}, Options{Further: []string{"ndcg@3"}})
	near(t, "NDCG@3", named["ndcg@3"], 2.5/(3+1/math.Log2(3)+0.5))
}

func TestRecallOfTrueNeighbours(t *testing.T) {
	// The items are a to e. Both queries return b, d, a; only the first has a match by label.
	found := []float32{3, 1, 4, 2, 5}
	for _, c := range []struct {
		exact []float32
		want  map[string]float64
	}{
		{[]float32{1, 2, 3, 4, 5}, map[string]float64{"1-recall@1": 0, "1-recall@3": 1, "3-recall@3": 2.0 / 3, "9-recall@9": 1}},
		{[]float32{1, 1, 3, 1, 5}, map[string]float64{"1-recall@1": 1, "2-recall@3": 1}}, // a, b and d tie
	} {
		for name, want := range c.want {
			named := scoreTask(t, Task{Queries: 2, Gallery: 5, Distances: algos.Precomputed(matrix(found, found)),
				Exact: func() algos.Scorer { return algos.Precomputed(matrix(found, c.exact)) },
				Judge: func(query int, verdicts []Verdict) { verdicts[0] = Verdict(1 - query) },
			}, Options{Further: []string{name}})
			near(t, name, named[name], (1+want)/2)
		}
	}
}

func TestEachJudgementHasItsOwnScores(t *testing.T) {
	const marks = "ej-h-e" // easy, junk, negative, hard
	by := func(easy, hard Verdict) Judge {
		return judgeBy(marks, map[rune]Verdict{'e': easy, 'h': hard, 'j': Ignored})
	}
	want := map[string]float64{"map": 32.0 / 45, "mp@5": 3.0 / 5, "map-easy": 17.0 / 24, "mp@5-easy": 2.0 / 4, "map-hard": 1.0 / 4, "mp@5-hard": 1.0 / 2}
	named := scoreTask(t, Task{Queries: 1, Gallery: 6, Distances: algos.Precomputed(matrix([]float32{1, 2, 3, 4, 5, 6})),
		Judge: by(Relevant, Relevant), Judgements: map[string]Judge{"easy": by(Relevant, Ignored), "hard": by(Ignored, Relevant)},
	}, Options{Form: Trapezoid, Further: []string{"mp@5", "map-easy", "mp@5-easy", "map-hard", "mp@5-hard"}})
	for name, value := range want {
		near(t, name, named[name], value)
	}
}

func TestNamesOfMetrics(t *testing.T) {
	columns, err := Columns([]string{" mAP", "MAP@R", "map", "hamming-precision@2"}, nil)
	if want := []string{"map", "map@r", "hamming-precision@2", "hamming-success@2"}; err != nil || !slices.Equal(columns, want) {
		t.Errorf("got %v, %v", columns, err)
	}
	for name, want := range map[string]string{
		"recal@7": `did you mean "recall@7"`, "rank-1": `did you mean "rank1"`, "map-hard": "unknown metric", "": "unknown metric",
		"recall@0": "from 1", "recall@01": "from 1", "5-recall@3": "none exceeds the last", "map@99999999999999999999": "a billion",
	} {
		if _, err := Parse(name, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	for name, want := range map[string]string{"rank1": "rank-1", "ndcg@20": "NDCG@20", "minp": "mINP", "r-precision": "R-precision",
		"1-recall@10": "1-recall@10", "map-hard": "mAP hard", "from a later release": "from a later release"} {
		if got := Title(name); got != want {
			t.Errorf("%s is printed as %q", name, got)
		}
	}
}
