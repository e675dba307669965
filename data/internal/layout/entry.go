package layout

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// entry declares a layout.
type entry struct {
	// For the manual. The example shows person 1 and, if there are cameras, the second.
	title, example, remark string

	layout    string // the published set, if it is one
	usualTest int    // see Set
	// form matches the end of a picture's path. The folders above it may be sides.
	form pathForm
	// inOwnFolders lets the pictures lie in a folder for each person or camera.
	inOwnFolders bool
	// flat requires one folder, since folders of classes may hold such names by chance.
	flat bool
	// finish (optional) amends the set, and reports whether it is of this layout after all.
	finish func(set *Set) bool
}

// pathForm is an expression for the last few parts of a path, with groups named
// label and, optionally, camera and side.
type pathForm struct {
	*regexp.Regexp
	parts int // how many; 0 stands for all
}

// form compiles an expression that has a slash for each folder.
func form(expression string) pathForm {
	return pathForm{regexp.MustCompile("^(?:" + expression + ")$"), 1 + strings.Count(expression, "/")}
}

// read returns what a path says, if it has the form.
func (f pathForm) read(path string) (p Picture, ok bool) {
	from := len(path) + 1
	for n := 0; from > 0 && (n < f.parts || f.parts == 0); n++ {
		from = strings.LastIndexByte(path[:from-1], '/') + 1
	}
	groups := f.FindStringSubmatch(path[from:])
	if groups == nil {
		return p, false
	}
	group := func(name string) string {
		if i := f.SubexpIndex(name); i >= 0 {
			return groups[i]
		}
		return ""
	}
	p = Picture{Path: path, Class: plain(group("label")), Camera: plain(strings.ToLower(group("camera"))), folder: path[:from]}
	if side := group("side"); side != "" {
		p.Part, _ = sideOf(side)
		return p, p.Part != naming.Whole
	}
	return p, true
}

func (f pathForm) readAll(paths []string) (pictures []Picture) {
	for _, path := range paths {
		if p, ok := f.read(path); ok {
			pictures = append(pictures, p)
		}
	}
	return pictures
}

// plain drops a number's leading zeros.
func plain(number string) string {
	if n, err := strconv.Atoi(norm.NFKC.String(number)); err == nil {
		return strconv.Itoa(n)
	}
	return number
}

// match returns a set without pictures if the tree is not arranged in this way. An
// error says that the names fit, and the folders cannot be understood.
func (e entry) match(paths []string) (Set, error) {
	set := Set{Layout: e.layout, UsualTest: e.usualTest, AsPublished: e.usualTest > 0, Pictures: e.form.readAll(paths)}
	if e.layout == ThreeDPS {
		set.Pictures = slices.DeleteFunc(set.Pictures, func(p Picture) bool { return strings.EqualFold(path.Base(p.folder), "mask") })
	}
	if len(set.Pictures) == 0 || e.inOwnFolders && !leaveOwnFolders(set.Pictures) {
		return Set{}, nil
	}
	named := len(set.Pictures)
	doubt := set.takeSides()
	folders := relate(set.Pictures, func(p Picture) (string, string) { return sideNames[p.Part], p.folder })
	if doubt == nil && folders.several() > 0 {
		doubt = e.otherFolders(set, folders)
	}
	// Among other pictures, or in folders of classes, a few names may have the form by chance.
	divided := len(folders) > 1
	if e.flat && (divided || doubt != nil) || 3*named < len(paths) && !divided || doubt == nil && !set.tellSkipped(paths, e.flat) {
		return Set{}, nil //nolint:nilerr // the doubt is about a layout that does not apply
	}
	if e.finish != nil && !e.finish(&set) || doubt == errChance { //nolint:errorlint // it is never wrapped
		return Set{}, nil
	}
	if doubt = cmp.Or(doubt, set.lacksGallery()); doubt != nil {
		return Set{}, doubt
	}
	return set, nil
}

var errChance = errors.New("the names have the form by chance")

// otherFolders words the doubt about pictures in folders that are neither sides,
// people nor cameras.
func (e entry) otherFolders(set Set, folders relation) error {
	var names []string
	for _, side := range sortedKeys(folders) {
		if len(folders[side]) > 1 {
			names = sortedKeys(folders[side])
		}
	}
	first := set.Pictures[0]
	if e.form.parts > 1 {
		return unclear(first.Path, "it holds more than one set, in %q and %q: open one of those", "./"+names[0], "./"+names[1])
	}
	// A number that counts the pictures of each folder is no identity.
	if relate(set.Pictures, func(p Picture) (string, string) { return p.folder + p.Class, p.Path }).several() == 0 || !e.inOwnFolders {
		return errChance
	}
	return unclear(first.Path, "names such as %q tell a person and a camera, and it is not clear what the folders %s are: "+
		"call them train, query and gallery, or open one of them, or say by a pattern where the classes are", path.Base(first.Path), array.Listed(names))
}

var isCameraFolder = regexp.MustCompile(`^(?:` + cameraFolder + `|(?i:c|view)[_-]?\d+)$`).MatchString

// leaveOwnFolders takes the folders of one person or one camera off the pictures'
// folders, with all below them. It reports false if two folders side by side hold
// the same person, for then the folders say something that the names do not.
func leaveOwnFolders(pictures []Picture) bool {
	people, owners := relation{}, relation{}
	for _, p := range pictures {
		for above, name := range foldersOf(p.folder) {
			people.add(above+name, p.Class)
		}
	}
	for i, p := range pictures {
		for above, name := range foldersOf(p.folder) {
			if _, isSide := sideOf(name); isCameraFolder(name) || len(people[above+name]) == 1 && !isSide && !holdsAll(above+name, pictures) {
				if pictures[i].folder = above; !isCameraFolder(name) {
					owners.add(above+p.Class, name)
				}
				break
			}
		}
	}
	return owners.several() == 0
}

// holdsAll reports whether a folder wraps all the pictures, which are sorted.
func holdsAll(folder string, pictures []Picture) bool {
	return strings.HasPrefix(pictures[0].Path, folder+"/") && strings.HasPrefix(pictures[len(pictures)-1].Path, folder+"/")
}

// foldersOf yields each folder of a path from the top, after the path above it.
func foldersOf(path string) iter.Seq2[string, string] {
	return func(yield func(above, name string) bool) {
		for at := 0; ; {
			name, _, more := strings.Cut(path[at:], "/")
			if !more || !yield(path[:at], name) {
				return
			}
			at += len(name) + 1
		}
	}
}

// tellSkipped counts the pictures that are not in the set. Those that lie among its own
// get a warning. It reports false if they outnumber the set's, unless that is tolerated.
func (s *Set) tellSkipped(paths []string, tolerated bool) bool {
	taken, depths := map[string]bool{}, relation{}
	for _, p := range s.Pictures {
		taken[p.Path] = true
		depths.add(p.folder, fmt.Sprint(strings.Count(p.Path, "/")))
	}
	var among []string
	for _, path := range paths {
		depth := fmt.Sprint(strings.Count(path, "/"))
		for above := range foldersOf(path + "/") {
			if depths[above][depth] && !taken[path] {
				among = append(among, path)
				break
			}
		}
	}
	if among != nil {
		s.Warn("%d of its pictures, such as %q, are left out because their paths are not of the same form as the others: "+
			"rename or remove them, or take them in by a pattern in a dataset.toml", len(among), among[0])
	}
	if others := len(paths) - len(taken) - len(among); others > 0 {
		s.Note("pictures skipped because they are not part of the set's layout: %d", others)
	}
	return tolerated || len(among) <= len(taken)
}
