package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/experiments/report"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/table"
)

// winPage lists the queries that the run wins or loses against the pinned one.
type winPage struct {
	*subject
	table   table.Table
	summary string
}

func (p *winPage) refresh() {
	if p.pinned == nil {
		return
	}
	labels := report.Labels([]*experiments.Result{p.run, p.pinned})
	wins, losses, ties := answers.Tally(p.scores)
	p.summary = fmt.Sprintf("By AP, %s wins %s, loses %s and ties %s queries against the pinned %s.",
		labels[0], look.Thousands(wins), look.Thousands(losses), look.Thousands(ties), labels[1])
	differing := slices.Concat(answers.Sorted(p.scores, answers.Gained), answers.Sorted(p.scores, answers.Lost))
	slices.SortStableFunc(differing, func(a, b answers.Query) int { return cmp.Compare(b.Gain(), a.Gain()) })
	var rows []table.Row
	for _, q := range differing {
		rows = append(rows, table.Row{Key: strconv.Itoa(q.Index), Cells: []table.Cell{
			table.Text(p.Dataset.RowName(q.Row)), table.Text(p.Dataset.RowLabel(q.Row)), p.signed(q.Gain()),
			table.Number(p.scale.Score(q.AP), q.AP), count(q.FirstMatch), count(q.Other.FirstMatch)}})
	}
	p.table.Open = p.open
	p.table.Set([]table.Column{{Title: "query", Max: 20}, {Title: "class", Max: 14}, {Title: "vs pinned", Numeric: true},
		{Title: "AP", Numeric: true}, {Title: "rank", Numeric: true}, {Title: "pinned rank", Numeric: true}}, rows)
}

// onward returns the query under the cursor, and those below it.
func (p *winPage) onward() (queries []answers.Query) {
	const enough = 50
	for _, row := range p.table.Rows() {
		if index, _ := strconv.Atoi(row.Key); (queries != nil || row.Key == p.table.Selected()) && len(queries) < enough {
			queries = append(queries, p.scores[index])
		}
	}
	return queries
}

func (p *winPage) open() {
	if onward := p.onward(); onward != nil {
		order := answers.Gained
		if onward[0].Gain() < 0 {
			order = answers.Lost
		}
		p.queries.jump(order, subset{})
		p.queries.cursor = slices.Index(p.queries.listed, onward[0])
	}
}

func (p *winPage) keys() keys.Table {
	return slices.Concat(keys.Table{{Keys: "enter", Short: "its ranking", Help: "this query's ranking", Do: p.open}},
		p.exporting(p.onward()), vertical(p.table.Keys()))
}

func (p *winPage) view(s *look.Styles, width, height int) (look.Block, string) {
	head := s.Wrap(look.Plain, p.summary, width)
	return append(head, p.table.View(s, width, max(height-len(head), 0))...), p.table.Position(s)
}
