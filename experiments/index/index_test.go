package index

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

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

// generated writes a set of 24 classes, of 10 rows each from two cameras, whose
// tags follow the class.
func generated(t testing.TB) string {
	const classes, each, width = 24, 10, 20
	rng := rand.New(rand.NewPCG(1, 2))
	centres := linalg.Gaussian[float32](classes, width, rng)
	d := &data.Dataset{X: linalg.Gaussian[float32](classes*each, width, rng), CameraNames: []string{"east", "west"}, Tags: data.Sparse{Cols: classes}}
	for i := range d.X.Rows {
		linalg.Axpy(1.5, centres.Row(i/each), d.X.Row(i))
		d.Labels, d.Cameras, d.Names = append(d.Labels, i/each), append(d.Cameras, i%2), append(d.Names, fmt.Sprintf("image-%03d", i))
		d.Tags.AppendRow([]int32{int32(i / each)}, []float32{1})
	}
	for class := range classes {
		d.ClassNames = append(d.ClassNames, fmt.Sprint("class-", class))
	}
	path := filepath.Join(t.TempDir(), "generated.npz")
	if err := data.WriteDataset(path, d); err != nil {
		t.Fatal(err)
	}
	return path
}

func train(t testing.TB, spec experiments.Spec) (*experiments.Runner, experiments.Summary) {
	runner := must(experiments.NewRunner(experiments.Config{Home: t.TempDir()}))
	spec.Splits = cmp.Or(spec.Splits, 1)
	return runner, must(runner.Run(t.Context(), spec, experiments.RunOptions{})).Summary
}

func reopened(t testing.TB, ix *Index) *Index {
	path := filepath.Join(t.TempDir(), "saved.idx")
	if err := ix.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(Open(path))
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// The expected distances come from a model that is trained afresh, as evaluation's
// was, and never stored. Queries go one at a time, where evaluation took a batch.
func TestSearchGivesTheDistancesOfEvaluation(t *testing.T) {
	path := generated(t)
	specs := []experiments.Spec{
		{Method: "dhpe", Params: algos.Params{"bits": 70}, Splits: 2},
		{Method: "dhpe", Params: algos.Params{"bits": 12}, Options: algos.Params{"database": "encoded"}},
		{Method: "itq", Params: algos.Params{"bits": 12, "asymmetric": true}},
	}
	for _, m := range algos.Methods() {
		spec := experiments.Spec{Method: m.Name, Params: algos.Params{}}
		for name, value := range map[string]int{"bits": 16, "iterations": 2, "centres": 16} {
			if _, err := algos.FindParam(m.Params, name); err == nil {
				spec.Params[name] = value
			}
		}
		specs = append(specs, spec)
	}
	for _, spec := range specs {
		t.Run(spec.Method, func(t *testing.T) {
			spec.Data = path
			runner, run := train(t, spec)
			want := must(runner.Restore(t.Context(), run, run.Splits-1, algos.Discard))
			ix, d := reopened(t, must(Build(t.Context(), runner, run, run.Splits-1, BuildOptions{}))), want.Dataset
			for q, row := range want.Queries[:8] {
				query := d.X.Slice(row, row+1)
				checkHits(t, run.Method, must(ix.Search(t.Context(), query, SearchOptions{Top: 1000, Camera: d.CameraNames[d.Cameras[row]]}))[0], want, q)
				hits := must(ix.Search(t.Context(), query, SearchOptions{Top: 1000}))[0]
				if len(ix.Info().Cameras) == 0 {
					checkHits(t, run.Method, hits, want, q)
				} else if len(hits) != len(want.Gallery) {
					t.Fatalf("without a camera there are %d hits among %d items", len(hits), len(want.Gallery))
				}
			}
		})
	}
}

func TestCamerasAreListedIfTheModelTellsThemApart(t *testing.T) {
	path, bare := generated(t), filepath.Join(t.TempDir(), "rows.npz")
	if err := data.WriteNPZ(bare, map[string]any{"X": linalg.Gaussian[float32](7, 20, rand.New(rand.NewPCG(3, 4)))}); err != nil {
		t.Fatal(err)
	}
	runner, run := train(t, experiments.Spec{Data: path, Method: "xqda"})
	if cameras := must(Build(t.Context(), runner, run, 0, BuildOptions{})).Info().Cameras; cameras != nil {
		t.Errorf("xqda lists %v", cameras)
	}
	runner, run = train(t, experiments.Spec{Data: path, Method: "tprl-plus", Params: algos.Params{"sharing": 1, "iterations": 2}})
	info := must(Build(t.Context(), runner, run, 0, BuildOptions{Data: bare})).Info()
	if len(info.Cameras) != 2 || !strings.Contains(strings.Join(info.Notes, " "), "a new camera") {
		t.Errorf("tprl-plus lists %v, with the notes %q", info.Cameras, info.Notes)
	}
}

func checkHits(t *testing.T, method string, hits []Hit, want *experiments.Trained, query int) {
	t.Helper()
	distances, tolerance := want.Distances(query, query+1).Data, 0.0
	if want.GalleryEncoding.Codes.Rows == 0 {
		tolerance = 1e-4 * float64(max(slices.Max(distances), -slices.Min(distances)))
	}
	if len(hits) != len(distances) || !slices.IsSortedFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Distance, b.Distance) }) {
		t.Fatalf("%s: the hits are not the gallery in order: %v", method, hits)
	}
	for i, hit := range hits {
		row := slices.Index(want.Dataset.Names, hit.Name)
		expected := distances[slices.Index(want.Gallery, row)]
		if math.Abs(float64(hit.Distance-expected)) > tolerance || hit.Rank != i+1 || hit.Label != fmt.Sprint("class-", row/10) {
			t.Fatalf("%s, query %d: got %+v, want the distance %v", method, query, hit, expected)
		}
	}
}

