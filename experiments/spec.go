package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/outside"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Side says which rows a run is scored on.
type Side string

// The sides. Both kinds of validation cut the training side of each split, and
// never see its test rows.
const (
	Test            Side = "test"
	Validation      Side = "validation"
	CrossValidation Side = "cross-validation" // 5-fold
)

// Spec describes one experiment. Only Data and Method are required.
type Spec struct {
	Data     string `json:"data" toml:"data"`                   // a name or a path
	Features string `json:"features" toml:"features,omitempty"` // descriptors, joined by +
	Method   string `json:"method" toml:"method"`
	Protocol string `json:"protocol" toml:"protocol,omitempty"`
	// The run covers Splits splits, from number FirstSplit on.
	Splits     int          `json:"splits" toml:"splits,omitempty"`
	FirstSplit int          `json:"first_split" toml:"first_split,omitempty"`
	Seed       uint64       `json:"seed" toml:"seed"`
	Side       Side         `json:"side" toml:"side,omitempty"`
	Params     algos.Params `json:"params" toml:"params,omitempty"`
	Options    algos.Params `json:"options" toml:"options,omitempty"` // the protocol's
	// GroundTruth is the path of lists of each query's matches, as Oxford and Paris have
	// them. It is empty if the data has its own, or finds them beside it.
	GroundTruth string `json:"ground_truth,omitempty" toml:"ground_truth,omitempty"`
	// TrainData names another set to train on. Data is then only scored.
	TrainData string `json:"train_data,omitempty" toml:"train_data,omitempty"`
	// Post names post-processing steps, joined by +. PostParams holds their
	// parameters, under names such as aqe.k.
	Post       string       `json:"post,omitempty" toml:"post,omitempty"`
	PostParams algos.Params `json:"post_params,omitempty" toml:"post_params,omitempty"`
	// Columns names the metrics that tables show, the main one first, if they are not
	// the protocol's. They are scored besides the usual ones, and are no part of the ID.
	Columns []string `json:"columns,omitempty" toml:"metrics,omitempty"`
	// Code is filled in for an outside method when the spec is planned.
	Code *Code `json:"code,omitempty" toml:"-"`
	// Elsewhere is the digest of the rankings that Runner.EvaluateSplits stored under the
	// name in Method. Without it, that name stands for the newest that fit the splits.
	Elsewhere string `json:"elsewhere,omitempty" toml:"elsewhere,omitempty"`

	// fromFirstRelease marks a spec read from a file of format 1, in which no features
	// meant the usual descriptor's first revision.
	fromFirstRelease bool
}

// Clone returns a copy whose maps are its own, and never nil.
func (s Spec) Clone() Spec {
	for _, values := range []*algos.Params{&s.Params, &s.Options, &s.PostParams} {
		own := algos.Params{}
		maps.Copy(own, *values)
		*values = own
	}
	s.Columns = slices.Clone(s.Columns)
	return s
}

// WithMethod returns the spec for another method. Parameters that were changed
// carry over to a variant of the same method, and to no other. An option at the
// old method's default goes to the new one's.
func (s Spec) WithMethod(name string) Spec {
	s.Method, name = outside.Absolute(s.Method, ""), outside.Absolute(name, "")
	from := s.Declared()
	to, _ := algos.Lookup(name)
	changed, _ := s.Changes()
	s = s.Clone()
	if s.Code = nil; s.Method == "" || cmp.Or(from.Name, s.Method) == cmp.Or(to.Name, name) {
		s.Method = name
		return s
	}
	old := s.DeclaredOptions()
	s.Method, s.Params, s.Elsewhere = name, algos.Params{}, ""
	for i, p := range s.DeclaredOptions() {
		if p.Default != old[i].Default && s.Options[p.Name] == old[i].Default {
			s.Options[p.Name] = p.Default
		}
	}
	for _, c := range changed {
		if p, err := algos.FindParam(to.Params, c.Param.Name); err == nil && family(from) == family(to) {
			s.Params[p.Name] = c.Value
		}
	}
	return s
}

