package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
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
func (r *reading) guessVariables(ctx context.Context, candidates []candidate) error {
	var doubts []string
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Rank, b.Rank)) })
	labelled := r.mapping.Labels != "" || slices.ContainsFunc(candidates, func(c candidate) bool { return c.Role == naming.Labels })
	chosen := map[*string]candidate{}
	for _, c := range candidates {
		switch {
		case c.Role == naming.Features && holdsText(c.Variable): // as FAll often lists files
			c.Role = naming.Names
		case c.Role == naming.LabelsOrTags && labelled:
			c.Role = naming.Tags
		case c.Role == naming.LabelsOrTags:
			if c.Role = naming.Labels; !r.unlabelled && !isSingleLabel(ctx, c.Variable) {
				doubts = append(doubts, fmt.Sprintf("%q is neither a vector nor one-hot, so it could be labels or tags", c.Name))
			}
		}
		entry := r.mapping.entry(c.Role, c.Part)
		switch earlier, taken := chosen[entry]; {
		case entry == nil || r.mapping.uses(c.Name):
		case taken && earlier.Meaning == c.Meaning:
			doubts = append(doubts, fmt.Sprintf("%q and %q are named for the same thing", earlier.Name, c.Name))
		case *entry == "":
			*entry, chosen[entry] = c.Name, c
		}
	}
	r.dropIdleSides()
	if lacking := r.lacking(); lacking != "" {
		r.guessByShape()
		if !r.unlabelled || len(slices.DeleteFunc(slices.Clone(r.main.variables), isNotMatrix)) > 1 || !r.mapping.hasSamples() {
			doubts = append(doubts, lacking)
		}
	}
	if doubts != nil {
		return r.ask("%s", doubts[0])
	}
	r.noteUnused()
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

// dropIdleSides keeps either the whole set or its sides, and of those only the ones
// that have samples.
func (r *reading) dropIdleSides() {
	m := &r.mapping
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

// lacking says what a set cannot do without, or returns "".
func (r *reading) lacking() string {
	m := &r.mapping
	switch {
	case !m.hasSamples() && isSplitFile(r.main):
		return "it holds splits but no features: import them with file under [splits] in the dataset.toml of the set that they divide"
	case !m.hasSamples():
		return "the names do not tell which variable holds the features"
	case r.unlabelled || m.Neighbours != "":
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
func (r *reading) guessByShape() {
	m := &r.mapping
	var all []*array.Variable
	for _, shown := range listing(r.main.variables) {
		if v, _ := array.Find(r.main.variables, shown.Name); v != nil {
			all = append(all, v)
		}
	}
	features, _ := array.Find(r.main.variables, m.Features) // nil if it is not there
	if !m.hasSamples() {
		for _, v := range all {
			usable := !isNotMatrix(v) || len(all) == 1 && v.CheckMatrix() == nil
			if usable && !m.uses(v.Name) && (features == nil || v.Len() > features.Len()) {
				features, m.Features = v, v.Name
			}
		}
	}
	for _, v := range all {
		if features != nil && !r.unlabelled && m.Labels == "" && !m.uses(v.Name) && v.Kind != array.Unreadable &&
			v.IsVector() && v.Len() > 1 && slices.Contains(features.Shape, v.Len()) {
			m.Labels = v.Name
		}
	}
}

func (r *reading) noteUnused() {
	var unused []string
	for _, v := range r.main.variables {
		if !r.mapping.uses(v.Name) && !slices.Contains(ownVariables, v.Name) {
			unused = append(unused, v.Name)
		}
	}
	if unused != nil {
		r.note("not used: %s", array.Listed(unused))
	}
}

// guessColumns is guessVariables for a table.
func (r *reading) guessColumns(ctx context.Context) error {
	m := &r.mapping
	var candidates []candidate
	for _, v := range r.main.variables {
		if role, ok := naming.Column(v.Name); ok && !m.uses(v.Name) && !slices.Contains(m.Ignore, v.Name) {
			meaning, _ := naming.Parse(v.Name)
			candidates = append(candidates, candidate{v, naming.Meaning{Role: role, Rank: meaning.Rank}})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, c := range candidates {
		if entry := m.entry(c.Role, naming.Whole); *entry == "" {
			*entry = c.Name
			continue
		}
		m.Ignore = append(m.Ignore, c.Name)
		r.note("column %q is not used, since %q has that role", c.Name, *m.entry(c.Role, naming.Whole))
	}
	if err := r.guessSamples(ctx); err != nil {
		return err
	}
	switch {
	case !m.hasSamples():
		return r.ask("it has neither columns of numbers nor a column named path that lists pictures")
	case m.Labels == "" && !r.unlabelled:
		m.Labels = r.likeliestLabels(ctx)
		return r.ask("it has no column named label, or that column is empty")
	}
	return nil
}

// guessSamples decides whether a table lists pictures or features.
func (r *reading) guessSamples(ctx context.Context) error {
	m := &r.mapping
	if m.Paths == "" && m.Names != "" && !r.unlabelled {
		if names, err := r.strings(ctx, m.Names); err == nil && picture.HasEnding(names[0]) && exists(within(folderOf(m.File), names[0])) {
			m.Paths, m.Names = m.Names, ""
		}
	}
	notes := len(r.Notes)
	numbers, err := r.numbersOf(r.main, "*")
	r.Notes = r.Notes[:notes] // they are made again if the numbers are used
	const fewestFeatures = 8  // fewer numbers beside a path are sizes, dates and the like
	switch {
	case errors.Is(err, table.ErrNoNumbers):
	case m.Paths == "" || r.unlabelled:
		m.Features = "*"
	case err != nil:
		r.note("its other columns are not used: %v", err)
	case numbers.Shape[1] >= fewestFeatures || !r.listsPictures(ctx):
		m.Features = "*"
		r.note("its %d columns of numbers are the features; --features describes the pictures instead", numbers.Shape[1])
	default:
		r.note(`its columns of numbers are not used, since it lists pictures; features = "*" in a dataset.toml uses them`)
	}
	return nil
}

func (r *reading) listsPictures(ctx context.Context) bool {
	paths, err := r.strings(ctx, r.mapping.Paths)
	return err == nil && exists(within(folderOf(r.mapping.File), paths[0]))
}

// likeliestLabels returns the first or last free column whose values repeat.
func (r *reading) likeliestLabels(ctx context.Context) string {
	columns := r.main.variables
	for _, v := range []*array.Variable{columns[len(columns)-1], columns[0], columns[min(1, len(columns)-1)]} {
		texts, err := v.Strings(ctx)
		if _, classes := byFirstAppearance(texts); err == nil && !r.mapping.uses(v.Name) && 2*len(classes) <= len(texts) &&
			(v.Type == "text" || !strings.ContainsAny(strings.Join(classes, ""), ".,")) {
			return v.Name
		}
	}
	return ""
}
