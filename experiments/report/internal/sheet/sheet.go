// Package sheet writes finished tables as plain text, Markdown and LaTeX.
// Whatever the cells hold stays text in each.
package sheet

// Sheet is a table whose cells have been put into words. Its first column holds
// the rows' labels.
type Sheet struct {
	Title, Caption string
	// Bands, if any, head runs of columns, from the first column on.
	Bands  []Band
	Header []string
	Rows   [][]Cell
	Notes  []string
	Prose  bool // the cells are words, to be aligned left
}

// Band is a heading over several columns.
type Band struct {
	Title   string
	Columns int
}

// Cell is an entry of a sheet.
type Cell struct {
	Text string
	Best bool
}

// Plain returns cells of which none is marked.
func Plain(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// flatHeader returns the headings with their bands' titles in front.
func (s Sheet) flatHeader() []string {
	header, at := append([]string(nil), s.Header...), 0
	for _, band := range s.Bands {
		for range band.Columns {
			if band.Title != "" {
				header[at] = band.Title + " " + header[at]
			}
			at++
		}
	}
	return header
}
