package relevance

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ranklab/data/internal/disk"
)

var (
	textList = regexp.MustCompile(`^(.+)_(query|good|ok|junk)\.txt$`)
	// goodList leaves out …_query.txt, which is also what a list of a split may be called.
	goodList = regexp.MustCompile(`._(good|ok|junk)\.txt$`)
)

// readTexts reads the four files of each query in a folder: TITLE_query.txt has its
// picture and box, and TITLE_good.txt, _ok.txt and _junk.txt a name on each line.
func readTexts(folder string) (*Lists, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var titles []string
	for _, entry := range entries {
		if parts := textList.FindStringSubmatch(entry.Name()); parts != nil && !disk.IsLitter(entry.Name()) {
			titles = append(titles, parts[1])
		}
	}
	if titles == nil {
		return nil, ErrOtherFile
	}
	l, places := new(Lists), map[string]int{}
	for _, title := range slices.Compact(slices.Sorted(slices.Values(titles))) {
		q := Query{Title: title}
		for _, kind := range []string{"query", "good", "ok", "junk"} {
			name := title + "_" + kind + ".txt"
			lines, err := linesOf(filepath.Join(folder, name))
			if err == nil && kind == "query" {
				lines, err = nil, q.parse(lines)
			}
			if err != nil {
				return nil, disk.InFile(name, err)
			}
			list := map[string]*[]int{"good": &q.Easy, "ok": &q.Easy, "junk": &q.Junk}[kind]
			for _, line := range lines {
				if _, seen := places[line]; !seen {
					places[line], l.Names = len(l.Names), append(l.Names, line)
				}
				*list = append(*list, places[line])
			}
			l.Files = append(l.Files, filepath.Join(folder, name))
		}
		l.Queries = append(l.Queries, q)
	}
	return l, nil
}

// linesOf returns the lines of a file that are not blank.
func linesOf(path string) (lines []string, err error) {
	const largest = 1 << 26
	handle, size, err := disk.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("it is missing: each query needs its four files, even an empty one")
	} else if err != nil {
		return nil, err
	}
	defer handle.Close()
	if size > largest {
		return nil, fmt.Errorf("it is longer than the %d bytes that a list may have", largest)
	}
	text, err := io.ReadAll(transform.NewReader(handle, unicode.BOMOverride(transform.Nop)))
	for line := range strings.FieldsFuncSeq(string(text), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, err
}

// parse reads a line such as "oxc1_all_souls_000013 136.5 34.1 648.5 955.7".
func (q *Query) parse(lines []string) error {
	fields := strings.Fields(strings.Join(lines, " "))
	if len(lines) != 1 || len(fields) < 5 && len(fields) != 1 {
		return errors.New("it must have one line: the picture's name, then the left, top, right and bottom edges of its box")
	}
	words := max(1, len(fields)-4)
	var corners []float64
	var err error
	for _, field := range fields[words:] {
		value, bad := strconv.ParseFloat(field, 64)
		if corners = append(corners, value); bad != nil {
			err = fmt.Errorf("%.40q is not a number, as an edge of its box must be", field)
		}
	}
	box, misshapen := boxOf(corners)
	q.Name, q.Box = strings.Join(fields[:words], " "), box
	return cmp.Or(err, misshapen)
}
