package tui

import (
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
var screens = []shell.Entry{
	{Name: lab.DataScreen, New: datasets.New},
	{Name: lab.TrainScreen, New: train.New},
	{Name: lab.ResultsScreen, New: results.New},
	{Name: "Ablate", New: ablate.New},
	{Name: lab.SweepScreen, New: sweeps.New},
	{Name: inspect.Name, New: inspect.New},
	{Name: "Runs", New: runs.New},
	{Name: lab.ImportScreen, New: importer.New, Hidden: true},
	{Name: tour.Name, New: tour.New, Hidden: true, Key: tour.Key, Help: "take the tour"},
}
