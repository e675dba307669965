package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/experiments/answers"
	"ranklab/internal/linalg"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/table"
)

// exemplarPage shows each pair-exemplar, the largest first.
type exemplarPage struct {
	*subject
	groups             []algos.Exemplar
	cursor, drawn      int
	top, shown, others int
}

func newExemplarPage(u *subject, model algos.ExemplarModel) *exemplarPage {
	groups := slices.Clone(model.Exemplars())
	slices.SortStableFunc(groups, func(a, b algos.Exemplar) int { return len(b.Members) - len(a.Members) })
	return &exemplarPage{subject: u, groups: groups}
}

func (p *exemplarPage) keys() keys.Table {
	return slices.Concat(keys.Move(&p.cursor, len(p.groups), 10, "exemplar", "next exemplar"), paging(&p.top, p.shown, p.others, "members"), p.zooming())
}

func (p *exemplarPage) view(s *look.Styles, width, height int) (look.Block, string) {
	if p.drawn != p.cursor {
		p.drawn, p.top = p.cursor, 0
	}
	group := p.groups[p.cursor]
	view := p.Train[group.View]
	var members []tile
	alike := 1
	for _, member := range group.Members {
		switch row := p.Train[member]; {
		case row == view:
		case p.Dataset.Labels[row] == p.Dataset.Labels[view]:
			members, alike = append(members, tile{row: row, tone: look.Good, heading: "✓"}), alike+1
		default:
			members = append(members, tile{row: row, tone: look.Bad, heading: "✗"})
		}
	}
	var tags []string
	for _, tag := range group.Tags {
		tags = append(tags, answers.Tag(p.Dataset, p.TagColumns[tag]))
	}
	named := s.Strong(strings.Join(tags, "  "))
	if len(tags) == 0 {
		named = s.Muted("none is on more than half of its members")
	}
	head := look.Block{s.Muted("Representative tags  ") + named,
		s.Muted(fmt.Sprintf("%s, %d of the view's class (✓). Training saw no class.", look.Count(len(members)+1, "member"), alike))}
	height = max(height-len(head), 0)
	wanted := p.zoomed(width, height)
	p.shown, p.others = p.room(1, wanted, width, height), len(members)
	lead := []tile{{row: view, tone: look.Accent, heading: "canonical view"}}
	return append(head, p.show(s, lead, members[p.top:], wanted, width, height)...), s.Text(fmt.Sprintf("exemplar %d/%d", p.cursor+1, len(p.groups)))
}

// A tag counts as set aside if the codes leave this much of its length unexplained.
const setAside = 0.8

// tagPage lists how much of each tag the codes explain.
type tagPage struct {
	table               table.Table
	used, aside, unused int
}

func newTagPage(u *subject, model algos.ExemplarModel) *tagPage {
	p, residuals := &tagPage{}, model.TagResiduals()
	exemplars := make([]int, len(residuals))
	for _, group := range model.Exemplars() {
		for _, tag := range group.Tags {
			exemplars[tag]++
		}
	}
	order := linalg.Counting(0, len(residuals))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(residuals[b], residuals[a]) })
	var rows []table.Row
	for _, tag := range order {
		share := float64(residuals[tag])
		cells := []table.Cell{table.Text(answers.Tag(u.Dataset, u.TagColumns[tag])), count(exemplars[tag]), table.Number(percent(share), share)}
		switch {
		case share < 0:
			cells, p.unused = append(cells[:2], table.Text(""), table.Text(""), table.Cell{Text: "on no exemplar", Tone: look.Muted}), p.unused+1
		case share >= setAside:
			cells, p.aside = append(cells, meter(share, look.Warning), table.Cell{Text: "✗ set aside", Tone: look.Warning}), p.aside+1
		default:
			cells, p.used = append(cells, meter(share, look.Muted), table.Cell{Text: "✓ followed", Tone: look.Good}), p.used+1
		}
		rows = append(rows, table.Row{Key: strconv.Itoa(tag), Cells: cells})
	}
	p.table.Set([]table.Column{{Title: "tag", Max: 20}, {Title: "exemplars", Numeric: true}, {Title: "unexplained", Numeric: true}, {}, {}}, rows)
	return p
}

func (p *tagPage) keys() keys.Table { return vertical(p.table.Keys()) }

func (p *tagPage) view(s *look.Styles, width, height int) (look.Block, string) {
	head := s.Wrap(look.Plain, fmt.Sprintf("The codes follow %s and set %d aside, leaving %s or more of their length unexplained. %d more represent no exemplar.",
		look.Count(p.used, "tag"), p.aside, percent(setAside), p.unused), width)
	return append(head, p.table.View(s, width, max(height-len(head), 0))...), p.table.Position(s)
}
