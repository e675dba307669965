package all

import (
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
)

func TestDeclarationsAreComplete(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		if m.Name != strings.ToLower(m.Name) || slices.Contains([]string{m.Title, m.Summary, m.Group, string(m.Task), string(m.Origin)}, "") || m.Revision < 1 {
			t.Error("it needs a lower-case name, a title, summary, group, task, origin and revision")
		}
		if m.Citation == "" && m.Task != algos.AnyTask && m.Origin != algos.Original {
			t.Error("it has no citation")
		}
		for _, alias := range m.Aliases {
			if found, _ := algos.Lookup(alias); found.Name != m.Name {
				t.Errorf("the alias %s leads to %q", alias, found.Name)
			}
		}
		if _, err := algos.Lookup(m.VariantOf); m.VariantOf != "" && err != nil {
			t.Error(err)
		}
		if _, err := algos.FindParam(m.Params, "bits"); (err == nil) != (m.Task == algos.Hashing) {
			t.Error("hashing methods, and no others, have bits")
		}
		for _, p := range m.Params {
			checkParam(t, m, p)
		}
		checkTuning(t, m)
		for _, preset := range m.Presets {
			if _, err := algos.Complete(m.Params, preset.Values); err != nil || preset.Name == "" || preset.Help == "" {
				t.Errorf("the preset %q needs a name, help and valid values (%v)", preset.Name, err)
			}
		}
	})
}

func checkTuning(t *testing.T, m algos.Method) {
	own := slices.DeleteFunc(slices.Clone(m.Params), func(p algos.Param) bool { return p.Name == "bits" || p.Name == "asymmetric" })
	if m.Task != algos.AnyTask && (len(m.Tune) < min(2, len(own)) || len(m.Tune) > 3) {
		t.Errorf("it tunes %d of its %d parameters, not the two or three that matter", len(m.Tune), len(own))
	}
	for _, tunable := range m.Tune {
		p, _ := algos.FindParam(m.Params, tunable.Param) // Register has found it
		if numeric := p.Type == algos.Int || p.Type == algos.Float; numeric && (tunable.Min < p.Min || tunable.Min >= tunable.Max || tunable.Max > p.Max) {
			t.Errorf("%s is tuned from %g to %g, and takes %s", p.Name, tunable.Min, tunable.Max, p.Range())
		}
	}
}

func checkParam(t *testing.T, m algos.Method, p algos.Param) {
	if !strings.HasSuffix(p.Help, ".") {
		t.Errorf("the help of %s is not a sentence", p.Name)
	}
	numeric := p.Type == algos.Int || p.Type == algos.Float
	if numeric && (p.Min >= p.Max || p.Log && p.Min < 0) || p.Type == algos.Choice && len(p.Choices) < 2 {
		t.Errorf("%s takes %s", p.Name, p.Range())
	}
	if _, err := p.Parse(p.Paper); p.Paper != nil && err != nil {
		t.Errorf("the paper's value: %v", err)
	}
	for _, name := range []string{p.Name, p.Label()} {
		if found, _ := algos.FindParam(m.Params, name); found.Help != p.Help {
			t.Errorf("%s leads to %s, not to %s", name, found.Name, p.Name)
		}
	}
}
