package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/picker"
)

const queriesTitle = "Queries"

// subset is some of the queries. The zero value is all of them.
type subset struct {
	name string
	has  func(answers.Query) bool
}

// queryPage shows a query beside its ranked results.
type queryPage struct {
	*subject
	order  answers.Order
	subset subset
	listed []answers.Query
	cursor int

	ranked     lazy[ranking]
	top, shown int // the first result on show, and how many fit
}

type ranking struct {
	query, first int // the place of the first true match, or −1
	matches      []experiments.Match
}

func (p *queryPage) arranged(order answers.Order, among subset) []answers.Query {
	return slices.DeleteFunc(answers.Sorted(p.scores, order), func(q answers.Query) bool {
		return among.has != nil && !among.has(q)
	})
}

// refresh follows new scores, staying with the query on show.
func (p *queryPage) refresh() {
	index := 0
	if p.listed != nil {
		index = p.listed[p.cursor].Index
	}
	p.listed = p.arranged(p.order, p.subset)
	if p.cursor = slices.IndexFunc(p.listed, func(q answers.Query) bool { return q.Index == index }); p.cursor < 0 {
		p.order, p.subset, p.listed, p.cursor = answers.AsListed, subset{}, p.scores, index
	}
}

// jump turns to the first query in an order.
func (p *queryPage) jump(order answers.Order, among subset) {
	listed := p.arranged(order, among)
	switch compared := order == answers.Gained || order == answers.Lost; {
	case compared && !slices.ContainsFunc(p.scores, answers.Query.Compared):
		p.screen.desk.Say(look.Warning, "Pin another run with this data, protocol, seed and split (p) to compare with.")
	case len(listed) == 0:
		p.screen.desk.Say(look.Muted, "There is no such query.")
	default:
		p.order, p.subset, p.listed, p.cursor, p.screen.kept.Page = order, among, listed, 0, queriesTitle
	}
}

// jumps returns the bindings that lead here from every view.
func (p *queryPage) jumps() keys.Table {
	to := func(order answers.Order) func() { return func() { p.jump(order, subset{}) } }
	gained, lost := "", ""
	if p.pinned != nil {
		gained, lost = "gained", "lost"
	}
	return keys.Table{
		{Keys: "w", Short: "worst", Help: "the worst queries first", Do: to(answers.Worst)},
		{Keys: "g", Short: gained, Help: "most gained on the pinned run", Do: to(answers.Gained)},
		{Keys: "l", Short: lost, Help: "most lost to the pinned run", Do: to(answers.Lost)},
		{Keys: "b", Help: "the best queries first", Do: to(answers.Best)},
		{Keys: "a", Help: "all queries, as listed", Do: to(answers.AsListed)},
		{Keys: "/", Help: "find a query by name or class", Do: p.find},
	}
}

func (p *queryPage) find() {
	items, index := make([]picker.Item, len(p.scores)), map[string]int{}
	for i, q := range p.scores {
		items[i] = picker.Item{Name: look.Dotted(p.Dataset.RowName(q.Row), p.Dataset.RowLabel(q.Row)), Summary: "AP " + p.score(q.AP)}
		index[items[i].Name] = i
	}
	p.screen.desk.Open(picker.One("Find a query", items, items[p.listed[p.cursor].Index].Name, func(name string) {
		p.jump(answers.AsListed, subset{})
		p.cursor = index[name]
	}))
}

func (p *queryPage) keys() keys.Table {
	own := slices.Clone(p.jumps()[:3])
	for i := range own {
		own[i].Help = "" // the screen lists them
	}
	return slices.Concat(keys.Move(&p.cursor, len(p.listed), 10, "query", "next query"), own, p.exporting(p.listed[p.cursor:]), p.zooming(), paging(&p.top, p.shown, len(p.ranked.value.matches), "ranks"),
		keys.Table{{Keys: "enter", Short: "match", Help: "go to the first match, and back", Do: func() {
			if p.top > 0 {
				p.top = 0
			} else {
				p.top = max(p.ranked.value.first-p.shown/2, 0)
			}
		}}})
}

// paging returns the bindings that turn pages of pictures.
func paging(top *int, shown, count int, what string) keys.Table {
	return keys.Table{
		{Keys: "] .", Label: "[]", Short: what, Help: "earlier or later " + what, Off: count <= shown, Do: func() {
			if *top+shown < count {
				*top += shown
			}
		}},
		{Keys: "[ ,", Do: func() { *top = max(*top-shown, 0) }},
	}
}

