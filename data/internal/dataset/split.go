package dataset

import (
	"slices"

	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
)

// Split mirrors data.Split.
type Split struct {
	Train, Query, Gallery, Test []int
	NoTrainingSide              bool
}

// Division lists the rows of each part.
type Division [naming.Validation + 1][]int

// AddSplit makes a split of the parts, unless they leave nothing to train or to test
// on. Test rows stand in for the queries or the gallery if just one of those is
// missing. With neither, test rows of the training classes are queries against the
// training rows, and those of other classes are left for the protocol to divide.
func (d *Set) AddSplit(rows Division) {
	s := Split{Train: rows[naming.Train], Test: rows[naming.Test], Query: rows[naming.Query], Gallery: rows[naming.Gallery]}
	if n := len(rows[naming.Validation]); n > 0 {
		d.Note("its %d validation rows are on no side of the split, since tuning cuts its own from the training rows", n)
	}
	switch {
	case s.Test == nil:
	case s.Query != nil && s.Gallery != nil:
		d.Note("its test rows are on no side of the split, since it has queries and a gallery")
		s.Test = nil
	case s.Query != nil:
		s.Gallery, s.Test = s.Test, nil
	case s.Gallery != nil || d.shareClasses(s.Train, s.Test):
		s.Query, s.Test = s.Test, nil
	}
	if s.Train == nil {
		s.Train, s.NoTrainingSide = s.Gallery, true
	}
	if s.Train == nil || s.Query == nil && s.Test == nil {
		return
	}
	switch {
	case s.Query != nil && s.Gallery == nil:
		s.Gallery = s.Train
	case s.Query != nil && d.Cameras != nil:
		d.Protocol = "market"
	}
	d.Splits = append(d.Splits, s)
}

// shareClasses reports whether most of the test rows have a class that is trained on.
func (d *Set) shareClasses(train, test []int) bool {
	trained := make([]bool, len(d.ClassNames))
	for _, i := range train {
		for _, class := range d.classesOf(i) {
			trained[class] = true
		}
	}
	shared := 0
	for _, i := range test {
		if slices.ContainsFunc(d.classesOf(i), func(class int) bool { return trained[class] }) {
			shared++
		}
	}
	return 2*shared > len(test)
}

// Completed gives the rows that a split does not list to the one side that it lacks.
func (d *Set) Completed(rows Division) Division {
	listed := make([]bool, d.Len())
	for _, i := range slices.Concat(rows[:]...) {
		listed[i] = true
	}
	rest := slices.DeleteFunc(linalg.Counting(0, d.Len()), func(i int) bool { return listed[i] })
	switch {
	case len(rest) == 0:
	case rows[naming.Test] == nil && rows[naming.Query] == nil:
		rows[naming.Test] = rest
	case rows[naming.Train] == nil && rows[naming.Gallery] == nil:
		rows[naming.Train] = rest
	}
	return rows
}
