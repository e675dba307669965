package data

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/describe/onnx"
	"ranklab/internal/testenv"
)

func describeWithNetwork(t *testing.T, d *Dataset, spec string) *Dataset {
	t.Helper()
	described, err := Describe(t.Context(), d, "onnx:"+spec, Options{Home: t.TempDir()})
	if errors.Is(err, onnx.ErrNoRuntime) {
		testenv.Missing(t, "onnxruntime")
	} else if err != nil {
		t.Fatal(err)
	}
	return described
}

func TestClassifierOutputIsWarnedOf(t *testing.T) {
	model := testenv.Data(t, "squeezenet_imagenet_fp16.onnx")
	d, _ := somePeople(t, 0, 3)
	verdict := describeWithNetwork(t, d, model+",norm=caffe")
	if notes := strings.Join(verdict.Notes, "\n"); verdict.X.Cols != 1000 || !strings.Contains(notes, "probabilities") || !strings.Contains(notes, "layer=fire9/concat_1") {
		t.Errorf("%d values, notes %q", verdict.X.Cols, notes)
	}
	inner := describeWithNetwork(t, d, model+",norm=caffe,layer=fire9/concat_1")
	if inner.X.Cols != 512 || inner.Notes != nil || inner.Fingerprint == verdict.Fingerprint {
		t.Errorf("%d values, notes %q", inner.X.Cols, inner.Notes)
	}
	if named, err := Descriptors("onnx:" + model + ",layer=last-hidden,norm=caffe"); err != nil || named[0].Spec != inner.Features {
		t.Errorf("last-hidden is %v (%v)", named, err)
	}
	layers, err := Layers(model)
	if err != nil || !slices.Contains(layers, Layer{Name: "fire9/concat_1", Operator: "Concat", LastHidden: true}) {
		t.Errorf("layers %v, %v", layers, err)
	}
}

func TestNetworkGivesTheSameAloneAndAmongOthers(t *testing.T) {
	d, pictures := somePeople(t, 0, packRows+2)
	all := describeWithNetwork(t, d, testenv.Data(t, "osnet_x0_25_msmt17.onnx"))
	alone, err := DescribePictures(t.Context(), pictures.loosePictures[5:6], all.Features)
	if err != nil || !slices.Equal(alone.Data, all.X.Row(5)) || slices.Equal(alone.Data, all.X.Row(4)) {
		t.Errorf("%s: %v", all.Features, err)
	}
}

func BenchmarkNetwork(b *testing.B) {
	spec := "onnx:" + testenv.Data(b, "osnet_x0_25_msmt17.onnx")
	d, _ := Open(b.Context(), "demo-people", Options{})
	d.Labels = d.Labels[:4*packRows]
	for b.Loop() {
		if _, err := Describe(b.Context(), d, spec, Options{Home: b.TempDir()}); errors.Is(err, onnx.ErrNoRuntime) {
			testenv.Missing(b, "onnxruntime")
		} else if err != nil {
			b.Fatal(err)
		}
	}
}
