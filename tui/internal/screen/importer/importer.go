// Package importer is the screen that asks what a file's variables are, or what the
// paths of pictures say, when their names do not tell.
package importer

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/tui/internal/checks"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
	"ranklab/tui/internal/widget/table"
)

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	draft   *lab.Draft
	asked   *data.MappingError
	mapping data.Mapping
	roles   []role

	cursor, top int
	variables   table.Table
	// The outcome of reading the file by the mapping: a set and its report, or a problem.
	trying  *lab.Job
	set     *data.Dataset
	report  data.Report
	problem string
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft) lab.Screen {
	return &screen{desk: desk, work: work, draft: draft, variables: table.Table{Passive: true}}
}

func (m *screen) Shown() {
	if m.asked == m.draft.Unmapped {
		return
	}
	m.asked, m.mapping, m.cursor = m.draft.Unmapped, m.draft.Unmapped.Guess, 0
	m.roles = rolesOf(&m.mapping)
	m.try()
}

// try reads the file by the mapping as it stands.
func (m *screen) try() {
	var rows []table.Row
	for _, v := range m.asked.Variables {
		var uses []string
		for _, r := range m.roles {
			if *r.value == v.Name && r.choices == nil {
				uses = append(uses, r.name)
			}
		}
		rows = append(rows, table.Row{Cells: []table.Cell{table.Text(v.Name), table.Text(v.Size()),
			{Text: v.Type, Tone: look.Muted}, {Text: strings.Join(uses, ", "), Tone: look.Good}}})
	}
	m.variables.Set([]table.Column{{Title: "name"}, {Title: "shape", Numeric: true}, {Title: "type"}, {Title: "role"}}, rows)

	m.trying.Cancel()
	mapping, options := m.mapping, m.work.DataOptions()
	var set *data.Dataset
	var report data.Report
	if m.set, m.problem = nil, leak(&mapping); m.problem != "" {
		return
	}
	m.trying = m.work.Start(&lab.Job{Title: "reading " + filepath.Base(mapping.File)}, func(ctx context.Context, _ *task.Task) (err error) {
		if set, err = data.OpenMapping(ctx, mapping, options); err == nil {
			report = experiments.Check(set)
		}
		return err
	}, func(err error) {
		if unclear, ok := errors.AsType[*data.MappingError](err); ok {
			m.problem = unclear.Reason
		} else if err != nil {
			m.problem = strings.TrimPrefix(err.Error(), mapping.File+": ")
		} else {
			m.set, m.report = set, report
		}
	})
}

func (m *screen) Keys() keys.Table {
	if m.asked == nil {
		return nil
	}
	leaving := keys.Table{
		{Keys: "enter", Short: "save", Help: "save the mapping and use the set", Do: m.save},
		{Keys: "G", Short: "ground truth", Help: "take lists of matches for the labels, as of Oxford", Do: m.pickGroundTruth},
		{Keys: "esc", Short: "cancel", Help: "leave without saving", Do: func() { m.trying.Cancel(); m.desk.Screen = lab.DataScreen }},
	}
	if m.asked.Pictures != nil {
		return append(m.patternKeys(), leaving...)
	}
	r := m.roles[m.cursor]
	values := m.values(r)
	return slices.Concat(keys.Move(&m.cursor, len(m.roles), 10, "role", "choose a role"),
		keys.Sideways("variable", "give it the next variable", func(by int) {
			m.assign(r, values[(max(slices.Index(values, *r.value), 0)+by+len(values))%len(values)])
		}), leaving, keys.Table{
			{Keys: "space", Short: "list", Help: "pick from the list of variables", Do: func() { m.pick(r) }},
			{Keys: "e", Short: "type", Help: "type a name, or another file", Do: func() { m.ask(r) }},
			{Keys: "backspace delete", Label: "del", Help: "leave the role empty", Do: func() { m.assign(r, "") }},
		})
}

// pickGroundTruth starts the mapping anew, since what was guessed was guessed for labels.
func (m *screen) pickGroundTruth() {
	m.draft.BrowseGroundTruth(m.mapping.File, func(path string) {
		m.mapping = data.Mapping{File: m.mapping.File, GroundTruth: path}
		m.try()
	})
}

// values lists what a role can be given, starting with nothing.
func (m *screen) values(r role) []string {
	values := append([]string{""}, r.choices...)
	if r.choices != nil {
		return values
	}
	for _, v := range m.asked.Variables {
		values = append(values, v.Name)
	}
	if ending := strings.ToLower(filepath.Ext(m.mapping.File)); r.name == "features" && slices.Contains([]string{".csv", ".tsv", ".txt"}, ending) {
		values = slices.Insert(values, 1, otherColumns)
	}
	return values
}

