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
		return to == from || layers[to] > 0 && layers[to] < layers[from]
	}
	for library, folders := range confined {
		if strings.HasPrefix(imported, library) && !strings.HasSuffix(file, "_test.go") { // tests may check against gonum
			return slices.Contains(folders, from)
		}
	}
	return true
}
