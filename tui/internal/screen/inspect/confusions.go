package inspect

import (
	"context"
	"slices"
	"strconv"

	"ranklab/experiments/answers"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/table"
)

// confusionPage lists the classes that are taken for others.
type confusionPage struct {
	*subject
	found lazy[[]answers.Confusion]
	table table.Table
}

func (p *confusionPage) fill() {
	const listed = 1000
	var rows []table.Row
	for i, c := range p.found.value[:min(len(p.found.value), listed)] {
		rows = append(rows, table.Row{Key: strconv.Itoa(i), Cells: []table.Cell{table.Text(p.Dataset.ClassNames[c.Label]),
			table.Text(p.Dataset.ClassNames[c.TakenFor]), count(len(c.Queries)), table.Number(percent(c.Share), c.Share), meter(c.Share, look.Bad)}})
	}
	p.table.Open = p.open
	p.table.Set([]table.Column{{Title: "class", Max: 18}, {Title: "taken for", Max: 18}, {Title: "queries", Numeric: true}, {Title: "share", Numeric: true}, {}}, rows)
}

func (p *confusionPage) open() {
	if i, err := strconv.Atoi(p.table.Selected()); err == nil {
		c, names := p.found.value[i], p.Dataset.ClassNames
		p.queries.jump(answers.Worst, subset{names[c.Label] + " taken for " + names[c.TakenFor], func(q answers.Query) bool { return slices.Contains(c.Queries, q.Index) }})
	}
}

func (p *confusionPage) keys() keys.Table {
	return append(keys.Table{{Keys: "enter", Short: "its queries", Help: "the queries that were so confused", Do: p.open}}, vertical(p.table.Keys())...)
}

func (p *confusionPage) view(s *look.Styles, width, height int) (look.Block, string) {
	trained := p.Trained
	p.found.ask(p.subject, 0, func(ctx context.Context) ([]answers.Confusion, error) { return answers.Confusions(ctx, trained) })
	switch {
	case !p.found.ready:
		return p.found.waiting(s, width, height)
	case len(p.found.value) == 0:
		return s.Notice("No class is taken for another", "No query finds another class ahead of its matches.", width, height), ""
	case len(p.table.Rows()) == 0:
		p.fill()
	}
	head := s.Wrap(look.Plain, "The other class's share of the first ranks, which matches should fill.", width)
	return append(head, p.table.View(s, width, max(height-len(head), 0))...), p.table.Position(s)
}
