package look

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ranklab/internal/safetext"
)

// Block is painted text, a line each.
type Block []string

// Width returns the number of cells that a painted line takes.
func Width(line string) int {
	width, escape := 0, false
	for _, r := range line {
		switch {
		case r == ansi.ESC:
			escape = true
		case escape && (r == '[' || r == ';' || '0' <= r && r <= '9'):
		case escape && (r == 'm' || r == 'z'):
			escape = false
		case !escape && narrow(r):
			width++
		default:
			return ansi.StringWidth(line)
		}
	}
	return width
}

// narrow tells the characters that frames are mostly made of, which take one
// cell whatever stands beside them: Latin, Greek, arrows, lines and shapes.
func narrow(r rune) bool {
	return ' ' <= r && r <= '~' || '°' <= r && r <= 'ÿ' || 'α' <= r && r <= 'ω' || '←' <= r && r <= '↓' || '─' <= r && r <= '●' || r == '…'
}

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return Repeat(" ", n) }

// Repeat is strings.Repeat for counts that may be negative.
func Repeat(text string, n int) string { return strings.Repeat(text, max(n, 0)) }

// Clip shortens a line to a width, ending it with an ellipsis.
func Clip(line string, width int) string {
	switch {
	case width <= 0:
		return ""
	case Width(line) <= width:
		return line
	}
	return ansi.Truncate(line, width, "…")
}

// ClipStart is Clip for paths, whose end says the most.
func ClipStart(line string, width int) string {
	if extra := Width(line) - width; extra > 0 {
		line = ansi.TruncateLeft(line, extra+1, "…")
	}
	return Clip(line, width)
}

// Fit pads or clips a line to exactly a width.
func Fit(line string, width int) string {
	used := Width(line)
	if used > width {
		line = Clip(line, width)
		used = Width(line)
	}
	return line + Spaces(width-used)
}

// FitRight is Fit with the text at the right.
func FitRight(line string, width int) string { return Fit(Spaces(width-Width(line))+line, width) }

// FitCenter is Fit with the text in the middle.
func FitCenter(line string, width int) string { return Fit(Spaces((width-Width(line))/2)+line, width) }

// Spread puts two texts at the ends of a line. The right one gives way.
func Spread(left, right string, width int) string {
	right = Clip(right, width-Width(left)-1)
	return Fit(left+Spaces(width-Width(left)-Width(right))+right, width)
}

// Fitting returns the first of several wordings that fits a width, or the last.
func Fitting(width int, wordings ...string) string {
	for _, wording := range wordings {
		if Width(wording) <= width {
			return wording
		}
	}
	return wordings[len(wordings)-1]
}

// Fit returns the block padded or cut to exactly a size.
func (b Block) Fit(width, height int) Block {
	fitted := make(Block, max(height, 0))
	for i := range fitted {
		if i < len(b) {
			fitted[i] = Fit(b[i], width)
		} else {
			fitted[i] = Spaces(width)
		}
	}
	return fitted
}

// Head returns at most the first n lines, with an ellipsis if there were more.
func (b Block) Head(n, width int) Block {
	if len(b) <= n {
		return b
	}
	if n <= 0 {
		return nil
	}
	return append(b[:n-1:n-1], Clip(b[n-1]+" …", width))
}

// Center returns the block in the middle of an area, each line centred.
func (b Block) Center(width, height int) Block {
	centered := make(Block, max(height-len(b), 0)/2)
	for _, line := range b {
		centered = append(centered, FitCenter(line, width))
	}
	return centered.Fit(width, height)
}

// Beside joins blocks of one height, each of an even width, from left to right.
func Beside(blocks ...Block) Block {
	joined := make(Block, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(block), len(joined)) {
			joined[i] += block[i]
		}
	}
	return joined
}

// Over returns the block with another, of an even width, laid over its middle.
func (b Block) Over(top Block, width int) Block {
	if len(top) == 0 {
		return b
	}
	topWidth := Width(top[0])
	x, y := max(width-topWidth, 0)/2, max(len(b)-len(top), 0)/2
	for i := range min(len(top), len(b)) {
		left := Fit(ansi.Truncate(b[y+i], x, ""), x)
		right := ansi.TruncateLeft(b[y+i], x+topWidth, "")
		if Width(right) > width-x-topWidth { // the edge cut a wide character
			right = " " + ansi.TruncateLeft(b[y+i], x+topWidth+1, "")
		}
		b[y+i] = left + reset + top[i] + right
	}
	return b
}

// Wrap breaks text into lines of a tone.
func (s *Styles) Wrap(tone Tone, text string, width int) Block {
	if text == "" || width < 1 {
		return nil
	}
	// The library's wrapping breaks after any hyphen, which would part a minus from its number.
	var lines Block
	for paragraph := range strings.SplitSeq(safetext.Lines(text), "\n") {
		var words []string
		for word := range strings.SplitSeq(paragraph, " ") {
			if Width(word) > width {
				words = append(words, strings.Split(ansi.Hardwrap(word, width, true), "\n")...)
			} else {
				words = append(words, word)
			}
		}
		lines = append(lines, Flow(words, " ", width)...)
	}
	for i, line := range lines {
		lines[i] = s.Paint(tone, line)
	}
	return lines
}

// Bullet wraps text behind a mark, which stands clear on the first line.
func (s *Styles) Bullet(tone Tone, mark, text string, width int) Block {
	lines := s.Wrap(tone, text, width-Width(mark)-1)
	for i := range lines {
		lines[i] = s.Paint(tone, mark) + " " + lines[i]
		mark = Spaces(Width(mark))
	}
	return lines
}

// Flow sets painted pieces in as few lines as they fit, a gap between each two.
func Flow(pieces []string, gap string, width int) Block {
	var lines Block
	used := 0
	for _, piece := range pieces {
		if used += Width(gap) + Width(piece); len(lines) > 0 && used <= width {
			lines[len(lines)-1] += gap + piece
		} else {
			lines, used = append(lines, Clip(piece, width)), Width(piece)
		}
	}
	return lines
}

// Scroll returns the first of count lines to show in a window, moving it from
// top no further than it takes to show the cursor.
func Scroll(top, cursor, count, height int) int {
	top = max(min(top, cursor), cursor-height+1)
	return max(min(top, count-height), 0)
}
