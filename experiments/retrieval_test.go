package experiments

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/synthetic"
)

func wantScores(t *testing.T, r *Result, tolerance float64, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if got, scored := r.Metrics[name]; !scored || math.Abs(got.Mean-value) > tolerance {
			t.Errorf("%s %v: %s = %v, want %v", r.Method, r.Options, name, got.Mean, value)
		}
	}
}

func wantNote(t *testing.T, r *Result, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.Notes, "\n"), part) {
		t.Errorf("no note has %q: %q", part, r.Notes)
	}
}

func TestLeaveOneOutOnALine(t *testing.T) {
	// Worked from the definitions: the matches come at ranks 1, 1, 3 and 1.
	r := newRunner(t)
	line := must(data.New(t.Context(), data.Dataset{X: algos.Matrix{Rows: 5, Cols: 1, Data: []float32{0, 1, 3, 7, 20}}, Labels: []int{0, 0, 1, 1, 2}}))
	result := run(t, r, Spec{Data: r.Use(line), Method: "euclidean", Protocol: "leave-one-out", Options: algos.Params{"tested": "all"}})
	wantScores(t, result, 1e-9, map[string]float64{"recall@1": 0.75, "recall@2": 0.75, "recall@4": 1, "map@r": 0.75, "map": 5.0 / 6})
	wantNote(t, result, "4 of 5 queries")
	if v := must(r.Verify(t.Context(), result, nil)); !v.Same {
		t.Errorf("%+v", v)
	}
}

func TestUnseenTestClassesAreSearchedAmongThemselves(t *testing.T) {
	r, d := newRunner(t), leakSet(leakRows, 1)
	tested := linalg.Counting(0, leakRows)[leakTrainRows:]
	d.Cameras, d.CameraNames, d.Splits = nil, nil, []data.Split{{Train: d.Splits[0].Train, Test: tested}}
	for method, want := range map[string]string{"euclidean": "leave-one-out", "lsh": "leave-one-out", "xqda": "single-shot"} {
		result := run(t, r, Spec{Data: r.Use(d), Method: method})
		if s := result.PerSplit[0]; result.Protocol != want || want == "leave-one-out" && (s.Queries != len(tested) || s.Gallery != len(tested) || result.Splits != 1) {
			t.Errorf("%s: %s with %+v", method, result.Protocol, s)
		}
	}
	_, err := r.Plan(t.Context(), Spec{Data: r.Use(d), Method: "cosine", Post: "rerank"}, nil)
	wantError(t, err, "queries apart from the gallery")
}

func TestAnOptionWithoutEffectIsNoted(t *testing.T) {
	r := newRunner(t)
	spec := Spec{Data: r.Use(leakSet(leakRows, 1)), Method: "lsh", Options: algos.Params{"queries": 5, "ap": "trapezoid"}}
	for range 2 { // the second time from the store
		result := run(t, r, spec)
		if wantNote(t, result, "protocol.queries=5 has no effect"); !slices.Equal(result.IdleOptions, []string{"queries"}) {
			t.Errorf("idle: %v", result.IdleOptions)
		}
	}
	if spec.Side = Validation; run(t, r, spec).IdleOptions != nil {
		t.Error("validation draws its own queries, so the option counts there")
	}
}

func TestAStoredRunGainsTheMetricsThatItLacks(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "cosine", Splits: 2}
	first := run(t, r, spec)
	spec.Columns = []string{"MINP", "recall@7", "5-recall@5", "hamming-precision@2"}
	plan := must(r.Plan(t.Context(), spec, nil))
	if _, err := r.Stored(plan); err == nil || plan.ID != first.ID {
		t.Errorf("the plan is %s, and the store claims to have its scores (%v)", plan.ID, err)
	}
	added, fresh := run(t, r, spec), run(t, newRunner(t), spec)
	if !added.Reused || !reflect.DeepEqual(added.Metrics, fresh.Metrics) || !reflect.DeepEqual(must(r.Stored(plan)).Metrics, fresh.Metrics) {
		t.Errorf("added %v, and afresh %v", added.Metrics, fresh.Metrics)
	}
	wantScores(t, added, 1e-9, map[string]float64{"5-recall@5": 1}) // on unit rows, cosine is exact search
	wantNote(t, added, "hamming-precision@2 is not scored")
	shown := must(r.Rescore(t.Context(), must(r.Store().Load(first.ID)), []string{"ndcg@3", "minp"}, nil))
	if stored := must(r.Store().Load(first.ID)); stored.Metrics["ndcg@3"].Mean == 0 || shown.KeyMetrics()[0] != "ndcg@3" || !must(r.Verify(t.Context(), stored, nil)).Same {
		t.Errorf("after rescoring: %v", stored.Metrics)
	}
}

