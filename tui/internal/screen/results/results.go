// Package results is the screen of a run's tables and curves.
package results

import (
	"maps"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
)

// page is one of the views under the table of scores.
type page struct {
	title string
	// One of these is set.
	plot *scores.Plot
	text func(s *look.Styles, run *experiments.Result, width int) look.Block
}

type screen struct {
	desk    *lab.Desk
	shown   *lab.Runs
	trainer *lab.Trainer
	exports export.Dialogs
	board   scores.Board
	view    struct {
		Page string
		scores.Curves
	}
	// plotsApart says that the window is large enough to show all plots at once.
	plotsApart bool
	pager      look.Pager
}

// New returns the screen.
func New(desk *lab.Desk, draft *lab.Draft, shown *lab.Runs, trainer *lab.Trainer, memory *lab.Memory, exports export.Dialogs) lab.Screen {
	r := &screen{desk: desk, shown: shown, trainer: trainer, exports: exports, board: scores.Board{Draft: draft, Runs: shown}}
	memory.Keep("results", &r.view)
	return r
}

// pages returns the views to choose from, and the one that is chosen.
func (r *screen) pages() (pages []page, chosen int) {
	if !r.plotsApart {
		for _, plot := range scores.Plots(r.shown.Current.Protocol) {
			pages = append(pages, page{title: plot.Title, plot: &plot})
		}
	}
	pages = append(pages, page{title: "Reported", text: reported}, page{title: "Splits", text: splits}, page{title: "Details", text: details})
	return pages, max(slices.IndexFunc(pages, func(p page) bool { return p.title == r.view.Page }), 0)
}

func (r *screen) Keys() keys.Table {
	if r.shown.Current == nil {
		return keys.Table{{Keys: "enter", Short: "run", Help: "train the setting in Train", Do: func() { r.trainer.Train(lab.TrainOptions{}) }}}
	}
	pages, chosen := r.pages()
	finished := r.shown.Current.Status == experiments.Done
	return slices.Concat(
		keys.Sideways("view", "next view", func(by int) { r.show(pages[(chosen+by+len(pages))%len(pages)]) }),
		keys.Scroll(&r.pager),
		keys.Table{
			{Keys: "x", Short: "export", Help: "export a table or figure", Off: !finished, Do: func() { r.exports.Peers(r.shown) }},
			{Keys: "p", Short: "pin", Help: "pin this run, to compare with", Off: !finished, Do: func() { r.shown.TogglePin(r.shown.Current) }},
			r.explore(),
		}, r.viewKeys(), keys.Table{
			{Keys: "c", Help: "clear the earlier runs", Do: func() { r.shown.Earlier = nil }},
		})
}

func (r *screen) show(p page) { r.view.Page, r.pager = p.title, look.Pager{} }

func (r *screen) View(s *look.Styles, width, height int) look.Block {
	if r.shown.Current == nil {
		notice := s.Notice("No results yet", "Press enter to train, or open an earlier run from Runs.", width-4, height-2)
		return s.Panel(look.Panel{Title: "Results"}, notice, width, height)
	}
	peers := r.shown.Peers(min(max(height/7, 3), 7))
	frame := r.board.Panel(s, peers, width, height/2)
	if r.plotsApart = width >= 132 && height >= 36; r.plotsApart {
		var panels []look.Block
		for i, plot := range scores.Plots(r.shown.Current.Protocol) {
			size, high := width*(i+1)/3-width*i/3, (height-len(frame))*11/20
			panels = append(panels, r.chart(plot, peers).Panel(s, nil, size, high))
		}
		frame = append(frame, look.Beside(panels...)...)
	}
	return append(frame, r.page(s, peers, width, height-len(frame))...)
}

func (r *screen) page(s *look.Styles, peers []lab.Peer, width, height int) look.Block {
	pages, chosen := r.pages()
	var titles []string
	for _, p := range pages {
		titles = append(titles, p.title)
	}
	panel := look.Panel{Tabs: s.Tabs(titles, chosen, func(i int) { r.show(pages[i]) })}
	if pages[chosen].plot != nil {
		c := r.chart(*pages[chosen].plot, peers)
		if c.Note != "" {
			panel.Foot = s.Muted(look.Dotted(strings.TrimPrefix(c.Title, pages[chosen].title+" "), c.Note))
		}
		return s.Panel(panel, c.View(s, width-4, height-2), width, height)
	}
	return r.pager.Panel(s, panel, pages[chosen].text(s, peers[0].Result, width-4), width, height)
}

func details(s *look.Styles, run *experiments.Result, width int) look.Block {
	var resolved []string
	for _, name := range slices.Sorted(maps.Keys(run.Resolved)) {
		resolved = append(resolved, name+" = "+look.Number(run.Resolved[name]))
	}
	facts := [][2]string{
		{"run", look.Dotted(run.Name, run.ID, string(run.Status))},
		{"error", run.Error},
		{"advice", run.Advice},
		{"method", look.Dotted(report.MarkedMethod(run.Spec), lab.Setting(run.Spec))},
		{"steps", strings.Join(run.Steps(), " + ")},
		{"resolved", strings.Join(resolved, ", ")},
		{"data", look.Dotted(lab.Across(run.Spec, run.DataName), run.Features)},
		{"protocol", lab.Protocol(run.Spec)},
		{"training", report.Seconds(run.TrainSeconds) + " per model, with nothing reused"},
		{"started", run.Started.Local().Format("2 Jan 2006, 15:04")},
		{"command", strings.Join(report.Commands([]*experiments.Result{run}), "\n")},
	}
	for _, note := range run.Notes {
		kind := "note"
		if slices.Contains(run.Warnings, note) {
			kind = "warning"
		}
		facts = append(facts, [2]string{kind, note})
	}
	return s.Facts(facts, width)
}
