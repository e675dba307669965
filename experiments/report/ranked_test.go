package report

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"ranklab/experiments"
	"ranklab/experiments/report/internal/draw"
	"ranklab/internal/testenv"
	"ranklab/internal/usage"
)

func twoSmallRuns(t *testing.T) (runner *experiments.Runner, runs []*experiments.Result) {
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []string{"itq", "lsh"} {
		run, err := runner.Run(t.Context(), experiments.Spec{Data: "demo-landmarks", Features: "pixels,size=4x4", Method: method, Params: bits(16), Splits: 2}, experiments.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	return runner, runs
}

// The expected ranks are those that evaluation stored.
func TestRankedPicturesShowWhatWasScored(t *testing.T) {
	runner, runs := twoSmallRuns(t)
	first, second, most := runs[0].Queries[1], runs[1].Queries[1], 0
	for i := range first.AP {
		if first.AP[i]-second.AP[i] < first.AP[most]-second.AP[most] {
			most = i
		}
	}
	d, _ := runner.Open(t.Context(), "demo-landmarks")
	for _, queries := range []string{"losses", d.RowName(first.Rows[most])} {
		figure, err := RankedPictures(t.Context(), runner, runs, RankedOptions{Queries: []string{queries}, Top: 50, Inches: 8, Split: 1, Count: 1})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []int{first.FirstMatch[most], second.FirstMatch[most]} {
			strip := figure.searches[0].Strips[i]
			if got := 1 + slices.IndexFunc(strip.Results, func(t draw.Tile) bool { return t.Right }); got != want && (want <= 50 || got != 0) {
				t.Errorf("%s: %s: the first green frame is number %d, not %d", queries, strip.Heading, got, want)
			}
		}
		if !strings.Contains(figure.Caption, "synthetic") || !strings.Contains(figure.Caption, "split 1") {
			t.Error(figure.Caption)
		}
	}
	reseeded := *runs[1]
	reseeded.Seed++
	for want, c := range map[string]struct {
		runs    []*experiments.Result
		options RankedOptions
	}{
		"one run or two": {append(runs, runs[0]), RankedOptions{}},
		"their seed":     {[]*experiments.Result{runs[0], &reseeded}, RankedOptions{}},
		"give two":       {runs[:1], RankedOptions{Queries: []string{"wins"}}},
		"is no query":    {runs, RankedOptions{Queries: []string{"absent"}}},
		"not number 2":   {runs, RankedOptions{Split: 2}},
		"inches wide":    {runs, RankedOptions{Inches: 0.5}},
	} {
		if _, err := RankedPictures(t.Context(), runner, c.runs, c.options); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestPicturesStandUprightInAPDF(t *testing.T) {
	testenv.Program(t, "pdftoppm")
	picture := imaging.Paste(imaging.New(8, 8, color.White), imaging.New(8, 4, color.Black), image.Point{})
	figure := &RankedFigure{options: RankedOptions{Top: 1, Inches: 2}, searches: []draw.Search{{Query: draw.Tile{Picture: picture}, Strips: []draw.Strip{{}}}}}
	path := filepath.Join(t.TempDir(), "f.pdf")
	if err := WriteFigure(path, figure); err != nil {
		t.Fatal(err)
	}
	rendered, _ := exec.CommandContext(t.Context(), "pdftoppm", "-png", "-r", "72", path).Output()
	page, err := png.Decode(bytes.NewReader(rendered))
	if err != nil {
		t.Fatal(err)
	}
	upper, _, _, _ := page.At(30, 25).RGBA()
	if lower, _, _, _ := page.At(30, 65).RGBA(); upper >= lower {
		t.Errorf("the black half is not on top: %d over %d", upper, lower)
	}
}
