package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// CheckSides finds a split whose sides spell their labels or cameras in different ways,
// so that a query would miss its true matches. It returns an error where that leaves
// no score a meaning, and otherwise warns.
func (d *Set) CheckSides() error {
	if len(d.Splits) == 0 {
		return nil
	}
	s := d.Splits[0]
	first, second, sides := s.Query, s.Gallery, "the queries and the gallery"
	if s.Query == nil {
		first, second, sides = s.Test, s.Train, "the test and the training rows"
	}
	a, b := d.spellings(first, d.classesOf, d.ClassNames), d.spellings(second, d.classesOf, d.ClassNames)
	if problem, certain := disagreement(a, b); problem != "" && certain && s.Query != nil {
		return fmt.Errorf("the labels of %s %s: label both sides alike", sides, problem)
	} else if problem != "" {
		d.Warn("the labels of %s %s: label both sides alike", sides, problem)
	}
	if d.Cameras != nil && s.Query != nil {
		cameraOf := func(row int) []int { return d.Cameras[row : row+1] }
		if problem, _ := disagreement(d.spellings(first, cameraOf, d.CameraNames), d.spellings(second, cameraOf, d.CameraNames)); problem != "" {
			d.Warn("the cameras of %s %s: name the cameras of both sides alike", sides, problem)
		}
	}
	return nil
}

// spelling is the distinct labels, or cameras, of a side.
type spelling struct {
	names   []string // sorted
	numbers []int    // sorted; nil unless all the names are whole numbers
	words   bool     // none of the names is a number
}

func (d *Set) spellings(rows []int, of func(row int) []int, names []string) (s spelling) {
	seen := map[string]bool{}
	for _, row := range rows {
		for _, k := range of(row) {
			seen[names[k]] = true
		}
	}
	delete(seen, JunkClass)
	s.names = slices.Sorted(maps.Keys(seen))
	for _, name := range s.names {
		if n, err := strconv.Atoi(name); err == nil {
			s.numbers = append(s.numbers, n)
		}
	}
	if s.words = s.numbers == nil; len(s.numbers) < len(s.names) {
		s.numbers = nil
	}
	slices.Sort(s.numbers)
	return s
}

// disagreement words how two sides spell one thing differently, or returns "".
func disagreement(a, b spelling) (problem string, certain bool) {
	switch {
	case len(a.names) == 0 || len(b.names) == 0:
		return "", false
	case a.words && b.numbers != nil || b.words && a.numbers != nil:
		return fmt.Sprintf("are names on one side and numbers on the other (%.40q and %.40q)", a.names[0], b.names[0]), true
	case isShifted(a.numbers, b.numbers):
		return fmt.Sprintf("seem to count from 0 on one side and from 1 on the other (%d to %d, and %d to %d)",
			a.numbers[0], slices.Max(a.numbers), b.numbers[0], slices.Max(b.numbers)), len(a.numbers) == len(b.numbers) && len(a.numbers) > 2
	}
	alike, count := map[string]string{}, 0
	for _, name := range b.names {
		alike[plainest(name)] = name
	}
	for _, name := range a.names {
		if _, same := slices.BinarySearch(b.names, name); !same && alike[plainest(name)] != "" {
			count++
			problem = fmt.Sprintf("differ only in spelling in %d cases, such as %+.40q and %+.40q", count, name, alike[plainest(name)])
		}
	}
	return problem, count == len(a.names)
}

// plainest spells a number without leading zeros or a fraction of zero, and a word by its likeness.
func plainest(name string) string {
	if value, err := strconv.ParseFloat(name, 64); err == nil && value < 1<<53 && value > -1<<53 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return likeness(name)
}

// isShifted reports whether the queries' numbers, which the gallery does not all have,
// would all be found there if one side counted from 0 where the other counts from 1.
func isShifted(queries, gallery []int) bool {
	within := func(shift int) bool {
		return !slices.ContainsFunc(queries, func(n int) bool {
			_, found := slices.BinarySearch(gallery, n+shift)
			return !found
		})
	}
	if len(queries) < 2 || len(gallery) < 2 || within(0) {
		return false
	}
	// People are numbered on from the training side's, so equal counts need no 0.
	exact := len(queries) == len(gallery) && len(queries) > 2
	return within(1) && (exact || queries[0] == 0) || within(-1) && (exact || gallery[0] == 0)
}
