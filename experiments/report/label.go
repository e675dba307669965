package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/outside"
)

// Labels returns a distinct label for each run: the name that the user gave it,
// its method, and the settings in which it differs from that method's other runs.
func Labels(runs []*experiments.Result) []string { return labelsOfRuns(runs, true) }

func labelsOfRuns(runs []*experiments.Result, named bool) []string {
	labels, severalLengths := settingLabels(runs), len(lengthsOf(runs)) > 1
	for i, run := range runs {
		if bits := bitsOf(run); severalLengths && bits > 0 {
			labels[i] += ", " + counted(bits, "bit")
		}
		if named && run.Name != "" && run.Name != run.Method {
			labels[i] = run.Name + " (" + labels[i] + ")"
		}
	}
	return distinct(runs, labels, func(*experiments.Result) int { return 0 })
}

// settingLabels is Labels without the names and the code lengths.
func settingLabels(runs []*experiments.Result) []string {
	varied, severalFeatures := variedParams(runs), len(featuresOf(runs)) > 1
	labels := make([]string, len(runs))
	for i, run := range runs {
		words, params := []string{MarkedMethod(run.Spec)}, paramsOf(run)
		if isTuned(run) {
			words = append(words, "tuned")
		} else {
			for _, p := range varied[run.Method] {
				if value, has := params[p.Name]; has { // another version of an outside method may lack it
					words = append(words, p.Label()+"="+algos.FormatValue(value))
				}
			}
		}
		if words = append(words, setupWords(run, runs)...); severalFeatures && run.Features != "" {
			words = append(words, "on", shortFeatures(run.Features))
		} else if severalFeatures && run.Fingerprint != "" {
			words = append(words, "on the set's own")
		}
		labels[i] = strings.Join(words, " ")
	}
	return labels
}

// variedParams returns, per method, the parameters other than the code length
// in which its runs differ.
func variedParams(runs []*experiments.Result) map[string][]algos.Param {
	settings := map[string][]algos.Params{}
	for _, run := range runs {
		if !isTuned(run) {
			settings[run.Method] = append(settings[run.Method], paramsOf(run))
		}
	}
	varied := map[string][]algos.Param{}
	for name, all := range settings {
		method, err := algos.Lookup(name)
		if err != nil {
			for _, param := range slices.Sorted(maps.Keys(all[0])) {
				method.Params = append(method.Params, algos.Param{Name: param})
			}
		}
		for _, p := range method.Params {
			first := algos.FormatValue(all[0][p.Name])
			if p.Name != bitsParam && slices.ContainsFunc(all, func(other algos.Params) bool { return algos.FormatValue(other[p.Name]) != first }) {
				varied[name] = append(varied[name], p)
			}
		}
	}
	return varied
}

// distinct adds the run's ID to labels that would still share a place.
func distinct(runs []*experiments.Result, labels []string, column func(*experiments.Result) int) []string {
	type place struct {
		label  string
		column int
	}
	uses := map[place]int{}
	for i, run := range runs {
		uses[place{labels[i], column(run)}]++
	}
	for i, run := range runs {
		if uses[place{labels[i], column(run)}] > 1 && run.ID != "" {
			labels[i] += " #" + run.ID[:min(6, len(run.ID))]
		}
	}
	return labels
}

// sharedSettings words the changed parameters that all runs of a method have.
func sharedSettings(runs []*experiments.Result) (notes []string) {
	varied := variedParams(runs)
	inRows, _ := pairTuned(runs)
	var settings, seen []string
	methods := map[string][]string{} // by setting
	for _, run := range runs {
		if note := tunedNote(run, slices.Contains(inRows, run), len(lengthsOf(runs)) > 1); note != "" {
			notes = append(notes, note)
		}
		if isTuned(run) || slices.Contains(seen, run.Method) {
			continue
		}
		seen = append(seen, run.Method)
		changed, _ := run.Changes()
		var words []string
		for _, c := range changed {
			if c.Param.Name != bitsParam && !slices.ContainsFunc(varied[run.Method], func(p algos.Param) bool { return p.Name == c.Param.Name }) {
				words = append(words, c.Param.Label()+"="+algos.FormatValue(c.Value))
			}
		}
		if setting := strings.Join(words, ", "); setting != "" {
			if methods[setting] == nil {
				settings = append(settings, setting)
			}
			methods[setting] = append(methods[setting], outside.Short(run.Method))
		}
	}
	for _, setting := range settings {
		notes = append(notes, strings.Join(methods[setting], ", ")+": "+setting+".")
	}
	return notes
}

// folders matches those of a path, and stops short of options such as layer=fire9/concat_1.
var folders = regexp.MustCompile(`:[^+=]*[/\\]`)

// usualSpellings maps the built-in descriptors, spelt in full at their usual
// settings, to their names.
var usualSpellings = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, name := range []string{"lomo", "lomo-v1", "chl", "gog", "scsp-cues", "pixels"} {
		if found, err := data.Descriptors(name); err == nil { // these read no file
			names[found[0].Spec] = name
		}
	}
	return names
})

// shortFeatures leaves folders and usual settings out of a features spec.
func shortFeatures(features string) string {
	terms := strings.Split(folders.ReplaceAllString(features, ":"), "+")
	for i, term := range terms {
		terms[i] = cmp.Or(usualSpellings()[term], term)
	}
	return strings.Join(terms, "+")
}

// groupLabels labels results, which are in the order of their groups, as each
// one's table does.
func groupLabels(results []*experiments.Result) (labels []string) {
	for _, runs := range groups(results) {
		labels = append(labels, Labels(runs)...)
	}
	return labels
}
