package data

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHDF5Links(t *testing.T) {
	path, _ := filepath.Abs("testdata/containers/links.h5")
	for name, refusal := range map[string]string{
		"soft": "", "external": "", "group/whole": "", "virtual": "",
		"dangling": `link to "/nowhere"`, "loop": "a group that it is in", "lost": `"gone.h5", which is missing`, "renamed": `"old" in "target.h5"`,
		"raw": `"values.bin" (external storage)`, "virtual_lost": `"gone.h5", which is missing`, "virtual_renamed": "no such dataset",
		"virtual_short": "which holds 3", "virtual_gap": "6 of its 12 values come from no file", "virtual_loop": "made of itself",
	} {
		t.Run(name, func(t *testing.T) {
			d, err := OpenMapping(t.Context(), Mapping{File: path, Roles: Roles{Features: name, Labels: "labels"}}, Options{})
			if needHDF5(t, err); refusal != "" {
				wantFailure(t, err, fmt.Sprintf("%q", name), refusal)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			wantSame(t, "X", d.X, ramp(4, 3))
			wantSame(t, "files", d.Files, []string{path, filepath.Join(filepath.Dir(path), "target.h5")})
		})
	}
}

func TestPandasFilesThatAreNotReadSayHowToConvertThem(t *testing.T) {
	for name, want := range map[string]string{"frame.pkl": "pandas.read_pickle(FILE).to_parquet", "appendable.h5": `pandas.read_hdf(FILE, "df").to_parquet`} {
		_, err := Open(t.Context(), "testdata/containers/"+name, Options{Home: t.TempDir()})
		needHDF5(t, err)
		wantFailure(t, err, name, want)
	}
}

func TestDataFrameInHDF5(t *testing.T) {
	z, err := gzip.NewReader(bytes.NewReader(fixture(t, "containers/frame.h5.gz")))
	if err != nil {
		t.Fatal(err)
	}
	frame, _ := io.ReadAll(z) // what is missing fails the opening
	files, want := contents{"a.h5": frame}, mustOpen(t, "testdata/forms/plain.npz")
	wantSame(t, "fingerprint", files.open(t, "a.h5").Fingerprint, want.Fingerprint)
	files[mappingFile] = "file = 'a.h5'\nfeatures = 'df/block2_values'\nlabels = 'df/axis1'"
	wantSame(t, "a block that a mapping names", files.open(t, "").X, want.X)
}

func TestAPickleIsNeverRun(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "marker")
	command := "cos\nsystem\n(Vtouch " + marker + "\ntR"
	for _, pickle := range []string{command + ".", "(dVX\n" + command + "sVlabels\n(lI0\naI1\nas."} {
		_, err := contents{"a.pkl": pickle}.try(t, "a.pkl")
		wantFailure(t, err, `"os.system"`, "numpy.savez")
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the command was run")
	}
}

func TestPickleOfPython2(t *testing.T) {
	const array = "cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(I2\nI3\ntcnumpy\ndtype\n(S'u1'\nI0\nI1\ntR(I3\nS'|'\ntbI00\n" +
		`S'\x00\n\\\xff\'a'` + "\ntb"
	d := contents{"a.pkl": "ccollections\nOrderedDict\n((l(lS'data'\na" + array + "aa(lS'labels'\na(lL5L\naI7\naaatR."}.open(t, "a.pkl")
	wantSame(t, "set", []any{d.X, d.ClassNames}, []any{matrixOf([]float32{0, '\n', '\\'}, []float32{255, '\'', 'a'}), []string{"5", "7"}})
}

func TestATupleOfArraysIsGuessedByShape(t *testing.T) {
	_, err := contents{"a.json": "[[[1, 2], [3, 4], [5, 6]], [0, 0, 1]]"}.try(t, "a.json")
	wantFailure(t, err, "features = 'item 1'", "labels = 'item 2'")
}

func gzipped(content []byte) []byte {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = z.Write(content) // a buffer takes everything
	z.Close()
	return out.Bytes()
}

