package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// candidate is a variable whose name has a meaning.
type candidate struct {
	*array.Variable
	naming.Meaning
}

func meaningsOf(variables []*array.Variable) (candidates []candidate) {
	for _, v := range variables {
		if meaning, ok := naming.Parse(v.Name); ok {
			candidates = append(candidates, candidate{v, meaning})
		}
	}
	return candidates
}

// guessVariables fills what the mapping leaves open from the variables' names, or
// asks if they do not tell.
func guessVariables(ctx context.Context, src *source, candidates []candidate) error {
	var doubts []string
	if src.truth != nil {
		candidates = benchmarkRoles(src, candidates)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Rank, b.Rank)) })
	labelled := src.Labels != "" || slices.ContainsFunc(candidates, func(c candidate) bool { return c.Role == naming.Labels })
	chosen := map[*string]candidate{}
	for _, c := range candidates {
		switch {
		case c.Role == naming.Features && holdsText(c.Variable): // "FAll" is as often a list of files as a matrix of features
			c.Role = naming.Names
		case c.Role == naming.LabelsOrTags && labelled:
			c.Role = naming.Tags
		case c.Role == naming.LabelsOrTags:
			if c.Role = naming.Labels; !src.featuresOnly && !isSingleLabel(ctx, c.Variable) {
				doubts = append(doubts, fmt.Sprintf("%q is neither a vector nor one-hot, so it could be labels or tags", c.Name))
			}
		}
		entry := src.entry(c.Role, c.Part)
		switch earlier, taken := chosen[entry]; {
		case entry == nil || src.uses(c.Name):
		case taken && earlier.Meaning == c.Meaning:
			doubts = append(doubts, fmt.Sprintf("%q and %q are named for the same thing", earlier.Name, c.Name))
		case *entry == "":
			*entry, chosen[entry] = c.Name, c
		}
	}
	dropIdleSides(&src.Mapping)
	if reason := lacking(src); reason != "" {
		guessByShape(src)
		// The guess stands without asking only if features alone are wanted, and there is one matrix.
		if !src.featuresOnly || len(slices.DeleteFunc(slices.Clone(src.main.Variables), isNotMatrix)) > 1 || !src.hasSamples() {
			doubts = append(doubts, reason)
		}
	}
	if doubts != nil {
		return src.ask("%s", doubts[0])
	}
	tellOfUnused(src, candidates)
	return nil
}

func holdsText(v *array.Variable) bool {
	if v.Kind == array.Cell {
		cells, _ := v.Children() // what is wrong is said if the variable is used
		return len(cells) > 0 && cells[0].Kind == array.Text
	}
	return v.Kind == array.Text
}

// isSingleLabel reports whether a variable is a vector, or has one 1 for each sample.
func isSingleLabel(ctx context.Context, v *array.Variable) bool {
	if v.IsVector() || v.CheckMatrix() != nil {
		return true
	}
	s, err := v.SparseRows(ctx, array.ByRows)
	if err != nil {
		return true // and reading it as labels gives the cause
	}
	if slices.ContainsFunc(s.Value, func(value float32) bool { return value != 1 }) {
		return false
	}
	onePerRow := len(s.Index) == s.Rows && len(slices.Compact(slices.Clone(s.Start))) == s.Rows+1
	return onePerRow || len(s.Index) == s.Cols && len(slices.Compact(slices.Sorted(slices.Values(s.Index)))) == s.Cols
}

// dropIdleSides settles a file that has variables both for the whole set and for its
// sides. The whole is kept, unless it lacks samples, or lacks labels that a side has.
// Sides without samples go too, and neighbours if there are labels.
func dropIdleSides(m *Mapping) {
	if !m.hasSamples() {
		return
	}
	whole := m.Features != "" || m.Paths != ""
	divided := !whole || m.Labels == "" && slices.ContainsFunc(m.sides()[1:], func(side *Roles) bool { return side.Features != "" && side.Labels != "" })
	for part, side := range m.sides() {
		if (part > 0) != divided || side.Features == "" && side.Paths == "" {
			*side = Roles{}
		}
	}
	if slices.ContainsFunc(m.sides(), func(side *Roles) bool { return side.Labels != "" }) {
		m.Neighbours = ""
	}
}

// lacking words what the mapping still needs to make a set, or returns "".
func lacking(src *source) string {
	m := &src.Mapping
	switch {
	case !m.hasSamples() && isSplitFile(src.main):
		return "it holds splits but no features: import them with file under [splits] in the dataset.toml of the set that they divide"
	case !m.hasSamples():
		return "the names do not tell which variable holds the features"
	case src.featuresOnly || m.Neighbours != "":
		return ""
	}
	for _, side := range m.sides() {
		if *side != (Roles{}) && side.Labels == "" {
			return fmt.Sprintf("the names do not tell where the labels of %q are", cmp.Or(side.Features, side.Paths))
		}
	}
	return ""
}

func isNotMatrix(v *array.Variable) bool { return v.CheckMatrix() != nil || v.IsVector() }

// guessByShape takes the largest matrix for features, and a vector of its length
// for labels.
func guessByShape(src *source) {
	m := &src.Mapping
	var all []*array.Variable
	for _, shown := range listing(src.main.Variables) {
		if v, _ := array.Find(src.main.Variables, shown.Name); v != nil {
			all = append(all, v)
		}
	}
	features, _ := array.Find(src.main.Variables, m.Features) // nil if it is not there
	if !m.hasSamples() {
		for _, v := range all {
			usable := !isNotMatrix(v) || len(all) == 1 && v.CheckMatrix() == nil
			if usable && !m.uses(v.Name) && (features == nil || v.Len() > features.Len()) {
				features, m.Features = v, v.Name
			}
		}
	}
	for _, v := range all {
		if features != nil && !src.featuresOnly && m.Labels == "" && !m.uses(v.Name) && v.Kind != array.Unreadable &&
			v.IsVector() && v.Len() > 1 && slices.Contains(features.Shape, v.Len()) {
			m.Labels = v.Name
		}
	}
}
