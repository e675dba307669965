package experiments

import (
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/internal/testenv"
)

func TestTheManualListsEveryMetricAndStep(t *testing.T) {
	var metricRows, stepRows [][]string
	for _, m := range Metrics() {
		metricRows = append(metricRows, []string{"`" + m.Name + "`", m.Help})
	}
	for _, step := range Steps() {
		var defaults []string
		for _, p := range step.Params {
			defaults = append(defaults, "`"+strings.TrimPrefix(p.Name, step.Name+".")+"="+algos.FormatValue(must(p.Parse(p.Default)))+"`")
		}
		stepRows = append(stepRows, []string{"`" + step.Name + "`", step.Summary, strings.Join(defaults, ", "), step.Citation})
	}
	testenv.InManual(t, "protocols.md", []string{"name", "definition"}, metricRows)
	testenv.InManual(t, "protocols.md", []string{"step", "does", "defaults", "source"}, stepRows)
}
