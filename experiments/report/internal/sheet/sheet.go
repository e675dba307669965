// Package sheet writes finished tables as plain text, Markdown and LaTeX.
// Whatever the cells hold stays text in each.
package sheet

import "slices"

// Sheet is a table whose cells have been put into words. Its first column holds
// the rows' labels.
type Sheet struct {
	Title, Caption string
	// Float holds what its author has chosen for the table.
	Float
	// Bands, if any, head runs of columns, from the first column on.
	Bands  []Band
	Header []string
	Rows   [][]Cell
	Notes  []string
	Prose  bool // the cells are words, to be aligned left
}

// Float says how a table or a figure is set in a paper.
type Float struct {
	// OwnCaption, if set, is printed in place of the title and the caption. It is Authored text.
	OwnCaption string
	Label      string  // for \ref
	Inches     float64 // the width to keep within; 0 for one column if that will do, else two
}

// Band is a heading over several columns.
type Band struct {
	Title   string
	Columns int
}

// Cell is an entry of a sheet.
type Cell struct {
	Text         string
	Best, Second bool
	Sign         string // a raised mark after the text
	// Authored text was written for a paper: LaTeX gets its $mathematics$, \cite and \ref
	// as they are. Other forms get its PlainText.
	Authored bool
}

// Words returns the cell's text for any form but LaTeX.
func (c Cell) Words() string {
	if c.Authored {
		return PlainText(c.Text)
	}
	return c.Text
}

// Plain returns cells of which none is marked.
func Plain(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Heading returns the title and the caption for any form but LaTeX.
func (s Sheet) Heading() (title, caption string) {
	if s.OwnCaption != "" {
		return "", PlainText(s.OwnCaption)
	}
	return s.Title, s.Caption
}

// PrintedNotes returns the notes for the forms that have bold and underlined type,
// after one on what those mean.
func (s Sheet) PrintedNotes() []string {
	switch {
	case s.hasCell(func(c Cell) bool { return c.Second }):
		return append([]string{"The best of each column is bold, and the second best underlined."}, s.Notes...)
	case s.hasCell(func(c Cell) bool { return c.Best }):
		return append([]string{"The best of each column is bold."}, s.Notes...)
	}
	return s.Notes
}

func (s Sheet) hasCell(wanted func(Cell) bool) bool {
	return slices.ContainsFunc(s.Rows, func(row []Cell) bool { return slices.ContainsFunc(row, wanted) })
}

// span is the columns from from up to to.
type span struct{ from, to int }

// band is the part of a Band that lies in a span.
type band struct {
	title string
	span
}

func (s Sheet) bandsIn(columns span) (bands []band) {
	at := 0
	for _, b := range s.Bands {
		if part := (span{max(at, columns.from), min(at+b.Columns, columns.to)}); part.from < part.to {
			bands = append(bands, band{b.Title, part})
		}
		at += b.Columns
	}
	return bands
}

// blocks divides the columns after the first into runs whose widths add up to at
// most room. A band that is too wide by itself is cut, and shares its runs with no other.
func (s Sheet) blocks(widths []float64, room float64) (blocks []span) {
	fits := func(columns span) bool { return sum(widths[columns.from:columns.to]) <= room }
	all := span{1, len(widths)}
	bands := s.bandsIn(all)
	if len(bands) == 0 {
		bands = []band{{span: all}}
	}
	whole := false // the last block holds whole bands
	for _, b := range bands {
		if last := len(blocks) - 1; whole && fits(span{blocks[last].from, b.to}) {
			blocks[last].to = b.to
			continue
		}
		for from, to := b.from, b.from+1; from < b.to; to++ {
			if to == b.to || !fits(span{from, to + 1}) {
				blocks, from = append(blocks, span{from, to}), to
			}
		}
		whole = fits(b.span)
	}
	return blocks
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
