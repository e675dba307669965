package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestCacheClearKeepsRuns(t *testing.T) {
	root := t.TempDir()
	t.Setenv("RANKLAB_HOME", root)
	t.Setenv("RANKLAB_CACHE_LIMIT", "0.5")
	call := func(result any, args ...string) {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if code := execute(t.Context(), append(args, "--json"), &stdout, &stderr); code != 0 || json.Unmarshal(stdout.Bytes(), result) != nil {
			t.Fatalf("%q: exit %d, %s%s", args, code, &stdout, &stderr)
		}
	}
	var run struct{ ID string }
	call(&run, "run", "--data", "demo-people", "--features", "pixels,size=4x4", "--method", "euclidean", "--splits", "1")
	var cache struct {
		Folder       string
		Bytes, Limit int64
	}
	if call(&cache, "cache"); cache.Bytes == 0 || cache.Limit != 5e8 {
		t.Fatalf("after a run: %+v", cache)
	}
	stranger := filepath.Join(cache.Folder, "notes.txt")
	if err := os.WriteFile(stranger, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if call(&cache, "cache", "clear"); cache.Bytes != 0 {
		t.Errorf("after clearing: %+v", cache)
	}
	kept, _ := os.ReadDir(filepath.Join(root, "runs", run.ID))
	if _, err := os.Stat(stranger); err != nil || len(kept) == 0 {
		t.Errorf("%d files of the run are left; %v", len(kept), err)
	}
}
