package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/table"
)

// firstRows is how many of the newest runs are shown while the rest are worded.
const firstRows = 200

var columns = []table.Column{
	{Title: "run", Max: 20}, {Title: "method", Max: 14}, {Title: "data", Max: 14}, {Title: "score", Numeric: true},
	{Title: "features", Max: 16}, {Title: "changed", Max: 40}, {Title: "started", Numeric: true}, {Title: "protocol"}, {Title: "splits", Numeric: true},
}

// entry is a stored run, worded for the table.
type entry struct {
	report.Entry
	damage error
	cells  []table.Cell
}

func newEntry(run experiments.Summary, now time.Time) *entry {
	name := table.Cell{Text: run.Name, Tone: look.Strong}
	if run.Name == "" {
		name = table.Cell{Text: run.ID[:min(len(run.ID), 6)], Tone: look.Muted}
	}
	metric := run.KeyMetrics()[0]
	score := table.Cell{Text: string(run.Status), Tone: look.Warning}
	if stat, scored := run.Metrics[metric]; scored && run.Status == experiments.Done {
		score = table.Number(scores.Title(metric)+" "+report.ScaleOf(run.Protocol).Score(stat.Mean), stat.Mean)
	}
	if run.Side != experiments.Test && score.HasValue {
		score.Text, score.Tone = "val "+score.Text, look.Muted
	}
	if len(run.Warnings) > 0 && score.HasValue {
		score.Text, score.Tone = "! "+score.Text, look.Warning
	}
	layout := "2 Jan 2006"
	if run.Started.Local().Year() == now.Year() {
		layout = "2 Jan 15:04"
	}
	listed := report.NewEntry(run)
	if listed.Tuned {
		name.Text = "tuned" // its whole name would push other columns out
	}
	return &entry{Entry: listed, cells: []table.Cell{
		name, table.Text(report.MarkedMethod(run.Spec)), table.Text(lab.Across(run.Spec, run.DataName)), score,
		table.Text(cmp.Or(listed.Descriptors, "own")), table.Text(listed.Setting),
		{Text: run.Started.Local().Format(layout), Tone: look.Muted, Value: float64(run.Started.UnixMilli()), HasValue: true},
		table.Text(run.Protocol), table.Number(look.Thousands(run.Splits), float64(run.Splits)),
	}}
}

func damagedEntry(d experiments.Damage) *entry {
	cells := []table.Cell{{Text: d.ID, Tone: look.Muted}, {}, {}, {Text: "unreadable", Tone: look.Bad}}
	return &entry{Entry: report.NewEntry(experiments.Summary{ID: d.ID, Status: "unreadable"}), damage: d.Err, cells: cells}
}

