package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// wantWarning wants one warning with that part, or none at all for "".
func wantWarning(t *testing.T, d *Dataset, part string) {
	t.Helper()
	if all := strings.Join(d.Warnings, "\n"); !strings.Contains(all, part) || part == "" && all != "" {
		t.Errorf("got the warnings %q, want %q", d.Warnings, part)
	}
}

func TestLabelsThatMeanNone(t *testing.T) {
	for name, c := range map[string]struct {
		labels  any
		classes []string
		warning string
	}{
		"minus one":   {[]int{0, 1, -1, -1, 2}, []string{"0", "1", "-1", "2"}, "2 of the 5 rows have no label (-1)"},
		"minus two":   {[]int{0, 1, -2, -100, 2}, []string{"0", "1", "-1", "2"}, "2 of the 5 rows have no label (-2, -100)"},
		"NaN":         {[]float64{0, 1, math.NaN(), 1, 2}, []string{"0", "1", "-1", "2"}, `1 of the 5 rows have no label ("NaN")`},
		"words":       {[]string{"a", "", "Unknown", "b", "N/A"}, []string{"a", "-1", "b"}, `3 of the 5 rows have no label (empty, "Unknown", "N/A")`},
		"zeros":       {[][]uint8{{1, 0}, {0, 0}, {0, 1}, {1, 0}, {0, 1}}, []string{"0", "(none)", "1"}, "1 of the 5 rows have no label (all zeros"},
		"padding":     {[]string{"[3, -1]", "[3, 4]", "[4, -1]", "[5, -1]", "[5, 3]"}, []string{"3", "4", "5"}, ""},
		"two classes": {[]int{1, -1, 1, -1, 1}, []string{"1", "−1"}, ""},
		"a scale":     {[]int{-2, -1, 0, 1, 2}, []string{"-2", "−1", "0", "1", "2"}, ""},
		"hashes":      {[]int{-81723645, 99, 12, 99, 7}, []string{"-81723645", "99", "12", "7"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := contents{"a.npz": variables{"X": ramp(5, 3), "labels": c.labels}}.open(t, "a.npz")
			wantSame(t, "classes", d.ClassNames, c.classes)
			wantWarning(t, d, c.warning)
		})
	}
}

func TestStrangersAmongPeople(t *testing.T) {
	marked := func(mark int) *Dataset {
		return contents{"a.npz": variables{"X": ramp(4, 3), "labels": []int{1, mark, 2, 3}, "cameras": []int{0, 1, 0, 1}}}.open(t, "a.npz")
	}
	wantWarning(t, marked(-1), "")
	wantWarning(t, marked(-2), "(-2)")
	wantSame(t, "fingerprint", marked(-2).Fingerprint, marked(-1).Fingerprint)
}

func TestPrintedListsOfLabels(t *testing.T) {
	for _, cells := range [][]any{{"[1, 0, 0]", "[1, 0, 1]", "[0, 0, 1]"}, {"[7]", "[7 9]", "[9]"}, {"['old town']", "['old town', 'sea']", "['sea']"}} {
		d := contents{"a.csv": fmt.Sprintf("label,a\n%q,1\n%q,2\n%q,3\n", cells...)}.open(t, "a.csv")
		wantSame(t, fmt.Sprint(cells), d.LabelSets, [][]int{{0}, {0, 1}, {1}})
	}
}

