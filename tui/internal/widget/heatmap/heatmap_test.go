package heatmap

import (
	"math"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"ranklab/themes"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
)

func TestShowsValuesWithAndWithoutColour(t *testing.T) {
	var clicked [2]int
	m := Map{
		RowLabel: "α", ColumnLabel: looktest.Awkward, Rows: []string{"1", "2"}, Columns: []string{"3", "4"},
		Cells:  [][]Cell{{{Value: 10, Text: "10.0"}, {Value: 30, Text: "30.0", Best: true}}, {{Value: math.NaN(), Text: "failed"}, {Value: 20, Text: "20.0"}}},
		Format: look.Number,
		Select: func(row, column int) { clicked = [2]int{row, column} },
	}
	looktest.Sizes(t, m.View)
	looktest.Sizes(t, Map{}.View)
	looktest.Shows(t, looktest.Text(m.View, 40, 8), "[10.0]", "30.0*", "failed")
	mono := look.New(themes.Dark(), termenv.Ascii)
	looktest.Shows(t, ansi.Strip(mono.Finish(m.View(mono, 40, 8))), "█30.0*█", "▒20.0▒")
	if looktest.Click(t, m.View, "20.0"); clicked != [2]int{1, 1} {
		t.Errorf("clicked %v", clicked)
	}
}
