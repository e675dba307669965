package data

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
)

// The lists of testdata/gnd_*, as listsOf spells them: query, easy, hard and junk.
const (
	revisitedLists = "p: a b / c / d; q: e /  / "
	classicLists   = "a: a b c /  / d; e: e /  / "
)

const revisitedJSON = `{"imlist": ["a", "b", "c", "d", "e", "f"], "qimlist": ["p", "q"], "gnd": [
	{"bbx": null, "easy": [0, 1], "hard": [2], "junk": [3]}, {"bbx": null, "easy": [4], "hard": [], "junk": []}]}`

func classicTexts() contents {
	const folder = "gt/"
	return contents{
		folder + "x_1_query.txt": "oxc1_a 0.5 0 2.5 2\n", folder + "x_1_good.txt": "\ufeffa\r\nb \r\n\r\n", folder + "x_1_ok.txt": "c", folder + "x_1_junk.txt": "d\n",
		folder + "y_1_query.txt": "e\t1 0 4 1", folder + "y_1_good.txt": "e\n", folder + "y_1_ok.txt": "", folder + "y_1_junk.txt": "",
	}
}

func (c contents) and(more contents) contents {
	all := maps.Clone(c)
	maps.Copy(all, more)
	return all
}

func namedRows(names string) variables {
	return variables{"X": ramp(len(strings.Fields(names)), 3), "names": strings.Fields(names)}
}

func listsOf(d *Dataset) string {
	names := func(rows ...int) string {
		stems := dataset.Gathered(rows, func(row int) string { return filepath.Base(d.Names[row])[:1] })
		return strings.Join(slices.Sorted(slices.Values(stems)), " ")
	}
	g := d.GroundTruth
	return strings.Join(dataset.Gathered(linalg.Counting(0, len(g.Queries)), func(i int) string {
		return fmt.Sprintf("%s: %s / %s / %s", names(g.Queries[i]), names(g.Easy[i]...), names(g.Hard[i]...), names(g.Junk[i]...))
	}), "; ")
}

func (c contents) tryJudged(t *testing.T, name, truth string) (*Dataset, error) {
	t.Helper()
	folder := c.write(t)
	return Open(t.Context(), filepath.Join(folder, name), Options{Home: t.TempDir(), GroundTruth: filepath.Join(folder, truth)})
}

