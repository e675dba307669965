package bars

import (
	"strings"
	"testing"

	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
)

func TestBarsAreInProportion(t *testing.T) {
	chart := Chart{Values: []float64{4, 2, 1, 0}, Label: look.Number, Cursor: 1}
	looktest.Shows(t, looktest.Text(chart.View, 11, 3), "4 ┤█   ", "│██▄ ", "└─▲──")
	looktest.Sizes(t, chart.View)
}

func TestMarkLiesBetweenTheValuesAroundIt(t *testing.T) {
	h := Histogram{Samples: []Sample{{Name: looktest.Awkward, Values: []float64{0, 10}}}, Marks: []Mark{{"τ", 5}}}
	line := []rune(strings.Split(looktest.Text(h.View, 40, 5), "\n")[1])
	if line[1] != '█' || line[38] != '█' || line[19] != '┃' && line[20] != '┃' {
		t.Errorf("got %q", string(line))
	}
	looktest.Sizes(t, h.View)
	looktest.Sizes(t, Histogram{Samples: []Sample{{Values: []float64{3, 3}}, {}}}.View)
	looktest.Sizes(t, Histogram{Samples: []Sample{{}}}.View)
}
