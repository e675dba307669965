// Package table turns every form that has rows and named columns into variables. It
// reads CSV and TSV files itself, as people and spreadsheets save them.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/internal/parallel"
)

// Table is a file's columns.
type Table struct {
	// Columns holds each column that is not empty: as text, or for a list in each
	// row as a matrix or cells.
	Columns []*array.Variable
	Notes   []string
	// Warnings holds what may spoil a score.
	Warnings []string

	file io.ReaderAt
	size int64
	dialect
	columns []column
	rows    int
	lines   []int       // nil unless the file is text
	blocks  [][]float32 // every cell as a number, some rows to a block
}

type column struct {
	name    string
	unnamed bool
	count   [kinds]int
	first   [kinds]cell
	kept    bool     // its text is collected by the first reading
	texts   []string // if kept
	// source is set in a form that stores its columns with their types.
	source *array.Variable
}

type cell struct {
	line int // or the row, from 1, if the file is not text
	text string
}

// edge is how many columns at each side, where labels and names usually stand,
// keep their text. The others' is read again if it is asked for.
const edge = 4

// Read reads a table. Known tells the column names that mark a header.
func Read(ctx context.Context, file io.ReaderAt, size int64, known func(name string) bool) (t *Table, err error) {
	t = &Table{file: file, size: size}
	if t.dialect, err = t.findDialect(known); err != nil {
		return nil, err
	}
	if err := t.nameColumns(known); err != nil {
		return nil, err
	}
	if err := t.eachBatch(ctx, t.add); err != nil {
		return nil, err
	}
	if t.rows == 0 {
		return nil, errors.New("it has no rows below its header")
	}
	t.listColumns(ctx)
	return t, nil
}

// HasHeader reports whether the columns have names of their own.
func (t *Table) HasHeader() bool { return t.header != nil }

func (t *Table) listColumns(ctx context.Context) {
	for j := range t.columns {
		c := &t.columns[j]
		if c.count[missing] == t.rows && c.first[missing].text == "" {
			if !c.unnamed {
				t.Notes = append(t.Notes, fmt.Sprintf("column %q is empty", c.name))
			}
			continue
		}
		if c.holdsLists() {
			t.Columns = append(t.Columns, c.lists())
			continue
		}
		v := &array.Variable{Name: c.name, Type: "text", Shape: []int{t.rows}, Kind: array.Text, Column: true, Lines: t.lines,
			Text: func() ([]string, error) { return t.texts(ctx, j) }}
		if c.isNumeric() {
			v.Type = "numbers"
		}
		t.Columns = append(t.Columns, v)
	}
}

func (t *Table) nameColumns(known func(string) bool) error {
	t.columns = make([]column, t.width)
	seen := map[string]int{}
	for j := range t.columns {
		c := &t.columns[j]
		if t.header != nil {
			c.name = columnName(t.header[j])
		}
		if c.unnamed = c.name == "" || strings.HasPrefix(c.name, "Unnamed: "); c.unnamed {
			c.name = fmt.Sprint("column ", j+1)
		}
		if earlier, twice := seen[c.name]; twice {
			if known(c.name) {
				return fmt.Errorf("columns %d and %d are both named %q: rename one", earlier+1, j+1, c.name)
			}
			c.name = fmt.Sprintf("%s (column %d)", c.name, j+1)
		}
		seen[c.name] = j
		c.kept = j < edge || j >= t.width-edge || known(c.name)
	}
	return nil
}

func (t *Table) add(rows [][]string, lines []int) error {
	total := t.rows + len(rows)
	if err := CheckSize(total, t.width); err != nil {
		return err
	}
	values, found := make([]float32, len(rows)*t.width), make([]kind, len(rows)*t.width)
	parallel.Chunks(len(rows), max(1, 1<<12/t.width), func(from, to int) {
		for i := from; i < to; i++ {
			for j, field := range rows[i] {
				value, k := parse(field)
				values[i*t.width+j], found[i*t.width+j] = float32(value), k
			}
		}
	})
	for i, row := range rows {
		for j, k := range found[i*t.width : (i+1)*t.width] {
			c := &t.columns[j]
			if c.tally(k, lines[i], row[j]); c.kept {
				c.texts = append(c.texts, strings.Clone(row[j]))
			}
		}
	}
	t.blocks, t.lines, t.rows = append(t.blocks, values), append(t.lines, lines...), total
	return nil
}

func (c *column) tally(k kind, line int, text string) {
	if c.count[k]++; c.count[k] == 1 {
		c.first[k] = cell{line, strings.Clone(strings.TrimSpace(text))}
	}
}

// place names a cell for a message.
func (t *Table) place(at cell, c *column) string {
	if t.lines == nil {
		return fmt.Sprintf("row %d, column %q", at.line, c.name)
	}
	return fmt.Sprintf("line %d, column %q", at.line, c.name)
}

func (t *Table) texts(ctx context.Context, j int) (texts []string, err error) {
	c := &t.columns[j]
	if c.source != nil && c.source.Kind != array.Text {
		return c.source.Strings(ctx)
	}
	clean := func(cell string) string { return strings.Clone(strings.TrimSpace(cell)) }
	if c.count[text] == 0 {
		clean = tidy
	}
	for _, cell := range c.texts {
		texts = append(texts, clean(cell))
	}
	if !c.kept {
		err = t.eachBatch(ctx, func(rows [][]string, _ []int) error {
			for _, row := range rows {
				texts = append(texts, clean(row[j]))
			}
			return nil
		})
	}
	if err == nil && len(texts) != t.rows {
		err = errors.New("the file changed while it was read: open it again")
	}
	return texts, err
}

// isNumeric reports whether numbers outweigh text.
func (c *column) isNumeric() bool {
	numbers := 0
	for _, n := range c.count[:missing] {
		numbers += n
	}
	return numbers > 0 && numbers >= c.count[text]
}
