package experiments

import (
	"ranklab/data"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/stats"
)

// enoughSplits returns how many splits the runs of one table take for its tests to
// be able to reach a verdict, as far as the data has that many. It counts the rows
// and looks at no score: adding splits until a difference shows would find false ones.
func enoughSplits(d *data.Dataset, rows []Spec) int {
	lead := rows[0]
	own := len(protocol.Protocol{Entry: protocol.Named(lead.Protocol), Options: lead.Options, Data: d}.OwnSplits())
	needed := stats.PairsNeeded(max(len(rows)-1, 1)) // a lone run may yet be set against another
	switch {
	case own == 1 && (lead.Side == Test || lead.Side == ""): // the tests are over its queries
		return 1
	case own > 1:
		return max(1, min(needed, own-lead.FirstSplit))
	}
	return needed
}
