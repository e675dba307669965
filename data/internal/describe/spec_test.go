package describe

import (
	"strings"
	"testing"
)

func TestSpecPathsKeepTheirPunctuation(t *testing.T) {
	terms, err := parseFeatures(`lomo+onnx:C:\c++\a,lr=1\net+lomo.onnx,layer=pool/Mean:0,norm=tf+file:a,b.npy`)
	if err != nil || len(terms) != 3 {
		t.Fatal(terms, err)
	}
	if net := terms[1]; net.path != `C:\c++\a,lr=1\net+lomo.onnx` || net.options["layer"] != "pool/Mean:0" || net.options["norm"] != "tf" || terms[2].path != "a,b.npy" {
		t.Errorf("%q", terms)
	}
}

func FuzzParseFeatures(f *testing.F) {
	f.Add("lomo,size=160x60+onnx:a+b.onnx,layer=x/y,norm=tf+file:rows.npy")
	f.Fuzz(func(t *testing.T, spec string) {
		terms, _ := parseFeatures(spec)
		for _, term := range terms {
			if kind, known := kinds[term.name]; !known || kind.takesPath != (term.path != "") || !strings.Contains(spec, term.path) {
				t.Errorf("%q gave %q", spec, term)
			}
		}
	})
}
