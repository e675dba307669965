package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/internal/testenv"
)

func callFeatures(t *testing.T, args ...string) (output string, code int) {
	t.Helper()
	var printed bytes.Buffer
	code = execute(t.Context(), append([]string{"features"}, args...), &printed, &printed)
	return printed.String(), code
}

func TestFeaturesFileOpensAsTheSetItCameFrom(t *testing.T) {
	t.Setenv("RANKLAB_HOME", t.TempDir())
	const spec = "pixels,size=4x4+pixels,size=2x2"
	for _, name := range []string{"demo-people", "demo-landmarks"} {
		out := filepath.Join(t.TempDir(), "f.npz")
		if output, code := callFeatures(t, "--data", name, "--features", spec, "--out", out); code != 0 {
			t.Fatal(output)
		}
		want, err := data.Open(t.Context(), name, data.Options{})
		if err == nil {
			want, err = data.Describe(t.Context(), want, spec, data.Options{})
		}
		if err != nil {
			t.Fatal(err)
		}
		got, err := data.Open(t.Context(), out, data.Options{})
		if err != nil {
			t.Fatal(err)
		}
		content := func(d *data.Dataset) []any {
			return []any{d.X, d.Blocks, d.Labels, d.ClassNames, d.Cameras, d.Groups, d.Tags.Index, d.Names, d.Protocol, d.Synthetic}
		}
		for i, part := range content(got) {
			if !reflect.DeepEqual(part, content(want)[i]) {
				t.Errorf("%s: part %d, a %T, differs", name, i, part)
			}
		}
		before, _ := os.ReadFile(out)
		output, code := callFeatures(t, "--data", out, "--out", out)
		if after, _ := os.ReadFile(out); code != exitUsage || !bytes.Equal(before, after) {
			t.Errorf("writing over the input: exit %d, %s", code, output)
		}
	}
}

func TestFeaturesRefusesWrongCalls(t *testing.T) {
	t.Setenv("RANKLAB_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"--data demo-people":                             "--out",
		"--data demo-people --out f.csv":                 ".npz",
		"--data demo-people --out f.npz --features lomp": `"lomo"`,
		"--data demo-people --layers m.onnx":             "leave out",
	} {
		if output, code := callFeatures(t, strings.Fields(args)...); code != exitUsage || !strings.Contains(output, want) {
			t.Errorf("%s: exit %d, %s", args, code, output)
		}
	}
}

func TestFeaturesListsLayers(t *testing.T) {
	output, code := callFeatures(t, "--layers", testenv.Data(t, "squeezenet_imagenet_fp16.onnx"))
	if code != 0 || !strings.Contains(output, "fire9/concat_1  ← last-hidden") {
		t.Errorf("exit %d, %s", code, output)
	}
}
