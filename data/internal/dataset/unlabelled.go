package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// minusOne names a true class -1, with a minus sign that keeps it apart from JunkClass.
const minusOne = "−1"

var wordsForNone = []string{"", "nan", "none", "null", "na", "n/a", "#n/a", "<na>", "?", "unknown", "unlabeled", "unlabelled"}

// MeansNone reports whether a label is empty, or a word for a missing value.
func MeansNone(label string) bool {
	return slices.Contains(wordsForNone, strings.ToLower(strings.TrimSpace(label)))
}

// marks returns which classes stand for "no label". Words such as "unknown" do, and so
// do a few small negative numbers among classes that are not negative. Negative numbers
// are classes if there are many, as among hashed ids, or if they mirror the positive
// ones, as in ±1. With cameras, -1 is junk in any case.
func (d *Set) marks() []bool {
	marked := make([]bool, len(d.ClassNames))
	var negative, others []string
	large := false
	for class, name := range d.ClassNames {
		n, _ := strconv.Atoi(name) // zero for a word
		switch {
		case name == noClass || MeansNone(name):
			marked[class] = true
		case isNegative(name):
			negative, large = append(negative, name), large || n < -99999
		default:
			others = append(others, name)
		}
	}
	positive := slices.DeleteFunc(slices.Clone(others), func(name string) bool { return name == "0" })
	mirrored := len(negative) == len(positive) && !slices.ContainsFunc(negative, func(name string) bool { return !slices.Contains(positive, name[1:]) })
	// -1, 0 and 1 are more often two classes and a mark than three classes.
	mirrored = mirrored && (len(negative) > 1 || len(others) == 1)
	few := len(negative) <= 2 && !large || 8*len(negative) <= len(others)
	for class, name := range d.ClassNames {
		if few && !mirrored && isNegative(name) || name == JunkClass && d.Cameras != nil {
			marked[class] = true
		}
	}
	return marked
}

// MarkUnlabelled finds the labels that mean "none", and warns of them. Their rows go
// into JunkClass, or in multi-label data lose those labels. Cameras must be set first.
func (d *Set) MarkUnlabelled() {
	marked := d.marks()
	if class := slices.Index(d.ClassNames, JunkClass); class >= 0 && !marked[class] {
		d.ClassNames[class] = minusOne
	}
	var found []string
	relabel := false
	for class, name := range d.ClassNames {
		if marked[class] && name != noClass {
			found, relabel = append(found, name), relabel || name != JunkClass || d.LabelSets != nil
		}
	}
	if !slices.Contains(marked, true) {
		return
	}
	lists, unlabelled := make([][]string, d.Len()), 0
	for row := range lists {
		for _, class := range d.classesOf(row) {
			if !marked[class] {
				lists[row] = append(lists[row], d.ClassNames[class])
			}
		}
		if lists[row] == nil {
			if unlabelled++; d.LabelSets == nil {
				lists[row] = []string{JunkClass}
			}
		}
	}
	if relabel {
		d.LabelSets = nil
		d.SetLabels(lists)
	}
	// Among people, -1 is the usual mark of a failed detection.
	if usual := d.Cameras != nil && slices.Equal(found, []string{JunkClass}); unlabelled > 0 && !usual {
		d.Warn("%d of the %d rows have no label (%s), so they are never queries and match none: label them or remove them, or rename the label if it is a class",
			unlabelled, d.Len(), spellMarks(found))
	}
}

func spellMarks(marks []string) string {
	if len(marks) == 0 {
		return "all zeros, or an empty list"
	}
	spelled := make([]string, len(marks))
	for i, mark := range marks {
		if spelled[i] = mark; mark == "" {
			spelled[i] = "empty"
		} else if MeansNone(mark) {
			spelled[i] = fmt.Sprintf("%q", mark)
		}
	}
	return strings.Join(spelled, ", ")
}

func isNegative(name string) bool {
	n, err := strconv.Atoi(name)
	return err == nil && n < 0
}
