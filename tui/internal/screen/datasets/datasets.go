// Package datasets is the Data screen: the sets to choose from, and what the
// chosen one holds.
package datasets

import (
	"context"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/tui/internal/checks"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
)

// browsing is the entry that opens the file browser.
var browsing = data.Entry{Name: "browse…", About: "Open a file or folder: NumPy, MATLAB, HDF5, CSV, fvecs, IDX, pictures in folders or a zip, or a dataset.toml."}

// unlisted is the kind of a set that is in use but was never added.
const unlisted data.Kind = "unlisted"

var headings = map[data.Kind]string{unlisted: "Yours", data.BuiltIn: "Built in", data.Added: "Yours", "": "Yours", data.Published: "The papers' sets"}

type screen struct {
	desk        *lab.Desk
	work        *lab.Work
	draft       *lab.Draft
	entries     []data.Entry
	cursor, top int
	listed      int // lab.SetChanges when the entries were read

	checked *data.Dataset // what report is, or will be, about
	report  *data.Report
	about   look.Pager
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, draft *lab.Draft) lab.Screen {
	return &screen{desk: desk, work: work, draft: draft, entries: []data.Entry{browsing}}
}

func (d *screen) Shown() {
	options := d.work.DataOptions()
	d.listed = d.work.SetChanges
	task.Fetch(d.work.Tasks, func(context.Context) ([]data.Entry, error) { return data.List(options) }, func(entries []data.Entry, err error) {
		if err != nil {
			d.desk.Say(look.Warning, err.Error())
		}
		own := slices.IndexFunc(entries, func(e data.Entry) bool { return e.Kind == data.Published })
		if own < 0 {
			own = len(entries)
		}
		d.entries = slices.Insert(entries, own, browsing)
		if set := d.draft.Dataset; set != nil && !slices.ContainsFunc(d.entries, d.inUse) {
			d.entries = slices.Insert(d.entries, own, data.Entry{Name: set.Name, Kind: unlisted, About: set.Source})
		}
		d.cursor = max(slices.IndexFunc(d.entries, d.inUse), 0)
	})
}

func (d *screen) inUse(e data.Entry) bool {
	set := d.draft.Dataset
	return set != nil && (e.Kind == data.BuiltIn && e.Name == set.Source || e.About == set.Source)
}

func (d *screen) Keys() keys.Table {
	e, enter, more := d.entries[d.cursor], "open", ""
	if d.inUse(e) {
		enter = "train on it"
	}
	if d.about.Overflows() {
		more = "more"
	}
	return slices.Concat(keys.Move(&d.cursor, len(d.entries), 10, "choose", "choose a data set"), keys.Table{
		{Keys: "enter", Short: enter, Help: "open it, or go on to Train", Off: e.Kind == data.Published, Do: d.open},
		{Keys: "b", Short: "browse", Help: "browse to a file or folder", Do: d.browse},
	}, keys.Sideways(more, "page through the summary", d.about.Turn), keys.Table{
		{Keys: "G", Short: "ground truth", Help: "score it by lists of matches, as Oxford and Paris", Off: d.draft.Dataset == nil || d.draft.Dataset.Synthetic, Do: d.draft.PickGroundTruth},
		{Keys: "C", Short: "check pictures", Help: "check that every picture decodes", Off: d.report == nil || d.checked.Pictures == nil, Do: d.checkPictures},
		{Keys: "D delete", Short: "forget", Help: "forget a set; its files stay", Off: e.Kind != data.Added, Do: func() { d.forget(e) }},
	})
}

func (d *screen) open() {
	switch e := d.entries[d.cursor]; {
	case e == browsing:
		d.browse()
	case d.inUse(e):
		d.desk.Screen = lab.TrainScreen
	case e.Kind == unlisted:
		d.draft.UseData(e.About, lab.OwnName)
	case e.Kind != data.Published:
		d.draft.UseData(e.Name, "")
	}
}

func (d *screen) browse() {
	d.desk.Open(browser.New("Open data", d.desk.Dir, d.work.Tasks, data.CanOpen, func(path string) { d.draft.UseData(path, lab.OwnName) }))
}

func (d *screen) forget(e data.Entry) {
	options := d.work.DataOptions()
	d.desk.Open(&dialog.Confirm{Title: "Forget", Question: "Take " + e.Name + " off the list? Its files and its runs stay.", Verb: "forget", Yes: func() {
		d.work.Queue(func() error { return data.Remove(e.Name, options) }, func(err error) { d.work.SetChanges++; d.desk.Fail("It is still listed", err) })
	}})
}

func (d *screen) check() {
	set := d.draft.Dataset
	d.checked, d.report, d.about = set, nil, look.Pager{}
	task.Fetch(d.work.Tasks, func(context.Context) (data.Report, error) { return experiments.Check(set), nil }, func(report data.Report, err error) {
		if d.checked == set && !d.desk.Fail("The checks failed", err) {
			d.report = &report
		}
	})
}

