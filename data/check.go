package data

import (
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Report is the summary of a set, and what may be wrong with it.
type Report struct {
	Images   int `json:"images"`
	Features int `json:"features"` // zero until pictures are described
	Classes  int `json:"classes"`
	// The sizes of the classes, without junk.
	Smallest int `json:"smallest_class"`
	Median   int `json:"median_class"`
	Largest  int `json:"largest_class"`
	Cameras  int `json:"cameras"`
	Groups   int `json:"groups"`
	Tags     int `json:"tags"`
	Splits   int `json:"splits"`

	Findings []Finding `json:"findings"`
}

// Sound reports whether no finding stops a run or spoils its score.
func (r Report) Sound() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Fatal || f.Spoils })
}

// Finding is one thing that a check found.
type Finding struct {
	// Kind is "not-finite", "constant-columns", "duplicates", "untagged",
	// "overlap", "no-match", "one-class", "bad-picture", or the name of a check in docs/audit.md.
	Kind string `json:"kind"`
	// Fatal is set if no run can succeed until it is mended.
	Fatal bool `json:"fatal"`
	// Spoils is set if runs succeed, but carry it as a warning. Only experiments.Check finds these.
	Spoils bool `json:"spoils"`
	// Text words it, counting rows and columns from 1. It may hold the user's names.
	Text string `json:"text"`
	// Indices lists the rows, or the columns, from 0.
	Indices []int `json:"indices"`
}

// Check summarises a set and looks for what would spoil a score. It decodes no
// pictures: see CheckPictures.
func Check(d *Dataset) Report {
	r := Report{Images: d.Len(), Features: d.X.Cols, Cameras: len(d.CameraNames), Tags: d.Tags.Cols, Splits: len(d.Splits), Findings: []Finding{}}
	if len(d.Groups) > 0 {
		r.Groups = slices.Max(d.Groups) + 1
	}
	if sizes := classSizes(d); len(sizes) > 0 {
		r.Classes, r.Smallest, r.Median, r.Largest = len(sizes), sizes[0], sizes[len(sizes)/2], sizes[len(sizes)-1]
	}
	if r.Classes < 2 && d.GroundTruth == nil {
		r.Findings = append(r.Findings, Finding{Kind: "one-class", Fatal: true, Indices: []int{},
			Text: "there are fewer than two classes, so there is nothing to rank: check the labels"})
	}
	original := originals(d)
	r.add("not-finite", true, "row", notFinite(d), "NaN or infinite values, which must be replaced or removed")
	r.add("constant-columns", false, "column", constantColumns(d.X), "the same value in every row")
	r.add("duplicates", false, "row", rowsWhere(d.Len(), func(i int) bool { return original[i] != i }), "the same content as an earlier row")
	r.add("untagged", false, "row", rowsWhere(d.Tags.Rows, func(i int) bool { return d.Tags.Start[i] == d.Tags.Start[i+1] }), "no tags")
	r.add("overlap", false, "row", overlap(d, original), "tested although it, or a copy, is also trained on")
	r.add("no-match", false, "row", unmatched(d), "no possible match as a query")
	return r
}

// add records a finding about some rows or columns, if there are any.
func (r *Report) add(kind string, fatal bool, noun string, indices []int, what string) {
	if len(indices) == 0 {
		return
	}
	const shown = 8
	places := strings.Join(dataset.Gathered(indices[:min(shown, len(indices))], func(i int) string { return strconv.Itoa(i + 1) }), ", ")
	if len(indices) > shown {
		places += ", …"
	}
	if len(indices) > 1 {
		noun += "s"
	}
	r.Findings = append(r.Findings, Finding{Kind: kind, Fatal: fatal, Text: fmt.Sprintf("%s: %d %s (%s)", what, len(indices), noun, places), Indices: indices})
}

func (d *Dataset) classesOf(row int) []int {
	if d.LabelSets != nil {
		return d.LabelSets[row]
	}
	return d.Labels[row : row+1]
}

func rowsWhere(n int, holds func(i int) bool) []int {
	found := make([]bool, n)
	parallel.Chunks(n, 256, func(from, to int) {
		for i := from; i < to; i++ {
			found[i] = holds(i)
		}
	})
	return slices.DeleteFunc(linalg.Counting(0, n), func(i int) bool { return !found[i] })
}

// classSizes returns the sizes in ascending order.
func classSizes(d *Dataset) []int {
	sizes := make([]int, len(d.ClassNames))
	for i := range d.Len() {
		for _, class := range d.classesOf(i) {
			if d.ClassNames[class] != dataset.JunkClass {
				sizes[class]++
			}
		}
	}
	slices.Sort(sizes)
	return slices.DeleteFunc(sizes, func(size int) bool { return size == 0 })
}

