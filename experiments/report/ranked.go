package report

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/experiments/report/internal/draw"
	"ranklab/internal/usage"
)

// Ranked is the kind of figure that RankedPictures makes. It is no curve.
const Ranked FigureKind = "ranked"

// RankedOptions holds the choices of RankedPictures. The zero value is ready to use.
type RankedOptions struct {
	// Queries names the queries, or is one word for the rule that picks Count of them:
	// spread (the default), best, worst, wins or losses.
	Queries []string
	// Count is the number of queries that a rule picks, and Top that of results for
	// each. They are 4 and 10 by default.
	Count, Top int
	// Split counts from the runs' first.
	Split int
	// Labels replaces the runs' labels.
	Labels []string
	// Inches is the figure's width. The default, 7, spans both columns of a paper.
	Inches float64
}

// queryRule picks queries by their scores. Its text tells the reader of the figure how.
type queryRule struct {
	name  string
	order answers.Order
	text  string
}

var queryRules = []queryRule{
	{"spread", answers.Best, "Queries evenly spaced from the best to the worst of %s"},
	{"best", answers.Best, "The best queries of %s"},
	{"worst", answers.Worst, "The worst queries of %s"},
	{"wins", answers.Gained, "The queries that %s wins by most"},
	{"losses", answers.Lost, "The queries that %s loses by most"},
}

// RankedFigure shows queries beside their first results, framed as right or wrong.
type RankedFigure struct {
	Frame
	searches []draw.Search
	options  RankedOptions
}

func (f *RankedFigure) layOut() (draw.Picture, error) {
	return draw.Tiles(f.Caption, f.searches, f.options.Top, f.options.Inches), nil
}

// RankedPictures makes the figure for one run, or for two on the same queries. It
// restores their models, and so needs their data. A text, or a row of a set without
// pictures, is shown in words.
func RankedPictures(ctx context.Context, runner *experiments.Runner, runs []*experiments.Result, o RankedOptions) (*RankedFigure, error) {
	o = o.filled()
	if err := o.check(runs); err != nil {
		return nil, err
	}
	if o.Labels == nil {
		o.Labels = Labels(runs)
	}
	f, split := &RankedFigure{options: o}, runs[0].FirstSplit+o.Split
	sources, err := RunsOfSplit(runner.Store(), split, runs...)
	if err != nil {
		return nil, err
	}
	var rows []int
	for i, source := range sources {
		t, err := runner.Restore(ctx, source.Summary, split, nil)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			if rows, f.Caption, err = o.pick(t, split, sources); err != nil {
				return nil, err
			}
			f.searches = make([]draw.Search, len(rows))
		}
		if err := f.add(t, source, o.Labels[i], answers.Queries(t.Queries, split, source, nil), rows); err != nil {
			return nil, err
		}
	}
	f.Caption += fmt.Sprintf(", from split %d. Green: a match. Red, with a cross: none. %s", split, withFootnotes(caption(runs), runs))
	return f, nil
}

func (o RankedOptions) filled() RankedOptions {
	o.Count, o.Top, o.Inches = cmp.Or(o.Count, 4), cmp.Or(o.Top, 10), cmp.Or(o.Inches, 7)
	return o
}

func (o RankedOptions) check(runs []*experiments.Result) error {
	const mostTiles, leastInches = 50, 0.14 // to a row or a column; to a tile
	switch {
	case len(runs) != 1 && len(runs) != 2:
		return usage.Errorf("the ranked pictures show one run or two, and %d were given", len(runs))
	case o.Labels != nil && len(o.Labels) != len(runs):
		return usage.Errorf("%s for %s", counted(len(o.Labels), "label"), counted(len(runs), "run"))
	case o.Count < 1 || o.Top < 1 || max(o.Count, len(o.Queries), o.Top) > mostTiles:
		return usage.Errorf("the numbers of queries and of results must lie between 1 and %d", mostTiles)
	case !(o.Inches >= leastInches*float64(o.Top+1) && o.Inches <= mostTiles):
		return usage.Errorf("a figure of %s cannot be %g inches wide", counted(o.Top, "result"), o.Inches)
	}
	return nil
}