func TestReRankedRunGivesPlainDistancesAndSaysSo(t *testing.T) {
	spec := experiments.Spec{Data: generated(t), Method: "xqda"}
	runner, run := train(t, spec)
	plain := must(runner.Restore(t.Context(), run, 0, nil))
	spec.Options = algos.Params{"rerank": true}
	runner, run = train(t, spec)
	ix, row := reopened(t, must(Build(t.Context(), runner, run, 0, BuildOptions{}))), plain.Queries[0]
	checkHits(t, "xqda", must(ix.Search(t.Context(), plain.Dataset.X.Slice(row, row+1), SearchOptions{Top: 1000}))[0], plain, 0)
	if notes := strings.Join(ix.Info().Notes, " "); !strings.Contains(notes, "before re-ranking") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestCollectionOfBareRowsNeedsItsCamera(t *testing.T) {
	runner, run := train(t, experiments.Spec{Data: generated(t), Method: "kcca"})
	rows, path := linalg.Gaussian[float32](7, 20, rand.New(rand.NewPCG(3, 4))), filepath.Join(t.TempDir(), "rows.npz")
	if err := data.WriteNPZ(path, map[string]any{"X": rows}); err != nil {
		t.Fatal(err)
	}
	_, err := Build(t.Context(), runner, run, 0, BuildOptions{Data: path})
	wantError(t, err, "one of east, west")
	ix := must(Build(t.Context(), runner, run, 0, BuildOptions{Data: path, Camera: "west"}))
	for i, answer := range must(ix.SearchFile(t.Context(), path, SearchOptions{Top: 1, Camera: "west"})) {
		if hit := answer.Hits[0]; hit.Name != fmt.Sprint("row ", i) || hit.Label != "" || hit.Distance > 1e-4 {
			t.Errorf("row %d finds %+v, not itself", i, hit)
		}
	}
	_, err = ix.Search(t.Context(), rows, SearchOptions{Camera: "wset"})
	wantError(t, err, "west")
	_, err = ix.Search(t.Context(), linalg.Columns(rows, 0, 5), SearchOptions{})
	wantError(t, err, "5 features")
	_, err = ix.SearchPictures(t.Context(), []*image.NRGBA{image.NewNRGBA(image.Rect(0, 0, 9, 9))}, SearchOptions{})
	wantError(t, err, "ready-made features")
}

func TestFolderOfPicturesIsSearchedWithoutTheStore(t *testing.T) {
	runner, run := train(t, experiments.Spec{Data: "demo-people", Features: "pixels,size=8x4", Method: "euclidean"})
	folder, pictures := t.TempDir(), must(runner.Open(t.Context(), "demo-people")).Pictures
	for i := range pictureBatch + 2 {
		file := must(os.Create(filepath.Join(folder, fmt.Sprintf("p%02d.png", i))))
		if err := cmp.Or(png.Encode(file, must(pictures.Image(i))), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	ix := reopened(t, must(Build(t.Context(), runner, run, 0, BuildOptions{Data: folder})))
	t.Setenv("RANKLAB_HOME", t.TempDir())
	answers := must(ix.SearchFile(t.Context(), folder, SearchOptions{}))
	answers = append(answers, must(ix.SearchFile(t.Context(), filepath.Join(folder, "p07.png"), SearchOptions{}))...)
	if len(answers) != pictureBatch+3 {
		t.Fatalf("got %d answers", len(answers))
	}
	for _, answer := range answers {
		if len(answer.Hits) != DefaultTop || answer.Hits[0].Name != filepath.Base(answer.Query) {
			t.Errorf("%s does not find itself: %v", answer.Query, answer.Hits)
		}
	}
	ix.info.Descriptors[0].Revision--
	_, err := ix.SearchFile(t.Context(), folder, SearchOptions{})
	wantError(t, err, "which this ranklab lacks")
}

func TestShortlistAgreesWithAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		values := make([]float32, 1+rng.IntN(200))
		order := make([]int, len(values))
		for i := range values {
			values[i], order[i] = float32(math.Copysign(float64(rng.IntN(10)), rng.NormFloat64())), i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
		list, cut := shortlist{top: 1 + rng.IntN(len(values)), bound: math.MaxFloat32}, rng.IntN(len(values))
		list.offer(0, values[:cut])
		list.offer(cut, values[cut:])
		list.trim()
		if !slices.EqualFunc(list.keys, order[:list.top], func(k key, item int) bool { return k.item() == item && k.distance() == values[item] }) {
			t.Fatalf("the %d smallest of %v are not %v", list.top, values, list.keys)
		}
	}
}

func TestSearchingInPartsChangesNothing(t *testing.T) {
	path := generated(t)
	for name, spec := range map[string]experiments.Spec{
		"euclidean": {Method: "euclidean"}, "cosine": {Method: "cosine"}, "quadratic": {Method: "kissme"},
		"pq":         {Method: "pq", Protocol: "landmark", Params: algos.Params{"bits": 80, "centres": 4}},
		"asymmetric": {Method: "lsh", Protocol: "landmark", Params: algos.Params{"asymmetric": true}},
		"dba":        {Method: "cosine", Post: "dba"}, "aqe": {Method: "cosine", Post: "aqe"}, "ssm": {Method: "ssm"},
	} {
		spec.Data = path
		runner, run := train(t, spec)
		ix := must(Build(t.Context(), runner, run, 0, BuildOptions{}))
		if whole := name == "aqe" || name == "ssm"; whole != (ix.tile().items == ix.info.Items) {
			t.Errorf("%s is searched in tiles of %v", name, ix.tile())
		} else if whole {
			continue
		}
		rows := linalg.Gaussian[float32](40, ix.info.Features, rand.New(rand.NewPCG(5, 6)))
		queries, want := must(ix.pipeline.EncodeQueries(t.Context(), rows, nil)), must(ix.Search(t.Context(), rows, SearchOptions{Top: 9}))
		for _, size := range []tile{{1, 50}, {17, 7}} {
			if got := must(ix.nearest(t.Context(), size, queries, rows.Rows, 9)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s in tiles of %v: %v, want %v", name, size, got[0], want[0])
			}
		}
	}
}
