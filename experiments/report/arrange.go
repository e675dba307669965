package report

import (
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// This file gives rows the order and the names that a Style asks for. A figure's
// curves are rows too.

// marksText returns the marks in a row's label, such as " (supervised)".
func (r Row) marksText() string {
	return strings.TrimPrefix(MarkedMethod(r.runs[0].Spec), outside.Short(r.Method))
}

// is reports whether a ROW means this row and no other: by its label, with or without
// marks and Greek letters, or by one of its runs.
func (r Row) is(key string) bool {
	const shortestID = 4
	plain := strings.Replace(r.Label, r.marksText(), "", 1)
	spelt := plain
	for _, p := range r.runs[0].Declared().Params {
		spelt = strings.Replace(spelt, " "+p.Label()+"=", " "+p.Name+"=", 1)
	}
	return slices.ContainsFunc([]string{r.Label, plain, spelt}, func(label string) bool { return strings.EqualFold(label, key) }) ||
		slices.ContainsFunc(r.runs, func(run *experiments.Result) bool {
			return run.Name != "" && run.Name == key || len(key) >= shortestID && strings.HasPrefix(run.ID, key)
		})
}

// hasMethod reports whether a ROW names this row's method.
func (r Row) hasMethod(key string) bool {
	return strings.EqualFold(outside.Short(r.Method), key) || outside.Answers(r.Method, key) || outside.Is(key) && strings.HasSuffix(r.Method, key)
}

// rowChoice is an entry of Style.Rows, once it is known what it means.
type rowChoice struct {
	key, name string
	byMethod  bool // it means every row of a method
}

func (c rowChoice) means(r Row) bool {
	if c.byMethod {
		return r.hasMethod(c.key)
	}
	return r.is(c.key)
}

// chooseRow reads ROW or ROW=NAME. Labels hold = too, so it takes the longest ROW that exists.
func chooseRow(text string, rows []Row) (rowChoice, error) {
	for end := len(text); end > 0; end = strings.LastIndex(text[:end], "=") {
		c := rowChoice{key: strings.TrimSpace(text[:end]), name: strings.TrimSpace(strings.TrimPrefix(text[end:], "="))}
		if c.byMethod = !slices.ContainsFunc(rows, c.means); !slices.ContainsFunc(rows, c.means) {
			continue
		}
		return c, nil
	}
	var labels []string
	for _, r := range rows {
		if !slices.Contains(labels, r.Label) {
			labels = append(labels, r.Label)
		}
	}
	key, _, _ := strings.Cut(text, "=")
	return rowChoice{}, suggest.Unknown("row", key, labels)
}

// rename keeps the row's marks, and what tells it from its method's other rows.
func (c rowChoice) rename(r *Row) {
	switch {
	case c.name == "":
	case c.byMethod:
		r.Label, r.authored = strings.Replace(r.Label, outside.Short(r.Method), c.name, 1), true
	default:
		r.Label, r.authored = c.name+r.marksText(), true
	}
}

// arrange orders and names the rows of each table, and settles its base. An entry
// must mean a row of at least one of them.
func (s Style) arrange(tables []Table) error {
	var all []Row
	for _, t := range tables {
		all = append(all, t.Rows...)
	}
	choices := make([]rowChoice, len(s.Rows))
	for i, text := range s.Rows {
		var err error
		if choices[i], err = chooseRow(text, all); err != nil {
			return err
		}
	}
	base, err := s.baseAmong(all, choices)
	if err != nil {
		return err
	}
	for i := range tables {
		if err := tables[i].arrange(choices, base); err != nil {
			return err
		}
	}
	return nil
}

// baseAmong also takes the name that a row is given.
func (s Style) baseAmong(rows []Row, choices []rowChoice) (rowChoice, error) {
	if s.Base == "" {
		return rowChoice{}, nil
	}
	if at := slices.IndexFunc(choices, func(c rowChoice) bool { return c.name == s.Base }); at >= 0 {
		return choices[at], nil
	}
	base, err := chooseRow(s.Base, rows)
	if err == nil && base.name != "" {
		err = usage.Errorf("there is no row %q to test against", s.Base)
	}
	return base, err
}

func (t *Table) arrange(choices []rowChoice, base rowChoice) error {
	place := func(r Row) int {
		if at := slices.IndexFunc(choices, func(c rowChoice) bool { return c.means(r) }); at >= 0 {
			return at
		}
		return len(choices)
	}
	baseLabel := t.Rows[max(0, slices.IndexFunc(t.Rows, base.means))].Label
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return place(a) - place(b) })
	t.base = slices.IndexFunc(t.Rows, func(r Row) bool { return r.Label == baseLabel })
	for i, row := range t.Rows {
		if at := place(row); at < len(choices) {
			choices[at].rename(&t.Rows[i])
		}
	}
	for i, row := range t.Rows {
		if row.authored && slices.ContainsFunc(slices.Concat(t.Rows[:i], t.Rows[i+1:]), func(other Row) bool { return other.Label == row.Label }) {
			return usage.Errorf("two rows would both be called %q", row.Label)
		}
	}
	return nil
}
