package data

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
)

// The expected values are the formulas of testdata/generate.py.
func TestEveryFormGivesTheSameSet(t *testing.T) {
	want := Dataset{X: ramp(24, 5), Tags: Sparse{Cols: 4}}
	for i := range 24 {
		label := i / 2 % 3
		want.Labels, want.Cameras, want.Groups = append(want.Labels, label), append(want.Cameras, i%2), append(want.Groups, i/4)
		for j := range 5 {
			want.X.Set(i, j, float32((i*i*7+i*j*3+j*11)%29-9)/4)
		}
		want.X.Row(i)[label] += 3
		on := slices.DeleteFunc([]int32{0, 1, 2, 3}, func(bit int32) bool { return i>>bit&1 == 0 })
		want.Tags.AppendRow(on, slices.Repeat([]float32{1}, len(on)))
	}
	plain := mustOpen(t, "testdata/forms/plain.npz")
	paths, _ := filepath.Glob("testdata/forms/*")
	if len(paths) < 15 {
		t.Fatalf("only %d forms", len(paths))
	}
	for _, path := range append(paths, "testdata/forms/arrays/X.npy", "testdata/forms/mapped/dataset.toml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			d := mustOpen(t, path)
			wantSame(t, "X", d.X, want.X)
			wantSame(t, "labels, cameras and groups", [][]int{d.Labels, d.Cameras, d.Groups}, [][]int{want.Labels, want.Cameras, want.Groups})
			wantSame(t, "tags", d.Tags, want.Tags)
			wantWarning(t, d, "")
			if name := filepath.Base(path); name != "level4.mat" && name != "set.safetensors" { // which have no vocabulary
				wantSame(t, "vocabulary", d.Vocabulary, []string{"arch", "night", "tower", "東京"})
				wantSame(t, "fingerprint", d.Fingerprint, plain.Fingerprint)
			}
			x, _, err := ReadFeatures(path)
			wantSame(t, "ReadFeatures", []any{x, err}, []any{want.X, nil})
		})
	}
}

func TestFingerprintFollowsContent(t *testing.T) {
	seen := map[string]string{}
	for name, change := range (variables{"": nil, "X": ramp(4, 3), "labels": []int{0, 1, 0, 1}, "cameras": []int{0, 1, 0, 1}, "groups": []int{0, 1, 0, 1},
		"tags": []string{"a", "b", "", ""}, "split": []string{"train", "test", "train", "test"}}) {
		arrays := variables{"X": ramp(4, 2), "labels": []int{0, 0, 1, 1}}
		if name != "" {
			arrays[name] = change
		}
		d := contents{"a.npz": arrays}.open(t, "a.npz")
		if other, twice := seen[d.Fingerprint]; twice {
			t.Errorf("changing %q and changing %q give one fingerprint", name, other)
		}
		seen[d.Fingerprint] = name
	}
}

func TestNamesInTheWild(t *testing.T) {
	divided := []Split{{Train: []int{0, 1, 2, 3}, Query: []int{4, 5}, Gallery: []int{0, 1, 2, 3}}}
	withDatabase := []Split{{Train: []int{0, 1, 2, 3}, Query: []int{4, 5}, Gallery: []int{6, 7}}}
	x4, x2, l4, l2 := ramp(4, 3), ramp(2, 3), []int{1, 2, 1, 2}, []int{1, 2}
	for name, c := range map[string]struct {
		arrays variables
		tags   int
		splits []Split
	}{
		"I T L":      {variables{"I_tr": x4, "T_tr": ramp(4, 5), "L_tr": l4, "I_te": x2, "T_te": ramp(2, 5), "L_te": l2, "I_db": x2, "T_db": ramp(2, 5), "L_db": l2}, 5, withDatabase},
		"All":        {variables{"XAll": x4, "YAll": ramp(4, 6), "LAll": l4, "FAll": []string{"a", "b", "c", "d"}}, 6, nil},
		"FAll":       {variables{"FAll": x4, "LAll": l4}, 0, nil},
		"Train":      {variables{"XTrain": x4, "YTrain": ramp(4, 7), "LTrain": l4, "XTest": x2, "LTest": l2, "XDatabase": x2, "LDatabase": l2}, 7, withDatabase},
		"gnd":        {variables{"traindata": x4, "traingnd": l4, "testdata": x2, "testgnd": l2}, 0, divided},
		"lone y":     {variables{"X_train": x4, "y_train": l4, "X_test": x2, "y_test": l2}, 0, divided},
		"one-hot Y":  {variables{"X": x4, "Y": [][]uint8{{1, 0}, {0, 1}, {1, 0}, {0, 1}}}, 0, nil},
		"groups":     {variables{"train/features": x4, "train/labels": l4, "test/features": x2, "test/labels": l2}, 0, divided},
		"row lists":  {variables{"X": ramp(6, 3), "labels": []int{1, 2, 1, 2, 1, 2}, "train_idx": []int{3, 0, 1, 2}, "test_idx": []int{4, 5}}, 0, divided},
		"mask":       {variables{"X": ramp(6, 3), "labels": []int{1, 2, 1, 2, 1, 2}, "test_idx": []int{0, 0, 0, 0, 1, 1}}, 0, divided},
		"new people": {variables{"XTrain": x4, "LTrain": l4, "XTest": x2, "LTest": []int{3, 3}}, 0, []Split{{Train: []int{0, 1, 2, 3}, Test: []int{4, 5}}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := contents{"a.npz": c.arrays}.open(t, "a.npz")
			wantSame(t, "first rows", d.X.Slice(0, 4), x4)
			wantSame(t, "first labels", d.Labels[:4], []int{0, 1, 0, 1})
			wantSame(t, "tags", d.Tags.Cols, c.tags)
			wantSame(t, "splits", d.Splits, c.splits)
		})
	}
}

