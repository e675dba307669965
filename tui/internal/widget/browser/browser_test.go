package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/task"
)

func TestFindsFilesAndFolders(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(root, "sets", "東京.npz")
	if err := os.Mkdir(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for keys, want := range map[string]string{
		"end enter end enter":     file,
		"s e enter enter":         filepath.Dir(file),
		"end right left up enter": "",
		"sets/東京.npz enter":       file,
		"missing enter":           "",
	} {
		pool, got := task.NewPool(t.Context()), ""
		b := New("Open", root, pool, func(string) bool { return true }, func(path string) { got = path })
		for _, key := range append(strings.Fields(keys), "") {
			pool.Wait()
			pool.Deliver(func(act func()) { act() })
			looktest.Press(b, key)
		}
		if got != want {
			t.Errorf("%q chose %q, want %q", keys, got, want)
		}
		if keys == "missing enter" {
			looktest.Shows(t, looktest.Text(b.View, 80, 24), "✗")
		}
		looktest.Sizes(t, b.View)
	}
}
