package data

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/importer"
)

func TestNewIsLikeAFile(t *testing.T) {
	tags := Sparse{Cols: 3}
	for i := range 4 {
		tags.AppendRow([]int32{int32(i % 3)}, []float32{1})
	}
	given := Dataset{X: ramp(4, 4), Labels: []int{7, 7, -1, 3}, Cameras: []int{5, 2, 5, 2}, Tags: tags,
		Splits: []Split{{Train: []int{1, 0}, Query: []int{2}, Gallery: []int{3}}}}
	d, err := New(t.Context(), given)
	if err != nil {
		t.Fatal(err)
	}
	file := contents{mappingFile: "file = 'a.npz'\nsamples = 'rows'", "a.npz": variables{"X": given.X, "labels": given.Labels, "cameras": given.Cameras,
		"tags": tags, "split": []string{"train", "train", "query", "gallery"}}}.open(t, "")
	file.Name, file.Source, file.Files = "matrices", "", nil
	wantSame(t, "set", d, file)
	given.X.Data[0] = 99
	wantSame(t, "its own copy", d.X.Data[0], float32(0))
}

func TestNewTakesSeveralLabels(t *testing.T) {
	d, err := New(t.Context(), Dataset{X: ramp(3, 2), LabelSets: [][]int{{1}, {0, 1}, {0}}, ClassNames: []string{"sea", "sky"}})
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "labels", []string{d.RowLabel(0), d.RowLabel(1), d.RowLabel(2)}, []string{"sky", "sky, sea", "sea"})
}

func TestNewRefuses(t *testing.T) {
	x, labels := ramp(3, 2), []int{0, 1, 1}
	for want, given := range map[string]Dataset{
		"row of features":        {Labels: labels},
		"holds 6 values":         {X: Matrix{Rows: 3, Cols: 3, Data: x.Data}, Labels: labels},
		"same number of samples": {X: x, Labels: labels[:2]},
		"an entry for each":      {X: x, Labels: labels, Cameras: []int{1}},
		"sparse index":           {X: x, Labels: labels, Tags: Sparse{Rows: 3, Cols: 2}},
		"ClassNames":             {X: x, LabelSets: [][]int{{0}, {1}, {2}}},
		"rows from 1 to 3":       {X: x, Labels: labels, Splits: []Split{{Train: []int{0}, Test: []int{3, 1}}}},
		"nothing to train":       {X: x, Labels: labels, Splits: []Split{{Train: []int{0}}}},
		"protocol is":            {X: x, Labels: labels, Protocol: "mine"},
	} {
		_, err := New(t.Context(), given)
		wantFailure(t, err, want)
	}
}

func TestPublicTypesMirrorTheInternalOnes(t *testing.T) {
	fields := func(of any) (names []string) {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(of)) {
			if field.IsExported() && !field.Anonymous {
				names = append(names, field.Name+" "+field.Tag.Get("toml"))
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	for _, pair := range [][2]any{{Dataset{}, dataset.Set{}}, {Split{}, dataset.Split{}}, {Block{}, dataset.Block{}}, {Mapping{}, importer.Mapping{}},
		{SplitMapping{}, importer.SplitMapping{}}, {CUHK03Mapping{}, importer.CUHK03Mapping{}}, {MappingError{}, importer.Question{}}} {
		wantSame(t, reflect.TypeOf(pair[0]).Name(), fields(pair[0]), fields(pair[1]))
	}
}

func TestSetKnowsItsFiles(t *testing.T) {
	folder := contents{
		"set/list.csv": "path,label\na.png,x\nb.png,y\n", "set/unused.csv": "a\n1\n", "set/who.txt": "1\n2\n", "rows.npz": variables{"X": ramp(2, 3)},
		"split.npz":          variables{"train_idx": []int{0}, "test_idx": []int{1}},
		"set/" + mappingFile: "file = 'list.csv'\ncameras = 'who.txt'\n[splits]\nfile = '../split.npz'",
	}.withPictures(t, "set/a.png", "set/b.png").write(t)
	opened := mustOpen(t, filepath.Join(folder, "set"))
	d, err := Describe(t.Context(), opened, "file:"+filepath.Join(folder, "rows.npz"), Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for name := range strings.FieldsSeq("rows.npz set/a.png set/b.png set/dataset.toml set/list.csv set/who.txt split.npz") {
		want = append(want, filepath.Join(folder, name))
	}
	wantSame(t, "files", [][]string{d.Files, opened.Files}, [][]string{want, want[1:]})
}

func TestSavedSetStillHasNoTrainingSide(t *testing.T) {
	d := contents{"a.npz": variables{"XQuery": ramp(2, 3), "LQuery": []int{1, 2}, "XGallery": ramp(2, 3), "LGallery": []int{1, 2}}}.open(t, "a.npz")
	path := filepath.Join(t.TempDir(), "saved.npz")
	wantSame(t, "saving", WriteDataset(path, d), nil)
	wantSame(t, "split", mustOpen(t, path).Splits, []Split{{Train: []int{2, 3}, Query: []int{0, 1}, Gallery: []int{2, 3}, NoTrainingSide: true}})
}