func TestBadContainersAreRefusedInLittleMemory(t *testing.T) {
	header := func(text string) []byte { return encoded(binary.LittleEndian, uint64(len(text)), text, "abcd") }
	tensor := func(offset, rows, stride int) []byte {
		return contents{"a/data/0": "abcd", "a/data.pkl": fmt.Sprintf("ctorch._utils\n_rebuild_tensor_v2\n((Vstorage\nctorch\nByteStorage\nV0\nVcpu\nI4\ntQI%d\n(I%d\nI2\nt(I%d\nI1\nttR.",
			offset, rows, stride)}.zipped(t)
	}
	// Each of 15 lists holds the one before it 9 times.
	unfolding := "(lp0\n"
	for i := range 15 {
		unfolding += "(" + strings.Repeat(fmt.Sprintf("g%d\n", i), 9) + fmt.Sprintf("lp%d\n", i+1)
	}
	var sparseRecords strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&sparseRecords, "{\"k%d\": 1}\n", i)
	}
	for name, c := range map[string]struct {
		content any
		want    string
	}{
		"claims.pkl":         {encoded(binary.LittleEndian, "\x80\x04\x8e", uint64(1<<40), "ab."), "claims 1099511627776 bytes"},
		"frame.pkl":          {encoded(binary.LittleEndian, "\x80\x04\x95", uint64(1<<40)), "cut short"},
		"itself.pkl":         {"(lp0\ng0\na.", "holds itself"},
		"unfolds.pkl":        {unfolding + ".", "unfolds past the limit"},
		"marks.pkl":          {strings.Repeat("(", 1<<20), "nest more than 16"},
		"panics.pkl":         {"(I1\nd.", "damaged"},
		"text.pkl":           {"\xff\xd8", "damaged"},
		"past.pt":            {tensor(1, 2, 2), "more values than are stored"},
		"strides.pt":         {tensor(0, 3, 1<<62), "more values than are stored"},
		"repeats.pt":         {tensor(0, 1<<31, 0), "claims"},
		"bomb.pt":            {zipClaiming(t, "a/data.pkl", 1<<33), "unpacks to more than"},
		"bomb.xlsx":          {zipClaiming(t, "xl/workbook.xml", 1<<33), "claims"},
		"bomb.csv.gz":        {bytes.Repeat(gzipped(make([]byte, 1<<20)), 100), "unpacks to more than"},
		"cut.csv.gz":         {fixture(t, "forms/packed.csv.gz")[:99], "cut short"},
		"header.safetensors": {encoded(binary.LittleEndian, uint64(1<<40), "{}"), "claims"},
		"claims.safetensors": {header(`{"X":{"dtype":"F32","shape":[40000,40000],"data_offsets":[0,6400000000]}}`), "claims 6400000000 bytes"},
		"shape.safetensors":  {header(`{"X":{"dtype":"F32","shape":[2,2],"data_offsets":[0,4]}}`), "gives 2×2 values 4 bytes"},
		"footer.parquet":     {encoded(binary.LittleEndian, "PAR1", uint32(1<<31), "PAR1"), "cannot be read as Parquet"},
		"deep.json":          {strings.Repeat("[", 1<<20), "nest more than 16"},
		"cut.json":           {`{"X": [[1, 2], [3`, "cut short"},
		"syntax.jsonl":       {"{\"label\": 1}\n{'label': 2}\n", "line 2 is not valid JSON"},
		"twice.json":         {`{"X": [[1, 2]], "X": [[3, 4]]}`, `two entries named "X"`},
		"keys.jsonl":         {sparseRecords.String(), "few keys in common"},
		"ragged.jsonl":       {`{"label": 1, "embedding": [1, 2]} {"label": 2, "embedding": [1]}`, "row 2 holds 1 values"},
	} {
		t.Run(name, func(t *testing.T) {
			if spent := bytesToRefuse(t, name, c.content, c.want); spent > 48<<20 {
				t.Errorf("refusing it took %d bytes", spent)
			}
		})
	}
}

