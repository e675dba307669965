package tui

import (
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/screen/results"
	"ranklab/tui/internal/screen/train"
	"ranklab/tui/internal/shell"
)

// screens lists the screens in the order of their tabs. A new screen is a package
// under internal/screen and a line here.
var screens = []shell.Entry{
	{Name: lab.TrainScreen, New: train.New},
	{Name: lab.ResultsScreen, New: results.New},
}
