package index

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/internal/testenv"
)

func TestMovedNetworkIsKnownByItsHash(t *testing.T) {
	network, other := testenv.Data(t, "squeezenet_imagenet_fp16.onnx"), testenv.Data(t, "osnet_x0_25_msmt17.onnx")
	old := filepath.Join(t.TempDir(), "net.onnx")
	if err := os.WriteFile(old, must(os.ReadFile(network)), 0o600); err != nil {
		t.Fatal(err)
	}
	info := Info{Descriptors: must(data.Descriptors("chl+onnx:" + old + ",layer=fire9/concat_1,norm=caffe"))}
	before := must(info.pictureFeatures(nil))
	if err := os.Remove(old); err != nil {
		t.Fatal(err)
	}
	_, err := info.pictureFeatures([]string{other})
	wantError(t, err, "--onnx")
	if after := must(info.pictureFeatures([]string{other, network})); after != strings.Replace(before, old, network, 1) {
		t.Errorf("%q became %q", before, after)
	}
}
