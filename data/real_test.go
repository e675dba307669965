package data

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/importer"
	"ranklab/internal/testenv"
)

// The counts are those that the sets' authors give.
func TestRealSets(t *testing.T) {
	for name, want := range map[string][]int{
		"div150.npz": {8912, 945, 30, 500, 0}, "3dpes": {1011, 0, 192, 0, 0}, "viper": {1264, 0, 632, 0, 0}, "wiki.mat": {2866, 128, 10, 10, 1}, "corel1k/index.csv": {1000, 0, 10, 211, 0},
	} {
		d := mustOpen(t, testenv.Data(t, name))
		wantSame(t, "warnings", d.Warnings, []string(nil))
		wantSame(t, name, []int{d.Len(), d.X.Cols, len(d.ClassNames), d.Tags.Cols, len(d.Splits)}, want)
	}
}

func TestPublishedVIPeRSplits(t *testing.T) {
	folder, _ := filepath.Abs(testenv.Data(t, "viper"))
	splits, _ := filepath.Abs(testenv.Data(t, "viper_splits.mat"))
	d := contents{mappingFile: fmt.Sprintf("file = %q\n[splits]\nfile = %q", folder, splits)}.open(t, "")
	wantSame(t, "counts", []int{len(d.Splits), len(d.Splits[99].Train), len(d.Splits[99].Test), d.TestIdentities}, []int{100, 632, 632, 316})
	// SciPy reads people 609 and 240 at the head of the first split's two lists.
	for row, side := range map[int][]int{608: d.Splits[0].Train, 239: d.Splits[0].Test} {
		wantSame(t, "both views on their side", slices.Contains(side, row) && slices.Contains(side, row+632), true)
	}
}

// The pictures are empty stand-ins under the real names.
func TestPublishedCUHK03Split(t *testing.T) {
	path, _ := filepath.Abs(testenv.Data(t, "cuhk03_new_protocol_config_labeled.mat"))
	arrays, err := ReadArrays(path)
	if err != nil {
		t.Fatal(err)
	}
	files := contents{}
	for _, name := range arrays["filelist"].Strings {
		files["images_labeled/"+name] = ""
	}
	d := contents{"a.zip": files.zipped(t), mappingFile: fmt.Sprintf("file = 'a.zip'\n[splits]\nfile = %q", path)}.open(t, "")
	s := d.Splits[0]
	wantSame(t, "split", []any{d.Layout, d.Protocol, len(s.Train), len(s.Query), len(s.Gallery)}, []any{"cuhk03", "market", 7368, 1400, 5328})
	labels, _ := dataset.ByFirstAppearance(arrays["labels"].Strings)
	cameras, _ := dataset.InSortedOrder(arrays["camId"].Strings)
	wantSame(t, "labels and cameras", [][]int{d.Labels, d.Cameras}, [][]int{labels, cameras})
}

// The values are those that SciPy and h5py read.
func TestFilesWrittenByMATLAB(t *testing.T) {
	small := matrixOf([]float32{1, 2, 3, 4, 5}, []float32{2, 0, 0, 0, 0}, []float32{3, 0, 0, 0, 0})
	theta, sparse := ramp(1, 9), Matrix{Rows: 10, Cols: 8, Data: make([]float32, 80)}
	for k := range theta.Data {
		theta.Data[k] = float32(float64(k) * math.Pi / 4)
	}
	sparse.Set(1, 4, 6)
	sparse.Set(3, 7, 7)
	row := func(values ...float32) Matrix { return matrixOf(values) }
	for name, values := range map[string]variables{
		"testbool_8_WIN64.mat":        {"testbools": matrixOf([]float32{1}, []float32{0})},
		"testcell_7.4_GLNX86.mat":     {"testcell/1": "This cell contains this string and 3 arrays of increasing length", "testcell/4": row(1, 2, 3)},
		"testmatrix_4.2c_SOL2.mat":    {"testmatrix": small},
		"testmatrix_6.1_SOL2.mat":     {"testmatrix": small},
		"testmulti_7.1_GLNX86.mat":    {"a": small, "theta": theta},
		"testsparse_6.1_SOL2.mat":     {"testsparse": small},
		"testsparse_7.4_GLNX86.mat":   {"testsparse": small},
		"teststruct_6.5.1_GLNX86.mat": {"teststruct/stringfield": "Rats live on no evil star.", "teststruct/doublefield": row(math.Sqrt2, math.E, math.Pi), "teststruct/complexfield": nil},
		"testhdf5_7.4_GLNX86.mat":     {"testdouble": theta},
		"mat73_testfile1.mat": {"data/arr_bool": row(1, 1, 0), "data/arr_char": "test", "data/arr_double": row(1.1, 1.2, 0.3),
			"data/arr_float": matrixOf([]float32{1.1, 1.2, 0.3}, []float32{2, 3, 4}), "data/arr_two_three": matrixOf([]float32{1, 2}, []float32{3, 4}, []float32{5, 6}),
			"data/bool_": row(0), "data/char_": "x", "data/double_": row(0.1), "data/single_": row(0.1), "data/int8_": row(2), "data/int16_": row(16),
			"data/int32_": row(1115), "data/int64_": row(65243), "data/uint8_": row(2), "data/uint16_": row(12), "data/uint32_": row(5452), "data/uint64_": row(32563),
			"data/sparse_": sparse, "data/string_": "tasdfasdf", "data/struct_/test": row(1, 2, 3, 4), "keys": "must_not_overwrite", "secondvar": row(1, 2, 3, 4),
			"data/complex_": nil, "data/missing_": nil},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := importer.OpenFile(t.Context(), testenv.Data(t, "mat/"+name))
			if needHDF5(t, err); err != nil {
				t.Fatal(err)
			}
			defer f.Close()
			for variable, want := range values {
				v, err := array.Find(f.Variables, variable)
				if v == nil {
					t.Fatal(variable, err)
				}
				got, err := readArray(t.Context(), v)
				switch want := want.(type) {
				case string:
					wantSame(t, variable, []any{got.Strings, err}, []any{[]string{want}, nil})
				case Matrix:
					wantSame(t, variable, []any{got.Matrix, err}, []any{want, nil})
				default:
					wantFailure(t, got.Err, variable, "save")
				}
			}
		})
	}
	arrays, err := ReadArrays(testenv.Data(t, "mat/viper_lomo_xqda.mat"))
	needHDF5(t, err)
	for rank, want := range map[int]float64{1: 0.4, 5: 0.6813, 10: 0.8051, 20: 0.9108} {
		if got := arrays["meanCms"].Matrix.Data; len(got) != 100 || math.Abs(float64(got[rank-1])-want) > 1e-4 {
			t.Errorf("rank %d: got %v, %v", rank, got, err)
		}
	}
}