func (p *queryPage) view(s *look.Styles, width, height int) (look.Block, string) {
	index, trained := p.listed[p.cursor].Index, p.Trained
	if index != p.ranked.wanted {
		p.top = 0
	}
	p.ranked.ask(p.subject, index, func(context.Context) (ranking, error) {
		matches := trained.Ranking(index)
		return ranking{index, answers.FirstMatch(matches) - 1, matches}, nil
	})
	if !p.ranked.ready {
		return p.ranked.waiting(s, width, height)
	}
	r := p.ranked.value
	q := p.scores[r.query]
	lead := []tile{{row: q.Row, tone: look.Accent, heading: "query", isText: p.textQueries}}
	if r.first >= 0 {
		first := p.result(r, r.first)
		first.heading = fmt.Sprint("✓ rank ", r.first+1)
		lead = append(lead, first)
	}
	head := p.heading(s, q, r, width)
	height = max(height-len(head)-1, 0)
	wanted := p.zoomed(width, height)
	p.shown, p.top = p.room(len(lead), wanted, width, height), max(min(p.top, len(r.matches)-1), 0)
	var results []tile
	for rank := p.top; rank < min(p.top+p.shown, len(r.matches)); rank++ {
		results = append(results, p.result(r, rank))
	}
	place := fmt.Sprintf("query %d/%d", p.cursor+1, len(p.listed))
	if p.subset.name != "" {
		place += " of " + p.subset.name
	}
	return slices.Concat(head, look.Block{p.strip(s, r, width)}, p.show(s, lead, results, wanted, width, height)), s.Text(look.Dotted(place, string(p.order)))
}

func (p *queryPage) result(r ranking, place int) tile {
	m := r.matches[place]
	if m.Relevant {
		return tile{m.Row, look.Good, fmt.Sprint("✓ ", place+1), distance(float64(m.Distance)), p.textGallery}
	}
	return tile{m.Row, look.Bad, fmt.Sprint("✗ ", place+1), distance(float64(m.Distance)), p.textGallery}
}

func distance(value float64) string { return "d=" + look.Digits(value, 3) }

func (p *queryPage) heading(s *look.Styles, q answers.Query, r ranking, width int) look.Block {
	verdict := s.Paint(look.Warning, "no match in the gallery, so not scored")
	switch among := look.Thousands(len(r.matches)); {
	case r.first == 0:
		verdict = s.Paint(look.Good, "✓ first match at rank 1 of "+among)
	case r.first > 0:
		verdict = s.Paint(look.Bad, fmt.Sprintf("✗ first match at rank %s of %s", look.Thousands(r.first+1), among))
	}
	if r.first+1 != q.FirstMatch {
		verdict += s.Paint(look.Warning, fmt.Sprintf("  trained again: it was rank %s", look.Thousands(q.FirstMatch)))
	} else if r.first >= 0 {
		verdict += s.Muted("  AP ") + s.Text(p.score(q.AP))
	}
	if q.Compared() {
		verdict += s.Muted("  pinned: ") + s.Text(fmt.Sprintf("rank %s, AP %s", look.Thousands(q.Other.FirstMatch), p.score(q.Other.AP)))
	}
	about := look.Dotted(s.Strong(p.class(q.Row)), s.Text(p.Dataset.RowName(q.Row)), s.Muted(answers.Text(p.Dataset, q.Row)))
	return look.Block{look.Clip(about, width), look.Clip(verdict, width)}
}

// strip draws a glyph per rank, from the first on show, as far as there is room.
// A click on one turns to it.
func (p *queryPage) strip(s *look.Styles, r ranking, width int) string {
	from := p.top
	count := max(min(len(r.matches)-from, width-14-2*len(fmt.Sprint(from)), 100)/10*10, min(len(r.matches)-from, 10))
	var glyphs strings.Builder
	for _, m := range r.matches[from : from+count] {
		if m.Relevant {
			glyphs.WriteString(s.Paint(look.Good, "●"))
		} else {
			glyphs.WriteString(s.Muted("·"))
		}
	}
	return s.Muted(fmt.Sprintf("ranks %d–%d ", from+1, from+count)) + s.Clickable(glyphs.String(), func(x int) { p.top = from + x })
}