func TestClassNames(t *testing.T) {
	for _, c := range []struct {
		labels []int
		want   []string
	}{
		{[]int{2, 0, 1}, []string{"c", "a", "b"}},
		{[]int{3, 1, 1}, []string{"c", "a"}},
		{[]int{70, 5, 20}, []string{"c", "a", "b"}},
		{[]int{-1, 0, 2}, []string{"-1", "a", "c"}},
		{[]int{1, 2, 2}, []string{"1", "2"}}, // from 0 or from 1: no telling
	} {
		d := contents{"a.npz": variables{"X": ramp(3, 2), "labels": c.labels, "class_names": []string{"a", "b", "c"}}}.open(t, "a.npz")
		wantSame(t, "names", d.ClassNames, c.want)
	}
}

func TestMultiHotLabels(t *testing.T) {
	d := contents{"a.npz": variables{"X": ramp(4, 2), "labels": [][]uint8{{0, 0, 1}, {1, 0, 1}, {0, 0, 0}, {0, 1, 0}}}}.open(t, "a.npz")
	wantSame(t, "sets", d.LabelSets, [][]int{{0}, {0, 1}, {}, {3}})
	wantSame(t, "names", d.ClassNames, []string{"2", "0", "(none)", "1"})
	wantWarning(t, d, "no label")
}

func TestAskingAndSavingAMapping(t *testing.T) {
	for name, c := range map[string]struct {
		arrays variables
		reason string
	}{
		"unknown names": {variables{"cnn": ramp(4, 3), "who": []int{1, 1, 2, 2}, "seed": []int{7}}, "which variable holds the features"},
		"square":        {variables{"X": ramp(4, 4), "labels": []int{1, 1, 2, 2}}, "square"},
		"multi-hot Y":   {variables{"X": ramp(4, 3), "Y": [][]uint8{{1, 1}, {0, 1}, {1, 0}, {0, 1}}}, "labels or tags"},
	} {
		t.Run(name, func(t *testing.T) {
			const other = "version = 1\nfile = 'other.npz'\n"
			folder, o := contents{"a.npz": c.arrays, mappingFile: other}.write(t), Options{Home: t.TempDir()}
			_, err := Open(t.Context(), filepath.Join(folder, "a.npz"), o)
			asked, ok := errors.AsType[*MappingError](err)
			if !ok {
				t.Fatalf("got %v", err)
			}
			wantFailure(t, err, "a.npz: ", c.reason, "4×", "file = 'a.npz'")
			preview, err := OpenMapping(t.Context(), asked.Guess, o)
			if err != nil {
				t.Fatal(err)
			}
			saved, err := SaveMapping(asked.Guess, o)
			wantSame(t, "place", []any{saved, err}, []any{filepath.Join(folder, "a.npz.dataset.toml"), nil})
			kept, _ := os.ReadFile(filepath.Join(folder, mappingFile))
			wantSame(t, "the other mapping", string(kept), other)
			for _, path := range []string{saved, asked.Guess.File} {
				d := mustOpen(t, path)
				wantSame(t, "reopened", []string{d.Fingerprint, d.Source}, []string{preview.Fingerprint, saved})
			}
		})
	}
}

func TestCellsOfViewsAreAskedAbout(t *testing.T) {
	doubles := func(name string, rows, cols int) []byte {
		return matVariable(name, 6, rows, cols, encoded(binary.LittleEndian, 9, 8*rows*cols, make([]float64, rows*cols)))
	}
	views := matVariable("X", 1, 1, 2, slices.Concat(doubles("a", 4, 2), doubles("b", 4, 3)))
	_, err := contents{"a.mat": matFile(matCompressed(views), doubles("Y", 4, 1))}.try(t, "a.mat")
	wantFailure(t, err, "4×3  double  X/2", "features = 'X/1'")
}

// The matrix is larger than what is kept in memory of a compressed cell.
func TestLargeMatrixInACompressedCell(t *testing.T) {
	stored := ramp(3, 40000)
	x := matVariable("a", 7, 40000, 3, encoded(binary.LittleEndian, 7, 4*len(stored.Data), stored.Data))
	y := matVariable("b", 9, 40000, 1, encoded(binary.LittleEndian, 2, 40000, make([]uint8, 40000)))
	d := contents{"a.mat": matFile(matCompressed(matVariable("C", 1, 1, 2, slices.Concat(x, y)))),
		mappingFile: "file = 'a.mat'\nfeatures = 'C/1'\nlabels = 'C/2'"}.open(t, "")
	wantSame(t, "last row", d.X.Row(39999), []float32{39999, 79999, 119999})
}