// list reads the store in the background.
func (r *screen) list() {
	if r.listing.Running() {
		return
	}
	store, known := r.work.Runner.Store(), r.byID // which is replaced, never changed
	var entries []*entry
	r.listed = r.work.StoreChanges
	r.listing = r.work.Tasks.Go(func(ctx context.Context, t *task.Task) error {
		summaries, damage, err := report.List(store)
		for _, d := range damage {
			entries = append(entries, damagedEntry(d))
		}
		now := time.Now()
		for i, run := range summaries {
			if newest := slices.Clip(entries); i == firstRows && known == nil {
				t.Post(func() { r.setEntries(newest) })
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			e := known[run.ID]
			if e == nil || e.Label != run.Label || !e.Started.Equal(run.Started) {
				e = newEntry(run, now)
			}
			entries = append(entries, e)
		}
		return err
	}, func(err error) {
		r.setEntries(entries)
		r.desk.Fail("The runs cannot be listed", err)
	})
}

func (r *screen) setEntries(entries []*entry) {
	r.entries, r.byID = entries, make(map[string]*entry, len(entries))
	for _, e := range entries {
		r.byID[e.ID] = e
	}
	maps.DeleteFunc(r.marked, func(id string, _ bool) bool { return r.byID[id] == nil })
	rows := r.grid.Rows()
	stay := r.onNewest && len(rows) > 0 && rows[0].Key == r.grid.Selected()
	if r.fill(); stay && len(r.grid.Rows()) > 0 {
		r.grid.Select(r.grid.Rows()[0].Key)
	}
	r.onNewest = false
}

// fill puts the runs that have every word of the filter in the table.
func (r *screen) fill() {
	rows := make([]table.Row, 0, len(r.entries))
	for _, e := range r.entries {
		if e.Matches(r.filter.Value()) {
			rows = append(rows, table.Row{Key: e.ID, Cells: e.cells, Swatch: func(s *look.Styles) string { return r.marks(s, e.ID) }})
		}
	}
	r.grid.Set(columns, rows)
}

func (r *screen) marks(s *look.Styles, id string) string {
	marked, pinned := " ", " "
	if r.marked[id] {
		marked = s.Paint(look.Good, "●")
	}
	if r.shown.IsPinned(id) {
		pinned = s.Series(1, "◆")
	}
	return marked + pinned
}

func (r *screen) View(s *look.Styles, width, height int) look.Block {
	if r.listed != r.work.StoreChanges {
		r.list()
	}
	panel, inner := look.Panel{Title: "Runs", Focused: true}, width-4
	switch {
	case r.byID == nil:
		return s.Panel(panel, look.Block{s.Muted("reading the store…")}.Center(inner, height-2), width, height)
	case len(r.entries) == 0:
		return s.Panel(panel, s.Notice("No runs yet", "Every run, from the app or the shell, is kept and listed here.", inner, height-2), width, height)
	}
	var content look.Block
	panel.Note = s.Muted(look.Count(len(r.entries), "run"))
	if r.typing {
		content = look.Block{s.Accent("/ ") + r.filter.View(s, inner-2)}
	} else if r.filter.Value() != "" {
		content = look.Block{s.Accent("/ ") + s.Text(r.filter.Value())}
	}
	if len(content) > 0 {
		panel.Note = s.Muted(look.Thousands(len(r.grid.Rows()))+" of ") + panel.Note
	}
	if r.shown.Pinned != nil {
		panel.Note = look.Dotted(s.Series(1, "◆")+s.Muted(" pinned"), panel.Note)
	}
	below := min(max(height/3, 7), 11)
	content = append(content, r.grid.View(s, inner, height-below-2-len(content))...)
	panel.Foot = r.grid.Position(s)
	return append(s.Panel(panel, content, width, height-below), r.detail(s, width, below)...)
}

// detail compares the settings of the marked runs, or of the selected run and
// the pinned one, or else describes the selected run.
func (r *screen) detail(s *look.Styles, width, height int) look.Block {
	const mostCompared = 8
	e, inner := r.byID[r.grid.Selected()], width-4
	if e == nil {
		return s.Panel(look.Panel{}, look.Block{s.Muted("No run has all these words.")}, width, height)
	}
	if e.damage != nil {
		return s.Panel(look.Panel{Title: e.ID}, s.Wrap(look.Bad, e.damage.Error(), inner), width, height)
	}
	compared := []experiments.Summary{e.Summary}
	for _, id := range r.chosen() {
		if id != e.ID && r.byID[id].damage == nil && len(compared) < mostCompared {
			compared = append(compared, r.byID[id].Summary)
		}
	}
	title := "Differences from the marked runs"
	if pinned := r.shown.Pinned; len(compared) == 1 && pinned != nil && pinned.ID != e.ID {
		compared, title = append(compared, pinned.Summary), "Differences from the pinned run"
	}
	about := func(width int) look.Block {
		return s.Panel(look.Panel{Title: cmp.Or(e.Name, e.ID)}, describe(s, e, width-4).Head(height-2, width-4), width, height)
	}
	switch {
	case len(compared) == 1:
		return about(width)
	case width < 120:
		return differences(s, title, compared, width, height)
	}
	return look.Beside(about(width/2), differences(s, title, compared, width-width/2, height))
}

func describe(s *look.Styles, e *entry, width int) look.Block {
	var all []string
	for _, metric := range e.KeyMetrics() {
		if score, ok := e.Metrics[metric]; ok {
			all = append(all, scores.Title(metric)+" "+report.ScaleOf(e.Protocol).Stat(score))
		}
	}
	return s.Facts([][2]string{
		{"error", e.Error},
		{"scores", look.Dotted(all...)},
		{"setting", look.Dotted(report.MarkedMethod(e.Spec), cmp.Or(lab.Setting(e.Spec), "defaults"), e.Features)},
		{"protocol", lab.Protocol(e.Spec)},
		{"started", e.Started.Local().Format("2 Jan 2006, 15:04")},
	}, width)
}

// differences draws a row per run and a column per setting on which they disagree.
func differences(s *look.Styles, title string, runs []experiments.Summary, width, height int) look.Block {
	var specs []experiments.Spec
	for _, run := range runs {
		specs = append(specs, run.Spec)
	}
	found := lab.Differences(specs...)
	heads := []table.Column{columns[0], columns[3]}
	for _, d := range found {
		heads = append(heads, table.Column{Title: d.Name, Max: 20})
	}
	var rows []table.Row
	for i, run := range runs {
		cells := newEntry(run, time.Time{}).cells
		cells = []table.Cell{cells[0], cells[3]}
		for _, d := range found {
			cells = append(cells, table.Cell{Text: cmp.Or(d.Values[i], "–"), Tone: look.Warning})
		}
		rows = append(rows, table.Row{Cells: cells})
	}
	grid := table.Table{Passive: true}
	grid.Set(heads, rows)
	content, panel := grid.View(s, width-4, height-2), look.Panel{Title: title}
	if !grid.Fits(width-4) || len(rows) > height-3 {
		panel.Foot = s.Muted("more in a larger window")
	}
	return s.Panel(panel, content, width, height)
}
