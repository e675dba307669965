package tour

import (
	"context"
	"strings"

	"ranklab/data"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// sampleSet is a paper's data, for a look at it before anything is trained.
type sampleSet struct {
	name   string
	rows   []int // neighbours are of one class
	aspect float64
	*data.Dataset
}

func readSamples(ctx context.Context, open func(context.Context, string) (*data.Dataset, error), name string) (sampleSet, error) {
	const classes = 8
	d, err := open(ctx, name)
	if err != nil {
		return sampleSet{}, err
	}
	members := make([][]int, classes)
	for row, label := range d.Labels {
		if label < classes {
			members[label] = append(members[label], row)
		}
	}
	set := sampleSet{name: name, Dataset: d}
	for _, rows := range members {
		set.rows = append(set.rows, rows[0], rows[len(rows)-1])
	}
	first, err := d.Pictures.Image(0)
	if err == nil {
		set.aspect = float64(first.Rect.Dx()) / float64(first.Rect.Dy())
	}
	return set, err
}

// caption gives what the method is told of a picture: who it shows, or its tags.
func (set sampleSet) caption(row int) string {
	if set.Cameras != nil {
		return set.RowLabel(row)
	}
	var tags []string
	columns, _ := set.Tags.Row(row)
	for _, column := range columns {
		tags = append(tags, set.Vocabulary[column])
	}
	return strings.Join(tags, " ")
}

// samples draws pairs of pictures from a paper's data, each pair of one class.
func (t *screen) samples(s *look.Styles, p paper, width, height int) look.Block {
	const captions, gap = 2, 1
	if runner := t.work.Runner; t.set.name != p.data {
		t.reading.Cancel()
		t.set = sampleSet{name: p.data}
		t.reading = task.Fetch(t.work.Tasks, func(ctx context.Context) (sampleSet, error) { return readSamples(ctx, runner.Open, p.data) },
			func(set sampleSet, err error) {
				if err == nil { // otherwise running the step says what is wrong
					t.set = set
					t.shelf.Use(set.Pictures)
				}
			})
	}
	high := min(height-captions, 16)
	if t.set.Dataset == nil || high < 3 {
		return look.Block{}.Fit(width, height)
	}
	wide := max(min(int(2*float64(high)*t.set.aspect+0.5), width/4-3*gap), 7)
	high = min(high, int(float64(wide)/t.set.aspect/2+0.5))
	parts := []look.Block{make(look.Block, high+captions)}
	for i, row := range t.set.rows[:min(width/(2*wide+4*gap)*2, len(t.set.rows))] {
		caption := s.Wrap(look.Muted, t.set.caption(row), wide).Head(captions, wide).Fit(wide, captions)
		parts = append(parts, look.Block{}.Fit(gap*(3-2*(i%2)), high+captions), append(t.shelf.View(s, row, wide, high), caption...))
	}
	return look.Beside(parts...).Center(width, height)
}
