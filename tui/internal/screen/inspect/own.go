package inspect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
)

const (
	ownTitle = "Yours"
	ownRow   = -1 // stands for the user's query among the rows of the data set
)

// ownPage shows the results for a query of the user's own.
type ownPage struct {
	*subject
	ownQuery
	typed      string
	searching  *lab.Job
	top, shown int
}

type ownQuery struct {
	words   words
	picture *image.NRGBA // nil for words
	remark  string
	matches []experiments.Match
}

// withOwn adds the user's picture to a set's.
type withOwn struct {
	data.Pictures
	own *image.NRGBA
}

func (w withOwn) Image(row int) (*image.NRGBA, error) {
	if row == ownRow {
		return w.own, nil
	}
	return w.Pictures.Image(row)
}

func (p *ownPage) prompt() {
	var takes []string
	if answers.TakesPictures(p.Trained) {
		takes = append(takes, "a picture's path")
	}
	if known := p.Pipeline.Words(); len(known) > 0 {
		takes = append(takes, "words, such as "+strings.Join(known[:min(len(known), 5)], ", "))
	}
	switch {
	case p.run.Elsewhere != "":
		p.screen.desk.Say(look.Warning, "This run was computed elsewhere, so there is no model to ask.")
	case takes == nil:
		p.screen.desk.Say(look.Warning, "This run has ready-made features and knows no words, so it takes no query.")
	default:
		p.screen.desk.Open(dialog.Ask("Your own query", "Type "+strings.Join(takes, ", or ")+".", p.typed, func(typed string) error {
			if p.typed = strings.TrimSpace(typed); p.typed == "" {
				return errors.New("type a query")
			}
			p.search(p.typed, browser.Resolve(p.screen.desk.Dir, strings.Trim(p.typed, `"'`))) // a terminal quotes a dropped file
			return nil
		}))
	}
}

func (p *ownPage) search(typed, path string) {
	var found ownQuery
	trained, screen := p.Trained, p.screen
	p.searching.Cancel()
	p.searching = screen.work.Start(&lab.Job{Title: "searching"}, func(ctx context.Context, _ *task.Task) (err error) {
		found, err = answer(ctx, trained, typed, path)
		return err
	}, func(err error) {
		if screen.desk.Fail("This query cannot be answered", err) {
			return
		}
		if p.ownQuery, p.top, screen.kept.Page = found, 0, ownTitle; found.picture != nil {
			screen.shelf.Use(withOwn{trained.Dataset.Pictures, found.picture})
		}
	})
	p.jobs = append(p.jobs, p.searching)
}

// pathLike matches what is meant as a path, even if there is no such file.
var pathLike = regexp.MustCompile(`[/\\]|\.\w{3,4}$`)

// answer takes what was typed for a picture's path, unless the model knows words and it is none.
func answer(ctx context.Context, t *experiments.Trained, typed, path string) (q ownQuery, err error) {
	known, unknown := t.Pipeline.SplitWords(typed)
	file, missing := os.Stat(path)
	if missing == nil && !file.IsDir() || len(t.Pipeline.Words()) == 0 || pathLike.MatchString(typed) && unknown != nil {
		q.words = words{label: filepath.Base(path), class: filepath.Base(path)}
		if q.picture, err = data.ReadPicture(path); err == nil {
			q.matches, err = answers.ForPicture(ctx, t, q.picture)
		}
		return q, err
	}
	if q.words.text = strings.Join(known, " "); unknown != nil {
		q.remark = "the model does not know " + strings.Join(unknown, ", ")
	}
	q.matches, err = answers.ForWords(ctx, t, slices.Concat(known, unknown))
	return q, err
}

func (p *ownPage) keys() keys.Table {
	return slices.Concat(paging(&p.top, p.shown, len(p.matches), "ranks"), p.zooming())
}

func (p *ownPage) view(s *look.Styles, width, height int) (look.Block, string) {
	head := look.Block{look.Clip(look.Dotted(s.Strong(p.words.label+p.words.text), s.Paint(look.Warning, p.remark)), width),
		look.Clip(s.Muted("Its class is not known, so no result is marked as right or wrong."), width)}
	height = max(height-len(head), 0)
	wanted := p.zoomed(width, height)
	p.shown = p.room(1, wanted, width, height)
	var results []tile
	for i, m := range p.matches[p.top:min(p.top+p.shown, len(p.matches))] {
		results = append(results, tile{m.Row, look.Plain, fmt.Sprint(p.top + i + 1), distance(float64(m.Distance)), p.textGallery})
	}
	lead := []tile{{row: ownRow, tone: look.Accent, heading: "query", isText: p.picture == nil}}
	return append(head, p.show(s, lead, results, wanted, width, height)...),
		s.Text(fmt.Sprintf("ranks %d–%d of %s", p.top+1, p.top+len(results), look.Thousands(len(p.matches))))
}
