package data

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
)

// rowsOf spells the rows of a side as their files' names and labels.
func rowsOf(d *Dataset, rows []int) string {
	return strings.Join(dataset.Gathered(rows, func(i int) string { return strings.TrimSuffix(filepath.Base(d.Names[i]), ".png") + "=" + d.RowLabel(i) }), " ")
}

func TestLists(t *testing.T) {
	const (
		msmtA, msmtB, msmtC = "0000/0000_000_01_0303noon_1_0", "0000/0000_001_02_0303noon_1_0", "0001/0001_000_02_0303noon_1_0"
		four                = "x/a.png x/b.png y/c.png y/d.png"
	)
	for name, c := range map[string]struct {
		lists    contents
		pictures string
		want     [4]string // train, query, gallery, test; or all rows first, without a split
	}{
		"path and label": {contents{"train.txt": "x/a.png 1\ny/c.png 2\n", "test.txt": "\ufeffx/b.png  2\r\n\r\ny\\d.png\t01\r\n"}, four,
			[4]string{"a=1 c=2", "b=2 d=1", "a=1 c=2"}},
		"no header": {contents{"list.csv": "p,x/a.png\rq,x/b.png\rp,y/c.png\rq,y/d.png\r"}, four, [4]string{"a=p b=q c=p d=q"}},
		"multi-hot, from another machine": {contents{"train.txt": "/home/x/a.png 1 0\n", "test.txt": "/home/x/b.png 1 1\n", "database.txt": "/home/x/a.png 1 0\n/home/y/c.png 0 1\n"}, four,
			[4]string{"a=0", "b=0, 1", "a=0 c=1"}},
		"products": {contents{"E_train.txt": "image_id class_id super_class_id path\n1 7 1 x/a.png\n2 7 2 y/c.png\n", "E_test.txt": "image_id class_id super_class_id path\n3 8 1 x/b.png\n4 8 2 y/d.png\n"}, four,
			[4]string{"a=7 c=7", "", "", "b=8 d=8"}},
		"in-shop": {contents{"Eval/list_eval_partition.txt": "3\nimage_name item_id evaluation_status\nx/a.png   id_1 train\nx/b.png   id_2 query\ny/c.png   id_2 gallery\n"}, "Img/x/a.png Img/x/b.png Img/y/c.png",
			[4]string{"a=id_1", "b=id_2", "c=id_2"}},
		"numbered apart": {contents{"list_train.txt": msmtA + ".png 0\n" + msmtC + ".png 1\n", "list_query.txt": msmtA + ".png 0\n", "list_gallery.txt": msmtB + ".png 0\n"},
			"train/" + msmtA + ".png train/" + msmtC + ".png test/" + msmtA + ".png test/" + msmtB + ".png",
			[4]string{msmtA[5:] + "=train/0 " + msmtC[5:] + "=train/1", msmtA[5:] + "=test/0", msmtB[5:] + "=test/0"}},
	} {
		t.Run(name, func(t *testing.T) {
			first := slices.Sorted(maps.Keys(c.lists))[0]
			files := maps.Clone(c.lists).withPictures(t, strings.Fields(c.pictures)...)
			folder := files.write(t)
			d := mustOpen(t, folder)
			s := append(d.Splits, Split{Train: linalg.Counting(0, d.Len())})[0]
			wantSame(t, "sides", [4]string{rowsOf(d, s.Train), rowsOf(d, s.Query), rowsOf(d, s.Gallery), rowsOf(d, s.Test)}, c.want)
			wantSame(t, "warnings", d.Warnings, []string(nil))
			wantSame(t, "files", len(d.Files), d.Len()+len(c.lists))
			wantSame(t, "from one list", mustOpen(t, filepath.Join(folder, first)).Fingerprint, d.Fingerprint)
			wantSame(t, "from a zip", contents{"a.zip": files.zipped(t)}.open(t, "a.zip").Fingerprint, d.Fingerprint)
		})
	}
}

func TestListedPathsMayHaveSpaces(t *testing.T) {
	d := contents{"list.txt": "my photos/a, b.png 1\nmy photos/c.png 1\n"}.withPictures(t, "my photos/a, b.png", "my photos/c.png").open(t, "")
	wantSame(t, "names", d.Names, []string{"my photos/a, b.png", "my photos/c.png"})
}

