// Package layout tells the class, camera and side of each picture in a tree, from the
// paths or from lists. It goes by the form of names and folders, never by the set's
// own name. Each layout is an entry in entries, and each kind of list one in listEntries.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/naming"
)

// Picture is what a path, or a line of a list, says.
type Picture struct {
	Path   string
	Class  string
	Camera string // or ""
	Part   naming.Part
	// Classes takes the place of Class in a set that is Multilabel.
	Classes []string

	folder string // the folders above what its form matched, with a final slash
}

// Set is a recognised tree or list. A list may name a picture on several sides.
type Set struct {
	Layout     string // the published set whose names it has, or ""
	Root       string // the folder that wraps it, with a final slash, or ""
	Pictures   []Picture
	Multilabel bool
	// AsPublished says that it is one of the papers' sets as their authors hand it out,
	// so that no list in the folder is taken to describe it.
	AsPublished bool
	UsualTest   int // how many people a published set without a split is tested on, or 0
	dataset.Log     // whose Files are the lists that were read, as paths in the tree
}

// Has reports whether a picture is on that side.
func (s Set) Has(part naming.Part) bool {
	return slices.ContainsFunc(s.Pictures, func(p Picture) bool { return p.Part == part })
}

func (s *Set) sortBySide() {
	slices.SortStableFunc(s.Pictures, func(a, b Picture) int { return int(a.Part - b.Part) })
}

// Unclear is the error for a tree whose paths do not tell the classes.
type Unclear struct {
	Reason  string
	Pattern string // a guess to start from
}

func (u *Unclear) Error() string { return u.Reason }

// unclear returns an Unclear whose guess suits the picture at the path.
func unclear(path, format string, args ...any) error {
	return &Unclear{fmt.Sprintf(format, args...), guessPattern(path)}
}

// ErrUnknown reports a tree that is arranged in no known way.
var ErrUnknown = errors.New("its pictures are not in a folder for each class, nor arranged in a known way")

// Recognise arranges the pictures at the sorted, slash-separated paths, by the first
// entry that fits them. Variant chooses between CUHK03's "labeled" and "detected"
// pictures, where there are both.
func Recognise(paths []string, variant string) (Set, error) {
	paths, notes := chooseVariant(paths, variant)
	var doubt error
	for _, e := range entries {
		set, err := e.match(paths)
		if set.Pictures != nil {
			set.Notes = append(notes, set.Notes...)
			return set, nil
		}
		doubt = cmp.Or(doubt, err)
	}
	if doubt != nil {
		return Set{}, doubt
	}
	return byClassFolders(paths)
}

// chooseVariant drops the pictures of the other variant, of CUHK03 or of PRID.
func chooseVariant(paths []string, variant string) ([]string, []string) {
	of := func(variant string) func(string) bool {
		return func(p string) bool {
			if variant == "multi_shot" || variant == "single_shot" {
				return strings.Contains(p, variant+"/cam_")
			}
			return strings.Contains(strings.ReplaceAll(strings.ToLower(path.Dir(p)), "labelled", "labeled"), variant) &&
				(cuhk03Form.MatchString(path.Base(p)) || marketForm.MatchString(path.Base(p)))
		}
	}
	other, note := map[string]string{"labeled": "detected", "detected": "labeled"}[variant], VariantNote(variant)
	if slices.ContainsFunc(paths, of("single_shot")) {
		variant, other, note = "single_shot", "multi_shot", "using the pictures of single_shot; open multi_shot for the others"
	}
	if !slices.ContainsFunc(paths, of(other)) {
		return paths, nil
	}
	if !slices.ContainsFunc(paths, of(variant)) {
		return paths, []string{fmt.Sprintf("using the %s pictures, since there are no %s ones", other, variant)}
	}
	return slices.DeleteFunc(slices.Clone(paths), of(other)), []string{note}
}

// VariantNote says which of CUHK03's pictures were taken.
func VariantNote(variant string) string {
	return fmt.Sprintf("using the %s pictures; images under [cuhk03] in a dataset.toml chooses between labeled and detected", variant)
}

// relation holds, for each text, those that were seen with it.
type relation map[string]map[string]bool

func (r relation) add(key, value string) {
	if r[key] == nil {
		r[key] = map[string]bool{}
	}
	r[key][value] = true
}

// several counts the texts that were seen with more than one other.
func (r relation) several() (n int) {
	for _, values := range r {
		if len(values) > 1 {
			n++
		}
	}
	return n
}

func relate(pictures []Picture, pair func(Picture) (key, value string)) relation {
	r := relation{}
	for _, p := range pictures {
		r.add(pair(p))
	}
	return r
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
