package experiments

import (
	"context"
	"fmt"
	"time"

	"ranklab/algos"
	"ranklab/internal/parallel"
)

// settlingTime is how long a step must have lasted for its pace to be worth telling.
const settlingTime = 500 * time.Millisecond

// toGo words the time that the rest of a step will take at its pace so far.
func toGo(share float64, elapsed time.Duration) string {
	if elapsed < settlingTime || share <= 0 {
		return ""
	}
	left := time.Duration(min(float64(elapsed)*(1-share)/share, float64(1000*time.Hour)))
	if seconds := int(left/time.Second) + 1; seconds < 100 {
		return fmt.Sprintf("%d s to go", seconds)
	}
	return fmt.Sprintf("%.0f min to go", left.Minutes())
}

// stageClock times a stage that counts its work.
type stageClock struct {
	start time.Time
	first int // what was done by then
}

func (m *Monitor) stage(name string, done, total int) {
	m.update(func(p *Progress) {
		if name != p.Stage || done < p.Done || total != p.Total {
			m.clock = stageClock{time.Now(), done}
		}
		if p.Stage, p.Done, p.Total, p.Step = name, done, total, ""; done < total {
			p.Step = toGo(float64(done-m.clock.first)/float64(total-m.clock.first), time.Since(m.clock.start))
		}
	})
}

// ranked shows how many queries have been scored.
func (m *Monitor) ranked(done, total int) { m.stage("ranking", done, total) }

// step shows a long product or factorisation.
func (m *Monitor) step(r parallel.Report) {
	text := toGo(r.Share, r.Elapsed)
	if text != "" {
		text = fmt.Sprintf("%s %d%%, %s", r.Name, int(100*r.Share), text)
	}
	m.update(func(p *Progress) { p.Step = text })
}

type monitorKey struct{}

// WithMonitor returns a context under which the monitor follows the calls that take
// none: Runner.Restore, the scoring of results from elsewhere, the reading of large files,
// and a Pipeline's long products.
func WithMonitor(ctx context.Context, m *Monitor) context.Context {
	if m == nil {
		return ctx
	}
	return parallel.WithReports(context.WithValue(ctx, monitorKey{}, m), m.step)
}

// monitorOf returns the monitor of WithMonitor, or nil.
func monitorOf(ctx context.Context) *Monitor {
	m, _ := ctx.Value(monitorKey{}).(*Monitor)
	return m
}

// stageObserver shows a training that is no part of a run as a monitor's stages.
type stageObserver struct {
	algos.Observer
	monitor *Monitor
	clock   clock
}

func newStageObserver(monitor *Monitor) *stageObserver {
	return &stageObserver{algos.Discard, monitor, clock{start: time.Now(), firstIteration: -1}}
}

func (o *stageObserver) Progress(stage string, done, total int) { o.monitor.stage(stage, done, total) }

func (o *stageObserver) Iteration(it algos.Iteration) {
	o.monitor.stage("training again", it.Number, it.Total)
	left := max(o.clock.projected(it.Number, it.Total)-o.clock.elapsed(), 0)
	o.monitor.update(func(p *Progress) { p.Remaining = left })
}
