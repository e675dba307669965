package dynlib

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const testVariable = "RANKLAB_TEST_LIBRARY"

func touch(t *testing.T, folder string, names ...string) {
	t.Helper()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("not a library"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCandidates(t *testing.T) {
	folder := t.TempDir()
	touch(t, folder, "libz5.so", "libz5.so.103", "libz5.so.310", "libz5_hl.so", "libz5.310.dylib", "z5.dll")
	t.Chdir(folder) // a relative folder must not be searched
	for goos, want := range map[string][]string{
		"linux":   {filepath.Join(folder, "libz5.so"), filepath.Join(folder, "libz5.so.310"), filepath.Join(folder, "libz5.so.103"), "libz5.so"},
		"darwin":  {filepath.Join(folder, "libz5.310.dylib")},
		"windows": {filepath.Join(folder, "z5.dll")},
	} {
		if got := (Search{Names: []string{"z5"}}).candidates(goos, []string{".", "", folder}); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", goos, got, want)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	search, prefix := Search{Env: testVariable, Names: []string{"ranklab-absent"}}, t.TempDir()
	t.Setenv("CONDA_PREFIX", prefix)
	if _, err := Open(search); !errors.Is(err, ErrNotFound) {
		t.Errorf("absent: %v", err)
	}
	name := fmt.Sprintf(filePatterns[runtime.GOOS][0], search.Names[0])
	touch(t, filepath.Join(prefix, "lib"), name)
	if _, err := Open(search); err == nil || errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), prefix) {
		t.Errorf("broken: %v", err)
	}
	t.Setenv(testVariable, filepath.Join(prefix, "elsewhere"))
	if _, err := Open(search); err == nil || !strings.Contains(err.Error(), testVariable) {
		t.Errorf("misnamed: %v", err)
	}
}

func TestBindCallsC(t *testing.T) {
	t.Setenv(testVariable, map[string]string{
		"linux":   "libc.so.6",
		"darwin":  "/usr/lib/libSystem.B.dylib",
		"windows": filepath.Join(os.Getenv("SystemRoot"), "System32", "msvcrt.dll"),
	}[runtime.GOOS])
	library, err := Open(Search{Env: testVariable, Names: []string{"c"}})
	if err != nil {
		t.Fatal(err)
	}
	var length func(string) uintptr
	if err := library.Bind(&length, "strlen"); err != nil || length("ranklab") != 7 {
		t.Errorf("strlen: %v", err)
	}
	if err := library.Bind(&length, "no_such_function"); err == nil {
		t.Error("a missing function was bound")
	}
}
