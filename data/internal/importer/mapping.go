package importer

import (
	"errors"
	"fmt"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/naming"
)

// Roles mirrors data.Roles.
type Roles struct {
	Features string `toml:"features,omitempty"`
	Paths    string `toml:"paths,omitempty"`
	Labels   string `toml:"labels,omitempty"`
	Tags     string `toml:"tags,omitempty"`
	Cameras  string `toml:"cameras,omitempty"`
	Groups   string `toml:"groups,omitempty"`
	Names    string `toml:"names,omitempty"`
}

// entries returns the fields in the order of the roles of package naming.
func (r *Roles) entries() []*string {
	return []*string{&r.Features, &r.Paths, &r.Labels, &r.Tags, &r.Cameras, &r.Groups, &r.Names}
}

// Mapping mirrors data.Mapping, where the fields are explained.
type Mapping struct {
	Name string `toml:"name,omitempty"`
	File string `toml:"file,omitempty"`
	Roles
	Split      string   `toml:"split,omitempty"`
	Vocabulary string   `toml:"vocabulary,omitempty"`
	ClassNames string   `toml:"class_names,omitempty"`
	Neighbours string   `toml:"neighbours,omitempty"`
	Samples    string   `toml:"samples,omitempty"`
	Ignore     []string `toml:"ignore,omitempty"`
	Decimal    string   `toml:"decimal,omitempty"`
	Pattern    string   `toml:"pattern,omitempty"`

	GroundTruth string `toml:"ground_truth,omitempty"`
	Distractors string `toml:"distractors,omitempty"`
	Queries     string `toml:"queries,omitempty"`

	Protocol       string `toml:"protocol,omitempty"`
	TestIdentities int    `toml:"test_identities,omitempty"`

	Train   Roles `toml:"train,omitempty"`
	Test    Roles `toml:"test,omitempty"`
	Query   Roles `toml:"query,omitempty"`
	Gallery Roles `toml:"gallery,omitempty"`

	Splits SplitMapping  `toml:"splits,omitempty"`
	CUHK03 CUHK03Mapping `toml:"cuhk03,omitempty"`

	folder string // what the other files are relative to; by default the folder of File
}

// SplitMapping mirrors data.SplitMapping.
type SplitMapping struct {
	File    string `toml:"file,omitempty"`
	Train   string `toml:"train,omitempty"`
	Test    string `toml:"test,omitempty"`
	Query   string `toml:"query,omitempty"`
	Gallery string `toml:"gallery,omitempty"`
	Over    string `toml:"over,omitempty"`
	First   *int   `toml:"first,omitempty"`
}

// CUHK03Mapping mirrors data.CUHK03Mapping.
type CUHK03Mapping struct {
	Images string `toml:"images,omitempty"`
	Split  string `toml:"split,omitempty"`
}

// sides returns the roles in the order of the parts of package naming.
func (m *Mapping) sides() []*Roles {
	return []*Roles{&m.Roles, &m.Train, &m.Test, &m.Query, &m.Gallery}
}

// entry returns the field for a role of a part, or nil if there is none.
func (m *Mapping) entry(role naming.Role, part naming.Part) *string {
	switch {
	case part == naming.Validation:
		return nil
	case role < naming.Split:
		return m.sides()[part].entries()[role]
	case role == naming.RowNumbers:
		return []*string{nil, &m.Splits.Train, &m.Splits.Test, &m.Splits.Query, &m.Splits.Gallery}[part]
	}
	return map[naming.Role]*string{naming.Split: &m.Split, naming.Vocabulary: &m.Vocabulary,
		naming.ClassNames: &m.ClassNames, naming.Neighbours: &m.Neighbours}[role]
}

// references returns every field that may name a variable.
func (m *Mapping) references() []*string {
	all := []*string{&m.Split, &m.Vocabulary, &m.ClassNames, &m.Neighbours, &m.Splits.Train, &m.Splits.Test, &m.Splits.Query, &m.Splits.Gallery}
	for _, side := range m.sides() {
		all = append(all, side.entries()...)
	}
	return all
}

func (m *Mapping) uses(name string) bool {
	return slices.ContainsFunc(m.references(), func(entry *string) bool { return *entry == name })
}

// hasSamples reports whether features or pictures are mapped.
func (m *Mapping) hasSamples() bool {
	return slices.ContainsFunc(m.sides(), func(r *Roles) bool { return r.Features != "" || r.Paths != "" })
}

func (m *Mapping) validate() error {
	for _, setting := range []struct {
		name, value string
		allowed     []string
	}{
		{"samples", m.Samples, []string{"rows", "columns"}},
		{"decimal", m.Decimal, []string{".", ","}},
		{"protocol", m.Protocol, []string{"landmark", "single-shot", "multi-shot", "market", "leave-one-out", "revisited", "classic"}},
		{"queries", m.Queries, []string{dataset.Cropped, dataset.Whole}},
		{"splits.over", m.Splits.Over, []string{"rows", "identities"}},
		{"cuhk03.images", m.CUHK03.Images, []string{"labeled", "labelled", "detected"}},
		{"cuhk03.split", m.CUHK03.Split, []string{"classic", newProtocol}},
	} {
		if setting.value != "" && !slices.Contains(setting.allowed, setting.value) {
			return fmt.Errorf("%s is %q: choose from %q", setting.name, setting.value, setting.allowed)
		}
	}
	if first := m.Splits.First; first != nil && *first != 0 && *first != 1 {
		return fmt.Errorf("splits.first is %d: it must be 0 or 1", *first)
	}
	if m.Pattern != "" && (m.hasSamples() || m.Labels != "") {
		return errors.New("a pattern takes the pictures and labels from paths: leave out features, paths and labels, or the pattern")
	}
	if m.GroundTruth != "" && (m.Pattern+m.Split+m.Neighbours != "" || m.Splits != SplitMapping{}) {
		return errors.New("a ground truth gives the queries and their matches: leave out pattern, split, neighbours and [splits], or the ground truth")
	}
	if m.TestIdentities < 0 {
		return fmt.Errorf("test_identities is %d: it cannot be negative", m.TestIdentities)
	}
	return nil
}
