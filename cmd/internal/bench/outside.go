//go:build linux

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ranklab/experiments"
)

//go:embed itq.py
var numpyITQ string

// outside sets ITQ in NumPy beside the built-in one, and finds what its ten splits
// cost beyond euclidean's and beyond the time in its own functions.
func (b *bench) outside() ([]row, error) {
	const work = "ITQ in NumPy as an outside method, div150, 10 splits"
	if b.python == "" || b.data == "" {
		return []row{{work: work, ours: "needs --python and --data"}}, nil
	}
	// The store is emptied after each command, so the method also notes its seconds here.
	method, notes := filepath.Join(b.scratch, "itq.py"), filepath.Join(b.scratch, "seconds")
	if err := os.WriteFile(method, fmt.Appendf(nil, "%s\nimport sys\nsys.stdout = open(%q, 'a', buffering=1)\n", numpyITQ, notes), 0o600); err != nil {
		return nil, err
	}
	scores := map[string]experiments.Stat{}
	var extra []float64
	for range b.repeats {
		seconds := map[string]float64{}
		for _, name := range []string{method, "euclidean", "itq"} {
			var result experiments.Result
			c, err := b.measure("env", "RANKLAB_PYTHON="+b.python, b.ranklab, "run", "--json", "--splits", "10", "--data", filepath.Join(b.data, "div150.npz"), "--method", name)
			if err == nil {
				err = json.Unmarshal(c.output, &result)
			}
			if err != nil {
				return nil, err
			}
			seconds[name], scores[name] = c.seconds, result.Metrics["map@50"]
		}
		text, err := os.ReadFile(notes)
		for line := range strings.Lines(string(text)) {
			var own float64
			if _, err = fmt.Sscanf(line, "seconds %g", &own); err != nil {
				break
			}
			seconds[method] -= own
		}
		if err != nil {
			return nil, err
		}
		extra = append(extra, seconds[method]-seconds["euclidean"])
		os.Remove(notes)
	}
	score := func(name string) string { return fmt.Sprintf("%.3f ± %.3f", scores[name].Mean, scores[name].Std) }
	return []row{
		{work + ": mAP@50", score(method), "itq, " + score("itq"), ""},
		{work + ": time beyond its own and euclidean's", duration(median(extra)), "", ""},
	}, nil
}
