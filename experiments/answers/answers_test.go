package answers

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/data"
	"ranklab/experiments"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOrdersAndClassesOfAWorkedCase(t *testing.T) {
	queries := []Query{{0, 0, Score{1, 1}, Score{0.5, 2}}, {1, 1, Score{0.25, 4}, Score{1, 1}}, {2, 2, Score{}, Score{}}, {3, 3, Score{0.5, 2}, Score{}}}
	for order, want := range map[Order][]int{AsListed: {0, 1, 2, 3}, Worst: {1, 3, 0}, Best: {0, 3, 1}, Gained: {0}, Lost: {1}} {
		var got []int
		for _, q := range Sorted(queries, order) {
			got = append(got, q.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", order, got, want)
		}
	}
	if wins, losses, ties := Tally(append(queries, Query{Score: Score{1, 1}, Other: Score{1, 1}})); wins != 1 || losses != 1 || ties != 1 {
		t.Errorf("%d wins, %d losses, %d ties", wins, losses, ties)
	}
	want := []Class{{Label: 8, Queries: 1, AP: 0.5, LastMatch: 2}, {Label: 7, Queries: 2, AP: 0.625, Rank1: 0.5, LastMatch: 4, Gain: -0.125, Compared: 2}}
	if got := Classes(queries, []int{7, 7, 8, 8}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func restore(t *testing.T, spec experiments.Spec, d *data.Dataset) *experiments.Trained {
	runner := must(experiments.NewRunner(experiments.Config{Home: t.TempDir()}))
	if spec.Splits = 1; d != nil {
		spec.Data = runner.Use(must(data.New(t.Context(), *d)))
	}
	return must(runner.Restore(t.Context(), must(runner.Run(t.Context(), spec, experiments.RunOptions{})).Summary, 0, nil))
}

// Points on a circle, at these angles. Each query has two matches, so its first two
// results count: a at 1° finds a and b, a at 58° b and a, and c at 182° both of c.
func TestConfusionsOfAWorkedCase(t *testing.T) {
	angles := []float64{0, 50, 10, 60, 180, 190, 1, 58, 182}
	x := algos.NewMatrix(len(angles), 2)
	for i, angle := range angles {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		copy(x.Row(i), []float32{float32(cos), float32(sin)})
	}
	gallery := []int{0, 1, 2, 3, 4, 5}
	trained := restore(t, experiments.Spec{Method: "euclidean", Protocol: "landmark"}, &data.Dataset{X: x, Labels: []int{0, 0, 1, 1, 2, 2, 0, 0, 2},
		Splits: []data.Split{{Train: gallery, Gallery: gallery, Query: []int{6, 7, 8}}}})
	got := must(Confusions(t.Context(), trained))
	if len(got) != 1 || got[0].Label != 0 || got[0].TakenFor != 1 || got[0].Share != 0.5 || len(got[0].Queries) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestRestoredRankingsHaveTheStoredFirstMatches(t *testing.T) {
	runner := must(experiments.NewRunner(experiments.Config{Home: t.TempDir()}))
	for _, spec := range []experiments.Spec{
		{Data: "demo-landmarks", Method: "lsh", Params: algos.Params{"bits": 4}, Options: algos.Params{"ap": "expected"}},
		{Data: "demo-landmarks", Method: "pq", Params: algos.Params{"bits": 16}, Side: experiments.CrossValidation},
		{Data: "demo-people", Method: "xqda", Options: algos.Params{"rerank": true}},
		{Data: "demo-people", Method: "cosine", Protocol: "leave-one-out", Post: "diffusion"},
	} {
		spec.Features, spec.Splits = "pixels,size=4x4", 1
		run := must(runner.Run(t.Context(), spec, experiments.RunOptions{}))
		trained := must(runner.Restore(t.Context(), run.Summary, 0, nil))
		for _, q := range Queries(trained.Queries, 0, run, nil) {
			if got := FirstMatch(trained.Ranking(q.Index)); got != q.FirstMatch {
				t.Fatalf("%s, query %d: rank %d, and %d is stored", spec.Method, q.Index, got, q.FirstMatch)
			}
		}
	}
}

func TestAQueryOfTheSetGetsItsEvaluatedRanking(t *testing.T) {
	small := experiments.Spec{Data: "demo-landmarks", Features: "pixels,size=4x4"}
	expanded, byText := small, small
	expanded.Method, expanded.Post = "cosine", "whiten+aqe"
	byText.Method, byText.Params, byText.Options = "cvh", algos.Params{"bits": 8}, algos.Params{"direction": "text-image"}
	for _, spec := range []experiments.Spec{expanded, byText} {
		trained := restore(t, spec, nil)
		var got []experiments.Match
		if row := trained.Queries[3]; spec.Method == "cvh" {
			known, unknown := trained.Pipeline.SplitWords(Text(trained.Dataset, row) + " xyzzy")
			if got = must(ForWords(t.Context(), trained, known)); !slices.Contains(unknown, "xyzzy") {
				t.Errorf("unknown words: %q", unknown)
			}
		} else {
			got = must(ForPicture(t.Context(), trained, must(trained.Dataset.Pictures.Image(row))))
		}
		for rank, want := range trained.Ranking(3)[:20] {
			if got[rank].Row != want.Row || math.Abs(float64(got[rank].Distance-want.Distance)) > 1e-4 {
				t.Fatalf("%s, rank %d: got %v, want %v", spec.Method, rank+1, got[rank], want)
			}
		}
	}
}