// Whatever a changed byte does to a file, it must not be a panic.
func TestDamagedContainersDoNotPanic(t *testing.T) {
	folder, o := t.TempDir(), Options{Home: t.TempDir()}
	for _, name := range []string{"protocol0.pkl", "protocol4.pkl", "tensors.pkl", "older.pth", "view.pt", "lists.parquet", "wide.parquet", "split.json"} {
		sound, refused := fixture(t, "forms/"+name), 0
		for at := 0; at < len(sound); at += len(sound)/60 + 1 {
			damaged := slices.Clone(sound)
			damaged[at] ^= byte(1 + at%255)
			if err := os.WriteFile(filepath.Join(folder, name), damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			if _, err := Open(t.Context(), filepath.Join(folder, name), o); err != nil {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("no damage to %s was noticed", name)
		}
	}
}

func TestVectorsInACell(t *testing.T) {
	want := matrixOf([]float32{0.5, -1, 20}, []float32{3, 4, 5})
	for _, cells := range [][2]string{
		{"[0.5, -1.0, 2e1]", "[3, 4, 5]"}, {"[ 0.5 -1.\n 20. ]", "[3. 4. 5.]"}, {"0.5 -1 20", "3 4 5"}, {"0.5;-1;20", "3;4;5"},
		{"array([0.5, -1., 20.], dtype=float32)", "tensor([[3., 4., 5.]], device='cuda:0')"}, {"[np.float32(0.5), np.float32(-1.0), np.float32(20.0)]", "{3,4,5}"},
	} {
		files := contents{"a.csv": fmt.Sprintf("label,width,cnn\nx,640,\"%s\"\ny,480,\"%s\"\n", cells[0], cells[1])}
		wantSame(t, cells[0], files.open(t, "a.csv").X, want)
		files[mappingFile] = "file = 'a.csv'\nfeatures = 'cnn'\nlabels = 'label'"
		wantSame(t, cells[0]+", mapped", files.open(t, "").X, want)
	}
	for text, want := range map[string]string{
		"label,v\nx,[1 2 ... 8 9]\ny,[1 2 ... 8 9]\n": "line 2 has \"...\" in place of most",
		"label,v\nx,[1 2 3]\ny,[1 2]\n":               "line 3 has 2 numbers",
		"label,u,v\nx,[1 2],[3 4]\ny,[1 2],[3 4]\n":   "several columns hold a vector",
	} {
		_, err := contents{"a.csv": text}.try(t, "a.csv")
		wantFailure(t, err, want)
	}
	wantWarning(t, contents{"a.jsonl": `{"label": 1, "width": 9, "embedding": ["1", "2"]} {"label": 2, "width": 8, "embedding": ["3", "4"]}`}.open(t, "a.jsonl"), `"embedding" is not used`)
	box := contents{"a.csv": "label,box,a,b,c\nx,[7 8],0.5,-1,20\ny,[7 9],3,4,5\n"}.open(t, "a.csv")
	wantSame(t, "beside more columns of numbers", box.X, want)
}

func TestArraysInFilesOfTheirOwn(t *testing.T) {
	want := matrixOf([]float32{1, 0, 0}, []float32{0, 2, 0})
	plain, labels := npyOf("'|u1'", "2, 3", "\x01\x00\x00\x00\x02\x00"), npyOf("'|u1'", "2,", "\x05\x07")
	sparse := variables{"data": []float32{1, 2}, "row": []int{0, 1}, "col": []int{0, 1}, "shape": []int{2, 3}}
	for features, files := range map[string]contents{
		"features.txt": {"features.txt": "1 0 0\n0 2 0\n", "labels.txt": "5\n7\n", "README.txt": "About"},
		"X.csv":        {"X.csv": "a,b,c\n1,0,0\n0,2,0\n", "y.csv": ",label\n0,5\n1,7\n"},
		"X.json":       {"X.json": "[[1, 0, 0], [0, 2, 0]]", "labels.json": "[5, 7]"},
		"X.npz":        {"X.npz": sparse, "labels.npy": labels},
		"X.npy":        {"X.npy": plain, "labels.npy": labels, "labels.json": `["five", "seven"]`, "tags.json": `["x"]`},
		"half.npy":     {"half.npy": npyOf("'|V2'", "2, 3", "\x80\x3f\x00\x00\x00\x00\x00\x00\x00\x40\x00\x00"), "half_labels.npy": labels},
		"set.npz":      {"set.npz": variables{"X": want, "labels": []int{5, 7}}, "config.json": "{}", "model.pt": "x"},
	} {
		for _, opened := range []string{features, ""} {
			if opened == "" && features == "half.npy" {
				continue // its name does not say that it holds features
			}
			d := files.open(t, opened)
			wantSame(t, features+" as "+opened, []any{d.X, d.ClassNames}, []any{want, []string{"5", "7"}})
			wantSame(t, features+": a warning of bfloat16", len(d.Warnings) > 0, features == "half.npy")
		}
	}
}

func TestBlankTextStoredAsNoBytes(t *testing.T) {
	doubles := func(name string, cols int) []byte {
		return matVariable(name, 6, 2, cols, encoded(binary.LittleEndian, 9, 16*cols, make([]float64, 2*cols)))
	}
	blank := matVariable("c", 4, 1, 1, encoded(binary.LittleEndian, 4, 0))
	wantNote(t, contents{"a.mat": matFile(doubles("X", 3), doubles("y", 1), matCompressed(blank))}.open(t, "a.mat"), `not used: "c"`)
}
