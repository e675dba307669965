// Package layout recognises how a tree of pictures is arranged, from its paths alone.
package layout

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ranklab/data/internal/naming"
)

// Picture is what a path says.
type Picture struct {
	Path   string
	Class  string
	Camera string // or ""
	Part   naming.Part
}

// Set is a recognised tree.
type Set struct {
	Layout    string // "" for folders of classes
	Root      string // the folder that wraps it, with a final slash, or ""
	Pictures  []Picture
	Notes     []string
	UsualTest int // how many people a published set without a split is tested on, or 0
}

// ErrUnknown reports a tree that is arranged in no known way.
var ErrUnknown = errors.New("its pictures are not in a folder for each class, nor arranged as a published set: " +
	"sort them into folders, or list them in a CSV file with the columns path and label")

// Recognise arranges the pictures at the sorted, slash-separated paths. Within is
// the name of the folder that they are relative to. Variant chooses between
// CUHK03's "labeled" and "detected" pictures, where there are both.
func Recognise(paths []string, within, variant string) (Set, error) {
	paths, notes := chooseVariant(paths, variant)
	for _, p := range published {
		set, err := p.match(paths, within)
		if err != nil || set.Pictures != nil {
			set.Notes = append(notes, set.Notes...)
			return set, err
		}
	}
	return byFolders(paths)
}

// chooseVariant drops the pictures of the other variant.
func chooseVariant(paths []string, variant string) ([]string, []string) {
	of := func(variant string) func(string) bool {
		return func(p string) bool {
			return (cuhk03Name.MatchString(path.Base(p)) || marketName.MatchString(path.Base(p))) &&
				strings.Contains(strings.ReplaceAll(strings.ToLower(path.Dir(p)), "labelled", "labeled"), variant)
		}
	}
	other := map[string]string{"labeled": "detected", "detected": "labeled"}[variant]
	if !slices.ContainsFunc(paths, of(other)) {
		return paths, nil
	}
	if !slices.ContainsFunc(paths, of(variant)) {
		return paths, []string{fmt.Sprintf("using the %s pictures, since there are no %s ones", other, variant)}
	}
	return slices.DeleteFunc(slices.Clone(paths), of(other)), []string{VariantNote(variant)}
}

// VariantNote says which of CUHK03's pictures were taken.
func VariantNote(variant string) string {
	return fmt.Sprintf("using the %s pictures; images under [cuhk03] in a dataset.toml chooses between labeled and detected", variant)
}

// byFolders takes each folder for a class, below any that wrap them all, and below
// folders such as train and test.
func byFolders(paths []string) (Set, error) {
	var set Set
	for {
		folders := topFolders(paths, set.Root)
		if len(folders) == 0 {
			return Set{}, ErrUnknown
		}
		if len(folders) > 1 {
			break
		}
		set.Root += folders[0] + "/"
	}
	split := !slices.ContainsFunc(topFolders(paths, set.Root), func(folder string) bool {
		_, ok := naming.ParsePart(folder)
		return !ok
	})
	for _, p := range paths {
		rest, inside := strings.CutPrefix(p, set.Root)
		levels := strings.Split(rest, "/")
		picture := Picture{Path: p}
		if split {
			picture.Part, _ = naming.ParsePart(levels[0])
			levels = levels[1:]
		}
		if inside && len(levels) > 1 {
			picture.Class = levels[0]
			set.Pictures = append(set.Pictures, picture)
		}
	}
	if set.Pictures == nil {
		return Set{}, ErrUnknown
	}
	slices.SortStableFunc(set.Pictures, func(a, b Picture) int { return int(a.Part - b.Part) })
	if loose := len(paths) - len(set.Pictures); loose > 0 {
		set.Notes = append(set.Notes, fmt.Sprint("pictures skipped because they are in no class's folder: ", loose))
	}
	return set, nil
}

func topFolders(paths []string, root string) (folders []string) {
	for _, p := range paths {
		rest, inside := strings.CutPrefix(p, root)
		if folder, _, ok := strings.Cut(rest, "/"); inside && ok {
			folders = append(folders, folder)
		}
	}
	return slices.Compact(folders)
}