func TestMovingAStepsParameterTrainsNothingAgain(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: people(t), Method: "pcca", Splits: 2, Params: algos.Params{"iterations": 3}, Post: "whiten+aqe"}
	first := run(t, r, spec)
	spec.PostParams = algos.Params{"aqe.k": 1}
	later := must(NewRunner(Config{Home: r.Home()})) // as a second command would be
	moved, cold := run(t, later, spec), run(t, newRunner(t), spec)
	if counts := later.StageCounts(); counts["scaling"] != 0 || counts["fit"] != 2 {
		t.Errorf("it computed %v, and should only have read two fits", counts)
	}
	if moved.ID == first.ID || sameNumbers(moved, first) || !sameNumbers(moved, cold) || moved.TrainSeconds != first.TrainSeconds {
		t.Error("the kept fits must give the numbers of a cold run, at the time that they first took")
	}
	trained := must(later.Restore(t.Context(), moved.Summary, 0, nil))
	stored := must(later.Store().Pipeline(moved.ID))
	queries := must(stored.EncodeQueries(t.Context(), linalg.Gather(trained.Dataset.X, trained.Queries), nil))
	distances := algos.NewMatrix(len(trained.Queries), len(trained.Gallery))
	if must(stored.Compare(t.Context(), queries, trained.GalleryEncoding))(0, distances); !reflect.DeepEqual(distances, trained.Distances(0, distances.Rows)) {
		t.Error("the stored pipeline does not give the distances that were scored")
	}
}

func TestReRankingIsAStepAndAnOption(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: people(t), Method: "cosine", Splits: 1}
	option, step := spec, spec
	option.Options, step.Post, step.PostParams = algos.Params{"rerank": true, "rerank_k1": 5}, "rerank", algos.Params{"rerank.k1": 5}
	if a, b := run(t, r, option), run(t, r, step); !sameNumbers(a, b) || sameNumbers(a, run(t, r, spec)) || !slices.Equal(a.Steps(), b.Steps()) {
		t.Error("the option and the step must re-rank alike")
	}
}

func TestStepsMetricsAndTheTrainingSetGoThroughASpecFile(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	path := filepath.Join(filepath.Dir(set), "spec.toml")
	text := "data = 'set.npz'\ntrain_data = 'set.npz'\nmethod = 'cosine'\npost = 'dba+aqe'\nmetrics = ['minp']\n[post_params]\naqe.k = 2\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	result := run(t, r, must(ReadSpec(path)))
	if err := WriteSpec(path, result.Spec); err != nil {
		t.Fatal(err)
	}
	again, args := run(t, r, must(ReadSpec(path))), strings.Join(result.Args(), " ")
	if again.ID != result.ID || !strings.HasSuffix(args, "--post dba+aqe --metrics minp --set aqe.k=2") || !strings.Contains(args, "--train-data "+set) {
		t.Errorf("run %s became %s; its flags are %s", result.ID, again.ID, args)
	}
}

func TestAllLeavesOutMethodsThatTheStepsOrDirectionRuleOut(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	for _, c := range []struct {
		Comparison
		has, lacks string
	}{
		{Comparison{Post: []string{"aqe"}}, "cosine", "itq"},
		{Comparison{Set: []string{"protocol.direction=text-image"}}, "cmfh", "itq"},
	} {
		c.Base.Data, c.Methods = set, []string{"all"}
		var names []string
		for _, spec := range must(r.Expand(t.Context(), c.Comparison)) {
			names = append(names, spec.Method)
		}
		c.Methods = []string{c.lacks}
		_, err := r.Plan(t.Context(), must(r.Expand(t.Context(), c.Comparison))[0], nil)
		if wantError(t, err, c.lacks); !slices.Contains(names, c.has) || slices.Contains(names, c.lacks) {
			t.Errorf("want %s and not %s in %v", c.has, c.lacks, names)
		}
	}
}

// wordySet is leakSet with named tags and a database of training rows.
func wordySet(name string) *data.Dataset {
	d := leakSet(leakRows, 1)
	d.Name, d.Fingerprint, d.Splits = name, name, nil
	for column := range d.Tags.Cols {
		d.Vocabulary = append(d.Vocabulary, "Word"+algos.FormatValue(column))
	}
	return d
}