func TestMappingGoesHomeIfItCannotGoBeside(t *testing.T) {
	// Folders take both names here, since permissions do not bind root.
	folder := contents{"a.npz": variables{"f": ramp(2, 3)}, "who.txt": "x\ny\n", "dataset.toml/x": "", "a.npz.dataset.toml/x": ""}.write(t)
	o := Options{Home: t.TempDir()}
	m := Mapping{File: filepath.Join(folder, "a.npz"), Roles: Roles{Features: "f", Labels: "who.txt"}}
	saved, err := SaveMapping(m, o)
	if inside, _ := filepath.Rel(o.Home, saved); err != nil || !filepath.IsLocal(inside) {
		t.Fatal(saved, err)
	}
	d, err := Open(t.Context(), m.File, o)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "set", []any{d.Source, d.ClassNames}, []any{saved, []string{"x", "y"}})
}

func TestBrokenMappings(t *testing.T) {
	for text, want := range map[string]string{
		"lables = 'x'":                          `line 2: unknown key "lables": did you mean "labels"?`,
		"version = 2\nnew = 1":                  "update ranklab",
		"version = '1'":                         "wrong type",
		"samples = 'lines'":                     `samples is "lines"`,
		"features = 'X'\nlabels = 'label'":      `did you mean "labels"?`,
		"features = 'X'\nlabels = 'gone.npy'":   "gone.npy: ",
		"samples = 'columns'":                   "same number of samples",
		"[splits]\ntrain = 'far'\ntest = 'far'": "those of another set",
	} {
		_, err := contents{"a.npz": variables{"X": ramp(3, 2), "labels": []int{0, 1, 1}, "far": []int{9}}, mappingFile: "file = 'a.npz'\n" + text}.try(t, "")
		wantFailure(t, err, mappingFile, want)
	}
}

func TestWriteDatasetRoundTrip(t *testing.T) {
	d := mustOpen(t, "testdata/forms/pandas.csv")
	d.ClassNames[1], d.CameraNames = dataset.JunkClass, []string{"north", "east"}
	d.Layout, d.Protocol, d.TestIdentities = "viper", "single-shot", 2
	d.Blocks = []Block{{"gog", 0, 2, true}, {"lomo", 2, 5, false}}
	d.Splits = []Split{{Train: []int{0, 1}, Query: []int{5}, Gallery: []int{0, 1, 7}}, {Train: []int{2}, Test: []int{3, 4}}}
	path := filepath.Join(t.TempDir(), "pandas.npz")
	if err := WriteDataset(path, d); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, "testdata/written-v1.npz"} {
		got := mustOpen(t, path)
		d.Name, d.Source, d.Files, d.Fingerprint = got.Name, got.Source, got.Files, got.Fingerprint
		wantSame(t, path, got, d)
	}
}

func TestReadArrays(t *testing.T) {
	wide := Sparse{Cols: 1 << 23}
	for i := range 9 {
		wide.AppendRow([]int32{int32(i) << 19}, []float32{2})
	}
	folder := contents{"a.npz": variables{"codes": [][]uint8{{1, 255}}, "ids": []int{1<<53 + 1, -1}, "method": "itq"},
		"wide.npz": variables{"X": ramp(9, 2), "labels": linalg.Counting(0, 9), "tags": wide}}.write(t)
	arrays, err := ReadArrays(filepath.Join(folder, "a.npz"))
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "codes", arrays["codes"].Matrix, matrixOf([]float32{1, 255}))
	wantSame(t, "ids", arrays["ids"].Strings, []string{"9007199254740993", "-1"})
	wantSame(t, "text", arrays["method"].Strings, []string{"itq"})
	wantSame(t, "tags too many to write out", mustOpen(t, filepath.Join(folder, "wide.npz")).Tags, wide)
}

func TestReadFeaturesNeedsNoLabels(t *testing.T) {
	want := matrixOf([]float32{0.5, 1}, []float32{2, 3})
	for name, c := range map[string]struct {
		content any
		names   []string
	}{
		"bare.csv":     {"0.5,1\n2,3\n", nil},
		"savetxt.txt":  {"5.0e-01 1.0e+00\n2.0e+00 3.0e+00\n", nil},
		"named.csv":    {"path,a,b\nx.png,0.5,1\ny.png,2,3\n", []string{"x.png", "y.png"}},
		"any.npz":      {variables{"pool5": want, "names": []string{"x", "y"}}, []string{"x", "y"}},
		"labels.fvecs": {"\x02\x00\x00\x00\x00\x00\x00\x3f\x00\x00\x80\x3f\x02\x00\x00\x00\x00\x00\x00\x40\x00\x00\x40\x40", nil},
	} {
		x, names, err := ReadFeatures(filepath.Join(contents{name: c.content}.write(t), name))
		wantSame(t, name, []any{x, names, err}, []any{want, c.names, nil})
	}
}
