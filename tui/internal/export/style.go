package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
)

// Styling is how exported tables and figures look. It lasts from one export to the next.
type Styling struct {
	style report.Style
	runs  []string // the IDs of those that the rows, the base, the caption and the label are for
}

// of returns the style for some runs. A nil Styling has the usual one.
func (s *Styling) of(runs []*experiments.Result) report.Style {
	if s == nil {
		return report.Style{}
	}
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	if !slices.Equal(ids, s.runs) {
		s.runs, s.style.Rows, s.style.Base, s.style.Caption, s.style.Label = ids, nil, "", "", ""
	}
	return s.style
}

// choice is one part of a style. Without help to show, it is a switch, and set turns it over.
type choice struct {
	name, help string
	get        func(*report.Style) string
	set        func(*report.Style, string) error
}

func typed(name, help string, field func(*report.Style) *string) choice {
	return choice{name, help, func(s *report.Style) string { return *field(s) },
		func(s *report.Style, text string) error { *field(s) = text; return nil }}
}

func listed(name, help, separator string, field func(*report.Style) *[]string) choice {
	return choice{name, help, func(s *report.Style) string { return strings.Join(*field(s), separator+" ") },
		func(s *report.Style, text string) error {
			*field(s) = nil
			for entry := range strings.SplitSeq(text, separator) {
				if entry = strings.TrimSpace(entry); entry != "" {
					*field(s) = append(*field(s), entry)
				}
			}
			return nil
		}}
}

var onOff = map[bool]string{true: "on", false: "off"}

func switched(name string, field func(*report.Style) **bool) choice {
	isOn := func(s *report.Style) bool { return *cmp.Or(*field(s), new(true)) }
	return choice{name, "", func(s *report.Style) string { return onOff[isOn(s)] },
		func(s *report.Style, _ string) error { *field(s) = new(!isOn(s)); return nil }}
}

var choices = []choice{
	listed("rows", "The rows to put first, each with any name to print, as in: itq=ITQ; dhpe=Ours", ";", func(s *report.Style) *[]string { return &s.Rows }),
	typed("base", "The row that the others are tested against.", func(s *report.Style) *string { return &s.Base }),
	typed("unit", "percent or fraction.", func(s *report.Style) *string { return &s.Unit }),
	{"decimals", "How many digits follow the point.", func(s *report.Style) string {
		if s.Decimals == nil {
			return ""
		}
		return fmt.Sprint(*s.Decimals)
	}, func(s *report.Style, text string) error {
		digits, err := strconv.Atoi(text)
		if s.Decimals = &digits; text == "" {
			s.Decimals = nil
		} else if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		return nil
	}},
	switched("deviations", func(s *report.Style) **bool { return &s.Deviations }),
	switched("significance", func(s *report.Style) **bool { return &s.Significance }),
	switched("differences", func(s *report.Style) **bool { return &s.Differences }),
	listed("costs", "Further columns, separated by commas: training, code-size, query-time, or none.", ",", func(s *report.Style) *[]string { return &s.Costs }),
	typed("caption", "Your own caption. The usual one becomes a footnote.", func(s *report.Style) *string { return &s.Caption }),
	typed("label", `The LaTeX \label, such as tab:main.`, func(s *report.Style) *string { return &s.Label }),
	{"brief", "", func(s *report.Style) string { return onOff[s.Brief] }, func(s *report.Style, _ string) error { s.Brief = !s.Brief; return nil }},
	typed("width", "column, page, or a length such as 12cm.", func(s *report.Style) *string { return &s.Width }),
}

// editStyle lists the choices, with the cursor on one, until the user is done. It then calls back.
func (d Dialogs) editStyle(runs []*experiments.Result, cursor string, back func()) {
	const done = "done"
	style := d.Styling.of(runs)
	items := []picker.Item{{Name: done, Summary: "back to the export"}}
	for _, c := range choices {
		items = append(items, picker.Item{Name: c.name, Summary: cmp.Or(c.get(&style), "as usual"), Detail: c.help})
	}
	d.Desk.Open(picker.One("Style of tables and figures", items, cursor, func(name string) {
		if name == done {
			back()
			return
		}
		c := choices[slices.IndexFunc(choices, func(c choice) bool { return c.name == name })]
		use := func(text string) error {
			changed := style
			if err := c.set(&changed, strings.TrimSpace(text)); err != nil {
				return err
			}
			if _, err := changed.Tables(runs); err != nil {
				return err
			}
			d.Styling.style = changed
			d.editStyle(runs, name, back)
			return nil
		}
		if c.help == "" {
			d.Desk.Fail("This cannot be changed", use(""))
		} else {
			d.Desk.Open(dialog.Ask(name, c.help+" Leave it empty for the usual.", c.get(&style), use))
		}
	}))
}
