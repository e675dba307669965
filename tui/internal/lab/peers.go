package lab

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/editor"
)

// Peer is a run as it is shown beside others.
type Peer struct {
	*experiments.Result
	// Role is "this run", "pinned" or "earlier", and Setting what sets the run
	// apart from the others.
	Role, Setting string
	// Style is the style of its curves.
	Style int
}

// The roles.
const (
	ThisRun    = "this run"
	PinnedRun  = "pinned"
	EarlierRun = "earlier"
)

// Title names the run in a legend or a table.
func (p Peer) Title() string {
	if p.Role == EarlierRun && p.Setting != "" {
		return p.Setting
	}
	return look.Dotted(p.Role, p.Setting)
}

// Peers returns the current run, and then the pinned and earlier ones that may
// stand beside it: at most so many in all.
func (r *Runs) Peers(most int) []Peer {
	if r.Current == nil {
		return nil
	}
	peers := []Peer{{Result: r.Current, Role: ThisRun}}
	if r.Pinned != nil && r.Pinned.ID != r.Current.ID && report.Mismatch(r.Current, r.Pinned) == "" {
		peers = append(peers, Peer{Result: r.Pinned, Role: PinnedRun, Style: 1})
	}
	style := 2
	for _, run := range r.Earlier {
		if len(peers) < most && !r.IsPinned(run.ID) && report.Mismatch(r.Current, run) == "" {
			peers, style = append(peers, Peer{Result: run, Role: EarlierRun, Style: style}), style+1
		}
	}
	var specs []experiments.Spec
	for _, peer := range peers {
		specs = append(specs, peer.Spec)
	}
	differences := Differences(specs...)
	for i := range peers {
		var words []string
		for _, d := range differences {
			words = append(words, d.Phrase(i))
		}
		peers[i].Setting = cmp.Or(peers[i].Name, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return peers
}

// Difference is a setting on which some runs disagree.
type Difference struct {
	Name   string
	Values []string // one per run; "" where the run has no such setting
	bare   bool     // the value speaks for itself
}

// Phrase words one run's value.
func (d Difference) Phrase(run int) string {
	if d.bare || d.Values[run] == "" {
		return d.Values[run]
	}
	return d.Name + "=" + d.Values[run]
}

// Differences lists the settings on which specs disagree. Parameters are compared
// within a method's family only, since a name means different things to others.
func Differences(specs ...experiments.Spec) []Difference {
	var all []Difference
	place := map[string]int{}
	for i, spec := range specs {
		note := func(owner, name, value string, bare bool) {
			if _, known := place[owner+name]; !known {
				place[owner+name], all = len(all), append(all, Difference{name, make([]string, len(specs)), bare})
			}
			all[place[owner+name]].Values[i] = value
		}
		method := spec.Declared()
		note("", "data", DataName(spec), true)
		note("", "method", report.MarkedMethod(spec), true)
		if spec.Code != nil {
			note(Family(spec.Method), "version", fmt.Sprintf("%.4s", spec.Code.Digest), false)
		}
		for _, p := range method.Params {
			owner := cmp.Or(method.VariantOf, method.Name)
			if p.Common {
				owner = ""
			}
			note(owner, p.Label(), editor.Show(spec.Params[p.Name]), false)
		}
		note("", "steps", cmp.Or(stepsPhrase(spec), "no steps"), true)
		for _, p := range spec.DeclaredPostParams() {
			note("steps", p.Name, editor.Show(spec.PostParams[p.Name]), false)
		}
		note("", "training set", "trained on "+cmp.Or(trainingSetName(spec), sameSet), true)
		note("", "features", spec.Features, true)
		note("", "protocol", spec.Protocol, true)
		for _, p := range experiments.ProtocolOptions(spec.Protocol) {
			note("protocol", p.Name, editor.Show(spec.Options[p.Name]), false)
		}
		note("", "side", string(spec.Side), true)
		note("", "splits", fmt.Sprint(spec.Splits), false)
		note("", "first split", fmt.Sprint(spec.FirstSplit+1), false)
		note("", "seed", fmt.Sprint(spec.Seed), false)
	}
	return slices.DeleteFunc(all, func(d Difference) bool {
		given := slices.DeleteFunc(slices.Clone(d.Values), func(value string) bool { return value == "" })
		return len(slices.Compact(given)) < 2
	})
}

// DataName shortens a spec's data to its name or its file's.
func DataName(spec experiments.Spec) string {
	if folder, file := filepath.Split(spec.Data); file == "dataset.toml" {
		return filepath.Base(folder)
	}
	return filepath.Base(spec.Data)
}

// Protocol words how a run is scored.
func Protocol(spec experiments.Spec) string {
	return look.Dotted(spec.Protocol, look.Count(spec.Splits, string(spec.Side)+" split"), fmt.Sprint("seed ", spec.Seed))
}

// Setting words how a spec departs from the defaults, or returns "" if it does not.
func Setting(spec experiments.Spec) string {
	params, options := spec.Changes()
	var words []string
	for _, c := range slices.Concat(params, spec.PostChanges(), options) {
		words = append(words, c.Param.Label()+"="+editor.Show(c.Value))
	}
	return strings.Join(words, " ")
}
