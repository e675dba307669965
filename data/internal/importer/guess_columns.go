package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/table"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
)

// guessColumns fills what the mapping leaves open from the names of a table's
// columns, or asks if they do not tell.
func guessColumns(ctx context.Context, src *source) error {
	m := &src.Mapping
	var candidates []candidate
	for _, v := range src.main.Variables {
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
		src.Note("column %q is not used, since %q has that role", c.Name, *m.entry(c.Role, naming.Whole))
	}
	if err := guessSamples(ctx, src); err != nil {
		return err
	}
	switch {
	case !m.hasSamples():
		return src.ask("it has neither columns of numbers nor a column named path that lists pictures")
	case m.Labels == "" && !src.featuresOnly:
		m.Labels = likeliestLabels(ctx, src)
		return src.ask("it has no column named label, or that column is empty")
	}
	warnOfIdleColumns(src)
	return nil
}

// guessSamples decides whether a table lists pictures or features.
func guessSamples(ctx context.Context, src *source) error {
	m := &src.Mapping
	if m.Paths == "" && m.Names != "" && !src.featuresOnly {
		if names, err := src.strings(ctx, m.Names); err == nil && picture.HasEnding(names[0]) && disk.Exists(disk.Within(disk.FolderOf(m.File), names[0])) {
			m.Paths, m.Names = m.Names, ""
		}
	}
	log := *src.Log
	numbers, err := numbersOf(ctx, src, src.main, "*")
	*src.Log = log // its remarks are made again if the numbers are used
	switch {
	case errors.Is(err, table.ErrNoNumbers):
	case m.Paths == "" || src.featuresOnly:
		m.Features = "*"
	case err != nil:
		src.Note("its other columns are not used: %v", err)
	case len(numbers.Shape) < 2 || numbers.Shape[1] >= table.FewestFeatures || !listsPictures(ctx, src):
		m.Features = "*"
		src.Note("its numbers are the features; --features describes the pictures instead")
	default:
		src.Note(`its columns of numbers are not used, since it lists pictures; features = "*" in a dataset.toml uses them`)
	}
	return nil
}

func listsPictures(ctx context.Context, src *source) bool {
	paths, err := src.strings(ctx, src.Paths)
	return err == nil && disk.Exists(disk.Within(disk.FolderOf(src.File), paths[0]))
}

// numbersOf gathers the numbers in those columns of a table that match the pattern and
// have no other role.
func numbersOf(ctx context.Context, src *source, f *format.File, pattern string) (*array.Variable, error) {
	inUse := src.columnsInUse(f.Path)
	var patterns []string // such as "f*", whose columns "*" must leave to them
	for _, entry := range src.references() {
		other := *entry
		if name, column := splitReference(other); column != "" && disk.Within(src.folder, name) == f.Path {
			other = column
		}
		if pattern == "*" && other != "*" && strings.Contains(other, "*") {
			patterns = append(patterns, other)
		}
	}
	selection := table.Selection{Pattern: pattern, Decimal: src.Decimal, ForFeatures: func(column string) bool {
		meaning, _, meant := naming.Prefixed(column)
		return meant && meaning.Role == naming.Features && meaning.Part == naming.Whole
	}}
	selection.Taken = func(column string) bool {
		if inUse(column) || slices.ContainsFunc(patterns, func(p string) bool { return table.Matches(p, column) }) {
			return true
		}
		hasRole := isUsualColumn(column)
		if hasRole {
			src.Note("column %q is not used: its name is not a feature's, and the mapping gives it no role", column)
		}
		return hasRole
	}
	if pattern == "*" && f == src.main {
		selection.Labels = labelColumn(ctx, src)
	}
	found, err := f.Table.Numbers(ctx, selection)
	src.tell(found.Notes, found.Warnings)
	return found.Variable, err
}

// labelColumn returns the label of each row of the main table, with "" for none, or nil.
func labelColumn(ctx context.Context, src *source) []string {
	i := slices.IndexFunc(src.main.Variables, func(v *array.Variable) bool { return strings.EqualFold(v.Name, src.Labels) })
	if i < 0 || src.main.Variables[i].Kind != array.Text {
		return nil
	}
	labels, _ := src.main.Variables[i].Strings(ctx) // what is wrong is said when the labels are read
	return dataset.Gathered(linalg.Counting(0, len(labels)), func(row int) string {
		if dataset.MeansNone(labels[row]) {
			return ""
		}
		return labels[row]
	})
}

// likeliestLabels returns the last, first or second column, if it has no role yet
// and its values repeat as labels do. It is only offered as a guess.
func likeliestLabels(ctx context.Context, src *source) string {
	columns := src.main.Variables
	for _, v := range []*array.Variable{columns[len(columns)-1], columns[0], columns[min(1, len(columns)-1)]} {
		texts, err := v.Strings(ctx)
		if _, classes := dataset.ByFirstAppearance(texts); err == nil && !src.uses(v.Name) && 2*len(classes) <= len(texts) &&
			(v.Type == "text" || !strings.ContainsAny(strings.Join(classes, ""), ".,")) {
			return v.Name
		}
	}
	return ""
}
