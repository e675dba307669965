package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/naming"
)

// listEntry declares a kind of list.
type listEntry struct {
	title, example, remark string // for the manual; the example's lines are parted by " ⏎ "
	// columns returns where such a list keeps each thing, if this list is one.
	columns func(l list) (columns, bool)
}

// columns holds the number of each field from 1, or 0 for one that is missing.
type columns struct {
	path, label, camera, side int
	hot                       bool // from label on, a 0 or 1 for each class
	width                     int
}

var listEntries = []listEntry{
	{title: "Stanford Online Products", example: "image_id class_id super_class_id path ⏎ 1 7 2 a/1.jpg", remark: "The class is `class_id`.",
		columns: headed("image_id class_id super_class_id path", columns{path: 4, label: 2})},
	{title: "In-Shop", example: "52712 ⏎ image_name item_id evaluation_status ⏎ a/1.jpg 7 train", remark: "The last column is the side.",
		columns: headed("image_name item_id evaluation_status", columns{path: 1, label: 2, side: 3})},
	{title: "with a header", example: "path label camera ⏎ a/1.jpg 7 2", remark: "`camera` and `split` are optional, and the order is free.",
		columns: byHeader},
	{title: "path, label", example: "a/1.jpg 7", remark: "As for Caffe, and in MSMT17.",
		columns: func(l list) (columns, bool) {
			first := l.lines[0]
			return columns{path: 1, label: 2, width: 2}, len(first.fields) == first.path+2
		}},
	{title: "label, path", example: "7,a/1.jpg",
		columns: func(l list) (columns, bool) {
			first := l.lines[0]
			return columns{path: 2, label: 1, width: 2}, first.path > 0 && len(first.fields) == first.path+1
		}},
	{title: "multi-hot", example: "a/1.jpg 0 0 0 0 0 0 0 1 0", remark: "As for deep hashing. Classes are numbered from 0.",
		columns: func(l list) (columns, bool) {
			marks := l.lines[0].fields[l.lines[0].path+1:]
			return columns{path: 1, label: 2, hot: true, width: 1 + len(marks)},
				len(marks) > 1 && !slices.ContainsFunc(marks, func(mark string) bool { return mark != "0" && mark != "1" })
		}},
}

// headed is for a list that is known by its header.
func headed(header string, c columns) func(list) (columns, bool) {
	c.width = len(strings.Fields(header))
	return func(l list) (columns, bool) { return c, strings.EqualFold(strings.Join(l.header, " "), header) }
}

func byHeader(l list) (c columns, ok bool) {
	for k, name := range l.header {
		role, known := naming.Column(name)
		field := map[naming.Role]*int{naming.Paths: &c.path, naming.Labels: &c.label, naming.Cameras: &c.camera, naming.Split: &c.side}[role]
		if known && field != nil && *field == 0 {
			*field = k + 1
		}
	}
	first := l.lines[0]
	c.path, c.width = cmp.Or(c.path, first.path+1-(len(first.fields)-len(l.header))), len(l.header)
	return c, c.label > 0 && c.path > 0
}

// columnsOf returns the columns by the first entry that fits a list.
func columnsOf(l list) (c columns, ok bool) {
	for i := 0; i < len(listEntries) && l.lines != nil && !ok; i++ {
		c, ok = listEntries[i].columns(l)
	}
	return c, ok && (c.path == l.lines[0].path+1 || c.path <= l.lines[0].path && !l.delimited)
}

// read returns what a line says, with the path as it is written.
func (c columns) read(l line) (p Picture, err error) {
	fields := l.columns(c.path - 1)
	if len(fields) != c.width {
		return p, fmt.Errorf("it has %d fields, where %d are expected: correct or remove it", len(fields), c.width)
	}
	field := func(k int) string { return append([]string{""}, fields[:k]...)[k] }
	p = Picture{Path: field(c.path), Class: plain(field(c.label)), Camera: plain(field(c.camera))}
	if p.Class == "" || c.camera > 0 && p.Camera == "" {
		return p, errors.New("its label or camera is empty: fill it in, or remove the line")
	}
	if c.side > 0 {
		var known bool
		if p.Part, known = naming.ParsePart(field(c.side)); !known {
			return p, fmt.Errorf("its side is %q: use train, test, query, gallery or validation", field(c.side))
		}
	}
	if !c.hot {
		return p, nil
	}
	for class, mark := range fields[c.label-1:] {
		if mark == "1" {
			p.Classes = append(p.Classes, strconv.Itoa(class))
		} else if mark != "0" {
			return p, fmt.Errorf("it holds %q, where the first line has only 0 and 1: if these are not marks of classes, name the columns in a header, as in: path label camera", mark)
		}
	}
	p.Class = strings.Join(p.Classes, "|")
	return p, nil
}
