package protocol

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
)

// leaveOneOut is the protocol of deep metric learning (Song, Xiang, Jegelka and
// Savarese, CVPR 2016).
var leaveOneOut = Entry{
	Name:    "leave-one-out",
	Summary: "half of the classes train, or the set's own training side; each row of the others is a query against all the rest of them",
	Tasks:   []algos.Task{algos.Hashing, algos.ReID}, Splits: 3, UnseenClasses: true,
	Params:  slices.Concat([]algos.Param{testedClasses, scale, ignoreGroup, vocabulary, TrainSize}, metricOptions),
	Metrics: []string{"recall@1", "recall@2", "recall@4", "recall@8", "r-precision", "map@r"}, Percent: true, Curve: "cmc",
	NoQueries: "some tested class needs two or more rows",
	splitter:  acrossClasses(func(_ Protocol, rows []int) (queries, gallery []int) { return rows, rows }),
	ownSplits: chosenClasses,
	metricsFor: func(p Protocol) []string {
		const many = 2000 // Online Products has 22,634 classes, CUB and Cars about 200
		if len(p.Data.ClassNames) < many {
			return nil
		}
		return []string{"recall@1", "recall@10", "recall@100", "recall@1000", "r-precision", "map@r"}
	},
	// Re-id methods, and exact search of people, have protocols of their own for such data.
	claim: func(d *data.Dataset, task algos.Task) claim {
		searchesByClass := task == algos.Hashing || task == algos.AnyTask && d.Cameras == nil
		return claimIf(searchesByClass && d.LabelSets == nil && len(d.Splits) > 0 && !slices.ContainsFunc(d.Splits, searchesOtherRows) &&
			separatesClasses(d), byData)
	},
	check: func(p Protocol) error {
		if p.Data.LabelSets != nil && p.Options.Choice(testedClasses.Name) != "all" {
			return fmt.Errorf("some rows of %s have several labels, so its classes cannot be divided into seen and unseen: "+
				"use --set protocol.tested=all, or another protocol", p.Data.Name)
		}
		return nil
	},
}

var testedClasses = algos.Param{Name: "tested", Type: algos.Choice, Choices: []string{"auto", "last-half", "all"}, Default: "auto",
	Help: "The classes to test on: the set's own or a random half; the last half by number, as for CUB and Cars; or all, with no training."}

// searchesOtherRows reports whether a split has a gallery apart from its training rows.
func searchesOtherRows(s data.Split) bool {
	return len(s.Gallery) > 0 && !slices.Equal(s.Gallery, s.Train)
}

// chosenClasses returns the one split that the option "tested" fixes, or nil.
func chosenClasses(p Protocol) []data.Split {
	d := p.Data
	switch p.Options.Choice(testedClasses.Name) {
	case "all":
		return []data.Split{{Test: linalg.Counting(0, d.Len())}}
	case "last-half":
		classes := byClass(d, Classed(d, linalg.Counting(0, d.Len())))
		slices.SortFunc(classes, func(a, b []int) int {
			nameA, nameB := d.ClassNames[d.Labels[a[0]]], d.ClassNames[d.Labels[b[0]]]
			return cmp.Or(cmp.Compare(leadingNumber(nameA), leadingNumber(nameB)), strings.Compare(nameA, nameB))
		})
		half := len(classes) / 2
		return []data.Split{{Train: slices.Concat(classes[:half]...), Test: append(slices.Concat(classes[half:]...), p.distractors(linalg.Counting(0, d.Len()))...)}}
	}
	return nil
}

// leadingNumber returns 17 for "17" and for "017.Cardinal", and 0 for "Cardinal".
func leadingNumber(name string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(name, strings.TrimLeft(name, "0123456789")))
	return number
}
