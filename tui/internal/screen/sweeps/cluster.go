package sweeps

import (
	"context"
	"slices"
	"time"

	"ranklab/experiments/slurm"
	"ranklab/internal/outside"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/table"
)

// pollInterval keeps the load on a shared controller low.
const pollInterval = 3 * time.Second

// cluster follows the store's Slurm batches, whichever process submitted them.
type cluster struct {
	desk      *lab.Desk
	work      *lab.Work
	slurm     *slurm.Cluster
	available bool

	batches []slurm.Batch
	problem string
	polling *task.Task
	grid    table.Table
}

func active(b slurm.Batch) bool { return b.Count(slurm.Queued)+b.Count(slurm.Running) > 0 }

// poll reads the batches after a wait, and again for as long as some are active
// and the screen is on show.
func (c *cluster) poll(wait time.Duration) {
	c.polling.Cancel()
	queue := c.slurm
	c.polling = task.Fetch(c.work.Tasks, func(ctx context.Context) ([]slurm.Batch, error) {
		select {
		case <-time.After(wait):
			return queue.Batches(ctx)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, func(batches []slurm.Batch, err error) {
		if c.problem = ""; err != nil {
			c.problem = err.Error()
		}
		if err == nil || len(batches) > 0 {
			c.set(batches)
		}
		if slices.ContainsFunc(c.batches, active) && c.desk.Screen == lab.SweepScreen {
			c.poll(pollInterval)
		}
	})
}

// update takes news of one batch.
func (c *cluster) update(b slurm.Batch) {
	if i := slices.IndexFunc(c.batches, func(old slurm.Batch) bool { return old.ID == b.ID }); i >= 0 {
		c.batches[i] = b
	} else {
		c.batches = slices.Insert(c.batches, 0, b)
	}
	c.set(c.batches)
}

func (c *cluster) set(batches []slurm.Batch) {
	var rows []table.Row
	for _, b := range batches {
		state := table.Cell{Text: b.Summary(), Tone: look.Good}
		if b.Count(slurm.Failed)+b.Count(slurm.Lost) > 0 {
			state.Tone = look.Warning
		} else if active(b) {
			state.Tone = look.Plain
		}
		rows = append(rows, table.Row{Key: b.ID, Cells: []table.Cell{table.Text(b.Title), {Text: b.Created.Local().Format("2 Jan 15:04"), Tone: look.Muted}, state}})
	}
	c.batches = batches
	c.grid.Set([]table.Column{{Title: "batch"}, {Title: "submitted"}, {Title: "tasks"}}, rows)
}

func (c *cluster) open() {
	c.poll(0)
	c.desk.Open(&jobs{cluster: c})
}

func (c *cluster) act(title string, work func(context.Context) error) {
	c.work.Start(&lab.Job{Title: title}, func(ctx context.Context, _ *task.Task) error { return work(ctx) }, func(err error) {
		c.desk.Fail("Slurm refused", err)
		c.poll(0)
	})
}

// jobs is the dialog of the batches.
type jobs struct {
	dialog.Closer
	*cluster
}

func (j *jobs) selected() slurm.Batch {
	if i := slices.IndexFunc(j.batches, func(b slurm.Batch) bool { return b.ID == j.grid.Selected() }); i >= 0 {
		return j.batches[i]
	}
	return slurm.Batch{}
}

func (j *jobs) Keys() keys.Table {
	b, queue := j.selected(), j.slurm
	return slices.Concat(keys.Table{
		{Keys: "esc enter q", Short: "close", Do: j.Close},
		{Keys: "c", Short: "cancel its jobs", Off: !active(b), Do: func() {
			j.desk.Open(&dialog.Confirm{Title: "Cancel", Question: "Take the jobs of " + b.Title + " off the cluster? Finished runs stay.", Verb: "cancel them",
				Yes: func() { j.act("cancelling", func(ctx context.Context) error { return queue.Cancel(ctx, b.ID) }) }})
		}},
		{Keys: "r", Short: "resubmit the failed and lost", Off: b.Count(slurm.Failed)+b.Count(slurm.Lost) == 0, Do: func() {
			j.act("resubmitting", func(ctx context.Context) error { return queue.Resubmit(ctx, b.ID, nil) })
		}},
	}, j.grid.Keys().Quiet())
}

func (j *jobs) View(s *look.Styles, width, height int) look.Block {
	width = min(width, 120)
	inner, b := width-4, j.selected()
	lines := slices.Concat(j.grid.View(s, inner, min(len(j.batches)+1, height/3)), look.Block{s.Rule(j.grid.Position(s), inner)}, s.Bullet(look.Bad, "✗", j.problem, inner))
	lines = append(lines, s.Bar(float64(b.Count(slurm.Done))/float64(max(len(b.Tasks), 1)), inner))
	if b.Count(slurm.Done) == len(b.Tasks) {
		lines = append(lines, s.Wrap(look.Good, "Its runs are all in the store. If it belongs to a sweep, enter there collects them.", inner)...)
	}
	for _, state := range []slurm.State{slurm.Failed, slurm.Lost, slurm.Running, slurm.Queued} {
		tone := look.Muted
		if state == slurm.Failed || state == slurm.Lost {
			tone = look.Warning
		}
		for _, t := range b.Tasks {
			if t.State == state && len(lines) < height {
				lines = append(lines, look.Fit(s.Paint(tone, string(state)), 9)+s.Text(outside.Short(t.Spec.Method)+" "+lab.Setting(t.Spec))+"  "+s.Muted(t.Detail))
				if state == slurm.Failed && t.Log != "" {
					lines = append(lines, look.Spaces(9)+look.ClipStart(s.Muted(t.Log), inner-9))
				}
			}
		}
	}
	return s.Panel(look.Panel{Title: "Cluster jobs", Floating: true}, lines.Head(height-2, inner), width, min(len(lines)+2, height))
}
