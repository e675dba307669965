package experiments

import (
	"runtime"
	"testing"

	"ranklab/algos"
)

func TestARunKeepsItsCodeSizeAndQueryTime(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	for method, c := range map[string]struct {
		params algos.Params
		bytes  int
	}{"lsh": {algos.Params{"bits": 12}, 2}, "pq": {algos.Params{"bits": 32, "centres": 16}, 4}, "cosine": {nil, 4 * 40}} {
		stored := must(r.Store().Load(run(t, r, Spec{Data: set, Method: method, Params: c.params, Splits: 2}).ID))
		if stored.CodeBytes != c.bytes || stored.QuerySeconds == 0 && runtime.GOOS != "windows" { // whose clock is too coarse
			t.Errorf("%s: %d bytes, want %d; %v s a query", method, stored.CodeBytes, c.bytes, stored.QuerySeconds)
		}
	}
}