func notFinite(d *Dataset) []int {
	bad := func(values []float32) bool {
		const exponent = 0xff << 23
		return slices.ContainsFunc(values, func(v float32) bool { return math.Float32bits(v)&exponent == exponent })
	}
	return rowsWhere(d.Len(), func(i int) bool {
		var tags []float32
		if d.Tags.Rows > 0 {
			_, tags = d.Tags.Row(i)
		}
		return bad(tags) || d.X.Rows > 0 && bad(d.X.Row(i))
	})
}

func constantColumns(x Matrix) []int {
	if x.Rows < 2 {
		return nil
	}
	constant := linalg.Counting(0, x.Cols)
	for i := 1; i < x.Rows && len(constant) > 0; i++ {
		constant = slices.DeleteFunc(constant, func(j int) bool { return x.At(i, j) != x.At(0, j) })
	}
	return constant
}

// originals returns, for each row, the first that has the same features, or
// without features the same picture. Synthetic pictures are not compared.
func originals(d *Dataset) []int {
	original, keys := linalg.Counting(0, d.Len()), make([]uint64, d.Len())
	if d.X.Rows == 0 && (d.Pictures == nil || d.Synthetic) {
		return original
	}
	seed := maphash.MakeSeed()
	parallel.Chunks(d.Len(), 64, func(from, to int) {
		for i := from; i < to; i++ {
			if d.X.Rows > 0 {
				keys[i] = maphash.Bytes(seed, linalg.Bytes(d.X.Row(i)))
			} else if digest, err := d.Pictures.Digest(i); err == nil {
				keys[i] = maphash.Bytes(seed, digest[:])
			}
		}
	})
	first := map[uint64]int{}
	for i, key := range keys {
		if earlier, seen := first[key]; seen && key != 0 {
			original[i] = earlier
		} else {
			first[key] = i
		}
	}
	return original
}

// overlap returns the queries and test rows that some split also trains on.
func overlap(d *Dataset, original []int) []int {
	leaks := make([]bool, d.Len())
	for _, s := range d.Splits {
		trained := make([]bool, d.Len())
		for _, i := range s.Train {
			trained[original[i]] = true
		}
		for _, i := range slices.Concat(s.Query, s.Test) {
			leaks[i] = leaks[i] || trained[original[i]]
		}
	}
	return rowsWhere(d.Len(), func(i int) bool { return leaks[i] })
}

// unmatched returns the rows that could be queries but have no other row of their
// class to find; with cameras, none from another camera.
func unmatched(d *Dataset) []int {
	splits := d.Splits
	if splits == nil {
		splits = []Split{{Test: linalg.Counting(0, d.Len())}}
	}
	view := func(i int) int {
		if d.Cameras != nil {
			return d.Cameras[i]
		}
		return i
	}
	alone := make([]bool, d.Len())
	for _, s := range splits {
		views := make([][]int, len(d.ClassNames)) // up to two for each class
		for _, i := range slices.Concat(s.Gallery, s.Test) {
			for _, class := range d.classesOf(i) {
				if len(views[class]) < 2 && !slices.Contains(views[class], view(i)) {
					views[class] = append(views[class], view(i))
				}
			}
		}
		for _, i := range slices.Concat(s.Query, s.Test) {
			alone[i] = alone[i] || !slices.ContainsFunc(d.classesOf(i), func(class int) bool {
				return slices.ContainsFunc(views[class], func(v int) bool { return v != view(i) })
			})
		}
	}
	return rowsWhere(d.Len(), func(i int) bool { return alone[i] })
}

// CheckPictures decodes every picture, and returns a finding for each that fails.
func CheckPictures(ctx context.Context, d *Dataset, o Options) (findings []Finding, err error) {
	if d.Pictures == nil || d.Synthetic {
		return nil, nil
	}
	var mu sync.Mutex
	advance := dataset.Options(o).Counter("checking pictures", 0, d.Len())
	err = parallel.Try(ctx, d.Len(), func(i int) error {
		if _, err := d.Pictures.Image(i); err != nil {
			mu.Lock()
			defer mu.Unlock()
			findings = append(findings, Finding{Kind: "bad-picture", Fatal: d.X.Rows == 0, Text: err.Error(), Indices: []int{i}})
		}
		advance(1)
		return nil
	})
	slices.SortFunc(findings, func(a, b Finding) int { return a.Indices[0] - b.Indices[0] })
	return findings, err
}
