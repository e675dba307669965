//go:build unix

package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"ranklab/data/internal/format/array"
	"ranklab/internal/testenv"
)

// Locks that are held make the library's own fail, as a file system without any does.
func TestReadingWithoutLocks(t *testing.T) {
	if userChoosesLocking {
		t.Skip(lockingVariable, "is set")
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../../testdata/containers")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"links.h5", "target.h5"} {
		lock := flock.New(filepath.Join(folder, name))
		if err := lock.Lock(); err != nil {
			t.Fatal(err)
		}
		defer lock.Close()
	}
	path := filepath.Join(folder, "links.h5")
	raw, _ := os.ReadFile(path) // it was just copied
	_, err := Open(path, bytes.NewReader(raw), int64(len(raw)))
	if errors.Is(err, ErrNoLibrary) {
		testenv.Missing(t, "libhdf5")
	}
	if err == nil || !strings.Contains(err.Error(), "close it there first") {
		t.Fatalf("with a writer, got %v", err)
	}
	defer func(usual func(string) bool) { hasWriter = usual }(hasWriter)
	hasWriter = func(string) bool { return false }
	f, err := Open(path, bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for _, name := range []string{"kept", "external", "virtual"} {
		values, err := array.Values[int64](t.Context(), memberCalled(f.Variables, name))
		if fmt.Sprint(values) != "[0 1 2 3 4 5 6 7 8 9 10 11]" {
			t.Errorf("%s: got %v, %v", name, values, err)
		}
	}
}
