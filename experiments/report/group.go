package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/metrics"
)

const bitsParam = "bits"

// groups divides results into those that may share a table, without repeats.
func groups(results []*experiments.Result) (divided [][]*experiments.Result) {
	seen := map[string]bool{}
	for _, run := range results {
		if run == nil || seen[run.ID] {
			continue
		}
		seen[run.ID] = run.ID != ""
		at := slices.IndexFunc(divided, func(runs []*experiments.Result) bool {
			return !slices.ContainsFunc(runs, func(other *experiments.Result) bool { return Mismatch(run, other) != "" })
		})
		if at < 0 {
			at, divided = len(divided), append(divided, nil)
		}
		divided[at] = append(divided[at], run)
	}
	return divided
}

// Mismatch names what keeps two runs out of one table, such as "protocol" or
// "seed". It returns "" if they may share one.
func Mismatch(a, b *experiments.Result) string {
	what := testMismatch(a, b)
	if what == "" && (a.FirstSplit != b.FirstSplit || a.Splits != b.Splits && a.Splits > 0 && b.Splits > 0) {
		return "splits"
	}
	return what
}

// testMismatch is Mismatch for one split that both runs have.
func testMismatch(a, b *experiments.Result) string {
	switch {
	case !sameData(a, b):
		return "data"
	case a.Protocol != b.Protocol:
		return "protocol"
	case !sameOptions(a, b):
		return "protocol options"
	case sideOf(a) != sideOf(b):
		return "side"
	case a.Seed != b.Seed:
		return "seed"
	}
	return ""
}

// sameData accepts one source under two descriptors, since splits do not depend
// on those, but not a source whose content has changed.
func sameData(a, b *experiments.Result) bool {
	if a.Fingerprint == "" || b.Fingerprint == "" { // not yet read
		return filepath.Base(a.Data) == filepath.Base(b.Data) || a.Data == b.DataName || b.Data == a.DataName
	}
	// What follows the dash stands for the descriptors.
	dataA, _, _ := strings.Cut(a.Fingerprint, "-")
	dataB, _, _ := strings.Cut(b.Fingerprint, "-")
	return dataA == dataB
}

func sideOf(run *experiments.Result) experiments.Side { return cmp.Or(run.Side, experiments.Test) }

// leadOf returns the run that speaks for a group: the first that has read its data.
func leadOf(runs []*experiments.Result) *experiments.Result {
	return runs[max(0, slices.IndexFunc(runs, func(run *experiments.Result) bool { return run.Fingerprint != "" }))]
}

func changedOptions(run *experiments.Result) string { return strings.Join(optionSettings(run), ", ") }

// paramsOf returns a run's parameters with their defaults, even before it starts.
func paramsOf(run *experiments.Result) algos.Params {
	if run.ID == "" {
		if complete, err := algos.Complete(run.Declared().Params, run.Params); err == nil {
			return complete
		}
	}
	return run.Params
}

func bitsOf(run *experiments.Result) int { return paramsOf(run).Int(bitsParam) }

func lengthsOf(runs []*experiments.Result) (lengths []int) {
	for _, run := range runs {
		if bits := bitsOf(run); bits > 0 {
			lengths = append(lengths, bits)
		}
	}
	slices.Sort(lengths)
	return slices.Compact(lengths)
}

func hasSeveralLengths(runs []*experiments.Result) bool {
	lengths := map[string]int{}
	for i, label := range settingLabels(runs) {
		if bits, seen := lengths[label]; seen && bits != bitsOf(runs[i]) {
			return true
		}
		lengths[label] = bitsOf(runs[i])
	}
	return false
}

// metricsOf returns the metrics that the runs were asked to show, or else their
// protocol's, and those at the scope of its option k.
func metricsOf(runs []*experiments.Result) []string {
	var names []string
	for _, run := range runs {
		own := run.KeyMetrics()
		if k := run.Options.Int("k"); len(run.Columns) == 0 && k != 0 && k != metrics.StandardScope {
			own = append(own, fmt.Sprint("map@", k), fmt.Sprint("precision@", k))
		}
		names = append(names, slices.DeleteFunc(own, func(name string) bool { return slices.Contains(names, name) })...)
	}
	return names
}

// featuresOf lists the runs' features, with "" for a data set's own.
func featuresOf(runs []*experiments.Result) (features []string) {
	for _, run := range runs {
		if (run.Features != "" || run.Fingerprint != "") && !slices.Contains(features, run.Features) {
			features = append(features, run.Features)
		}
	}
	return features
}

func caption(runs []*experiments.Result) string {
	lead := leadOf(runs)
	parts := []string{dataText(runs)}
	if features := featuresOf(runs); len(features) == 1 && features[0] != "" {
		parts = append(parts, shortFeatures(features[0])+" features")
	} else if len(features) > 1 {
		parts = append(parts, "features as in each label")
	}
	if lengths := lengthsOf(runs); len(lengths) == 1 {
		parts = append(parts, counted(lengths[0], "bit"))
	}
	parts = append(parts, protocolText(runs))
	return strings.Join(append(parts, splitsOf(lead), fmt.Sprint("seed ", lead.Seed)), " · ")
}

func splitsOf(run *experiments.Result) string {
	text := counted(run.Splits, string(sideOf(run))+" split")
	if run.Splits == 0 {
		text = string(sideOf(run)) + " splits"
	}
	if run.FirstSplit > 0 {
		text += fmt.Sprint(" from number ", run.FirstSplit)
	}
	return text
}