func TestSidesThatDisagree(t *testing.T) {
	hot := [][]uint8{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for name, c := range map[string]struct {
		change           variables
		warning, refusal string
	}{
		"sound":            {},
		"distractors":      {change: variables{"query_labels": []int{1, 2, 2}}},
		"one-hot from 0":   {change: variables{"query_labels": hot}},
		"one-hot from 1":   {change: variables{"query_labels": hot, "gallery_labels": []int{1, 2, 3}}},
		"one-hot of names": {change: variables{"query_labels": hot, "gallery_labels": []string{"a", "b", "c"}}, warning: "in sorted order"},
		"one-hot, unclear": {change: variables{"query_labels": hot, "gallery_labels": []string{"a", "b", "b"}}, refusal: "not clear which"},
		"other widths":     {change: variables{"query_labels": [][]uint8{{1, 0}, {0, 1}, {0, 1}}, "gallery_labels": hot}, warning: "has 2 columns"},
		"from 1":           {change: variables{"query_labels": []int{1, 2, 3}}, refusal: "from 0 on one side and from 1 on the other"},
		"some from 1":      {change: variables{"query_labels": []int{1, 3, 3}}, warning: "from 0 on one side"},
		"names":            {change: variables{"query_labels": []string{"a", "b", "c"}}, refusal: "names on one side and numbers on the other"},
		"leading zeros":    {change: variables{"query_labels": []string{"00", "01", "02"}}, refusal: `"02" and "2"`},
		"case":             {change: variables{"query_labels": []string{"a", "B", "c"}, "gallery_labels": []string{"a", "b", "c"}}, warning: `"B" and "b"`},
		"two cameras":      {change: variables{"query_cameras": []int{0, 0, 0}, "gallery_cameras": []int{1, 1, 1}}},
		"cameras from 1":   {change: variables{"query_cameras": []int{0, 1, 2}, "gallery_cameras": []int{1, 2, 3}}, warning: "the cameras of the queries"},
		"no camera":        {change: variables{"query_cameras": []string{"a", "b", "n/a"}, "gallery_cameras": []string{"a", "b", "b"}}, warning: `camera is "n/a"`},
		"one side's":       {change: variables{"query_cameras": []int{0, 1, 2}}, warning: `cameras are not used, since "gallery_features" has none`},
	} {
		t.Run(name, func(t *testing.T) {
			arrays := variables{"query_features": ramp(3, 2), "query_labels": []int{0, 1, 2}, "gallery_features": ramp(3, 2), "gallery_labels": []int{0, 1, 2}}
			for name, value := range c.change {
				arrays[name] = value
			}
			d, err := contents{"a.npz": arrays}.try(t, "a.npz")
			if c.refusal != "" {
				wantFailure(t, err, c.refusal)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			if wantWarning(t, d, c.warning); strings.HasPrefix(name, "one-hot") {
				wantSame(t, "labels", d.Labels, []int{0, 1, 2, 0, 1, 2})
			}
		})
	}
	_, err := contents{"a.csv": "label,split,a\n0,query,1\n1,query,1\n2,query,1\n1,gallery,2\n2,gallery,2\n3,gallery,2\n"}.try(t, "a.csv")
	wantFailure(t, err, "from 0 on one side")
}

func TestColumnsThatAreNoFeatures(t *testing.T) {
	for column, c := range map[string]struct {
		value   func(row int) int
		kept    bool
		warning string
	}{
		"code":       {func(row int) int { return 50 - row%4*7 }, false, `label can be read off them: "code"`},
		"superclass": {func(row int) int { return row % 2 }, false, `label can be read off them: "superclass"`},
		"wears_hat":  {func(row int) int { return row % 2 }, true, ""},
		"shuffled":   {func(row int) int { return row * 7 % 32 }, false, ""},
		"flickr":     {func(row int) int { return 1000 + row*row }, true, `different in every row: "flickr"`},
		"is_query":   {func(row int) int { return row / 24 }, true, `named like cameras or a split`},
	} {
		t.Run(column, func(t *testing.T) {
			text, lines := "label,a,b,c,"+column+"\n", ""
			for row := range 32 {
				text += fmt.Sprintf("c%d,%d.5,0.%[2]d,1.%[2]d,%d\n", row%4, row, c.value(row))
				lines += fmt.Sprintf(`{"label": "c%d", "a": %d.5, "b": 0.%[2]d, "c": 1.%[2]d, %q: %d}`+"\n", row%4, row, column, c.value(row))
			}
			for name, content := range (contents{"a.csv": text, "a.jsonl": lines}) {
				d := contents{name: content}.open(t, name)
				wantSame(t, name+": kept", d.X.Cols == 4, c.kept)
				wantWarning(t, d, c.warning)
			}
		})
	}
}

func TestUnusedVariablesThatMatter(t *testing.T) {
	for name, matters := range map[string]bool{"cam_index": true, "isQuery": true, "train_mask": true, "junk": true, "X_test": true, "query_cameras": true,
		"train_loss": false, "targets": false, "X_val": false, "campus": false} {
		d := contents{"a.npz": variables{"X": ramp(4, 3), "labels": []int{0, 0, 1, 1}, name: []int{0, 1, 0, 1}}}.open(t, "a.npz")
		wantSame(t, name, strings.Contains(strings.Join(d.Warnings, ""), name), matters)
	}
}

// benchmark returns 200 vectors, 10 queries and their 5 nearest, found by sorting.
func benchmark(distance func(x, y []float32) float64) (base, queries, nearest Matrix) {
	base, queries, nearest = ramp(200, 4), ramp(10, 4), ramp(10, 5)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, m := range []Matrix{base, queries} {
		for k := range m.Data {
			m.Data[k] = float32(rng.NormFloat64())
		}
	}
	for i := range queries.Rows {
		order := ramp(1, base.Rows).Data
		slices.SortFunc(order, func(a, b float32) int {
			return int(math.Copysign(1, distance(queries.Row(i), base.Row(int(a)))-distance(queries.Row(i), base.Row(int(b)))))
		})
		copy(nearest.Row(i), order)
	}
	return base, queries, nearest
}

func dot(x, y []float32) (sum float64) {
	for j := range x {
		sum += float64(x[j] * y[j])
	}
	return sum
}

func euclidean(x, y []float32) float64 { return dot(y, y) - 2*dot(x, y) }

func TestABenchmarkKeepsItsOwnDistance(t *testing.T) {
	for name, distance := range map[string]func(x, y []float32) float64{
		"euclidean": euclidean,
		"cosine":    func(x, y []float32) float64 { return -dot(x, y) / math.Sqrt(dot(y, y)) },
		"dot":       func(x, y []float32) float64 { return -dot(x, y) },
	} {
		base, queries, nearest := benchmark(distance)
		d := contents{"a.npz": variables{"train": base, "test": queries, "neighbors": nearest}}.open(t, "a.npz")
		saved := filepath.Join(t.TempDir(), "saved.npz")
		if err := WriteDataset(saved, d); err != nil {
			t.Fatal(err)
		}
		for _, d := range []*Dataset{d, mustOpen(t, saved)} {
			wantSame(t, "distance", d.Distance, name)
			if name != "dot" {
				wantWarning(t, d, "")
			}
		}
	}
	d := mustOpen(t, "testdata/containers/benchmark.h5")
	wantSame(t, "named in the file, and padded", []any{d.Distance, d.LabelSets, d.Warnings}, []any{"cosine", [][]int{{}, {1}, {}, {1}}, []string(nil)})
}

func TestAGroundTruthIsHeldToTheRows(t *testing.T) {
	try := func(change func(n float32, k int) float32) (*Dataset, error) {
		base, queries, nearest := benchmark(euclidean)
		for k, n := range nearest.Data {
			nearest.Data[k] = change(n, k)
		}
		return contents{"a.npz": variables{"train": base, "test": queries, "neighbors": nearest}}.try(t, "a.npz")
	}
	sound, _ := try(func(n float32, _ int) float32 { return n })
	fromOne, err := try(func(n float32, _ int) float32 { return n + 1 })
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "counted from 1", fromOne.Fingerprint, sound.Fingerprint)
	_, err = try(func(n float32, _ int) float32 { return 199 - n })
	wantFailure(t, err, `"neighbors"`, "ground truth of another set")
	_, err = try(func(n float32, _ int) float32 { return n + 150 })
	wantFailure(t, err, "numbered from 0 to 199")
	partly, err := try(func(n float32, k int) float32 {
		if k < 10 {
			return 199 - n
		}
		return n
	})
	if err != nil {
		t.Fatal(err)
	}
	wantWarning(t, partly, "for 2 of 10 queries tried")
}
