package sheet

import (
	"strings"
	"unicode"
)

// This file chooses how a table is set so that it keeps to its column or page. Widths
// are estimates in points, for Computer Modern, which is wider than the usual Times.

const (
	pointsPerInch = 72.27
	// ColumnInches suits the common two-column styles: it is CVPR's, and IEEE's is a little more.
	ColumnInches = 3.25
	// PageInches spans both such columns.
	PageInches = 6.875
	// widestColumn tells a width that is meant for one column from one that spans both.
	widestColumn = 3.6
	// widestLabel is the width beyond which a row's label is broken into lines.
	widestLabel = 150
)

// setting is a way to set a table.
type setting struct {
	size    string  // the command for the type
	scale   float64 // of that type to \footnotesize
	padding float64 // \tabcolsep
	stacked bool    // deviations stand under their means
}

// settings runs from the easiest to read to the narrowest.
var settings = []setting{
	{`\footnotesize`, 1, 4, false},
	{`\scriptsize`, 0.94, 3, false},
	{`\footnotesize`, 1, 3, true},
	{`\scriptsize`, 0.94, 2.5, true},
}

// layout is a setting, with the blocks of columns that stand one below the other.
type layout struct {
	setting
	wide       bool // it spans both columns of a page
	labelWidth float64
	blocks     []span
}

func (s Sheet) fit() layout {
	widths := []float64{s.Inches}
	if s.Inches == 0 {
		widths = []float64{ColumnInches, PageInches}
	}
	var best layout
	for _, inches := range widths {
		for _, way := range settings {
			room := inches * pointsPerInch
			columns := s.columnWidths(way)
			label := min(columns[0], widestLabel, room*0.45)
			tried := layout{way, inches > widestColumn, label, s.blocks(columns, room-label)}
			if best.blocks == nil || len(tried.blocks) < len(best.blocks) {
				best = tried
			}
		}
	}
	return best
}

// columnWidths includes the padding of each column but the first.
func (s Sheet) columnWidths(way setting) []float64 {
	widths := make([]float64, len(s.Header))
	for _, row := range append([][]Cell{Plain(s.Header...)}, s.Rows...) {
		for j, cell := range row {
			width := cell.width(way.stacked && j > 0) * way.scale
			if j > 0 {
				width += 2 * way.padding
			}
			widths[j] = max(widths[j], width)
		}
	}
	for _, b := range s.bandsIn(span{1, len(widths)}) {
		widths[b.to-1] += max(0, textWidth(b.title)*way.scale+2*way.padding-sum(widths[b.from:b.to]))
	}
	return widths
}

func (c Cell) width(stacked bool) float64 {
	const bold, citation = 1.15, "[00]"
	text := c.Text
	if c.Authored {
		text = PlainText(reference.ReplaceAllString(text, " "+citation))
	}
	width := textWidth(strings.Replace(text, plusMinus, "±", 1))
	if mean, deviation, found := strings.Cut(text, plusMinus); found && stacked {
		width = max(textWidth(mean), 0.94*textWidth("±"+deviation)/bold)
	}
	if c.Best {
		width *= bold
	}
	return width
}

// textWidth estimates the width of text in 8-point type.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'!()[]-fijlrt", r):
			width += 2.7
		case unicode.IsUpper(r) || strings.ContainsRune("mw@%±+=<>→", r):
			width += 6.6
		case r > unicode.MaxASCII && strings.Contains(escapeLaTeX(string(r)), "U+"):
			width += 38 // written as its code point
		default:
			width += 4.3
		}
	}
	return width
}
