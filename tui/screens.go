package tui

import (
	"ranklab/tui/internal/export"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/screen/ablate"
	"ranklab/tui/internal/screen/datasets"
	"ranklab/tui/internal/screen/importer"
	"ranklab/tui/internal/screen/inspect"
	"ranklab/tui/internal/screen/results"
	"ranklab/tui/internal/screen/runs"
	"ranklab/tui/internal/screen/sweeps"
	"ranklab/tui/internal/screen/tour"
	"ranklab/tui/internal/screen/train"
	"ranklab/tui/internal/shell"
)

// screens lists the screens in the order of their tabs. A new screen is a package
// under internal/screen and a line here.
func screens(l *lab.Lab) []shell.Entry {
	exports := export.Dialogs{Desk: l.Desk, Work: l.Work, Styling: new(export.Styling)}
	return []shell.Entry{
		{Name: lab.DataScreen, Screen: datasets.New(l.Desk, l.Work, l.Draft)},
		{Name: lab.TrainScreen, Screen: train.New(l.Desk, l.Work, l.Draft, l.Runs, l.Trainer, l.Memory, exports)},
		{Name: lab.ResultsScreen, Screen: results.New(l.Desk, l.Draft, l.Runs, l.Trainer, l.Memory, exports)},
		{Name: "Ablate", Screen: ablate.New(l.Desk, l.Work, l.Draft, l.Runs, l.Trainer, l.Memory, exports)},
		{Name: lab.SweepScreen, Screen: sweeps.New(l.Desk, l.Work, l.Draft, l.Runs, l.Memory, exports)},
		{Name: inspect.Name, Screen: inspect.New(l.Desk, l.Work, l.Runs, l.Trainer, l.Memory)},
		{Name: "Runs", Screen: runs.New(l.Desk, l.Work, l.Draft, l.Runs, l.Trainer, exports)},
		{Name: lab.ImportScreen, Screen: importer.New(l.Desk, l.Work, l.Draft), Hidden: true},
		{Name: tour.Name, Screen: tour.New(l.Desk, l.Work, l.Trainer), Hidden: true, Key: tour.Key, Help: "take the tour"},
	}
}
