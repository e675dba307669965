package scores

import (
	"fmt"

	"ranklab/experiments"
	"ranklab/tui/internal/look"
)

func against(s *look.Styles, run, pinned *experiments.Result, width int) look.Block {
	metric := experiments.KeyMetrics(run.Protocol)[0]
	return s.Wrap(look.Plain, fmt.Sprintf("%s %+.1f against pinned", Title(metric), 100*(run.Metrics[metric].Mean-pinned.Metrics[metric].Mean)), width)
}
