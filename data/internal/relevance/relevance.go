// Package relevance reads the ground truth of benchmarks in the manner of Oxford and
// Paris, which list for each query the pictures that match it, and finds those
// pictures among a set's rows.
package relevance

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
)

// Lists is a ground truth as its files have it.
type Lists struct {
	// Names has the pictures that the lists count. If Ordered is set, they are the whole
	// database, in the benchmark's order.
	Names   []string
	Ordered bool
	// Revisited says that the matches are graded. Otherwise all of them are Easy.
	Revisited bool
	Queries   []Query

	Files, Notes []string
	// shift is what the places would gain, had they been counted from the other of 0 and 1.
	// It is 0 if the numbers rule that out.
	shift int
}

// Query is one query's picture, and its lists as places in Lists.Names.
type Query struct {
	Name             string
	Title            string          // a second name, such as all_souls_1, or ""
	Box              image.Rectangle // empty if the whole picture is the query
	Easy, Hard, Junk []int
	place            int // of its picture in Names, from 1, if that is how the file names it
}

func (q *Query) lists() []*[]int { return []*[]int{&q.Easy, &q.Hard, &q.Junk} }

// CountedOtherwise returns the lists as they read if their places count from 0 and not
// from 1, or the reverse. It returns nil if they cannot.
func (l *Lists) CountedOtherwise() *Lists {
	if l.shift == 0 {
		return nil
	}
	other := *l
	other.Queries, other.Notes = slices.Clone(l.Queries), []string{countedFrom((1 - l.shift) / 2)}
	for i := range other.Queries {
		q := &other.Queries[i]
		for _, list := range q.lists() {
			*list = dataset.Gathered(*list, func(place int) int { return place + l.shift })
		}
		if q.place > 0 {
			q.Name = l.Names[q.place-1+l.shift]
		}
	}
	return &other
}

func countedFrom(first int) string {
	return fmt.Sprintf("the ground truth counts its pictures from %d, unlike others of its form", first)
}

// ErrOtherFile is the cause for a file that holds no ground truth at all.
var ErrOtherFile = errors.New("it is no ground truth: give a .pkl or .mat file with imlist and gnd, or the folder of the …_query.txt files")

// Read reads a file with imlist and gnd, or a folder of text lists, or the folder of one such list.
func Read(ctx context.Context, path string) (l *Lists, err error) {
	if _, err = os.Stat(path); err != nil {
		return nil, err
	}
	switch {
	case textList.MatchString(path):
		l, err = readTexts(filepath.Dir(path))
	case !disk.IsFolder(path):
		l, err = readRecords(ctx, path)
	default:
		if l, err = readTexts(path); errors.Is(err, ErrOtherFile) {
			return readOnlyOne(ctx, path)
		}
	}
	if err == nil && !slices.ContainsFunc(l.Queries, func(q Query) bool { return len(q.Easy)+len(q.Hard) > 0 }) {
		err = errors.New("it lists no match for any query")
	}
	return l, err
}

// readOnlyOne reads the ground truth in a folder, which may be there in several forms.
func readOnlyOne(ctx context.Context, folder string) (*Lists, error) {
	found := Within(folder)
	if len(found) == 0 {
		return nil, ErrOtherFile
	}
	if i := slices.IndexFunc(found, func(path string) bool { return format.Stem(path) != format.Stem(found[0]) }); i >= 0 {
		return nil, fmt.Errorf("it holds several ground truths, such as %q and %q: give one of them", filepath.Base(found[0]), filepath.Base(found[i]))
	}
	return Read(ctx, found[0])
}

var recordsName = regexp.MustCompile(`(?i)^(.*[_-])?(gnd|gt|ground[_-]?truth)([_-].*)?\.(pkl|pickle|mat|json)$`)

// IsNamed reports whether a file is named like a ground truth, or a part of one.
func IsNamed(path string) bool {
	return recordsName.MatchString(filepath.Base(path)) || textList.MatchString(path)
}

// Within lists what looks like a ground truth in a folder: files, then folders of text
// lists, which the folder itself may be.
func Within(folder string) (paths []string) {
	const mostFolders = 16 // more are classes, or other people's sets
	var folders []string
	entries, _ := os.ReadDir(folder) // one that cannot be listed offers nothing
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case disk.IsLitter(entry.Name()):
		case recordsName.MatchString(entry.Name()):
			paths = append(paths, path)
		case !entry.Type().IsRegular():
			folders = append(folders, path)
		}
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return goodList.MatchString(e.Name()) }) {
		return append(paths, folder)
	}
	for _, inner := range folders {
		if len(folders) <= mostFolders && startsWithTexts(inner) {
			paths = append(paths, inner)
		}
	}
	return paths
}

// startsWithTexts looks at a few names only, since a folder may hold a million pictures.
func startsWithTexts(folder string) bool {
	if !disk.IsFolder(folder) {
		return false
	}
	handle, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer handle.Close()
	names, _ := handle.Readdirnames(32) // none if it is empty
	return slices.ContainsFunc(names, goodList.MatchString)
}

// boxOf rounds x₁, y₁, x₂, y₂ as Python does, halves to even. The far edges are outside.
func boxOf(corners []float64) (image.Rectangle, error) {
	const farthest = 1 << 30
	if len(corners) == 0 {
		return image.Rectangle{}, nil
	}
	if len(corners) == 4 && !slices.ContainsFunc(corners, func(c float64) bool { return !(math.Abs(c) < farthest) }) {
		at := func(k int) int { return int(math.RoundToEven(corners[k])) }
		if box := (image.Rectangle{Min: image.Pt(at(0), at(1)), Max: image.Pt(at(2), at(3))}); !box.Empty() {
			return box, nil
		}
	}
	return image.Rectangle{}, fmt.Errorf("its box is %v, where the left, top, right and bottom edges are needed", corners[:min(len(corners), 8)])
}
