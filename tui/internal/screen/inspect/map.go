package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ranklab/algos"
	"ranklab/tui/internal/insight"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

const frameTime = 220 * time.Millisecond

// mapPage plays the codes back over the iterations.
type mapPage struct {
	*subject
	film    lazy[insight.Film]
	filming *lab.Job
	frame   int
	playing *task.Task
	classes []int // those with a letter
	marked  int   // 1 + the place among them of the one that stands out, or 0
}

// record trains the split again, since no run stores its codes along the way.
func (p *mapPage) record() {
	run, split, trained := p.run.Summary, p.split, p.Trained
	job, runner := &lab.Job{Title: "filming " + run.Method, Stopped: func() { p.film.err = errStopped }}, p.screen.work.Runner
	var film insight.Film
	p.film.err = nil
	p.filming = p.screen.work.Start(job, func(ctx context.Context, t *task.Task) (err error) {
		film, err = insight.Record(ctx, runner, run, split, trained, reporter{algos.Discard, t, job})
		return err
	}, func(err error) {
		if p.film.value, p.film.err, p.film.ready = film, err, err == nil; err != nil {
			return
		}
		for _, row := range film.Rows {
			if label := trained.Dataset.Labels[row]; len(p.classes) < insight.MapClasses && !slices.Contains(p.classes, label) {
				p.classes = append(p.classes, label)
			}
		}
		p.frame = len(film.Frames) - 1
	})
	p.jobs = append(p.jobs, p.filming)
}

func (p *mapPage) togglePlay() {
	last := len(p.film.value.Frames) - 1
	if p.playing.Running() {
		p.playing.Cancel()
		return
	}
	if p.frame == last {
		p.frame = 0
	}
	left := last - p.frame
	p.playing = p.keep(p.screen.work.Tasks.Go(func(ctx context.Context, t *task.Task) error {
		for range left {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(frameTime):
				t.Post(func() { p.frame = min(p.frame+1, last) })
			}
		}
		return nil
	}, func(error) {}))
}

func (p *mapPage) keys() keys.Table {
	if !p.film.ready {
		return keys.Table{{Keys: "enter", Short: "try again", Off: p.film.err == nil, Do: p.record}}
	}
	frames, play := len(p.film.value.Frames), "play"
	if p.playing.Running() {
		play = "pause"
	}
	mark := keys.Table{{Keys: "c", Short: "class", Help: "make the next class stand out", Do: func() { p.marked = (p.marked + 1) % (len(p.classes) + 1) }}}
	if frames < 2 {
		return mark
	}
	return slices.Concat(keys.Table{{Keys: "space enter", Short: play, Help: "play the iterations, or pause", Do: p.togglePlay}},
		keys.Move(&p.frame, frames, 5, "iteration", "step through the iterations"), mark)
}

func (p *mapPage) view(s *look.Styles, width, height int) (look.Block, string) {
	if p.filming == nil {
		p.record()
	}
	if !p.film.ready {
		return p.film.waiting(s, width, height)
	}
	film := p.film.value
	frame, last := film.Frames[p.frame], len(film.Frames)-1
	title, foot := s.Strong("The gallery's codes"), look.Count(len(film.Rows), "gallery image")
	if !film.Still {
		length := max(width/6, 2)
		bar := s.Clickable(s.Bar(float64(p.frame)/float64(max(last, 1)), length), func(x int) { p.frame = min(x*last/(length-1), last) })
		title = s.Strong(fmt.Sprintf("Iteration %2d/%d ", frame.Iteration, film.Frames[last].Iteration)) + bar
		foot = look.Count(len(film.Rows), "training image")
	}
	head := look.Spread(title, s.Muted("nearest code is of the same class: ")+s.Text(percent(frame.Agreement)), width)
	named := 0
	for _, label := range p.classes {
		named = min(max(named, look.Width(s.Text(p.Dataset.ClassNames[label]))+4), width/3)
	}
	legend := p.legend(s, named, max(height-1, 0))
	return append(look.Block{head}, look.Beside(p.scatter(s, frame, width-named, max(height-1, 0)), legend)...), s.Text(foot)
}

// letter draws the point of the class at a place among the lettered ones, or of any other at −1.
func (p *mapPage) letter(s *look.Styles, place int) string {
	switch {
	case place < 0 || p.marked > 0 && place != p.marked-1:
		return s.Muted("·")
	case p.marked > 0:
		return s.Inverted(string(rune('A' + place)))
	}
	return s.Series(place, string(rune('A'+place)))
}

func (p *mapPage) scatter(s *look.Styles, frame insight.Frame, width, height int) look.Block {
	if width < 2 || height < 1 {
		return look.Block{}.Fit(width, height)
	}
	cells, weights := slices.Repeat([]string{" "}, width*height), make([]int, width*height)
	for i, point := range frame.Points {
		at := int(point[1]*float64(height-1)+0.5)*width + int(point[0]*float64(width-2)+0.5)
		place, weight := slices.Index(p.classes, p.Dataset.Labels[p.film.value.Rows[i]]), 1
		if place >= 0 && (p.marked == 0 || place == p.marked-1) { // letters cover dots
			weight = 2
		}
		if weight > weights[at] {
			cells[at], weights[at] = p.letter(s, place), weight
		}
	}
	var block look.Block
	for line := range slices.Chunk(cells, width) {
		block = append(block, strings.Join(line, ""))
	}
	return block
}

func (p *mapPage) legend(s *look.Styles, width, height int) look.Block {
	var lines look.Block
	for place, label := range p.classes {
		line := s.Row(s.Series(place, string(rune('A'+place)))+" "+s.Text(p.Dataset.ClassNames[label]), place == p.marked-1, width)
		lines = append(lines, s.Clickable(line, func(int) {
			if p.marked == place+1 {
				p.marked = 0
			} else {
				p.marked = place + 1
			}
		}))
	}
	return lines[look.Scroll(0, max(p.marked-1, 0), len(lines), max(height, 1)):].Fit(width, height)
}
