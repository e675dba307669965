package layout

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ranklab/data/internal/format"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/picture"
	"ranklab/data/internal/tree"
)

// list is a text file that names a picture on each line.
type list struct {
	name   string // its path in the tree
	header []string
	lines  []line
	// delimited says that commas, semicolons or tabs part the fields, not spaces.
	delimited bool
}

// line holds the fields of one picture, the path among them.
type line struct {
	number, path int
	fields       []string
}

const (
	longestLine = 1 << 20
	// mostHeadLines is how many lines, such as a title, a count and a header, may precede the first picture.
	mostHeadLines = 16
)

// readList reads up to limit pictures of a file. The result has no lines if it is no list.
func readList(t tree.Tree, name string, limit int) (l list, err error) {
	file, err := t.Open(name)
	if err != nil {
		return l, err
	}
	defer file.Close()
	text := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	text.Buffer(nil, longestLine)
	text.Split(anyLines)
	l.name = name
	var (
		head      []string
		delimiter rune
	)
	for number := 1; len(l.lines) < limit && len(head) <= mostHeadLines && text.Scan(); number++ {
		content := strings.TrimSpace(text.Text())
		if l.lines == nil {
			delimiter = delimiterOf(content)
		}
		fields := splitFields(content, delimiter)
		at := slices.IndexFunc(fields, picture.HasEnding)
		switch comment := strings.HasPrefix(content, "# ") || strings.HasPrefix(content, "#") && at < 0; {
		case strings.Join(fields, "") == "" || comment && l.lines != nil:
		case l.lines == nil && (at < 0 || comment):
			head = append(head, strings.TrimLeft(content, "# "))
		case at < 0:
			return l, fmt.Errorf("line %d names no picture: correct or remove it", number)
		default:
			l.lines = append(l.lines, line{number, at, fields})
		}
	}
	if l.delimited = delimiter != ' '; head != nil {
		l.header = splitFields(head[len(head)-1], delimiter)
	}
	return l, text.Err()
}

// anyLines is bufio.ScanLines, but a carriage return alone ends a line too.
func anyLines(text []byte, atEnd bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(text, "\r\n"); i >= 0 && i+1 < len(text) && text[i] == '\r' && text[i+1] != '\n' {
		return i + 1, text[:i], nil
	}
	return bufio.ScanLines(text, atEnd)
}

// delimiterOf returns the mark that cuts a picture's name off from the rest of a line.
// A comma or a semicolon in a name that is followed by a space is part of that name.
func delimiterOf(content string) rune {
	for _, mark := range "\t;,|" {
		if fields := splitFields(content, mark); len(fields) > 1 && slices.ContainsFunc(fields, picture.HasEnding) {
			return mark
		}
	}
	return ' '
}

func splitFields(content string, delimiter rune) (fields []string) {
	if delimiter == ' ' {
		fields = strings.Fields(content)
	} else {
		reader := csv.NewReader(strings.NewReader(content))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, true, delimiter != '\t'
		fields, _ = reader.Read() // with lazy quotes, only an empty line fails
	}
	for i := range fields {
		fields[i] = strings.Trim(strings.TrimSpace(fields[i]), `"`)
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// columns returns the fields with the path as field k. Where spaces part the fields,
// they may have cut the path too, which is joined again.
func (l line) columns(k int) []string {
	if k >= l.path {
		return l.fields
	}
	return slices.Concat(l.fields[:k], []string{strings.Join(l.fields[k:l.path+1], " ")}, l.fields[l.path+1:])
}

// locator returns the function that gives the place in the tree of each path of a list,
// or nil if the first picture cannot be found. Paths may be relative to the list, to a
// folder beside it or to one a level up, and may start with folders of their author's.
func locator(t tree.Tree, listName, first string) func(listed string) string {
	folder := path.Dir(listName)
	side, _ := cutSide(format.Stem(listName))
	var own, related, others []string
	for _, above := range []string{folder, path.Join(folder, "..")} {
		for _, name := range t.Folders(above) {
			switch part, _ := cutSide(name); {
			case part == side && side != naming.Whole:
				own = append(own, path.Join(above, name))
			case part != naming.Whole && side != naming.Whole && isForTraining(part) == isForTraining(side):
				related = append(related, path.Join(above, name))
			case part == naming.Whole || side == naming.Whole:
				others = append(others, path.Join(above, name))
			}
		}
		if len(own)+len(related)+len(others) > 1 { // the level above is for a list in a folder of lists
			break
		}
	}
	tidy := func(listed string) string { return strings.ReplaceAll(listed, `\`, "/") }
	if first = tidy(first); filepath.IsAbs(first) && t.Has(first) {
		return tidy
	}
	for foreign := range foldersOf(first + "/") {
		for _, bases := range [][]string{{folder}, own, related, {path.Join(folder, "..")}, others} {
			bases = slices.DeleteFunc(slices.Clone(bases), func(base string) bool { return !t.Has(path.Join(base, first[len(foreign):])) })
			if len(bases) == 1 {
				return func(listed string) string { return path.Join(bases[0], strings.TrimPrefix(tidy(listed), foreign)) }
			}
		}
	}
	return nil
}