// WithProtocol returns the spec under another protocol, with those of its
// options that this one has too. One at the old default goes to the new one.
func (s Spec) WithProtocol(name string) Spec {
	s = s.Clone()
	if s.Protocol != "" && s.Protocol != name {
		maps.DeleteFunc(s.Options, func(option string, value any) bool {
			p, err := algos.FindParam(ProtocolOptions(name), option)
			if old, unknown := algos.FindParam(ProtocolOptions(s.Protocol), option); err == nil && unknown == nil && old.Default != p.Default {
				return value == old.Default
			}
			return err != nil
		})
	}
	s.Protocol = name
	return s
}

func declares(declared []algos.Param, name string) bool {
	_, err := algos.FindParam(declared, name)
	return err == nil
}

// DeclaredOptions is ProtocolOptions with the defaults that the spec's method gets.
func (s Spec) DeclaredOptions() []algos.Param {
	return protocol.Named(s.Protocol).OptionsFor(s.Declared())
}

// Change is a setting that differs from its default.
type Change struct {
	Param algos.Param
	Value any
}

// Changes returns the method's parameters and the protocol's options that are
// not at their defaults, in their declared order.
func (s Spec) Changes() (params, options []Change) {
	return changes(s.Declared().Params, s.Params), changes(s.DeclaredOptions(), s.Options)
}

func changes(declared []algos.Param, values algos.Params) (changed []Change) {
	defaults, _ := algos.Complete(declared, nil)
	for _, p := range declared {
		if value, err := p.Parse(values[p.Name]); err == nil && value != defaults[p.Name] {
			changed = append(changed, Change{p, value})
		}
	}
	return changed
}

// Args returns the flags with which `ranklab run` makes this run again.
func (s Spec) Args() []string {
	args := []string{"--data", s.Data}
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(s.GroundTruth != "", "--ground-truth", s.GroundTruth)
	add(s.TrainData != "", "--train-data", s.TrainData)
	add(s.Features != "", "--features", s.Features)
	add(s.Method != "", "--method", s.Method)
	add(s.Protocol != "", "--protocol", s.Protocol)
	add(s.Splits > 0, "--splits", fmt.Sprint(s.Splits))
	add(s.FirstSplit > 0, "--first-split", fmt.Sprint(s.FirstSplit))
	args = append(args, "--seed", fmt.Sprint(s.Seed))
	add(s.Side == Validation, "--validate")
	add(s.Side == CrossValidation, "--cross-validate")
	add(s.Post != "", "--post", s.Post)
	add(len(s.Columns) > 0, "--metrics", strings.Join(s.Columns, ","))
	params, options := s.Changes()
	for _, c := range append(params, s.PostChanges()...) {
		args = append(args, "--set", c.Param.Name+"="+algos.FormatValue(c.Value))
	}
	for _, c := range options {
		args = append(args, "--set", optionPrefix+"."+c.Param.Name+"="+algos.FormatValue(c.Value))
	}
	return args
}

// checkRequest refuses what is wrong with a spec whatever its data holds.
func (s Spec) checkRequest() error {
	const maxSplits = 10000
	switch {
	case s.Data == "":
		return usage.Errorf("no data: give --data, such as demo-landmarks or demo-people")
	case s.Splits < 0 || s.FirstSplit < 0 || s.Splits > maxSplits || s.FirstSplit > maxSplits:
		return usage.Errorf("splits must lie between 1 and %d", maxSplits)
	case s.Seed > math.MaxInt64:
		return usage.Errorf("the seed must not exceed %d", int64(math.MaxInt64))
	}
	_, err := post.Parse(s.Post)
	return cmp.Or(err, oneOf("protocol", s.Protocol, Protocols()),
		oneOf("side", string(s.Side), []string{string(Test), string(Validation), string(CrossValidation)}))
}

// oneOf accepts a known name, or none.
func oneOf(kind, name string, known []string) error {
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	return suggest.Unknown(kind, name, known)
}

// Tunable lists the parameters that tuning varies: those that the method declares for
// it, unless the spec has changed them.
func (s Spec) Tunable() []algos.Tunable {
	changed, _ := s.Changes()
	return slices.DeleteFunc(slices.Clone(s.Declared().Tune), func(t algos.Tunable) bool {
		return slices.ContainsFunc(changed, func(c Change) bool { return c.Param.Name == t.Param })
	})
}
