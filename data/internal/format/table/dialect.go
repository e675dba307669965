package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxRecord bounds a row's bytes, and so the cost of a quote that never closes.
	maxRecord  = 1 << 24
	maxColumns = 1 << 18
	// The separator and the header are told from this many rows, or bytes.
	sampleRows, sampleBytes = 50, 1 << 20
)

// records reads the rows of a table that are not blank.
type records struct {
	csv    *csv.Reader
	budget *io.LimitedReader
}

func (t *Table) records(separator rune) records {
	text := transform.NewReader(bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.size), 1<<16), unicode.BOMOverride(transform.Nop))
	budget := &io.LimitedReader{R: text}
	r := csv.NewReader(bufio.NewReaderSize(budget, 1<<16))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return records{r, budget}
}

// next returns a row and its line, or io.EOF.
func (r records) next() (fields []string, line int, err error) {
	for filled(fields) == 0 {
		r.budget.N = maxRecord
		fields, err = r.csv.Read()
		if r.budget.N == 0 || len(fields) > maxColumns {
			return nil, 0, fmt.Errorf("a row is longer than %d bytes or %d columns: close its quotes, or save the table as .npz", maxRecord, maxColumns)
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, parse.StartLine, fmt.Errorf(`line %d: %w: put the cell in quotes, and write a quote inside it as ""`, parse.StartLine, parse.Err)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	line, _ = r.csv.FieldPos(0)
	return fields, line, nil
}

// filled counts the fields that are not blank.
func filled(fields []string) (n int) {
	for _, field := range fields {
		if field != "" && (field[0] > ' ' && field[0] < 0x80 || strings.TrimSpace(field) != "") {
			n++
		}
	}
	return n
}

// dialect says how a table is written.
type dialect struct {
	separator rune
	skip      int      // rows before the data, the header included
	header    []string // nil if there is none
	width     int
	score     int
}

// findDialect tries each separator. One that gives a header with a known name
// wins; then the one that gives the most rows of one width.
func (t *Table) findDialect(known func(string) bool) (best dialect, err error) {
	for _, separator := range "\t;, " {
		var sample [][]string
		r := t.records(separator)
		for len(sample) < sampleRows && (len(sample) < 8 || r.csv.InputOffset() < sampleBytes) {
			fields, line, err := r.next()
			if err != nil && line == 0 {
				if len(sample) == 0 && !errors.Is(err, io.EOF) {
					return dialect{}, err
				}
				break
			}
			sample = append(sample, fields) // a row with stray quotes counts against the separator
		}
		if len(sample) == 0 {
			return dialect{}, errors.New("it is empty")
		}
		if strings.ContainsRune(strings.Join(sample[0], ""), 0) {
			return dialect{}, errors.New("it is not text: save it as CSV in UTF-8")
		}
		if first := strings.Join(sample[0], ""); len(sample) == 1 && strings.ContainsRune(first, '\r') {
			return dialect{}, errors.New("its lines end in a carriage return alone, as on old Macs: save it as CSV UTF-8")
		}
		d := dialectOf(sample, separator, known)
		if separator == ' ' && slices.ContainsFunc(sample[d.skip:], hasText) {
			continue // spaces separate only numbers, as numpy.savetxt writes them
		}
		if best.separator == 0 || d.score > best.score {
			best = d
		}
	}
	return best, nil
}

func dialectOf(sample [][]string, separator rune, known func(string) bool) dialect {
	d := dialect{separator: separator, width: 1}
	counts := map[int]int{}
	for _, fields := range sample {
		n := len(fields)
		if counts[n]++; n > 0 && (counts[n] > counts[d.width] || counts[n] == counts[d.width] && n > d.width) {
			d.width = n
		}
	}
	if d.width > 1 {
		d.score = counts[d.width]
	}
	named := func(fields []string) bool {
		series := len(fields) == 2 && fields[0] == "" && d.width == 2 // one column beside pandas' index
		return (filled(fields) >= min(2, d.width) || series) && (len(fields) >= d.width-1 || len(sample) < 3) &&
			slices.ContainsFunc(fields, func(name string) bool { return known(columnName(name)) })
	}
	top := slices.IndexFunc(sample, func(fields []string) bool { return len(fields) == d.width && 2*filled(fields) > d.width })
	at := slices.IndexFunc(sample, named)
	switch {
	case at >= 0 && (at <= top || top < 0 || !slices.ContainsFunc(sample[top:at], hasNumber) && at <= top+1):
		d.score += sampleRows * min(2, len(sample[at]))
	case top >= 0 && top+1 < len(sample) && isHeader(sample[top], sample[top+1]):
		at = top
	default:
		d.skip = max(0, slices.IndexFunc(sample, func(fields []string) bool { return len(fields) == d.width || hasNumber(fields) }))
		return d
	}
	d.skip, d.header = at+1, sample[at]
	if separator == ' ' && d.header[0] == "#" {
		d.header = d.header[1:]
	}
	d.width = len(d.header)
	return d
}

// isHeader reports whether a row has text, or pandas' column numbers, above numbers.
func isHeader(row, below []string) bool {
	numbered := len(row) > 2
	offset := len(row) - filled(row) // pandas' index has no name
	for j, name := range row {
		if j < len(below) && kindOf(name) == text && kindOf(below[j]) < missing {
			return true
		}
		numbered = numbered && (j < offset || name == strconv.Itoa(j-offset))
	}
	return numbered || len(row) > 1 && !hasNumber(row)
}

func hasText(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return kindOf(field) == text })
}

func hasNumber(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return kindOf(field) < missing })
}

// columnName drops spaces, and the mark that numpy.savetxt puts before a header.
func columnName(field string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(field), "# "))
}
