package inspect

import (
	"cmp"
	"math"
	"slices"

	"ranklab/experiments/answers"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// tile is an image with a heading.
type tile struct {
	row  int
	tone look.Tone
	// heading starts with a glyph where the tone carries meaning; note follows it if there is room.
	heading, note string
	isText        bool // the row's text was searched with or for, not its picture
}

// words holds what is written of a row.
type words struct{ label, class, name, text string }

func (u *subject) wordsOf(row int) words {
	if row == ownRow {
		return u.own.words
	}
	return words{u.Dataset.RowLabel(row), u.class(row), u.Dataset.RowName(row), answers.Text(u.Dataset, row)}
}

const (
	closestZoom = 2
	gap         = 1 // between tiles
	divider     = 3 // between the leading tiles and the rest
	leastWidth  = 6
)

// grid is the size of tiles, and how many fit beside the leading ones.
type grid struct {
	width, picture, captions int
	columns, rows            int
	leadColumns              int
}

func (g grid) height() int { return 1 + g.picture + g.captions }

// plan returns the largest tiles of which, besides the leading ones, the wanted
// number fit, or else as many as do.
func (u *subject) plan(lead, wanted, width, height int) (best grid) {
	for rows := 1; rows <= height/4; rows++ {
		g := grid{rows: rows, captions: 1, leadColumns: (lead + rows - 1) / rows}
		if height/rows >= 12 && width >= 110 {
			g.captions = 2
		}
		room, columns := width-divider*min(lead, 1)+gap*(1+min(lead, 1)), g.leadColumns+(wanted+rows-1)/rows
		g.picture = height/rows - 1 - g.captions
		g.width = min(room/columns-gap, max(int(math.Round(2*float64(g.picture)*u.aspect)), leastWidth))
		g.picture = min(g.picture, max(int(math.Round(float64(g.width)/u.aspect/2)), 1))
		if g.width >= leastWidth && g.width*g.picture > best.width*best.picture {
			if narrower := room/(room/(g.width+gap)+1) - gap; 10*narrower >= 9*g.width { // a column more, at little cost
				g.width = narrower
			}
			g.columns = room/(g.width+gap) - g.leadColumns
			best = g
		}
	}
	if best.rows == 0 && wanted > 1 {
		return u.plan(lead, wanted*3/4, width, height)
	}
	return best
}

// zooming returns the bindings that change the pictures' size.
func (u *subject) zooming() keys.Table {
	zoom := &u.screen.kept.Zoom
	return keys.Table{
		{Keys: "+ =", Label: "+-", Short: "zoom", Help: "larger or smaller pictures", Off: u.Dataset.Pictures == nil, Do: func() { *zoom = min(*zoom+1, closestZoom) }},
		{Keys: "-", Off: u.Dataset.Pictures == nil, Do: func() { *zoom = max(*zoom-1, -closestZoom) }},
	}
}

// zoomed returns how many pictures the user wants in an area.
func (u *subject) zoomed(width, height int) int {
	counts := [...]int{24, 12, 4, 2, 1}
	if width*height >= 3600 {
		counts = [...]int{70, 30, 12, 4, 1}
	}
	return counts[max(min(u.screen.kept.Zoom, closestZoom), -closestZoom)+closestZoom]
}

// room returns how many images show can draw besides the leading ones.
func (u *subject) room(lead, wanted, width, height int) int {
	if u.Dataset.Pictures == nil {
		return max(height-lead-min(lead, 1), 0)
	}
	g := u.plan(lead, wanted, width, height)
	return g.columns * g.rows
}

// show draws the leading images at the left and as many of the rest as fit: as
// pictures, or as a list where the data has none.
func (u *subject) show(s *look.Styles, lead, rest []tile, wanted, width, height int) look.Block {
	if u.Dataset.Pictures == nil {
		return u.list(s, lead, rest[:min(len(rest), u.room(len(lead), wanted, width, height))], width).Fit(width, height)
	}
	g := u.plan(len(lead), wanted, width, height)
	if g.rows == 0 {
		return look.Block{s.Muted("no room for pictures")}.Center(width, height)
	}
	block := u.tiles(s, rest, g, g.columns)
	if len(lead) > 0 {
		rule := slices.Repeat(look.Block{s.Paint(look.Border, " │ ")}, len(block))
		block = look.Beside(u.tiles(s, lead, g, g.leadColumns), rule, block)
	}
	return block.Fit(width, height)
}

func (u *subject) tiles(s *look.Styles, tiles []tile, g grid, columns int) (block look.Block) {
	for line := range slices.Chunk(tiles[:min(len(tiles), columns*g.rows)], columns) {
		var parts []look.Block
		for _, t := range line {
			parts = append(parts, u.tile(s, t, g), look.Block{}.Fit(gap, g.height()))
		}
		block = append(block, look.Beside(parts[:len(parts)-1]...)...)
	}
	return block.Fit(columns*(g.width+gap)-gap, g.rows*g.height())
}

func (u *subject) tile(s *look.Styles, t tile, g grid) look.Block {
	heading := s.Paint(t.tone, t.heading)
	if t.note != "" {
		heading = look.Fitting(g.width, heading+" "+s.Muted(t.note), heading)
	}
	stroke := "─"
	if t.tone == look.Good {
		stroke = "━"
	}
	if left := g.width - look.Width(heading) - 1; left > 0 {
		heading += " " + s.Paint(t.tone, look.Repeat(stroke, left))
	}
	w := u.wordsOf(t.row)
	if g.width >= 20 {
		w.label = w.class
	}
	captions := look.Block{s.Text(w.label), look.ClipStart(s.Muted(w.name), g.width)}
	var body look.Block
	if t.isText {
		body = s.Wrap(look.Strong, cmp.Or(w.text, "its text"), g.width).Fit(g.width, g.picture)
	} else {
		body = u.screen.shelf.View(s, t.row, g.width, g.picture)
	}
	return slices.Concat(look.Block{look.Fit(heading, g.width)}, body, captions.Fit(g.width, g.captions))
}

// list draws images as lines of their names, labels and tags.
func (u *subject) list(s *look.Styles, lead, rest []tile, width int) (block look.Block) {
	var lines [][]string
	widths := make([]int, 4)
	for _, t := range slices.Concat(lead, rest) {
		w := u.wordsOf(t.row)
		cells := []string{s.Paint(t.tone, t.heading), s.Muted(t.note), s.Text(w.class), look.ClipStart(s.Text(w.name), width/4)}
		for j, cell := range cells {
			widths[j] = max(widths[j], min(look.Width(cell), width/4))
		}
		lines = append(lines, append(cells, s.Muted(w.text)))
	}
	for _, cells := range lines {
		line := ""
		for j, size := range widths {
			line += look.Fit(cells[j], size) + "  "
		}
		block = append(block, line+cells[len(widths)])
	}
	if len(lead) > 0 {
		block = slices.Insert(block, len(lead), s.Paint(look.Border, look.Repeat("─", width)))
	}
	return block
}

// showInLine draws a few images side by side, as large as they fit.
func (u *subject) showInLine(s *look.Styles, tiles []tile, width, height int) look.Block {
	g := grid{rows: 1, captions: 1, width: (width+gap)/len(tiles) - gap}
	if u.Dataset.Pictures == nil || height < 3 || g.width < leastWidth {
		return u.list(s, nil, tiles, width).Fit(width, height)
	}
	g.width = min(g.width, max(int(math.Round(2*float64(height-2)*u.aspect)), 10))
	g.picture = max(min(height-2, int(math.Round(float64(g.width)/u.aspect/2))), 1)
	return u.tiles(s, tiles, g, len(tiles)).Fit(width, height)
}