func TestBrokenLists(t *testing.T) {
	for text, want := range map[string]string{
		"x/a.png 1\nx/gone.png 1\n":    `line 2: there is no picture "x/gone.png"`,
		"gone.png 1\n":                 `line 1: there is no picture "gone.png"`,
		"x/a.png 1\nx/b.png\n":         "line 2: it has 1 fields",
		"x/a.png 1\nnonsense\n":        "line 2 names no picture",
		"x/a.png 1\nx/a.png 2\n":       "and again with",
		"x/a.png 0 1\nx/b.png 2 1\n":   "name the columns in a header",
		"x/a.png 0 1\nx/b.png 0 1 0\n": "line 2: it has 4 fields",
	} {
		_, err := contents{"list.txt": text}.withPictures(t, "x/a.png", "x/b.png").try(t, "list.txt")
		wantFailure(t, err, "list.txt", want)
	}
}

func TestListsBesideFoldersOfClasses(t *testing.T) {
	pictures := []string{"x/a.png", "x/b.png", "y/c.png", "y/d.png"}
	plain := contents{}.withPictures(t, pictures...).open(t, "")
	for name, c := range map[string]struct {
		text  string
		warns bool
	}{
		"list.txt":             {"y/d.png 0\ny/c.png 0\nx/a.png 1\nx/b.png 1\n", false}, // it says what the folders say
		"labels.txt":           {"x\ny\n", false},
		"mistakes.txt":         {"x/a.png 1\ny/c.png 1\n", false},
		"test.txt":             {"x/a.png\n", true},
		"train.txt":            {"x/a.png 0\nx/b.png 0\n", true},
		"train_test_split.txt": {"1 0\n2 1\n", true},
		"image_labels.txt":     {"elsewhere/e.png 1\n", true},
	} {
		d := contents{name: c.text}.withPictures(t, pictures...).open(t, "")
		wantSame(t, name, []any{d.Fingerprint, strings.Contains(strings.Join(d.Warnings, ""), name)}, []any{plain.Fingerprint, c.warns})
	}
}

func TestListsThatNumberEachSideAnew(t *testing.T) {
	d := contents{"train.txt": "x/a.png 0\nx/b.png 0\nz/e.png 1\n", "test.txt": "y/c.png 0\ny/d.png 0\n"}.withPictures(t, "x/a.png", "x/b.png", "y/c.png", "y/d.png", "z/e.png").open(t, "")
	if !strings.Contains(strings.Join(d.Warnings, ""), `as "0" does for "x", "y"`) {
		t.Errorf("got %q", d.Warnings)
	}
}

func TestFeaturesBesideFlatPicturesComeFirst(t *testing.T) {
	d := contents{"set.npz": variables{"X": ramp(2, 3), "labels": []int{1, 2}}}.withPictures(t, "0001_c1s1_1_0.png", "0002_c1s1_1_0.png").open(t, "")
	wantSame(t, "features", d.X, ramp(2, 3))
}

func TestAskingForAPattern(t *testing.T) {
	pictures := contents{"notes.json": "{}"}.withPictures(t, "cam1/07.png", "cam1/08.png", "cam2/7.png", "cam2/8.png")
	for name, files := range map[string]contents{"": pictures, "a.zip": {"a.zip": pictures.zipped(t)}} {
		o, path := Options{Home: t.TempDir()}, filepath.Join(files.write(t), name)
		_, err := Open(t.Context(), path, o)
		wantFailure(t, err, "look like cameras", "cam2/8.png", "pattern = '{camera}/{label}.*'")
		asked, ok := errors.AsType[*MappingError](err)
		if !ok {
			t.Fatal(err)
		}
		matches, err := MatchPattern(asked.Guess.Pattern, asked.Pictures)
		wantSame(t, "preview", []any{matches[0], err}, []any{PathMatch{Path: "cam1/07.png", Label: "7", Camera: "cam1"}, nil})
		if _, err := SaveMapping(asked.Guess, o); err != nil {
			t.Fatal(err)
		}
		d := mustOpen(t, path)
		wantSame(t, "set", [][]int{d.Labels, d.Cameras}, [][]int{{0, 1, 0, 1}, {0, 0, 1, 1}})
	}
}

func TestSixteenBitPicturesWarn(t *testing.T) {
	d := contents{"a/1.pgm": "P2 2 1 65535 8000 8100", "b/1.pgm": "P2 2 1 65535 0 65535"}.open(t, "")
	if len(d.Warnings) != 1 || !strings.HasPrefix(d.Warnings[0], "1 of the 2 pictures have 16 bits") {
		t.Errorf("got %q", d.Warnings)
	}
}

func FuzzList(f *testing.F) {
	fuzzFile(f, "train.txt", contents{}.withPictures(f, "x/a.png", "x/b.png"),
		[]byte("2\npath label camera\nx/a.png 1 2\nx/b.png 2 1\n"), []byte("1,x/a.png\n"), []byte("x/a.png 0 1\n"), []byte("label a b c\nx/a.png\n"), []byte("label split path\nx/a.png 1\n"))
}
