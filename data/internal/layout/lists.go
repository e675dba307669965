package layout

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/tree"
)

// IsList reports whether a file's ending is one that a list may have.
func IsList(name string) bool {
	return slices.Contains([]string{".txt", ".csv", ".tsv"}, disk.Ending(name))
}

// Family returns what the lists of one set share: the path without the side.
func Family(name string) string {
	if side, rest := cutSide(format.Stem(name)); side != naming.Whole {
		return path.Join(path.Dir(name), "*"+rest+disk.Ending(name))
	}
	return name
}

// peek reads the start of a file, and reports whether it is a list of labelled pictures.
func peek(t tree.Tree, name string) (list, columns, bool) {
	l, err := readList(t, name, 1)
	c, ok := columnsOf(l)
	return l, c, ok && err == nil
}

// FromList reads the list of that name together with those of the other sides beside
// it. The set has no pictures if the file is no list, or is a table with a header,
// which is read like any other.
func FromList(t tree.Tree, name string) (Set, error) {
	l, c, ok := peek(t, name)
	if !ok || l.delimited && slices.ContainsFunc(l.header, func(column string) bool { role, known := naming.Column(column); return known && role == naming.Labels }) {
		return Set{}, nil
	}
	set, err := readLists(t, slices.DeleteFunc(slices.Clone(t.Data), func(other string) bool { return Family(other) != Family(name) }))
	if inner := errors.Unwrap(err); inner != nil && strings.HasPrefix(err.Error(), name+": ") {
		err = inner // the caller names this file
	}
	if err == nil && !slices.Contains(set.Files, name) {
		err = fmt.Errorf("line %d: there is no picture %q; paths are relative to the list", l.lines[0].number, l.lines[0].columns(c.path - 1)[c.path-1])
	}
	if len(set.Files) == 1 {
		set.Notes = slices.DeleteFunc(set.Notes, func(note string) bool { return strings.HasPrefix(note, "reading ") })
	}
	return set, err
}

var saysItMatters = regexp.MustCompile(`(?i)(^|[^a-z])((file|image|img)?lists?|labels?|annotations?|index|splits?|partitions?|identity|ground_?truth|gt)($|[^a-z])`)

// ByLists returns the set that the lists in a tree describe, if they say more than the
// folders do, and else the set of the folders, which may be empty.
func ByLists(t tree.Tree, byFolders Set) (Set, error) {
	if byFolders.AsPublished || byFolders.Has(naming.Query) {
		return byFolders, nil
	}
	const most = 64 // a tree may have a text file for each picture
	families := map[string][]string{}
	for _, name := range t.Data {
		side, _ := cutSide(format.Stem(name))
		matters := side != naming.Whole || saysItMatters.MatchString(format.Stem(name))
		if IsList(name) && (matters || byFolders.Pictures == nil) && len(families) < most {
			families[Family(name)] = append(families[Family(name)], name)
		}
	}
	var found []Set
	for _, key := range sortedKeys(families) {
		set, err := readLists(t, families[key])
		if err != nil {
			return Set{}, err
		}
		// One side alone, or labels that never repeat, as in an index of files, describe no set.
		classes := relate(set.Pictures, func(p Picture) (string, string) { return p.Class, p.Path })
		if oneSide := len(set.Files) == 1 && key != set.Files[0]; (set.Multilabel || classes.several() > 0) && (!oneSide || byFolders.Pictures == nil) {
			found = append(found, set)
		}
	}
	if divided := slices.DeleteFunc(slices.Clone(found), func(s Set) bool { return s.Pictures[0].Part == naming.Whole }); len(divided) > 0 {
		found = divided
	}
	switch {
	case len(found) > 1 && byFolders.Pictures == nil:
		return Set{}, fmt.Errorf("it holds several lists of pictures (%q and %q): open one of them", found[0].Files[0], found[1].Files[0])
	case len(found) != 1:
	case !found[0].addsTo(byFolders):
		byFolders.Files = found[0].Files
	default:
		return found[0], nil
	}
	return byFolders, nil
}

// addsTo reports whether a listed set has other pictures, classes, sides or cameras
// than the folders give. Only the names of the classes may differ.
func (s Set) addsTo(byFolders Set) bool {
	known, there, back := map[string]Picture{}, relation{}, relation{}
	for _, p := range byFolders.Pictures {
		known[p.Path] = p
	}
	for _, p := range s.Pictures {
		other, ok := known[p.Path]
		if !ok || p.Part != naming.Whole && p.Part != other.Part || p.Camera != "" && other.Camera == "" {
			return true
		}
		there.add(p.Class, other.Class)
		back.add(other.Class, p.Class)
	}
	return len(s.Pictures) != len(known) || there.several()+back.several() > 0
}