func (c contents) judged(t *testing.T, name, truth string) *Dataset {
	t.Helper()
	d, err := c.tryJudged(t, name, truth)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestEveryFormOfGroundTruth(t *testing.T) {
	files := classicTexts().and(contents{
		"a.pkl": fixture(t, "gnd_revisited.pkl"), "b.mat": fixture(t, "gnd_revisited.mat"), "c.mat": fixture(t, "gnd_classic.mat"), "d.json": revisitedJSON,
		"e.json":  strings.NewReplacer("[0, 1]", "[1, 2]", "[2]", "[3]", "[3]", "[4]", "[4]", "[5]", `"junk": []`, `"junk": [6]`).Replace(revisitedJSON),
		"set.npz": namedRows("jpg/q.jpg f.JPG e x/d.png c b a p"),
	})
	for truth, want := range map[string]string{"a.pkl": revisitedLists, "b.mat": revisitedLists, "d.json": revisitedLists, "e.json": revisitedLists + "f",
		"c.mat": classicLists, "gt": classicLists, "gt/y_1_ok.txt": classicLists} {
		d := files.judged(t, "set.npz", truth)
		wantSame(t, truth, []any{listsOf(d), d.GroundTruth.Revisited, d.GroundTruth.Region, d.Warnings}, []any{want, want != classicLists, "whole", []string(nil)})
		wantSame(t, truth+": queries that are trained on", slices.ContainsFunc(d.GroundTruth.Queries, func(row int) bool { return slices.Contains(d.Splits[0].Train, row) }), false)
	}
}

func TestRowsWithoutNamesGoByTheBenchmarksOrder(t *testing.T) {
	q, x, truth := ramp(2, 3), ramp(6, 3), contents{"gnd.json": revisitedJSON}
	want := truth.and(contents{"set.npz": variables{"query_features": q, "gallery_features": x}}).judged(t, "set.npz", "gnd.json")
	wantSame(t, "lists", []any{listsOf(want), want.GroundTruth.Region}, []any{revisitedLists, ""})
	for name, arrays := range map[string]variables{
		"in columns":      {"Q": linalg.Transpose(q), "X": linalg.Transpose(x)},
		"vecs":            {"qvecs": q, "vecs": x},
		"one side named":  {"Q": q, "X": x, "names": strings.Fields("a b c d e f")},
		"with its labels": {"Q": q, "X": x, "labels": []int{1, 1, 1, 1, 1, 1}},
	} {
		d := truth.and(contents{"set.npz": arrays}).judged(t, "set.npz", "gnd.json")
		wantSame(t, name, []any{d.Fingerprint, d.Warnings}, []any{want.Fingerprint, []string(nil)})
	}
	apart := truth.and(contents{"Q.csv": "u,v,w\n0,1,2\n3,4,5\n", "X.csv": "u,v,w\n0,1,2\n3,4,5\n6,7,8\n9,10,11\n12,13,14\n15,16,17\n",
		mappingFile: "ground_truth = 'gnd.json'\nqueries = 'cropped'\n[query]\nfeatures = 'Q.csv'\n[gallery]\nfeatures = 'X.csv'\n"}).open(t, "")
	wantSame(t, "files apart", []any{apart.X, listsOf(apart), apart.GroundTruth.Region}, []any{want.X, revisitedLists, "cropped"})
	byName := variables{}
	for i, name := range strings.Fields("a b c d e f p q") {
		byName[name] = []int{i, 1, 2}
	}
	wantSame(t, "a vector under each name", listsOf(truth.and(contents{"set.npz": byName}).judged(t, "set.npz", "gnd.json")), revisitedLists)
	classic := contents{"set.npz": variables{"X": x}, "g.mat": fixture(t, "gnd_classic.mat")}.judged(t, "set.npz", "g.mat")
	wantSame(t, "queries among the database", []any{listsOf(classic), classic.GroundTruth.Queries}, []any{classicLists, []int{0, 4}})
}

func TestGroundTruthsThatCannotBeUsed(t *testing.T) {
	all, change := namedRows("a b c d e f p q"), func(old, with string) string { return strings.Replace(revisitedJSON, old, with, 1) }
	for _, c := range []struct {
		rows        variables
		truth, want string
	}{
		{namedRows("u v w x y z p q"), revisitedJSON, `6 of its 6 pictures, such as "a", are not among the 8 rows`},
		{namedRows("a b c d e f p"), revisitedJSON, `its query "q" is not among the rows`},
		{namedRows("a x/a b c d e f p q"), revisitedJSON, `rows 1 and 2 could both be its picture "a"`},
		{variables{"X": ramp(8, 3)}, revisitedJSON, "nothing tells its 2 queries from its 6 database pictures"},
		{variables{"Q": ramp(2, 3), "X": ramp(5, 3)}, revisitedJSON, "only 5 rows"},
		{variables{"Q": ramp(4, 3), "X": ramp(6, 3)}, revisitedJSON, "there are 4 rows of queries"},
		{all, change("[4]", "[6]"), "places from 0 to 6, and imlist has 6 names"},
		{all, change("[4]", "[4.5]"), "4.5, which is no place"},
		{all, change(`"hard": [2], `, ""), "needs the lists easy, hard and junk"},
		{all, change(`"p", `, ""), "gnd has 2 records, and qimlist or qidx names 1"},
		{all, change("null", "[3, 0, 1, 2]"), "its box is [3 0 1 2]"},
		{all, `{"labels": [1, 2]}`, "it is no ground truth"},
	} {
		_, err := contents{"set.npz": c.rows, "g.json": c.truth}.tryJudged(t, "set.npz", "g.json")
		wantFailure(t, err, "g.json", c.want)
	}
	texts := classicTexts().and(contents{"set.npz": all})
	_, err := texts.and(contents{"set.npz": variables{"X": ramp(6, 3)}}).tryJudged(t, "set.npz", "gt")
	wantFailure(t, err, "text lists go by name")
	_, err = texts.and(contents{"gt/x_1_query.txt": "a 0,5 0 2 2"}).tryJudged(t, "set.npz", "gt")
	wantFailure(t, err, "x_1_query.txt", `"0,5" is not a number`)
	delete(texts, "gt/y_1_junk.txt")
	_, err = texts.tryJudged(t, "set.npz", "gt")
	wantFailure(t, err, "y_1_junk.txt: it is missing")
}

func TestRowsInAnotherOrderAreNoticed(t *testing.T) {
	const queries, rows = 10, 300
	rng := rand.New(rand.NewPCG(1, 1))
	q, x := linalg.Gaussian[float32](queries, 16, rng), linalg.Gaussian[float32](rows+40, 16, rng)
	matches := make([][]string, queries)
	for row, query := range rng.Perm(rows) {
		if query %= 2 * queries; query < queries && row > 0 {
			linalg.Axpy(2, q.Row(query), x.Row(row))
			matches[query] = append(matches[query], fmt.Sprint(row))
		}
	}
	list := func(n int, item func(int) string) string {
		return "[" + strings.Join(dataset.Gathered(linalg.Counting(0, n), item), ",") + "]"
	}
	name := func(i int) string { return fmt.Sprintf(`"n%d"`, i) }
	truth := fmt.Sprintf(`{"imlist": %s, "qimlist": %s, "gnd": %s}`, list(rows, name), list(queries, func(i int) string { return name(rows + i) }),
		list(queries, func(i int) string { return `{"hard": [], "junk": [], "easy": [` + strings.Join(matches[i], ",") + "]}" }))
	try := func(order ...[]int) (*Dataset, error) {
		return contents{"set.npz": variables{"Q": q, "X": linalg.Gather(x, slices.Concat(order...))}, "g.json": truth}.tryJudged(t, "set.npz", "g.json")
	}
	if d, err := try(linalg.Counting(0, rows+40)); err != nil || d.Warnings != nil || len(d.GroundTruth.Distractors) != 40 {
		t.Errorf("distractors at the end: %v", err)
	}
	if d, err := try(rng.Perm(rows)); err != nil || !strings.Contains(strings.Join(d.Warnings, ""), "no nearer to them than other rows") {
		t.Errorf("shuffled rows draw no warning: %v", err)
	}
	sound, inOrder := truth, linalg.Counting(0, rows)
	truth = strings.Replace(sound, name(rows)+","+name(rows+1), name(rows+1)+","+name(rows), 1)
	q = linalg.Gather(q, slices.Concat([]int{1, 0}, linalg.Counting(2, queries-2)))
	if d, err := try(inOrder); err != nil || !strings.Contains(strings.Join(d.Warnings, ""), "sorted by name") {
		t.Errorf("queries that were sorted by name draw no warning: %v", err)
	}
	// Without the first row, the lists count from 1, and no number shows it.
	truth = strings.Replace(sound, `"imlist": [`, `"imlist": ["last but one", "last",`, 1)
	q = linalg.Gather(q, slices.Concat([]int{1, 0}, linalg.Counting(2, queries-2)))
	if d, err := try(linalg.Counting(1, rows+2)); err != nil || d.Warnings != nil || !strings.Contains(strings.Join(d.Notes, ""), "counts its pictures from 1") {
		t.Errorf("lists that count from 1: %v", err)
	}
	truth = sound
	_, err := try(linalg.Counting(0, 200), []int{rows}, linalg.Counting(200, 100))
	wantFailure(t, err, "301 rows without names")
}

func TestQueriesAreCroppedToTheirBoxes(t *testing.T) {
	pictures := contents{}.withPictures(t, strings.Fields("jpg/a.png jpg/b.png jpg/c.png jpg/d.png jpg/e.png jpg/f.png jpg/p.png jpg/q.png")...)
	size := func(d *Dataset, row int) image.Point {
		drawn, err := d.Pictures.Image(row)
		if err != nil {
			t.Fatal(err)
		}
		return drawn.Rect.Size()
	}
	revisited := pictures.and(contents{"gnd_r.pkl": fixture(t, "gnd_revisited.pkl")})
	for name, d := range map[string]*Dataset{
		"inside": revisited.open(t, ""), "beside": revisited.open(t, "jpg"), "classic": pictures.and(classicTexts()).open(t, ""),
		"zip": revisited.and(contents{"a.zip": pictures.zipped(t)}).judged(t, "a.zip", "gnd_r.pkl"),
	} {
		g := d.GroundTruth
		// 0.5 and 2.5 both round down, to the even number.
		wantSame(t, name, []any{g.Region, size(d, g.Queries[0]), size(d, g.Queries[1]), size(d, g.Easy[0][0])}, []any{"cropped", image.Pt(2, 2), image.Pt(3, 1), image.Pt(4, 2)})

		described, err := Describe(t.Context(), d, "pixels", Options{Home: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		if slices.Equal(described.X.Row(g.Queries[0]), described.X.Row(g.Easy[0][0])) {
			t.Errorf("%s: the crop has the features of a whole picture", name)
		}
		saved := filepath.Join(t.TempDir(), "saved.npz")
		if err := WriteDataset(saved, described); err != nil {
			t.Fatal(err)
		}
		again := mustOpen(t, saved)
		wantSame(t, name+", saved", []any{again.GroundTruth, again.Splits, again.Warnings}, []any{g, d.Splits, []string(nil)})
		if fromFile, err := Describe(t.Context(), d, "file:"+saved, Options{Home: t.TempDir()}); err != nil || fromFile.GroundTruth.Region != "" || g.Region != "cropped" {
			t.Errorf("%s: ready-made features pass for crops: %v", name, err)
		}
	}
	shrunk := pictures.and(classicTexts()).and(contents{"gt/x_1_query.txt": "a 0 0 40 20"}).open(t, "")
	_, err := shrunk.Pictures.Image(shrunk.GroundTruth.Queries[0])
	wantFailure(t, err, "a.png has 4×2 pixels", "at their full size")
}

func TestGroundTruthBesideTheData(t *testing.T) {
	truths := contents{"gnd_r.pkl": fixture(t, "gnd_revisited.pkl"), "gnd_r.mat": fixture(t, "gnd_revisited.mat"), "gnd_c.mat": fixture(t, "gnd_classic.mat")}
	for names, want := range map[string]string{"a b c d e f p q": revisitedLists, "a b c d e f": classicLists} {
		for _, opened := range []string{"set.npz", ""} {
			d := truths.and(contents{"set.npz": namedRows(names)}).open(t, opened)
			wantSame(t, names, listsOf(d), want)
			wantNote(t, d, "which lies beside it")
		}
	}
	labelled := namedRows("a b c d e f")
	labelled["labels"] = []int{1, 1, 1, 2, 2, 2}
	wantSame(t, "labels come first", truths.and(contents{"set.npz": labelled}).open(t, "set.npz").GroundTruth, (*GroundTruth)(nil))
	_, err := truths.and(contents{"set.npz": namedRows("u v w")}).try(t, "set.npz")
	wantFailure(t, err, "where the labels", "gnd_c.mat: 6 of its 6 pictures")
	_, err = truths.and(contents{"set.npz": namedRows("a b c d e f p q"), "gnd_s.json": strings.Replace(revisitedJSON, "[4]", "[5]", 1)}).try(t, "set.npz")
	wantFailure(t, err, "both gnd_r.mat and gnd_s.json")
	if d := truths.and(contents{}.withPictures(t, "x/a.png", "y/b.png")).open(t, ""); d.GroundTruth != nil || len(d.Warnings) != 1 {
		t.Errorf("folders of classes beside a ground truth that does not fit: %q", d.Warnings)
	}
}

func TestDistractors(t *testing.T) {
	files := contents{"g.json": revisitedJSON, "set.npz": namedRows("a b c d z e f p q"), "more.npz": variables{"X": ramp(4, 3)},
		mappingFile: "file = 'set.npz'\nground_truth = 'g.json'\ndistractors = 'more.npz'\n"}
	d := files.open(t, "")
	wantSame(t, "rows", [][]int{d.GroundTruth.Distractors, d.Splits[0].Train, {len(d.Splits[0].Gallery), d.X.Rows, len(d.Files)}},
		[][]int{{4, 9, 10, 11, 12}, {0, 1, 2, 3, 5, 6}, {11, 13, 4}})
	if d := files.and(contents{"more.npz": namedRows("a.jpg y")}).open(t, ""); len(d.Warnings) != 1 {
		t.Errorf("a distractor with a match's name: %q", d.Warnings)
	}
	_, err := files.and(contents{"more.npz": variables{"X": ramp(4, 5)}}).try(t, "")
	wantFailure(t, err, "distractors: they have 5 features")

	pictures := contents{"g.json": revisitedJSON, mappingFile: "file = 'jpg'\nground_truth = 'g.json'\ndistractors = 'more'\n"}.
		withPictures(t, strings.Fields("jpg/a.png jpg/b.png jpg/c.png jpg/d.png jpg/e.png jpg/f.png jpg/p.png jpg/q.png more/1/y.png more/2/z.png")...).open(t, "")
	_, err = pictures.Pictures.Image(9)
	wantSame(t, "pictures", []any{pictures.GroundTruth.Distractors, err}, []any{[]int{8, 9}, nil})
}

func FuzzGroundTruth(f *testing.F) {
	f.Add([]byte(revisitedJSON))
	f.Add([]byte(`{"imlist": ["a", "b"], "qidx": [1], "gnd": {"ok": [0, 1], "junk": [], "bbx": [0, 0, 1, 1]}}`))
	f.Fuzz(func(t *testing.T, truth []byte) {
		for _, rows := range []variables{namedRows("a b c d e f p q"), {"Q": ramp(2, 3), "X": ramp(7, 3)}, {"X": ramp(2, 3)}} {
			if d, err := (contents{"set.npz": rows, "g.json": truth}).tryJudged(t, "set.npz", "g.json"); err == nil {
				Check(d)
			} else {
				wantFailure(t, err, "g.json")
			}
		}
	})
}
