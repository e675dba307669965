package protocol

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/internal/linalg"
)

// Some rows belong to no class. The label −1 marks a row without a label or, in
// camera data, a failed detection (junk). Market-1501 and MARS give the number 0 to
// strangers, each of whom is someone else. Such a row is never a query or a match.

// junkClass returns the class that is labelled −1, or −1 if there is none.
func junkClass(d *data.Dataset) int { return slices.Index(d.ClassNames, "-1") }

func strangerClass(d *data.Dataset) int {
	if d.Layout != "market1501" && d.Layout != "mars" {
		return -1
	}
	return slices.IndexFunc(d.ClassNames, func(name string) bool { return strings.Trim(name, "0") == "" })
}

// unclassed returns the test for a row that belongs to no class.
func unclassed(d *data.Dataset) func(row int) bool {
	junk, strangers := junkClass(d), strangerClass(d)
	return func(row int) bool { return d.LabelSets == nil && (d.Labels[row] == junk || d.Labels[row] == strangers) }
}

// Classed returns the rows that belong to a class.
func Classed(d *data.Dataset, rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), unclassed(d))
}

// distractors returns the rows without a class that stay in the gallery, which is
// all but the junk under a protocol for unseen classes.
func (p Protocol) distractors(rows []int) []int {
	rows, junk := filter(rows, unclassed(p.Data)), junkClass(p.Data)
	if p.Data.Cameras == nil || !p.UnseenClasses {
		return rows
	}
	return filter(rows, func(row int) bool { return p.Data.Labels[row] != junk })
}

// Corrected reports whether the run's numbers differ from those of release 1.0,
// which took the distractors for a class. Such a run needs another ID.
func (p Protocol) Corrected(validation bool) bool {
	own := p.OwnSplits()
	if len(own) == 0 {
		return len(p.distractors(linalg.Counting(0, p.Data.Len()))) > 0
	}
	return slices.ContainsFunc(own, func(s data.Split) bool {
		rows := slices.Concat(s.Query, s.Test)
		if validation || p.UnseenClasses {
			rows = append(rows, s.Train...)
		}
		if p.UnseenClasses && !p.FixedSplit {
			rows = append(rows, s.Gallery...)
		}
		testedItsTrainingRows := p.UnseenClasses && !p.FixedSplit && len(s.Gallery) > 0 && !searchesOtherRows(s)
		return len(p.distractors(rows)) > 0 || testedItsTrainingRows
	})
}

// checkClasses refuses data in which everything matches, or nothing does.
func (p Protocol) checkClasses() error {
	d := p.Data
	if d.LabelSets != nil || p.judge != nil {
		return nil
	}
	classed := Classed(d, linalg.Counting(0, d.Len()))
	if classes := len(byClass(d, classed)); classes == 0 || classes == 1 && len(classed) == d.Len() {
		return fmt.Errorf("%s has fewer than two classes (%d, and %d rows without a label), so no ranking of it can be wrong", d.Name, classes, d.Len()-len(classed))
	}
	return nil
}

func (p Protocol) noteDistractors() []string {
	rows := p.distractors(linalg.Counting(0, p.Data.Len()))
	if len(rows) == 0 || p.FixedSplit || p.judge != nil || p.Data.Cameras == nil && len(p.Data.Warnings) > 0 { // the importer has said so
		return nil
	}
	return []string{fmt.Sprintf("the %d rows of %s have no label: they are searched, but are never queries or matches",
		len(rows), p.Data.ClassNames[p.Data.Labels[rows[0]]])}
}