func (m *screen) assign(r role, value string) {
	*r.value = value
	m.try()
}

func (m *screen) pick(r role) {
	const none = "(none)"
	items := []picker.Item{{Name: none, Detail: r.help}}
	for _, value := range m.values(r)[1:] {
		item := picker.Item{Name: value, Detail: r.help}
		if i := slices.IndexFunc(m.asked.Variables, func(v data.Variable) bool { return v.Name == value }); i >= 0 {
			item.Summary = m.asked.Variables[i].Size() + " " + m.asked.Variables[i].Type
		}
		items = append(items, item)
	}
	m.desk.Open(picker.One(r.name, items, *r.value, func(name string) {
		if name == none {
			name = ""
		}
		m.assign(r, name)
	}))
}

func (m *screen) ask(r role) {
	help := r.help + " Give a variable, a file beside this one (labels.npy), or a variable of one (tags.mat:YAll)."
	m.desk.Open(dialog.Ask(r.name, help, *r.value, func(text string) error { m.assign(r, strings.TrimSpace(text)); return nil }))
}

func (m *screen) save() {
	mapping, options := m.mapping, m.work.DataOptions()
	if m.set == nil {
		m.desk.Say(look.Warning, "These choices do not make a data set yet: see Checks.")
		return
	}
	const help = "A dataset.toml is written beside the data, and the set is remembered under this name."
	m.desk.Open(dialog.Ask("Name the set", help, data.NameFor(m.set.Name), func(name string) error {
		if strings.TrimSpace(name) == "" {
			return errors.New("give the set a name")
		}
		var path string
		mapping.Name = data.NameFor(name)
		m.work.Queue(func() (err error) { path, err = data.SaveMapping(mapping, options); return err }, func(err error) {
			if !m.desk.Fail("The mapping was not saved", err) {
				m.set, m.desk.Screen = nil, lab.DataScreen
				m.draft.UseData(path, mapping.Name)
			}
		})
		return nil
	}))
}

func (m *screen) View(s *look.Styles, width, height int) look.Block {
	if m.asked == nil {
		return nil
	}
	if m.asked.Pictures != nil {
		return m.patternView(s, width, height)
	}
	side := min(max(width/3, 34), 50, width/2)
	inner := width - side - 4
	listed := min(len(m.variables.Rows())+3, height/2)
	panel := look.Panel{Title: filepath.Base(m.mapping.File)}
	if hidden := len(m.variables.Rows()) + 3 - listed; hidden > 0 {
		panel.Foot = s.Hint("space", "lists "+look.Thousands(hidden)+" more")
	}
	return look.Beside(m.roleList(s, side, height), append(s.Panel(panel, m.variables.View(s, inner, listed-2), width-side, listed),
		m.checksPanel(s, width-side, height-listed)...))
}

func (m *screen) checksPanel(s *look.Styles, width, height int) look.Block {
	inner := width - 4
	verdict := look.Block{s.Muted("reading…")}
	switch {
	case m.set != nil:
		verdict = slices.Concat(checks.Counts(s, m.set, m.report, inner), checks.Findings(s, m.set, m.report, inner), look.Block{"", s.Hint("enter", "saves it and uses the set")})
	case m.problem != "":
		verdict = s.Bullet(look.Bad, "✗", m.problem, inner)
	}
	if m.set != nil && m.mapping.GroundTruth == "" { // what a guess was made for stays in view, since a wrong one may read well
		verdict = slices.Concat(s.Bullet(look.Warning, "?", m.asked.Reason, inner), verdict)
	}
	return s.Panel(look.Panel{Title: "Checks"}, verdict.Head(height-2, inner), width, height)
}

func (m *screen) roleList(s *look.Styles, width, height int) look.Block {
	const helpLines, nameWidth = 4, 17
	inner, shown := width-4, height-3-helpLines
	m.top = look.Scroll(m.top, m.cursor, len(m.roles), shown)
	var lines look.Block
	for i := m.top; i < min(m.top+shown, len(m.roles)); i++ {
		r := m.roles[i]
		value := s.Paint(look.Good, *r.value)
		if value == "" {
			value = s.Muted("–")
		}
		lines = append(lines, s.Clickable(s.Row(look.Fit(s.Text(r.name), nameWidth)+value, i == m.cursor, inner), func(int) { m.cursor = i; m.pick(r) }))
	}
	lines = slices.Concat(lines.Fit(inner, shown), look.Block{s.Rule(s.Position(m.top, shown, len(m.roles)), inner)}, s.Wrap(look.Muted, m.roles[m.cursor].help, inner))
	return s.Panel(look.Panel{Title: "Import: what is what?", Focused: true}, lines, width, height)
}
