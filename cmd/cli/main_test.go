package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/synthetic"
)

// asProgram makes the test binary act as ranklab, for the tests that need a real
// process: to kill, or for Slurm to start.
const asProgram = "RANKLAB_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		Main()
	}
	_ = os.Setenv(asProgram, "1")
	os.Exit(m.Run())
}

func process(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return exec.CommandContext(t.Context(), self, args...)
}

// freshStore points the commands at an empty store, and returns its folder.
func freshStore(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("RANKLAB_HOME", home)
	return home
}

func generated(t *testing.T, arrays map[string]any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "set.npz")
	if err := data.WriteNPZ(path, arrays); err != nil {
		t.Fatal(err)
	}
	return path
}

func smallLandmarks(t *testing.T) string { return generated(t, synthetic.Landmarks(300, 40, 30, 6, 1)) }

// line splits a command line at spaces, and puts a path in place of DATA.
func line(text, path string) []string {
	args := strings.Fields(text)
	for i := range args {
		if args[i] == "DATA" {
			args[i] = path
		}
	}
	return args
}

func invoke(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	code = execute(t.Context(), args, &out, &errs)
	return out.String(), errs.String(), code
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := invoke(t, args...)
	if code != 0 {
		t.Fatalf("%v exits with %d: %s", args, code, stderr)
	}
	return stdout
}

func decoded[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--json")...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func decodedRuns(t *testing.T, args ...string) []experiments.Result {
	t.Helper()
	return decoded[[]experiments.Result](t, args...)
}
