package experiments

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/testenv"
)

// fan has seven rows of different lengths at growing angles from row 0, which is the
// query. So by the cosine alone, it ranks them in their order.
func fan(t *testing.T, g data.GroundTruth, gallery ...int) *data.Dataset {
	x := algos.NewMatrix(7, 2)
	for row := range x.Rows {
		sin, cos := math.Sincos(0.2 * float64(row))
		copy(x.Row(row), []float32{float32(cos) * float32(1+row%3*4), float32(sin) * float32(1+row%3*4)})
	}
	g.Queries = []int{0}
	return must(data.New(t.Context(), data.Dataset{X: x, GroundTruth: &g, Splits: []data.Split{{Query: g.Queries, Gallery: gallery, NoTrainingSide: true}}}))
}

// The ranking is easy, junk, wrong, hard, wrong, easy, and the scores are worked out by hand.
func TestRevisitedSettings(t *testing.T) {
	r := newRunner(t)
	g := data.GroundTruth{Revisited: true, Easy: [][]int{{1, 6}}, Hard: [][]int{{4}}, Junk: [][]int{{2}}, Distractors: []int{3}}
	spec := Spec{Data: r.Use(fan(t, g, 1, 2, 3, 4, 5, 6)), Method: "euclidean"}
	got := run(t, r, spec)
	wantScores(t, got, 1e-9, map[string]float64{"map-easy": 17. / 24, "map-medium": 32. / 45, "map-hard": 1. / 4,
		"mp@5-easy": 2. / 4, "mp@5-medium": 3. / 5, "mp@5-hard": 1. / 2})
	if want := []string{"queries as given", "1 distractors"}; !slices.Equal(got.Conditions, want) {
		t.Errorf("the caption says %q", got.Conditions)
	}
	spec.Options = algos.Params{"distractors": false}
	wantScores(t, run(t, r, spec), 1e-9, map[string]float64{"map-hard": 1})
}

// The ranking is the query's own picture, junk, wrong, a match.
func TestClassicCountsTheQuerysOwnPicture(t *testing.T) {
	r := newRunner(t)
	got := run(t, r, Spec{Data: r.Use(fan(t, data.GroundTruth{Easy: [][]int{{0, 3}}, Junk: [][]int{{1}}}, 0, 1, 2, 3, 4, 5, 6)), Method: "euclidean"})
	wantScores(t, got, 1e-9, map[string]float64{"map": (1 + (1./2+2./3)/2) / 2})
}

func TestAGroundTruthFeedsNoLabelsAndNoOtherProtocol(t *testing.T) {
	r, labelled := newRunner(t), leakSet(leakRows, 1)
	judged := r.Use(withGroundTruth(labelled, "revisited"))
	for want, spec := range map[string]Spec{
		"--train-data names a set to train on":   {Data: judged, Method: "sdh"},
		"which the landmark protocol cannot use": {Data: judged, Method: "itq", Protocol: "landmark"},
		"which the classic protocol cannot use":  {Data: judged, Method: "itq", Protocol: "classic"},
		"give --ground-truth":                    {Data: r.Use(labelled), Method: "itq", Protocol: "revisited"},
	} {
		_, err := r.Run(t.Context(), spec, RunOptions{})
		wantError(t, err, want)
	}
	run(t, r, Spec{Data: judged, TrainData: r.Use(labelled), Method: "sdh", Params: algos.Params{"bits": 8}})
}

func oxford(t *testing.T, truth string) Spec {
	folder := testenv.Data(t, "oxford")
	return Spec{Data: filepath.Join(folder, "caffenet128.npz"), GroundTruth: filepath.Join(folder, truth), Method: "euclidean"}
}

// The figures for Oxford come from a NumPy implementation of the benchmarks and the steps.
const oxfordTolerance = 0.0005

func TestOxfordFromEveryForm(t *testing.T) {
	revisited := map[string]float64{"map-easy": .2889, "map-medium": .2113, "map-hard": .0460,
		"mp@1-easy": .5588, "mp@5-easy": .4228, "mp@10-easy": .3794, "mp@1-medium": .5429, "mp@5-medium": .4343, "mp@10-medium": .3814,
		"mp@1-hard": .1286, "mp@5-hard": .0819, "mp@10-hard": .0690}
	classic := map[string]float64{"map": .4029}
	for truth, want := range map[string]map[string]float64{"gnd_roxford5k.pkl": revisited, "gnd_roxford5k.mat": revisited, "gnd_oxford5k.mat": classic, "classic": classic} {
		got := run(t, newRunner(t), oxford(t, truth))
		if wantScores(t, got, oxfordTolerance, want); got.Warnings != nil || !slices.Equal(got.Conditions, []string{"whole-picture queries"}) {
			t.Errorf("%s: warnings %q, caption %q", truth, got.Warnings, got.Conditions)
		}
	}
}

func TestStepsOnRevisitedOxford(t *testing.T) {
	r := newRunner(t)
	for _, c := range []struct {
		steps           string
		params          algos.Params
		plain, whitened []float64 // easy, medium, hard
	}{
		{"", nil, []float64{28.89, 21.13, 4.60}, []float64{29.24, 19.91, 3.81}},
		{"", algos.Params{"whiten.power": 0.25}, nil, []float64{30.24, 21.50, 4.47}},
		{"aqe", nil, []float64{29.14, 22.59, 5.98}, []float64{30.24, 22.13, 5.48}},
		{"alpha-qe", nil, []float64{23.96, 18.80, 4.51}, []float64{29.83, 21.10, 4.17}},
		{"alpha-qe", algos.Params{"alpha-qe.k": 10}, []float64{28.60, 21.35, 4.73}, []float64{30.04, 21.55, 5.22}},
		{"dba", nil, []float64{26.04, 20.36, 4.95}, []float64{29.65, 21.37, 5.42}},
		{"dba", algos.Params{"dba.k": 5}, []float64{29.44, 22.34, 6.02}, []float64{30.25, 21.70, 5.57}},
		{"dba+alpha-qe", nil, []float64{23.08, 19.36, 6.02}, []float64{29.58, 21.67, 4.78}},
		{"diffusion", nil, []float64{29.40, 21.76, 4.87}, []float64{33.57, 24.35, 5.60}},
		{"diffusion", algos.Params{"diffusion.alpha": 0.9}, []float64{31.08, 23.03, 5.33}, []float64{34.25, 24.97, 6.03}},
	} {
		for steps, want := range map[string][]float64{c.steps: c.plain, strings.TrimSuffix("whiten+"+c.steps, "+"): c.whitened} {
			if want != nil {
				spec := oxford(t, "gnd_roxford5k.pkl")
				spec.Post, spec.PostParams = steps, c.params
				t.Log(spec.Args()[4:])
				wantScores(t, run(t, r, spec), oxfordTolerance,
					map[string]float64{"map-easy": want[0] / 100, "map-medium": want[1] / 100, "map-hard": want[2] / 100})
			}
		}
	}
}
