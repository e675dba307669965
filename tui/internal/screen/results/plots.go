package results

import (
	"slices"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/chart"
)

// chart draws the peers. Differences are from the pinned run, or else from the run before.
func (r *screen) chart(plot scores.Plot, peers []lab.Peer) chart.Chart {
	lines := make([]scores.Line, len(peers))
	for i, peer := range peers {
		lines[i] = scores.Line{Run: peer.Result, Name: peer.Title(), Style: peer.Style}
	}
	base := slices.IndexFunc(peers, func(peer lab.Peer) bool { return r.shown.IsPinned(peer.ID) })
	if base < 0 {
		base = min(1, len(peers)-1)
	}
	c := r.view.Chart(plot, lines, base)
	c.NoLegend = true // the table above is the legend
	return c
}

func (r *screen) viewKeys() keys.Table {
	table := r.view.Keys()
	table[0].Off = r.shown.PeersShown < 2 // there is nothing to take a difference from
	return table
}

// explore returns the binding that enlarges the plot on show, or else the first.
func (r *screen) explore() keys.Binding {
	plots := scores.Plots(r.shown.Current.Protocol)
	at := max(slices.IndexFunc(plots, func(p scores.Plot) bool { return p.Title == r.view.Page }), 0)
	return chart.Explore(r.desk.Styles, r.desk.Open, chart.Explorer{
		Chart: func() chart.Chart { return r.chart(plots[at], r.shown.Peers(chart.Styles)) },
		More: func() keys.Table {
			return append(r.viewKeys(), keys.Binding{Keys: "c", Short: "next plot", Do: func() { at = (at + 1) % len(plots) }})
		},
	})
}
