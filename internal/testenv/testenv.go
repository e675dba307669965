// Package testenv finds what some tests need and a fresh machine lacks.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of something. Where RANKLAB_TEST_STRICT is
// set, as in CI, it fails the test instead.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("RANKLAB_TEST_STRICT") != "" {
		tb.Fatalf("RANKLAB_TEST_STRICT is set, and this test needs %s", what)
	}
	tb.Skipf("needs %s", what)
}

// Data returns the path of a real data set under RANKLAB_TEST_DATA.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("RANKLAB_TEST_DATA")
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); root == "" || err != nil {
		Missing(tb, name+" under RANKLAB_TEST_DATA")
	}
	return path
}
