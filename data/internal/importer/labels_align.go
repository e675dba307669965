package importer

import (
	"fmt"
	"slices"
	"strconv"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
)

// firstOf returns the index of the first of the parts that a side is, or -1.
func firstOf(sides []side, parts ...naming.Part) int {
	for _, part := range parts {
		if i := slices.IndexFunc(sides, func(s side) bool { return s.part == part }); i >= 0 {
			return i
		}
	}
	return -1
}

// matchedSides returns the side whose rows are searched for and the side that they are
// searched in, or -1 for one that is missing.
func matchedSides(sides []side) (queries, gallery int) {
	if queries = firstOf(sides, naming.Query); queries >= 0 {
		return queries, firstOf(sides, naming.Gallery, naming.Test, naming.Train)
	}
	return firstOf(sides, naming.Test), firstOf(sides, naming.Gallery, naming.Train)
}

// alignLabels sees to it that a column of a matrix of labels means the same class as on
// the side that it is matched with.
func alignLabels(log *dataset.Log, read []sideLabels) error {
	q, g := matchedSides(dataset.Gathered(linalg.Counting(0, len(read)), func(i int) side { return read[i].side }))
	if q < 0 || g < 0 || read[q].width == read[g].width {
		return nil
	}
	hot, other := read[q], read[g]
	if hot.width == 0 {
		hot, other = other, hot
	}
	if other.width > 0 {
		log.Warn("%q has %d columns and %q has %d, so a column may not be the same class in both: encode both sides with one list of classes",
			hot.name(), hot.width, other.name(), other.width)
		return nil
	}
	classes, err := classesOfColumns(log, hot, other)
	for _, l := range read {
		for i := 0; i < len(l.lists) && l.width == hot.width && err == nil; i++ {
			for k, column := range l.lists[i] {
				n, _ := strconv.Atoi(column) // hotLabels wrote it
				l.lists[i][k] = classes[n]
			}
		}
	}
	return err
}

// classesOfColumns returns the label, as the other side spells it, of each column.
func classesOfColumns(log *dataset.Log, hot, other sideLabels) ([]string, error) {
	_, names := dataset.InSortedOrder(slices.DeleteFunc(slices.Concat(other.lists...), func(label string) bool {
		return label == dataset.JunkClass || dataset.MeansNone(label)
	}))
	fromZero := dataset.Gathered(linalg.Counting(0, hot.width+1), strconv.Itoa)
	within := func(classes []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(classes, name) })
	}
	switch zero, one := within(fromZero[:hot.width]), within(fromZero[1:]); {
	case zero && !one:
		return fromZero, nil
	case one && !zero:
		log.Note("the columns of %q are the classes 1 to %d, as %q counts from 1", hot.name(), hot.width, other.name())
		return fromZero[1:], nil
	case zero:
		log.Warn("the %d columns of %q are taken for the classes of %q counted from 0, though they might count from 1: label both sides in one form", hot.width, hot.name(), other.name())
		return fromZero, nil
	case len(names) == hot.width:
		log.Warn("the %d columns of %q are taken for the classes of %q in sorted order: label both sides in one form", hot.width, hot.name(), other.name())
		return names, nil
	}
	return nil, fmt.Errorf("%q has a column for each of %d classes, and it is not clear which of the %d labels in %q they are: label both sides in one form",
		hot.name(), hot.width, len(names), other.name())
}
