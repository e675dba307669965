package dhpe

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

func named(name string) algos.Method {
	methods := Methods()
	return methods[slices.IndexFunc(methods, func(m algos.Method) bool { return m.Name == name })]
}

func noted(trace *toy.Trace, text string) bool {
	return strings.Contains(strings.Join(trace.Notes, "\n"), text)
}

func stalled(trace *toy.Trace) bool { return trace.Iterations[len(trace.Iterations)-1].Advice != "" }

func TestObjectiveFallsUnlessThePaperSetsIt(t *testing.T) {
	set, method := toy.Clusters(400, 12, 20), named("dhpe")
	_, trace := toy.Fit[model](t, method, set, algos.Params{"bits": 16})
	if first := trace.Iterations[0].Objective; trace.Last() > 0.9*first || stalled(trace) {
		t.Errorf("from %g to %g; warned: %v", first, trace.Last(), stalled(trace))
	}
	toy.Near(t, "β/μ", trace.Values["beta"]/trace.Values["mu"], 100, 1e-9)
	for _, preset := range method.Presets {
		params := maps.Clone(preset.Values)
		params["bits"] = 16
		if _, trace := toy.Fit[model](t, method, set, params); !stalled(trace) {
			t.Errorf("%s: from %g to %g without a warning", preset.Name, trace.Iterations[0].Objective, trace.Last())
		}
	}
}

func TestStagesAreShared(t *testing.T) {
	cache, set, queries := stages.NewCache(1<<30), toy.Clusters(300, 8, 6), toy.Clusters(20, 8, 6)
	set.Stages, queries.Stages = stages.NewScope(cache, "training"), stages.NewScope(cache, "queries")
	var first *toy.Trace
	for _, step := range []struct {
		method string
		params algos.Params
		want   [5]int // topics, exemplars, nearest views (training rows and queries), graphs, starts
	}{
		{"dhpe", algos.Params{"bits": 8}, [5]int{1, 1, 2, 1, 1}},
		{"dhpe", algos.Params{"bits": 8, "alpha": 1, "beta": 2, "mu": 3, "eta": 4}, [5]int{1, 1, 2, 1, 1}},
		{"dhpe-i", algos.Params{"bits": 8}, [5]int{1, 1, 2, 1, 1}},
		{"dhpe-ii", algos.Params{"bits": 8}, [5]int{1, 1, 2, 1, 1}},
		{"dhpe-iii", algos.Params{"bits": 8}, [5]int{1, 1, 2, 1, 2}},
		{"dhpe", algos.Params{"bits": 4}, [5]int{1, 1, 2, 1, 3}},
		{"dhpe", algos.Params{"bits": 4, "M": 2}, [5]int{1, 1, 2, 2, 4}},
		{"dhpe", algos.Params{"bits": 4, "Cx": 2}, [5]int{1, 2, 4, 3, 5}},
	} {
		m, trace := toy.Fit[model](t, named(step.method), set, step.params)
		for _, rows := range []algos.Rows{set.Rows, queries.Rows} {
			_, err := m.Encode(t.Context(), rows)
			toy.Must(t, err)
		}
		n := cache.Computed()
		if got := [5]int{n["dhpe topics"], n["dhpe exemplars"], n["dhpe nearest views"], n["dhpe graph"], n["dhpe start"]}; got != step.want {
			t.Errorf("%s %v: stages computed %v times, want %v", step.method, step.params, got, step.want)
		}
		if first == nil {
			first = trace
		}
		if trace.Values["K"] != float64(len(m.Exemplars())) || trace.Values["Cy"] != first.Values["Cy"] || !noted(trace, "found") {
			t.Errorf("%s %v: resolved %v, notes %q", step.method, step.params, trace.Values, trace.Notes)
		}
	}
}

func TestRefusals(t *testing.T) {
	set, method := toy.Clusters(60, 8, 3), named("dhpe")
	if _, _, err := method.Fit(t.Context(), set, algos.Params{"K": 9, "Cy": 1, "bits": 4}, nil); err == nil || !strings.Contains(err.Error(), "K and Cy") {
		t.Errorf("K with Cy: %v", err)
	}
	for limit, params := range map[int]algos.Params{59: {"bits": 60}, 17: {"bits": 18, "K": 9, "M": 2}} {
		err := method.Accepts(set.Shape(), complete(t, params))
		if e, ok := errors.AsType[*algos.LimitError](err); !ok || e.Limit != limit {
			t.Errorf("%v: %v, want a limit of %d", params, err, limit)
		}
	}
}