func TestEachDirectionUsesOnlyItsOwnSideOfAQuery(t *testing.T) {
	r, d := newRunner(t), wordySet("pairs")
	spec := Spec{Data: r.Use(d), Method: "cmfh", Splits: 1, Params: algos.Params{"bits": 16, "iterations": 5}}
	trained := must(r.Restore(t.Context(), run(t, r, spec).Summary, 0, nil))
	blind := wordySet("blind")
	for _, row := range trained.Queries {
		clear(blind.X.Row(row))
	}
	for direction, same := range map[string]bool{"text-image": true, "image-text": false} {
		for _, database := range []string{"learned", "encoded"} {
			spec.Data, spec.Options = r.Use(d), algos.Params{"direction": direction, "database": database}
			whole := run(t, r, spec)
			if spec.Data = r.Use(blind); sameNumbers(whole, run(t, r, spec)) != same || whole.Metrics["map"].Mean < 3.0/leakClasses {
				t.Errorf("%v: mAP %v; without the queries' images it should be the same: %v", spec.Options, whole.Metrics["map"].Mean, same)
			}
		}
	}
}

func TestAStoredPipelineEncodesWords(t *testing.T) {
	r, d := newRunner(t), wordySet("pairs")
	result := run(t, r, Spec{Data: r.Use(d), Method: "cvh", Splits: 1, Params: algos.Params{"bits": 8}, Options: algos.Params{"direction": "text-image"}})
	trained, pipeline := must(r.Restore(t.Context(), result.Summary, 0, nil)), must(r.Store().Pipeline(result.ID))
	words := []string{"unheard-of"}
	columns, _ := d.Tags.Row(trained.Queries[0])
	for _, column := range columns {
		words = append(words, strings.ToLower(d.Vocabulary[column]))
	}
	if got := must(pipeline.EncodeWords(t.Context(), [][]string{words})); !slices.Equal(got.Codes.Row(0), trained.QueryEncoding.Codes.Row(0)) {
		t.Errorf("%v has another code than it had as a query", words)
	}
	_, err := pipeline.EncodeWords(t.Context(), [][]string{words[:1]})
	wantError(t, err, "knows none")
}

func TestTextQueriesWithNoKnownTagAreLeftOut(t *testing.T) {
	r := newRunner(t)
	result := run(t, r, Spec{Data: r.Use(wordySet("pairs")), Method: "cvh", Splits: 1, Params: algos.Params{"bits": 4},
		Options: algos.Params{"direction": "text-image", "vocabulary": 8}})
	wantNote(t, result, "have no tag that the model knows")
	if s := result.PerSplit[0]; s.Queries >= 4*leakClasses || s.Queries != len(result.Queries[0].AP) {
		t.Errorf("%+v", s)
	}
}

func TestTrainingOnAnotherSet(t *testing.T) {
	r, source := newRunner(t), landmarks(t)
	spec := Spec{Data: source, Method: "dhpe", Splits: 2, Params: algos.Params{"bits": 16, "iterations": 3}}
	ordinary := spec.Clone()
	ordinary.Options["database"], spec.TrainData = "encoded", source
	own := run(t, r, spec)
	if !sameNumbers(own, run(t, r, ordinary)) {
		t.Error("with the source as its own target, the scores must be those of an encoded database")
	}
	target := synthetic.Landmarks(200, 40, 30, 4, 2)
	delete(target, "tags")
	spec.Data = writeSet(t, target)
	other, saved := run(t, r, spec), [2]bytes.Buffer{}
	for i, result := range []*Result{own, other} {
		if err := must(r.Store().Pipeline(result.ID)).Save(&saved[i]); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(saved[0].Bytes(), saved[1].Bytes()) || other.PerSplit[0].Queries+other.PerSplit[0].Gallery != 200 {
		t.Errorf("another target must leave the model as it is, and be the one scored: %+v", other.PerSplit[0])
	}
	spec.Side, ordinary.Side = Validation, Validation
	if !sameNumbers(run(t, r, spec), run(t, r, ordinary)) {
		t.Error("validation must be cut from the source alone")
	}
	spec.Data = people(t)
	_, err := r.Plan(t.Context(), spec, nil)
	wantError(t, err, "40 features", "50 features")
}

func TestAnotherSetsTagsAreMatchedByWord(t *testing.T) {
	r, source, target := newRunner(t), wordySet("source"), wordySet("target")
	// The target has the same tags in the reverse order of columns, and one more.
	dense := algos.NewMatrix(target.Len(), target.Tags.Cols+1)
	linalg.EachRow(target.Tags.Dense(), func(i int, row []float32) { slices.Reverse(row); copy(dense.Row(i), row) })
	slices.Reverse(target.Vocabulary)
	target.Tags, target.Vocabulary = linalg.Sparsify(dense), append(target.Vocabulary, "new")
	spec := Spec{Data: r.Use(source), TrainData: r.Use(source), Method: "cvh", Splits: 1,
		Params: algos.Params{"bits": 8}, Options: algos.Params{"direction": "text-image"}}
	own := run(t, r, spec)
	spec.Data = r.Use(target)
	other := run(t, r, spec)
	if wantNote(t, other, "1 of the 31 tags"); !sameNumbers(own, other) {
		t.Error("the order of the target's columns changed its scores")
	}
}
