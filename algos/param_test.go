package algos

import (
	"reflect"
	"strings"
	"testing"
)

var declared = []Param{
	{Name: "mu", Symbol: "μ", Type: Float, Max: 10, Default: Auto},
	{Name: "K", Type: Int, Min: 1, Max: 500, Default: 250},
	{Name: "printed", Type: Bool, Default: false},
	{Name: "kernel", Type: Choice, Choices: []string{"linear", "gaussian"}, Default: "linear"},
}

func TestCompleteTakesAnyCaseAndGreekLetters(t *testing.T) {
	for _, mu := range []string{"mu", "MU", "μ", "\u00b5"} {
		got, err := Complete(declared, Params{mu: "1e-3", "k": int64(40), "kernel": "Gaussian"})
		if want := (Params{"mu": 0.001, "K": 40.0, "printed": false, "kernel": "gaussian"}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", mu, got, err)
		}
	}
}

func TestCompleteNamesTheMistake(t *testing.T) {
	for want, given := range map[string]Params{
		`did you mean "printed"`:  {"prnted": true},
		`did you mean "gaussian"`: {"kernel": "gausian"},
		"1 to 500":                {"K": 501},
		"whole number":            {"K": 2.5},
		"K must be a number":      {"K": Auto},
		"mu must be a number":     {"mu": "NaN"},
		"out of range":            {"mu": "inf"},
		"true or false":           {"printed": "maybe"},
		"given twice":             {"mu": 1, "μ": 2},
	} {
		if _, err := Complete(declared, given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
}
