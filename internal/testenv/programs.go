package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Python skips the test unless RANKLAB_PYTHON names an interpreter, which must
// have NumPy and scikit-learn.
func Python(tb testing.TB) {
	tb.Helper()
	if _, err := exec.LookPath(os.Getenv("RANKLAB_PYTHON")); err != nil {
		Missing(tb, "a Python with NumPy and scikit-learn, named by RANKLAB_PYTHON")
	}
}

// Program skips the test unless a program is on the path.
func Program(tb testing.TB, name string) {
	tb.Helper()
	if _, err := exec.LookPath(name); err != nil {
		Missing(tb, name)
	}
}

// WriteFile writes a text, with any missing folders, and returns its path.
func WriteFile(tb testing.TB, path, text string) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		tb.Fatal(err)
	}
	return path
}
