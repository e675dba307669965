package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report/internal/sheet"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Style holds an author's choices for a table or a figure. The zero value is ready to use.
type Style struct {
	// Rows puts rows first, in this order. Each entry is ROW or ROW=NAME, where ROW is a
	// row's label, its method, or the name or ID of one of its runs.
	Rows []string `toml:"rows"`
	// Base is the ROW that the others are tested against; by default the first run's.
	Base string `toml:"base"`
	// Decimals and Unit ("percent" or "fraction") replace the protocol's custom.
	Decimals *int   `toml:"decimals"`
	Unit     string `toml:"unit"`
	// These are on unless they are set to false: ± deviations and error bands, the marks
	// of the paired tests, and the table of those tests.
	Deviations   *bool `toml:"deviations"`
	Significance *bool `toml:"significance"`
	Differences  *bool `toml:"differences"`
	// Costs names columns to add: training, code-size and query-time, or none. By
	// default a table of one data set has the first.
	Costs []string `toml:"costs"`
	// Caption replaces the usual one, which becomes a footnote. In it and in a row's NAME,
	// LaTeX gets $mathematics$, \cite and \ref as they are written.
	Caption string `toml:"caption"`
	Label   string `toml:"label"` // for \ref
	// Brief leaves out the footnotes on how the runs were set up. Warnings and marks stay.
	Brief bool `toml:"brief"`
	// Width is "column", "page", or a length such as "12cm", "4.8in" or "345pt".
	Width string `toml:"width"`
}

const (
	percentUnit, fractionUnit = "percent", "fraction"
	mostDecimals              = 8
)

func on(choice *bool) bool { return choice == nil || *choice }

var labelPattern = regexp.MustCompile(`^[\w:.+/@-]*$`)

// check refuses what is wrong whatever the runs are.
func (s Style) check() error {
	switch {
	case s.Decimals != nil && (*s.Decimals < 0 || *s.Decimals > mostDecimals):
		return usage.Errorf("the decimals must lie between 0 and %d", mostDecimals)
	case s.Unit != "" && s.Unit != percentUnit && s.Unit != fractionUnit:
		return suggest.Unknown("unit", s.Unit, []string{percentUnit, fractionUnit})
	case !labelPattern.MatchString(s.Label):
		return usage.Errorf("the label %q may hold only letters, digits and : . + / @ _ -", s.Label)
	}
	_, costErr := costsNamed(s.Costs)
	_, widthErr := s.inches()
	return cmp.Or(costErr, widthErr)
}

// inches returns the chosen width, or 0 if there is none.
func (s Style) inches() (float64, error) {
	const least, most = 2, 20
	if named, known := map[string]float64{"": 0, "column": sheet.ColumnInches, "page": sheet.PageInches}[s.Width]; known {
		return named, nil
	}
	for unit, perInch := range map[string]float64{"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27} {
		number, found := strings.CutSuffix(s.Width, unit)
		if length, err := strconv.ParseFloat(strings.TrimSpace(number), 64); found && err == nil && length >= least*perInch && length <= most*perInch {
			return length / perInch, nil
		}
	}
	return 0, usage.Errorf("the width is column, page, or a length from %din to %din such as 12cm or 345pt, not %q", least, most, s.Width)
}

func (s Style) float() sheet.Float {
	inches, _ := s.inches() // check reports a mistake
	return sheet.Float{OwnCaption: s.Caption, Label: s.Label, Inches: inches}
}

// scale returns a protocol's scale as the style changes it. A change of unit alone keeps
// the precision.
func (s Style) scale(protocolName string) Scale {
	scale := ScaleOf(protocolName)
	switch {
	case s.Unit == percentUnit && !scale.Percent:
		scale = Scale{Percent: true, Digits: scale.Digits - 2}
	case s.Unit == fractionUnit && scale.Percent:
		scale = Scale{Digits: scale.Digits + 2}
	}
	if s.Decimals != nil {
		scale.Digits = *s.Decimals
	}
	return scale
}

// setupNotes returns the footnotes that make up for an author's caption: the usual
// caption, or under Brief those facts of it that change what the scores mean.
func (s Style) setupNotes(usual string, runs []*experiments.Result) (notes []string) {
	if s.Caption == "" {
		return nil
	}
	if !s.Brief {
		return []string{strings.TrimSuffix(strings.ReplaceAll(usual, " · ", ", "), ".") + "."}
	}
	if slices.ContainsFunc(runs, func(run *experiments.Result) bool { return run.Synthetic }) {
		notes = append(notes, "Measured on synthetic data.")
	}
	for _, run := range runs {
		for _, condition := range run.Conditions {
			if note := run.DataName + ": " + condition + "."; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if side := sideOf(runs[0]); side != experiments.Test {
		notes = append(notes, fmt.Sprintf("These are %s scores, not test scores.", side))
	}
	return notes
}

// args returns the flags that choose the style.
func (s Style) args() (args []string) {
	for _, row := range s.Rows {
		args = append(args, "--row", row)
	}
	decimals := ""
	if s.Decimals != nil {
		decimals = fmt.Sprint(*s.Decimals)
	}
	for _, flag := range [][2]string{{"base", s.Base}, {"decimals", decimals}, {"unit", s.Unit}, {"costs", strings.Join(s.Costs, ",")},
		{"caption", s.Caption}, {"label", s.Label}, {"width", s.Width}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0], flag[1])
		}
	}
	for i, choice := range []*bool{s.Deviations, s.Significance, s.Differences} {
		if !on(choice) {
			args = append(args, "--"+[]string{"deviations", "significance", "differences"}[i]+"=false")
		}
	}
	if s.Brief {
		args = append(args, "--brief")
	}
	return args
}
