package layout

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// notClasses lists what else folders are often for.
var notClasses = []struct {
	what string
	is   func(name string) bool
}{
	{"sides of a split", func(name string) bool { _, sure := sideOf(name); return sure }},
	{"cameras", regexp.MustCompile(`^(?:` + cameraFolder + `|(?i:view)[ _-]?\d+)$`).MatchString},
	{"parts of a recording or a download", regexp.MustCompile(`^(?i:seq|sequence|session|day|batch|shard|chunk|fold|split)[ _-]?\d+$`).MatchString},
	{"dates", regexp.MustCompile(`^(19|20)\d\d[-_.]?(0[1-9]|1[0-2])[-_.]?[0-3]\d$`).MatchString},
	{"kinds of picture", regexp.MustCompile(`^(?i:images?|imgs?|jpegimages|masks|annotations?|labels|segmentations?|thumb(nail)?s|rgb|depth|ir|infrared|thermal|visible|raw|cropped|labell?ed|detected|(single|multi)_shot)$`).MatchString},
}

// lookLike says what most of the names look like, if not classes, or returns "".
func lookLike(names []string) string {
	for _, kind := range notClasses {
		if 2*len(slices.DeleteFunc(slices.Clone(names), kind.is)) < len(names) {
			return kind.what
		}
	}
	return ""
}

var isPersonFolder = regexp.MustCompile(`^(?i:id|pid|person|identity|subject)[ _-]?\d+$`).MatchString

// wrapper returns the folders that wrap all the others, and the first that are side by side.
func wrapper(paths []string) (root string, folders []string) {
	for {
		folders = nil
		for _, p := range paths {
			rest, inside := strings.CutPrefix(p, root)
			if folder, _, ok := strings.Cut(rest, "/"); inside && ok {
				folders = append(folders, folder)
			}
		}
		if folders = slices.Compact(folders); len(folders) != 1 {
			return root, folders
		}
		root += folders[0] + "/"
	}
}

// IsFlat reports whether no picture lies in a folder that could be its class's.
func IsFlat(paths []string) bool {
	_, err := byClassFolders(paths)
	return errors.Is(err, ErrUnknown)
}

// byClassFolders takes each folder for a class, below any that wrap them all. The
// sides of a split may be folders above the classes, or inside each.
func byClassFolders(paths []string) (Set, error) {
	if len(paths) == 0 {
		return Set{}, ErrUnknown
	}
	root, top := wrapper(paths)
	below := map[string]bool{}
	for _, p := range paths {
		if levels := strings.Split(strings.TrimPrefix(p, root), "/"); len(levels) > 2 {
			below[levels[1]] = true
		} else if len(levels) == 2 {
			below[""] = true
		}
	}
	set, classLevel, sideLevel := Set{Root: root}, 1, 0
	sides := onlySides(top)
	if sides == nil {
		classLevel, sideLevel, sides = 0, 1, onlySides(sortedKeys(below))
	}
	skipped := 0
	for _, p := range paths {
		rest, inside := strings.CutPrefix(p, root)
		switch levels := strings.Split(rest, "/"); {
		case !inside || len(levels) < 2+classLevel:
			skipped++
		case sides == nil:
			set.Pictures = append(set.Pictures, Picture{Path: p, Class: levels[classLevel]})
		case sides[levels[sideLevel]] != naming.Whole:
			set.Pictures = append(set.Pictures, Picture{Path: p, Class: levels[classLevel], Part: sides[levels[sideLevel]]})
		}
	}
	if set.Pictures == nil {
		return Set{}, fmt.Errorf("%w: %w", ErrUnknown, unclear(paths[0], "say by a pattern which part of a name such as %q is the class, "+
			"or list the pictures in a CSV file with the columns path and label", paths[0]))
	}
	if skipped > 0 {
		set.Note("pictures skipped because they are in no class's folder: %d", skipped)
	}
	if copies := len(paths) - skipped - len(set.Pictures); copies > 0 {
		set.Note("pictures skipped because the folders %s are the sides: %d", array.Listed(sortedKeys(sides)), copies)
	}
	set.sortBySide()
	if err := set.doubtClasses(); err != nil {
		return Set{}, err
	}
	set.doubtViews()
	return set, nil
}

// onlySides returns the side of each folder to read, if all of them are sides.
func onlySides(folders []string) map[string]naming.Part {
	sides := sidesAmong(folders)
	if sides == nil || len(sides) < len(folders) {
		return nil
	}
	dropCopies(sides)
	return sides
}

var (
	mayBeView = regexp.MustCompile(`^(?i:[a-z]|[cv]?[_-]?\d\d?|left|right|front|back|rear|side|top|(in|out)door|entrance|exit)$`).MatchString
	// mayBePerson finds a folder with a number, or the number that a name starts with.
	mayBePerson = regexp.MustCompile(`(?i)^(?:p|id|person)?[_-]?(\d{1,5})([_/-])`).FindStringSubmatch
)

// doubtViews warns of a few folders with names such as A, c1 or left, if the same many
// numbers recur in them as people would under cameras. Classes can be named so too.
func (s *Set) doubtViews() {
	const mostViews = 8
	views, folders, pictures, mark := relation{}, relation{}, relation{}, ""
	for _, p := range s.Pictures {
		_, below, _ := strings.Cut("/"+strings.TrimPrefix(p.Path, s.Root), "/"+p.Class+"/")
		number := mayBePerson(below)
		if number == nil || !mayBeView(p.Class) || len(views) > mostViews {
			return
		}
		views.add(p.Class, "")
		folders.add(number[1], p.Class)
		pictures.add(p.Class+"/"+number[1], p.Path)
		mark = number[2]
	}
	if len(folders) > len(views) && 2*folders.several() > len(folders) && 2*pictures.several() > len(pictures) {
		s.Warn("the folders %s are taken for classes, but %d numbers recur in them as people do under cameras: "+
			"set pattern = %q in a dataset.toml if they are cameras, and %q if they are classes",
			array.Listed(sortedKeys(views)), folders.several(), "{camera}/{label}"+mark+"*", map[bool]string{true: "{label}/*/*", false: "{label}/*"}[mark == "/"])
	}
}

// doubtClasses refuses folders that look like something other than classes.
func (s *Set) doubtClasses() error {
	inside, people := relation{}, 0
	for _, p := range s.Pictures {
		folder := path.Base(path.Dir(p.Path))
		if inside.add(p.Class, folder); folder != p.Class && isPersonFolder(folder) {
			people++
		}
	}
	classes, first := sortedKeys(inside), s.Pictures[0].Path
	what, named := lookLike(classes), classes
	mentioned := slices.DeleteFunc(slices.Clone(classes), func(name string) bool { part, _ := cutSide(name); return part == naming.Whole })
	// A few among many classes may be called train or gallery, but hold no further folders.
	if sides := sidesAmong(classes); what == "" && sides != nil && (2*len(sides) >= len(classes) || !inside[sortedKeys(sides)[0]][sortedKeys(sides)[0]]) {
		what, named = notClasses[0].what, sortedKeys(sides)
	} else if what == "" && len(mentioned) > 1 && 3*len(mentioned) >= 2*len(classes) {
		what, named = notClasses[0].what, mentioned
	}
	switch {
	case what != "":
		return unclear(first, "the folders %s look like %s, not like classes: say by a pattern which part of a path such as %q is the class", array.Listed(named), what, first)
	case 2*people > len(s.Pictures) && !isPersonFolder(classes[0]):
		return unclear(first, "the folders %s hold folders that look like identities, as in %q: say by a pattern which are the classes", array.Listed(classes), first)
	}
	return nil
}
