// Package picker is a dialog for choosing from a grouped list that typing filters.
package picker

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
)

// Item is one choice. Items of a group stand together.
type Item struct {
	Name, Group string
	Label       string // shown in place of a long Name
	Summary     string // beside the name
	Detail      string // below the list, while the cursor is on it
	WhyNot      string // if set, the item cannot be chosen
}

func (item Item) label() string { return cmp.Or(item.Label, item.Name) }

// Picker is the dialog.
type Picker struct {
	dialog.Closer
	title  string
	items  []Item
	shown  []Item
	filter *dialog.Input

	many   bool
	ticked []string
	choose func([]string)

	cursor, top, height int
	drawn               bool
}

// One returns a picker of a single item, with the cursor on current.
func One(title string, items []Item, current string, choose func(name string)) *Picker {
	p := Many(title, items, []string{current}, func(names []string) { choose(names[0]) })
	p.many = false
	return p
}

// Many returns a picker of one or more items, which come back in the order ticked.
func Many(title string, items []Item, ticked []string, choose func(names []string)) *Picker {
	p := &Picker{title: title, items: items, shown: items, filter: dialog.NewInput(""), many: true, choose: choose}
	for _, name := range ticked {
		if i := slices.IndexFunc(items, func(item Item) bool { return item.Name == name && item.WhyNot == "" }); i >= 0 {
			if p.ticked = append(p.ticked, name); len(p.ticked) == 1 {
				p.cursor = i
			}
		}
	}
	return p
}

// Keys implements dialog.Dialog.
func (p *Picker) Keys() keys.Table {
	return slices.Concat(keys.Move(&p.cursor, len(p.shown), p.height, "move", ""), keys.Table{
		{Keys: "space", Short: "tick", Off: !p.many, Do: p.toggle},
		{Keys: "ctrl+a", Short: "all or none", Off: !p.many, Do: p.toggleAll},
		{Keys: "enter", Short: "choose", Do: p.accept},
		p.Cancel(),
		{Label: "a-z", Short: "filter", Typed: p.typed},
	})
}

func (p *Picker) typed(key tea.KeyMsg) {
	before := p.filter.Value()
	if p.filter.Type(key); p.filter.Value() == before {
		return
	}
	wanted := strings.ToLower(strings.TrimSpace(p.filter.Value()))
	p.shown = slices.DeleteFunc(slices.Clone(p.items), func(item Item) bool {
		return !strings.Contains(strings.ToLower(item.label()+"\n"+item.Group+"\n"+item.Summary), wanted)
	})
	// The cursor goes to the item of that name, or else the first that starts so.
	p.cursor = slices.IndexFunc(p.shown, func(item Item) bool { return strings.EqualFold(item.label(), wanted) })
	if p.cursor < 0 {
		p.cursor = max(slices.IndexFunc(p.shown, func(item Item) bool { return strings.HasPrefix(strings.ToLower(item.label()), wanted) }), 0)
	}
}

// current returns the item under the cursor, and whether it can be chosen.
func (p *Picker) current() (Item, bool) {
	if len(p.shown) == 0 {
		return Item{}, false
	}
	return p.shown[p.cursor], p.shown[p.cursor].WhyNot == ""
}

func (p *Picker) toggle() {
	item, ok := p.current()
	if i := slices.Index(p.ticked, item.Name); i >= 0 {
		p.ticked = slices.Delete(p.ticked, i, i+1)
	} else if ok {
		p.ticked = append(p.ticked, item.Name)
	}
}

// toggleAll ticks all that the filter shows, or clears all if they were ticked.
func (p *Picker) toggleAll() {
	before := len(p.ticked)
	for _, item := range p.shown {
		if item.WhyNot == "" && !slices.Contains(p.ticked, item.Name) {
			p.ticked = append(p.ticked, item.Name)
		}
	}
	if len(p.ticked) == before {
		p.ticked = nil
	}
}

func (p *Picker) accept() {
	names := p.ticked
	if !p.many || len(names) == 0 {
		item, ok := p.current()
		if !ok {
			return
		}
		names = []string{item.Name}
	}
	p.Close()
	p.choose(names)
}

// View implements dialog.Dialog.
func (p *Picker) View(s *look.Styles, width, height int) look.Block {
	const detailLines = 3
	width = min(width, 104)
	inner := width - 4
	whole := len(p.items)
	for i := range p.items {
		if startsGroup(p.items, i) {
			whole++
		}
	}
	p.height = max(min(whole, height-4-detailLines), 1)
	lines, at := p.list(s, inner)
	if !p.drawn {
		p.top, p.drawn = at-p.height/2, true
	}
	p.top = look.Scroll(min(p.top, max(at-1, 0)), at, len(lines), p.height)

	prompt := s.Muted("type to filter")
	if p.filter.Value() != "" {
		prompt = p.filter.View(s, inner-2)
	}
	content := slices.Concat(look.Block{s.Accent("› ") + prompt}, lines[p.top:].Fit(inner, p.height),
		look.Block{s.Rule("", inner)})
	if item, ok := p.current(); ok {
		content = append(content, s.Wrap(look.Muted, cmp.Or(item.Detail, item.Summary), inner).Head(detailLines, inner)...)
	} else {
		content = append(content, s.Bullet(look.Warning, "✗", cmp.Or(item.WhyNot, "Nothing matches."), inner).Head(detailLines, inner)...)
	}
	panel := look.Panel{Title: p.title, Floating: true}
	if p.many {
		panel.Note = s.Muted(look.Thousands(len(p.ticked)) + " ticked")
	}
	if p.top+p.height < len(lines) {
		panel.Foot = s.Muted("more ↓")
	}
	return s.Panel(panel, content, width, min(p.height+4+detailLines, height))
}

func startsGroup(items []Item, i int) bool {
	return items[i].Group != "" && (i == 0 || items[i].Group != items[i-1].Group)
}

// list returns the lines of the shown items and their headings, and the cursor's line.
func (p *Picker) list(s *look.Styles, width int) (lines look.Block, at int) {
	nameWidth := 0
	for _, item := range p.items {
		nameWidth = min(max(nameWidth, look.Width(s.Text(item.label()))), width/2)
	}
	for i, item := range p.shown {
		if startsGroup(p.shown, i) {
			lines = append(lines, s.Strong(item.Group))
		}
		if i == p.cursor {
			at = len(lines)
		}
		name := s.Text(item.label())
		if item.WhyNot != "" {
			name = s.Muted(item.label())
		}
		line := p.mark(s, item) + " " + look.Fit(name, nameWidth) + "  " + s.Muted(cmp.Or(item.WhyNot, item.Summary))
		lines = append(lines, s.Clickable(s.Row(line, i == p.cursor, width), func(int) {
			if p.cursor = i; p.many {
				p.toggle()
			} else {
				p.accept()
			}
		}))
	}
	return lines, at
}

func (p *Picker) mark(s *look.Styles, item Item) string {
	switch {
	case item.WhyNot != "":
		return s.Muted("✗")
	case slices.Contains(p.ticked, item.Name):
		return s.Paint(look.Good, "●")
	case p.many:
		return s.Muted("○")
	}
	return " "
}