func (d *screen) checkPictures() {
	set, options, job := d.checked, d.work.DataOptions(), &lab.Job{Title: "checking pictures"}
	var findings []data.Finding
	d.work.Start(job, func(ctx context.Context, t *task.Task) (err error) {
		options.Progress = func(_ string, done, total int) {
			t.Latest(func() { job.Advance(look.Thousands(done), float64(done)/float64(max(total, 1)), 0) })
		}
		findings, err = data.CheckPictures(ctx, set, options)
		return err
	}, func(err error) {
		switch {
		case d.desk.Fail("The pictures could not be checked", err):
		case len(findings) == 0:
			d.desk.Say(look.Good, "Every picture of "+set.Name+" decodes.")
		default:
			d.desk.Open(&dialog.Page{Title: "Bad pictures", Width: 100, Text: func(s *look.Styles, width int) look.Block {
				return checks.Findings(s, &data.Dataset{}, data.Report{Findings: findings}, width)
			}})
		}
	})
}

func (d *screen) View(s *look.Styles, width, height int) look.Block {
	if d.listed != d.work.SetChanges || d.checked != d.draft.Dataset {
		d.Shown()
	}
	if d.checked != d.draft.Dataset {
		d.check()
	}
	side := min(max(width/4, 28), 44, width/2-4)
	right, e := look.Block(nil), d.entries[d.cursor]
	if !d.inUse(e) {
		text := preview(s, e, width-side-4).Head(height/2, width-side-4)
		right = s.Panel(look.Panel{Title: e.Name}, text, width-side, len(text)+2)
	}
	return look.Beside(d.list(s, side, height), append(right, d.summary(s, width-side, height-len(right))...))
}

func (d *screen) list(s *look.Styles, width, height int) look.Block {
	var lines look.Block
	at := 0
	for i, e := range d.entries {
		if i == 0 || headings[e.Kind] != headings[d.entries[i-1].Kind] {
			lines = append(lines, s.Muted(headings[e.Kind]))
		}
		if i == d.cursor {
			at = len(lines)
		}
		name := "  " + s.Text(e.Name)
		switch {
		case d.inUse(e):
			name = s.Paint(look.Good, "● "+e.Name)
		case e.Kind == data.Published:
			name = "  " + s.Muted(e.Name)
		}
		lines = append(lines, s.Clickable(s.Row(name, i == d.cursor, width-4), func(int) { d.cursor = i; d.open() }))
	}
	d.top = look.Scroll(min(d.top, max(at-1, 0)), at, len(lines), height-2)
	return s.Panel(look.Panel{Title: "Data sets", Focused: true, Foot: s.Position(d.top, height-2, len(lines))}, lines[d.top:], width, height)
}

// preview says what is known of an entry without reading it.
func preview(s *look.Styles, e data.Entry, width int) look.Block {
	lines := s.Wrap(look.Plain, e.About, width)
	for _, p := range data.Publications() {
		if e.Kind != data.Published || p.Name != e.Name {
			continue
		}
		advice := "In a shell, `ranklab data fetch " + p.Name + "` shows its terms and downloads it. If you have a copy, browse to it."
		if p.URL == "" {
			advice = "To get it, " + p.Ask + ". Then browse to it."
		}
		lines = append(lines, s.Wrap(look.Muted, advice, width)...)
	}
	return lines
}

func (d *screen) summary(s *look.Styles, width, height int) look.Block {
	set, inner := d.draft.Dataset, width-4
	if set == nil || d.report == nil {
		return s.Panel(look.Panel{}, look.Block{s.Muted("reading…")}.Center(inner, height-2), width, height)
	}
	panel := look.Panel{Title: set.Name, Note: s.Paint(look.Good, "● in use")}
	lines := checks.Counts(s, set, *d.report, inner)
	if set.Synthetic {
		panel.Note = look.Dotted(s.Paint(look.Warning, "synthetic"), panel.Note)
	} else {
		lines = append(look.Block{look.ClipStart(s.Muted(set.Source), inner)}, lines...)
	}
	lines = slices.Concat(lines, checks.Findings(s, set, *d.report, inner), look.Block{""}, d.draft.Facts(s, inner), look.Block{""}, d.methods(s, inner))
	return d.about.Panel(s, panel, lines, width, height)
}

// methods lists those that the set can feed, and gives each reason for the rest once.
func (d *screen) methods(s *look.Styles, width int) look.Block {
	var fed [][2]string
	var reasons []string
	refused := map[string][]string{}
	for _, item := range d.draft.MethodItems("") {
		switch reason := strings.TrimPrefix(item.WhyNot, item.Name+" "); {
		case reason != "":
			if refused[reason] == nil {
				reasons = append(reasons, reason)
			}
			refused[reason] = append(refused[reason], item.Name)
		case len(fed) > 0 && fed[len(fed)-1][0] == item.Group:
			fed[len(fed)-1][1] += ", " + item.Name
		default:
			fed = append(fed, [2]string{item.Group, item.Name})
		}
	}
	lines := look.Block{s.Strong("Methods it can feed")}
	for _, group := range fed {
		lines = append(lines, s.Bullet(look.Plain, "✓", group[0]+": "+group[1], width)...)
	}
	for _, reason := range reasons {
		names := strings.Join(refused[reason], ", ")
		if len(refused[reason]) > 1 {
			names += ": each"
		}
		lines = append(lines, s.Bullet(look.Muted, "✗", names+" "+reason, width)...)
	}
	return lines
}
