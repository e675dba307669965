package all

import (
	"maps"
	"testing"

	"ranklab/algos"
	"ranklab/algos/algotest"
)

// forSmallSets holds the settings of the methods whose defaults need more rows than the suite has.
var forSmallSets = map[string]algos.Params{
	"pq": {"centres": 16}, "opq": {"centres": 16},
}

func TestEveryMethodKeepsTheContract(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) { algotest.Check(t, m, forSmallSets[m.Name]) })
}

func everyMethod(t *testing.T, check func(*testing.T, algos.Method)) {
	for _, m := range algos.Methods() {
		t.Run(m.Name, func(t *testing.T) { check(t, m) })
	}
}

// quick returns settings that train briefly.
func quick(m algos.Method) algos.Params {
	params := algos.Params{}
	for name, value := range map[string]int{"iterations": 3, "atoms": 32} {
		if p, err := algos.FindParam(m.Params, name); err == nil {
			params[p.Name] = value
		}
	}
	return params
}

func with(params algos.Params, name string, value any) algos.Params {
	changed := maps.Clone(params)
	changed[name] = value
	return changed
}
