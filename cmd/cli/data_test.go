package cli

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// wantDataCommand runs ranklab data, and looks for texts in all that it prints.
func wantDataCommand(t *testing.T, args []string, code int, texts ...string) string {
	t.Helper()
	var out bytes.Buffer
	got := execute(t.Context(), append([]string{"data"}, args...), &out, &out)
	for _, text := range texts {
		if got != code || !strings.Contains(out.String(), text) {
			t.Errorf("%q: want exit %d and %q, got %d:\n%s", args, code, text, got, &out)
		}
	}
	if strings.ContainsRune(out.String(), 0x1b) {
		t.Errorf("%q printed an escape: %q", args, &out)
	}
	return out.String()
}

func TestDataCheckAndAdd(t *testing.T) {
	t.Setenv("RANKLAB_HOME", t.TempDir())
	folder := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	table := write("My Photos.csv", "a,\x1b[31mb,kind\n1,2,x\n2,1,x\n3,5,y\n4,4,y\n")
	printed := wantDataCommand(t, []string{"add", table}, 1, "no column named label", "4  text     kind")
	mapping := write("dataset.toml", printed[strings.Index(printed, "version = 1"):])
	wantDataCommand(t, []string{"add", mapping}, 0, "classes   2", "Added as my-photos")
	wantDataCommand(t, []string{"list"}, 0, "my-photos", "demo-people", "viper")
	wantDataCommand(t, []string{"check", "my-photos", "--json"}, 0, `"images":4,"features":2`)
	wantDataCommand(t, []string{"check", "my-fotos"}, 2, `did you mean "my-photos"?`)
	wantDataCommand(t, []string{"remove", "my-photos"}, 0, "")
	wantDataCommand(t, []string{"add", write("nan.csv", "label,a\nx,1\ny,NaN\n")}, 1, "NaN or infinite", "1 row (2)")
	wantDataCommand(t, []string{"chekc"}, 2, `did you mean "check"?`)
}

func TestDataFetch(t *testing.T) {
	t.Setenv("RANKLAB_HOME", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		for _, name := range []string{"1_1", "1_2", "2_1", "2_2"} {
			if _, err := archive.Create("3DPeS/RGB/" + name + "_FRAME_1_RGB.bmp"); err != nil {
				t.Error(err)
			}
		}
	}))
	defer server.Close()
	wantDataCommand(t, []string{"fetch", "viper", "--yes", "--url", server.URL}, 1, "real people", "checksum")
	wantDataCommand(t, []string{"fetch", "3dpes", "--yes", "--url", server.URL}, 0, "no checksum", "Added as 3dpes")
	wantDataCommand(t, []string{"fetch", "Market-1501"}, 1, "ask its authors")

	root := newRootCommand()
	root.SetArgs([]string{"data", "fetch", "viper", "--url", server.URL})
	root.SetIn(strings.NewReader("n\n"))
	root.SetErr(new(bytes.Buffer))
	if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), "nothing was fetched") {
		t.Errorf("declining the terms gave %v", err)
	}
}
