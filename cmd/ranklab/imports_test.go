package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// layers gives each top folder's height. A file may import its own folder and
// those strictly below.
var layers = map[string]int{"cmd": 5, "tui": 4, "experiments": 3, "algos": 2, "data": 2, "themes": 2, "internal": 1}

// rooms lists the steps under a folder's internal/, from the lowest. A room must
// not import a later one of its list, nor the folder's public face. A package that
// is not listed holds what the rooms share.
var rooms = map[string][]string{
	"data":        {"disk", "format", "naming", "picture", "dataset", "tree", "featurecache", "layout", "importer", "describe", "catalog"},
	"experiments": {"metrics", "post", "protocol", "audit", "settings", "store"},
}

// confined lists the libraries that only some folders may import.
var confined = map[string][]string{
	"gonum.org/v1/gonum/mat":             {"internal"},
	"gonum.org/v1/gonum/blas":            {"internal"},
	"gonum.org/v1/gonum/lapack":          {"internal"},
	"github.com/charmbracelet/bubbletea": {"tui"},
	"github.com/charmbracelet/lipgloss":  {"tui"},
	"github.com/guptarohit/asciigraph":   {"tui"},
	"github.com/spf13/cobra":             {"cmd"},
}

func TestImportsRunOnlyDownward(t *testing.T) {
	root, files := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !mayImport(path, imported) {
				t.Errorf("%s must not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func mayImport(file, imported string) bool {
	from, _, _ := strings.Cut(file, "/")
	if ours, ok := strings.CutPrefix(imported, "ranklab/"); ok {
		to, _, _ := strings.Cut(ours, "/")
		if to == from {
			return strings.HasSuffix(file, "_test.go") || mayEnter(from, file, ours)
		}
		return layers[to] > 0 && layers[to] < layers[from]
	}
	for library, folders := range confined {
		if strings.HasPrefix(imported, library) && !strings.HasSuffix(file, "_test.go") { // tests may check against gonum
			return slices.Contains(folders, from)
		}
	}
	return true
}

func mayEnter(folder, file, imported string) bool {
	room := func(path string) (place int, internal bool) {
		within, internal := strings.CutPrefix(path, folder+"/internal/")
		name, _, _ := strings.Cut(within, "/")
		return slices.Index(rooms[folder], name), internal
	}
	from, fromInside := room(file)
	to, toInside := room(imported)
	return !fromInside || rooms[folder] == nil || toInside && (from < 0 || to <= from)
}

func TestTheRulesRefuseUpwardImports(t *testing.T) {
	for file, imported := range map[string]string{
		"data/internal/format/npy/npy.go":         "ranklab/data/internal/importer",
		"data/internal/layout/layout.go":          "ranklab/data",
		"experiments/internal/metrics/metrics.go": "ranklab/experiments/internal/store",
		"experiments/internal/store/store.go":     "ranklab/experiments/sweep",
		"algos/lsh/lsh.go":                        "ranklab/data",
	} {
		if mayImport(file, imported) {
			t.Errorf("%s is allowed to import %s", file, imported)
		}
	}
}