// readLists joins the lists of one set. It passes over a file that is no list, or whose
// first picture is nowhere to be found.
func readLists(t tree.Tree, names []string) (set Set, err error) {
	var first columns
	for _, name := range names {
		l, c, ok := peek(t, name)
		if !ok {
			continue
		}
		locate := locator(t, name, l.lines[0].columns(c.path - 1)[c.path-1])
		if locate == nil {
			continue
		}
		if first = cmp.Or(first, c); c.hot != first.hot || c.hot && c.width != first.width || (c.camera > 0) != (first.camera > 0) {
			return Set{}, fmt.Errorf("%s and %s do not have the same columns: give each picture the same kind of label", set.Files[0], name)
		}
		if err := set.addList(t, name, c, locate); err != nil {
			return Set{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if set.Pictures == nil {
		return set, nil
	}
	set.Multilabel = first.hot
	set.sortBySide()
	set.Note("reading %s", array.Listed(set.Files))
	if !first.hot && !set.learnFromNames() {
		set.doubtNumbering()
	}
	return set, nil
}

func (s *Set) addList(t tree.Tree, name string, c columns, locate func(string) string) error {
	l, err := readList(t, name, array.MaxRows)
	if err != nil {
		return err
	}
	side, _ := cutSide(format.Stem(name))
	for _, line := range l.lines {
		p, err := c.read(line)
		if p.Path = locate(p.Path); err == nil && !t.Has(p.Path) {
			err = fmt.Errorf("there is no picture %q: add it, or remove the line", p.Path)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line.number, err)
		}
		p.Part = cmp.Or(p.Part, side)
		s.Pictures = append(s.Pictures, p)
	}
	if s.Files = append(s.Files, name); c.width > 4 && !c.hot {
		s.Note("of the %d columns of %s, only those for the path, label, camera and side are used", c.width, name)
	}
	return nil
}

// learnFromNames takes the people and cameras from names of a known form, if on each
// side they name the same people as the labels do. Such lists often number the training
// people anew.
func (s *Set) learnFromNames() bool {
	for _, e := range entries {
		named, there, back := Set{Layout: e.layout}, relation{}, relation{}
		for _, listed := range s.Pictures {
			p, ok := e.form.read(listed.Path)
			if !ok || !e.inOwnFolders {
				break
			}
			p.Part, p.Camera = listed.Part, cmp.Or(listed.Camera, p.Camera)
			named.Pictures = append(named.Pictures, p)
			there.add(p.Side()+listed.Class, p.Class)
			back.add(p.Side()+p.Class, listed.Class)
		}
		if len(named.Pictures) == len(s.Pictures) && there.several()+back.several() == 0 && e.finish(&named) {
			s.Pictures, s.Layout = named.Pictures, named.Layout
			return true
		}
	}
	return false
}

// doubtNumbering warns of lists that give one number to a different folder on each side.
func (s *Set) doubtNumbering() {
	folder := func(p Picture) string { return path.Base(path.Dir(p.Path)) }
	withinSide := relate(s.Pictures, func(p Picture) (string, string) { return p.Side() + p.Class, folder(p) })
	classes := relate(s.Pictures, func(p Picture) (string, string) { return p.Side() + folder(p), p.Class })
	across := relate(s.Pictures, func(p Picture) (string, string) { return p.Class, folder(p) })
	if len(s.Files) == 1 || withinSide.several()+classes.several() > 0 || len(classes) == len(s.Pictures) {
		return // there is one numbering, or nothing shows that the folders are the classes
	}
	for _, class := range sortedKeys(across) {
		if len(across[class]) > 1 {
			s.Warn("%d labels stand for different folders in different lists, as %q does for %s: if those are different classes, number them apart",
				across.several(), class, array.Listed(sortedKeys(across[class])))
			return
		}
	}
}

// Unused returns the files that were not read, although their names say that they hold
// a side or a split that the set lacks, or labels for its pictures.
func (s Set) Unused(t tree.Tree) (names []string) {
	const most = 64
	has := map[naming.Part]bool{}
	for _, p := range s.Pictures {
		has[p.Part] = true
	}
	has[naming.Test] = has[naming.Test] || has[naming.Gallery] || has[naming.Query]
	for _, name := range t.Data {
		stem := strings.ToLower(format.Stem(name))
		side, _ := cutSide(stem)
		switch {
		case slices.Contains(s.Files, name) || len(names) > most || disk.Ending(name) == ".toml" || disk.Ending(name) == ".zip" || side == naming.Validation:
		case side != naming.Whole && (!has[side] || slices.ContainsFunc(s.Files, func(read string) bool { return Family(read) == Family(name) })),
			has[naming.Whole] && (strings.Contains(stem, "split") || strings.Contains(stem, "partition")):
			names = append(names, name)
		case IsList(name) && s.Files == nil && s.Layout == "" && !has[naming.Query] && saysItMatters.MatchString(stem):
			if l, _ := readList(t, name, 1); l.lines != nil && len(l.lines[0].fields) > 1 { // one that cannot be read lists nothing
				names = append(names, name)
			}
		}
	}
	return names
}
