// Package table is a table that sorts, and scrolls both ways.
package table

import (
	"cmp"
	"slices"
	"strings"

	"ranklab/internal/safetext"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// Column describes a column. The first stays in view when the rest scroll.
type Column struct {
	Title string
	// Numeric columns stand at the right and sort by Cell.Value, the largest first.
	Numeric bool
	// Max, if set, limits the width.
	Max int
}

// Cell is one entry.
type Cell struct {
	Text string
	Tone look.Tone
	// Value orders a numeric column. Cells without one come last either way.
	Value    float64
	HasValue bool
}

// Text returns a cell of plain text.
func Text(text string) Cell { return Cell{Text: text} }

// Number returns a cell that sorts by value.
func Number(text string, value float64) Cell { return Cell{Text: text, Value: value, HasValue: true} }

// Row is a line of cells. The cursor stays with its Key when rows change.
type Row struct {
	Key   string
	Cells []Cell
	// Swatch, if set, returns two painted cells to put before the row.
	Swatch func(*look.Styles) string
}

// Table holds rows and the user's view of them. The zero value is ready to use.
type Table struct {
	// Passive hides the cursor and ignores clicks, for a table that is only read.
	Passive bool
	// Open, if set, is called when the selected row is clicked.
	Open func()

	columns     []Column
	given, rows []Row
	widths      []int
	swatches    bool

	cursor, top, height int
	skipped             int // columns scrolled out at the left
	more                bool
	sortBy              int // counted from 1; 0 keeps the given order
	reversed            bool
}

// Set replaces the content.
func (t *Table) Set(columns []Column, rows []Row) {
	if t.sortBy > len(columns) || t.sortBy > 0 && columns[t.sortBy-1].Title != t.columns[t.sortBy-1].Title {
		t.sortBy = 0
	}
	t.columns, t.given, t.widths, t.swatches = columns, rows, make([]int, len(columns)), false
	t.skipped = max(min(t.skipped, len(columns)-2), 0)
	for _, row := range rows {
		t.swatches = t.swatches || row.Swatch != nil
		for i, cell := range row.Cells[:min(len(row.Cells), len(columns))] {
			t.widths[i] = max(t.widths[i], look.Width(safetext.Line(cell.Text)))
		}
	}
	t.sort()
}

// Rows returns the rows in the order shown.
func (t *Table) Rows() []Row { return t.rows }

// Selected returns the key of the row under the cursor, or "" if there are no rows.
func (t *Table) Selected() string {
	if t.cursor >= len(t.rows) {
		return ""
	}
	return t.rows[t.cursor].Key
}

// Select moves the cursor to the row with that key, if there is one.
func (t *Table) Select(key string) {
	if i := slices.IndexFunc(t.rows, func(r Row) bool { return r.Key == key }); i >= 0 {
		t.cursor = i
	}
}

func (r Row) cell(i int) Cell {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return Cell{}
}

func (t *Table) sort() {
	selected := t.Selected()
	t.rows = slices.Clone(t.given)
	if t.sortBy > 0 {
		slices.SortStableFunc(t.rows, func(a, b Row) int { return t.compare(a.cell(t.sortBy-1), b.cell(t.sortBy-1)) })
	}
	t.cursor = max(min(t.cursor, len(t.rows)-1), 0)
	if selected != "" {
		t.Select(selected)
	}
}

func (t *Table) compare(a, b Cell) int {
	order := 0
	switch {
	case !t.columns[t.sortBy-1].Numeric:
		order = strings.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text))
	case a.HasValue && !b.HasValue:
		return -1
	case !a.HasValue && b.HasValue:
		return 1
	default:
		order = cmp.Compare(b.Value, a.Value)
	}
	if t.reversed {
		return -order
	}
	return order
}

func (t *Table) order(column int, reversed bool) {
	t.sortBy, t.reversed = column, reversed
	t.sort()
	t.top = 0
}

// Keys returns the bindings that move, scroll and sort.
func (t *Table) Keys() keys.Table {
	sideways := keys.Sideways("", "scroll the columns", t.scroll)
	if t.more || t.skipped > 0 {
		sideways[0].Short = "columns"
	}
	return slices.Concat(keys.Move(&t.cursor, len(t.rows), t.height, "", "choose a row"), sideways, keys.Table{
		{Keys: "s", Short: "sort", Help: "sort by the next column", Off: len(t.rows) < 2,
			Do: func() { t.order((t.sortBy+1)%(len(t.columns)+1), false) }},
		{Keys: "S", Help: "reverse the order", Off: t.sortBy == 0, Do: func() { t.order(t.sortBy, !t.reversed) }},
	})
}

func (t *Table) scroll(by int) {
	if by < 0 || t.more {
		t.skipped = max(min(t.skipped+by, len(t.columns)-2), 0)
	}
}

// Position says what the last View left out, for the edge of a panel.
func (t *Table) Position(s *look.Styles) string {
	var sides string
	switch {
	case t.more:
		sides = s.Muted("more columns →")
	case t.skipped > 0:
		sides = s.Muted("← more columns")
	}
	if t.Passive {
		sides = ""
	}
	return look.Dotted(s.Position(t.top, t.height, len(t.rows)), sides)
}
