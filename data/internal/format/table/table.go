// Package table reads CSV and TSV files as people and spreadsheets save them.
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
	// Columns holds each column that is not empty, as text.
	Columns []*array.Variable
	Notes   []string

	file io.ReaderAt
	size int64
	dialect
	columns []column
	lines   []int
	blocks  [][]float32 // every cell as a number, some rows to a block
}

type column struct {
	name    string
	unnamed bool
	count   [kinds]int
	first   [kinds]cell
	kept    bool     // its text is collected by the first reading
	texts   []string // if kept
}

type cell struct {
	line int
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
	if len(t.lines) == 0 {
		return nil, errors.New("it has no rows below its header")
	}
	for j := range t.columns {
		c := &t.columns[j]
		if c.count[missing] == len(t.lines) && c.first[missing].text == "" {
			if !c.unnamed {
				t.Notes = append(t.Notes, fmt.Sprintf("column %q is empty", c.name))
			}
			continue
		}
		v := &array.Variable{Name: c.name, Type: "text", Shape: []int{len(t.lines)}, Kind: array.Text, Lines: t.lines,
			Text: func() ([]string, error) { return t.texts(ctx, j) }}
		if c.isNumeric() {
			v.Type = "numbers"
		}
		t.Columns = append(t.Columns, v)
	}
	return t, nil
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
	total := len(t.lines) + len(rows)
	if total > array.MaxRows {
		return fmt.Errorf("it has more than %d rows", array.MaxRows)
	}
	if err := array.CheckMemory(int64(total) * int64(8*t.width+256)); err != nil {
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
			if c.count[k]++; c.count[k] == 1 {
				c.first[k] = cell{lines[i], strings.Clone(strings.TrimSpace(row[j]))}
			}
			if c.kept {
				c.texts = append(c.texts, strings.Clone(row[j]))
			}
		}
	}
	t.blocks, t.lines = append(t.blocks, values), append(t.lines, lines...)
	return nil
}

func (t *Table) texts(ctx context.Context, j int) (texts []string, err error) {
	c := &t.columns[j]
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
	if err == nil && len(texts) != len(t.lines) {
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
