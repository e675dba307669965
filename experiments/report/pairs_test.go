package report

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"ranklab/experiments"
)

// onFixedSplit returns a run with these scores for the queries of one fixed split, as often as it is repeated.
func onFixedSplit(groups []int, repeats ...[]float32) *experiments.Result {
	var means []float64
	var queries []experiments.QueryScores
	for split, scores := range repeats {
		means = append(means, 0)
		for _, score := range scores {
			means[split] += float64(score) / float64(len(scores))
		}
		queries = append(queries, experiments.QueryScores{Split: split,
			Groups: &experiments.QueryGroups{Unit: "identities", Of: groups, Scores: map[string][]float32{"map": scores}}})
	}
	run := made("itq", nil, means...)
	run.Queries = queries
	return run
}

// overSplits draws two equally good methods, whose scores share each split's difficulty.
func overSplits(splits int) func(*rand.Rand) (a, b *experiments.Result) {
	return func(rng *rand.Rand) (a, b *experiments.Result) {
		own, other := make([]float64, splits), make([]float64, splits)
		for i := range own {
			level := 0.4 + 0.05*rng.NormFloat64()
			own[i], other[i] = level+0.02*rng.NormFloat64(), level+0.02*rng.NormFloat64()
		}
		return made("itq", nil, own...), made("itq", nil, other...)
	}
}

// overQueries draws two equally good methods on identities of up to most queries. Each method
// has its own luck with each identity, which all of that identity's queries share.
func overQueries(identities, most int, hits, grouped bool) func(*rand.Rand) (a, b *experiments.Result) {
	return func(rng *rand.Rand) (a, b *experiments.Result) {
		var groups []int
		var scores [2][]float32
		for identity := range identities {
			luck := [2]float32{rng.Float32(), rng.Float32()}
			for range 1 + rng.IntN(most) {
				if groups = append(groups, len(groups)); grouped {
					groups[len(groups)-1] = identity
				}
				for m := range scores {
					score := (3*luck[m] + rng.Float32()) / 4
					if hits {
						score = float32(math.Round(float64(score)))
					}
					scores[m] = append(scores[m], score)
				}
			}
		}
		return onFixedSplit(groups, scores[0]), onFixedSplit(groups, scores[1])
	}
}

func TestEachTestRejectsAboutOneTrueNullInTwenty(t *testing.T) {
	const draws = 1000 // a share near 5% then has a standard error of 0.7%
	for name, c := range map[string]struct {
		draw        func(*rand.Rand) (a, b *experiments.Result)
		least, most float64
	}{
		"8 splits, exact":          {overSplits(8), 0.03, 0.07},
		"25 splits, sampled":       {overSplits(25), 0.03, 0.07},
		"12 identities, exact":     {overQueries(12, 8, false, true), 0.03, 0.07},
		"60 identities, rank-1":    {overQueries(60, 8, true, true), 0.025, 0.07},
		"1,100 queries, normal":    {overQueries(1100, 1, false, true), 0.03, 0.07},
		"identities left unheeded": {overQueries(10, 8, false, false), 0.25, 1}, // which is why they are resampled whole
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		var rejected, missed float64
		for range draws {
			a, b := c.draw(rng)
			d, err := Compare(a, b, "map")
			if err != nil {
				t.Fatal(err)
			}
			if d.Verdict == Higher || d.Verdict == Lower {
				rejected += 1.0 / draws
			}
			if d.Low > 0 || d.High < 0 {
				missed += 1.0 / draws
			}
		}
		if t.Logf("%s: the test rejects %.3f, and the interval misses zero in %.3f", name, rejected, missed); rejected < c.least || rejected > c.most || missed < c.least || missed > c.most+0.02 {
			t.Errorf("%s: wanted from %g to %g", name, c.least, c.most)
		}
	}
}

func TestATableOfTrueNullsSeldomHasAVerdict(t *testing.T) {
	const draws, rows, splits = 2000, 4, 8 // the splits that --splits auto gives five rows
	rng, wrong := rand.New(rand.NewPCG(3, 4)), 0.0
	for range draws {
		family := make([]*Difference, rows)
		for i := range family {
			a, b := overSplits(splits)(rng)
			d, _ := Compare(a, b, "map")
			family[i] = &d
		}
		Correct(family...)
		for _, d := range family {
			if d.Verdict == Higher || d.Verdict == Lower {
				wrong += 1.0 / draws
				break
			}
		}
	}
	if want := 1 - math.Pow(1-2.0/256, rows); math.Abs(wrong-want) > 0.012 { // only eight wins or losses pass the first step
		t.Errorf("%.3f of the tables have a verdict, not %.3f", wrong, want)
	}
}

func TestRepeatsOfAFixedSplitAreNoEvidence(t *testing.T) {
	groups := []int{7, 7, 8, 8, 9, 9, 9}
	own, other := []float32{1, 1, 0, 0, 1, 1, -1}, []float32{0, 0, 1, 0, 1, 0, -1} // identities gain 2, −1 and 1 over six queries
	for repeats := 1; repeats <= 10; repeats += 9 {
		var a, b [][]float32
		for range repeats {
			a, b = append(a, own), append(b, other)
		}
		d, err := Compare(onFixedSplit(groups, a...), onFixedSplit(groups, b...), "map")
		// Six of the eight sums ±2 ±1 ±1 are as far from zero as 2. The variance is 3/2 · (16 + 25 + 1)/9 / 36, and t is 4.303.
		if half := 4.302653 * math.Sqrt(7.0/36); err != nil || d.N != 3 || d.Wins != 2 || d.P != 0.75 || math.Abs(d.Mean-1.0/3)+math.Abs(d.High-d.Mean-half) > 1e-6 {
			t.Errorf("%d repeats: %+v, %v", repeats, d, err)
		}
		if text := d.Sentence(Scale{Digits: 2}); !strings.Contains(text, "resampling their 3 whole identities") || d.LacksSplits() {
			t.Error(text)
		}
	}
}
