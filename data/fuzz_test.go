package data

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

// fuzzFile feeds a file of that name to every reader of sets. None may panic, and
// a set that opens must keep the promises of Dataset.
func fuzzFile(f *testing.F, name string, beside contents, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path, o := filepath.Join(beside.write(f), name), Options{Home: f.TempDir()}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 28))
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		_, _ = ReadArrays(path) // it may fail, but not panic
		d, err := Open(t.Context(), path, o)
		if err != nil {
			if !strings.Contains(err.Error(), name) {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, n := range []int{d.X.Rows, d.Tags.Rows, len(d.Cameras), len(d.Groups), len(d.Names), len(d.LabelSets)} {
			if n != 0 && n != d.Len() {
				t.Errorf("%d entries for %d rows", n, d.Len())
			}
		}
		if len(d.X.Data) == 0 && d.Pictures == nil {
			t.Error("neither features nor pictures")
		}
		Check(d)
	})
}

func forms(f *testing.F, names ...string) (seeds [][]byte) {
	for _, name := range names {
		seeds = append(seeds, fixture(f, "forms/"+name))
	}
	return seeds
}

var twoLabels = contents{"labels.txt": "a\nb\n"}

func FuzzNPY(f *testing.F) {
	fuzzFile(f, "X.npy", twoLabels, npyOf("'>i2'", "2, 1, 2", "abcdefgh"), npyOf("'<U1'", "2,", "a\x00\x00\x00b\x00\x00\x00"), npyOf("'|u1'", "2, 1, 1, 3", "abcdef"))
}

func FuzzNPZ(f *testing.F) {
	fuzzFile(f, "a.npz", nil, append(forms(f, "plain.npz", "sparse.npz", "columns.npz"), fixture(f, "written-v1.npz"))...)
}

func FuzzMAT(f *testing.F) {
	fuzzFile(f, "a.mat", nil, append(forms(f, "level4.mat", "level5.mat", "struct.mat"), fixture(f, "cells.mat"))...)
}

func FuzzIDX(f *testing.F) {
	fuzzFile(f, "a.idx", twoLabels, encoded(binary.BigEndian, 0x803, 2, 1, 2, "abcd"), fixture(f, "forms/mapped/who-idx1-ubyte.gz"))
}

func FuzzVecs(f *testing.F) {
	fuzzFile(f, "a.fvecs", twoLabels, encoded(binary.LittleEndian, 2, 0, 1, 2, 2, 1))
}

func FuzzTable(f *testing.F) {
	fuzzFile(f, "a.csv", nil, []byte("Title\n,label,camera,tags,split,a\n0,x,1,\"a,b\",train,1.5\n1,x|y,2,,test,2\n"), []byte("label;a;id\nx;1,5;2\ny;3;4\n"), []byte("1 2\n3 4\n"))
}

func FuzzZip(f *testing.F) {
	fuzzFile(f, "a.zip", nil, contents{"s/a/1.pgm": "P2 1 1 1 1", "s/b/1.pgm": "P2 1 1 1 0"}.zipped(f), contents{"cam_a/1_0.pgm": "", "cam_b/1_0.pgm": ""}.zipped(f))
}

// FuzzMapping leaves out texts that could lead out of its folder.
func FuzzMapping(f *testing.F) {
	folder := contents{"c.mat": fixture(f, "cells.mat"), "t.csv": "who,a,b\nx,1,2\ny,3,4\n"}.write(f)
	f.Add("file='c.mat'\nfeatures='X'\nlabels='labels'\ntags='tags'\n[splits]\ntrain='parti/*/trnSet'\nover='identities'\nfirst=1")
	f.Add("file='t.csv'\nignore=['b']\n[train]\nfeatures='*'\nlabels='who'\n[query]\nfeatures='t.csv:a*'\nlabels='t.csv:who'")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "..") || strings.Contains(text, `\`) || strings.Contains(text, "'/") || strings.Contains(text, "\"/") || strings.Contains(text, "\n/") {
			return
		}
		if err := os.WriteFile(filepath.Join(folder, mappingFile), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if d, err := Open(t.Context(), folder, Options{Home: t.TempDir()}); err == nil {
			Check(d)
		}
	})
}