func TestAwkwardDataAndSettings(t *testing.T) {
	type edit func(*algos.Training)
	ownTags := func(set *algos.Training) { set.Tags = linalg.Sparsify(linalg.Identity[float32](set.X.Rows)) }
	for name, c := range map[string]struct {
		edit   edit
		params algos.Params
		note   string
	}{
		"no representative tag": {ownTags, algos.Params{"Cy": 1, "Cx": 2}, "No tag is on"},
		"equal features":        {edit: func(set *algos.Training) { clear(set.X.Data) }},
		"no tag on any row":     {edit: func(set *algos.Training) { set.Tags = linalg.Sparsify(linalg.New[float32](set.X.Rows, 3)) }},
		"large features":        {edit: func(set *algos.Training) { linalg.Scale(1e6, set.X.Data) }},
		"one exemplar":          {params: algos.Params{"Cy": 1, "Cx": 1}},
		"an exemplar per row":   {params: algos.Params{"K": 1e6}},
		"a bit per row":         {params: algos.Params{"bits": 99, "M": 100, "iterations": 3, "smoothing": 1}},
		"μ overflows":           {params: algos.Params{"rho": 10, "iterations": 400}},
		"extreme weights":       {params: algos.Params{"alpha": 1e6, "beta": 1e-6, "mu": 1e-6, "eta": 1e-6}},
	} {
		for _, method := range []string{"dhpe", "dhpe-iii"} {
			t.Run(name+" "+method, func(t *testing.T) {
				set, params := toy.Clusters(100, 8, 4), algos.Params{"bits": 8}
				if maps.Copy(params, c.params); c.edit != nil {
					c.edit(&set)
				}
				m, trace := toy.Fit[model](t, named(method), set, params)
				w := m.Model.(hashing.CrossModal).Function.(graphHash).W
				if !noted(trace, c.note) || linalg.FirstNonFinite(w) >= 0 || len(m.TagResiduals()) != set.Tags.Cols {
					t.Errorf("notes %q, W %v, residuals %v", trace.Notes, w, m.TagResiduals())
				}
			})
		}
	}
}

func TestTagResidualsMarkUnusedTags(t *testing.T) {
	set := toy.Clusters(200, 8, 4)
	set.Tags.Cols++
	m, _ := toy.Fit[model](t, named("dhpe"), set, algos.Params{"bits": 8})
	used := map[int]bool{}
	for _, exemplar := range m.Exemplars() {
		for _, tag := range exemplar.Tags {
			used[tag] = true
		}
	}
	for tag, share := range m.TagResiduals() {
		if used[tag] != (share >= 0) || share > 1 {
			t.Errorf("tag %d (representative: %v) has the residual %g", tag, used[tag], share)
		}
	}
}

// With one topic and one group, every step that could be quadratic meets all rows.
func TestNoMatrixOfAllPairs(t *testing.T) {
	const rows = 12000
	set := toy.Clusters(rows, 4, 3)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	toy.Fit[model](t, named("dhpe"), set, algos.Params{"bits": 4, "Cy": 1, "Cx": 1, "M": rows, "iterations": 2})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > rows*rows {
		t.Errorf("training allocated %d MB in all, over a quarter of an N×N matrix", allocated>>20)
	}
}

func BenchmarkTrain(b *testing.B) {
	set := toy.Clusters(8000, 945, 150)
	for _, method := range []string{"dhpe", "dhpe-plus"} {
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				toy.Fit[algos.Model](b, named(method), set, nil)
			}
		})
	}
}

// BenchmarkRetrain is a run after a change of α, β or μ.
func BenchmarkRetrain(b *testing.B) {
	set := toy.Clusters(8000, 945, 150)
	set.Stages = stages.NewScope(stages.NewCache(1<<30), "training")
	toy.Fit[model](b, named("dhpe"), set, nil)
	for b.Loop() {
		toy.Fit[model](b, named("dhpe"), set, nil)
	}
}
