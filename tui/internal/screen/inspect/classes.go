package inspect

import (
	"math"
	"strconv"

	"ranklab/experiments/answers"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/table"
)

// classPage lists the score of each class.
type classPage struct {
	*subject
	table table.Table
}

func count(n int) table.Cell { return table.Number(look.Thousands(n), float64(n)) }

// meter draws a share from 0 to 1 as a bar in a table.
func meter(share float64, tone look.Tone) table.Cell {
	const length = 16
	filled := int(math.Round(length * max(min(share, 1), 0)))
	return table.Cell{Text: look.Repeat("━", filled) + look.Repeat("·", length-filled), Tone: tone}
}

func (p *classPage) refresh() {
	columns := []table.Column{{Title: "class", Max: 24}, {Title: "queries", Numeric: true}, {Title: "mAP", Numeric: true}}
	if p.pinned != nil {
		columns = append(columns, table.Column{Title: "vs pinned", Numeric: true})
	}
	columns = append(columns, table.Column{Title: "rank-1", Numeric: true}, table.Column{Title: "worst rank", Numeric: true}, table.Column{})
	var rows []table.Row
	for _, c := range answers.Classes(p.scores, p.Dataset.Labels) {
		cells := []table.Cell{table.Text(p.Dataset.ClassNames[c.Label]), count(c.Queries), table.Number(p.scale.Score(c.AP), c.AP)}
		if p.pinned != nil {
			cells = append(cells, p.gain(c))
		}
		cells = append(cells, table.Number(p.scale.Score(c.Rank1), c.Rank1), count(c.LastMatch), meter(c.AP, look.Muted))
		rows = append(rows, table.Row{Key: strconv.Itoa(c.Label), Cells: cells})
	}
	p.table.Open = p.open
	p.table.Set(columns, rows)
}

func (p *classPage) gain(c answers.Class) table.Cell {
	if c.Compared == 0 {
		return table.Text("")
	}
	return p.signed(c.Gain)
}

func (u *subject) signed(gain float64) table.Cell {
	cell := table.Number(u.scale.Signed(gain), gain)
	if gain > 0 {
		cell.Tone = look.Good
	} else if gain < 0 {
		cell.Tone = look.Bad
	}
	return cell
}

func (p *classPage) open() {
	if label, err := strconv.Atoi(p.table.Selected()); err == nil {
		p.queries.jump(answers.Worst, subset{p.Dataset.ClassNames[label], func(q answers.Query) bool { return p.Dataset.Labels[q.Row] == label }})
	}
}

func (p *classPage) keys() keys.Table {
	return append(keys.Table{{Keys: "enter", Short: "its queries", Help: "this class's queries, worst first", Do: p.open}}, vertical(p.table.Keys())...)
}

// vertical turns off a table's sideways keys, which here change the view.
func vertical(bindings keys.Table) keys.Table {
	for i, b := range bindings {
		bindings[i].Off = b.Off || b.Keys == "left" || b.Keys == "right"
		if bindings[i].Off {
			bindings[i].Help = ""
		}
	}
	return bindings
}

func (p *classPage) view(s *look.Styles, width, height int) (look.Block, string) {
	return p.table.View(s, width, height), p.table.Position(s)
}