// pick returns the rows of the queries to show, and words how they were chosen.
func (o RankedOptions) pick(t *experiments.Trained, split int, runs []*experiments.Result) (rows []int, text string, err error) {
	at := 0
	if len(o.Queries) > 0 {
		at = slices.IndexFunc(queryRules, func(r queryRule) bool { return len(o.Queries) == 1 && r.name == o.Queries[0] })
	}
	if at < 0 {
		rows, err = namedQueries(t, o.Queries)
		return rows, "Chosen queries", err
	}
	rule := queryRules[at]
	if len(runs) == 1 && (rule.order == answers.Gained || rule.order == answers.Lost) {
		return nil, "", usage.Errorf("%s are those of one run against another: give two", rule.name)
	}
	sorted := answers.Sorted(answers.Queries(t.Queries, split, runs[0], runs[len(runs)-1]), rule.order)
	if len(sorted) == 0 {
		return nil, "", fmt.Errorf("%s has no %s on split %d", o.Labels[0], rule.name, split)
	}
	for i, count := 0, min(o.Count, len(sorted)); i < count; i++ {
		place := i
		if rule.name == "spread" { // the middle of each of count equal parts
			place = (2*i + 1) * len(sorted) / (2 * count)
		}
		rows = append(rows, sorted[place].Row)
	}
	return rows, fmt.Sprintf(rule.text, o.Labels[0]), nil
}

// namedQueries finds queries by their whole names, or else without folder or ending.
func namedQueries(t *experiments.Trained, wanted []string) (rows []int, err error) {
	var names []string
	for _, row := range t.Queries {
		names = append(names, t.Dataset.RowName(row))
	}
	for _, name := range wanted {
		at := slices.Index(names, name)
		if at < 0 {
			fits := func(whole string) bool {
				base := path.Base(whole)
				return base == name || strings.TrimSuffix(base, path.Ext(base)) == name || whole == "row "+name
			}
			if at = slices.IndexFunc(names, fits); at >= 0 && slices.ContainsFunc(names[at+1:], fits) {
				return nil, usage.Errorf("%q fits several queries: give a whole name, such as %s", name, names[at])
			}
		}
		if at < 0 {
			return nil, usage.Errorf("%q is no query of this split, as %q is, and none of the rules spread, best, worst, wins and losses", name, names[0])
		}
		rows = append(rows, t.Queries[at])
	}
	return rows, nil
}

// add gives each query one run's strip of results.
func (f *RankedFigure) add(t *experiments.Trained, run *experiments.Result, label string, queries []answers.Query, rows []int) (err error) {
	textQueries, textGallery := answers.Texts(run.Spec)
	for i, row := range rows {
		search, at := &f.searches[i], slices.Index(t.Queries, row)
		if at < 0 {
			return fmt.Errorf("%s was not put the query %s", label, t.Dataset.RowName(row))
		}
		if search.Strips == nil {
			search.Heading = answers.ClassOf(t.Dataset, row)
			if search.Query, err = f.tile(t.Dataset, row, textQueries); err != nil {
				return err
			}
		}
		strip, ranking := draw.Strip{Heading: label + ": " + verdictOn(queries[at].Score, ScaleOf(run.Protocol))}, t.Ranking(at)
		if answers.FirstMatch(ranking) != queries[at].FirstMatch {
			strip.Heading += " as stored; the model was trained again, and ranks otherwise"
		}
		for _, match := range ranking[:min(f.options.Top, len(ranking))] {
			tile, err := f.tile(t.Dataset, match.Row, textGallery)
			if err != nil {
				return err
			}
			tile.Right = match.Relevant
			strip.Results = append(strip.Results, tile)
		}
		search.Strips = append(search.Strips, strip)
	}
	return nil
}

func verdictOn(score answers.Score, scale Scale) string {
	if score.FirstMatch == 0 {
		return "no match in the gallery"
	}
	ap := scale.Score(score.AP)
	if scale.Percent {
		ap += "%"
	}
	return fmt.Sprintf("AP %s, first match at rank %d", ap, score.FirstMatch)
}

func (f *RankedFigure) tile(d *data.Dataset, row int, isText bool) (draw.Tile, error) {
	if text := answers.Text(d, row); isText && text != "" {
		return draw.Tile{Text: text}, nil
	}
	if isText || d.Pictures == nil {
		return draw.Tile{Text: answers.ClassOf(d, row) + "\n" + d.RowName(row)}, nil
	}
	picture, err := d.Pictures.Image(row)
	if err != nil {
		return draw.Tile{}, err
	}
	return draw.Tile{Picture: draw.Shrink(picture, f.options.Inches, f.options.Top)}, nil
}

// args returns the flags of `ranklab export` that stand for the options.
func (o RankedOptions) args() (args []string) {
	for _, query := range o.Queries {
		args = append(args, "--queries", query)
	}
	for i, number := range []int{o.Count, o.Top, o.Split} {
		if number != 0 {
			args = append(args, []string{"--count", "--top", "--split"}[i], fmt.Sprint(number))
		}
	}
	return args
}
