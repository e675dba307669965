package ablate

import (
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
)

func (a *screen) View(s *look.Styles, width, height int) look.Block {
	if a.draft.Dataset == nil {
		return lab.NoData(s, width, height)
	}
	setup := a.setup(s)
	if height--; len(a.sheets) == 0 {
		return append(setup, a.plan(s, width, height)...)
	}
	sh, inner, plotted := a.sheets[a.sheet], width-4, width >= 110 && height >= 30
	if a.gridFor != [2]int{width, height} {
		a.gridFor = [2]int{width, height}
		sh.fill(&a.grid, inner, plotted)
	}
	caption := s.Wrap(look.Muted, sh.Caption, inner).Head(2, inner)
	warnings := scores.Warnings(s, sh.warnings, inner).Head(max(height/5, 3), inner)
	top := min(len(sh.Rows)+len(caption)+len(warnings)+3, max(height*2/3, min(height-5, 15)))
	content := slices.Concat(caption, a.grid.View(s, inner, top-2-len(caption)-len(warnings)), warnings)
	panel := look.Panel{Title: sh.Title, Focused: true, Foot: a.grid.Position(s), Note: s.Muted("* best")}
	if len(a.sheets) > 1 {
		var titles []string
		for _, other := range a.sheets {
			titles = append(titles, strings.TrimSuffix(other.Title, " (%)"))
		}
		panel.Tabs = s.Tabs(titles, a.sheet, func(i int) { a.sheet, a.gridFor = i, [2]int{} })
	}
	if sh.byLength() {
		panel.Foot = look.Dotted(panel.Foot, s.Muted("▲ higher ▼ lower ≈ noise ? not shown"))
	}
	if a.changed() {
		panel.Note = s.Paint(look.Warning, "changed: enter runs it")
	}
	frame := append(setup, s.Panel(panel, content, width, top)...)
	if !plotted {
		return append(frame, a.detail(s, sh, plotted, width, height-top)...)
	}
	return append(frame, look.Beside(a.detail(s, sh, plotted, width*2/5, height-top), a.plot(s, width-width*2/5, height-top))...)
}

// setup draws the line that says what is compared, and how to change it.
func (a *screen) setup(s *look.Styles) look.Block {
	c := a.comparison()
	methods := look.Count(len(c.Methods), "method")
	switch {
	case len(a.kept.Methods) == 0 && len(c.Methods) > 1:
		methods = c.Methods[0] + "'s variants"
	case slices.Contains(c.Methods, experiments.AllMethods):
		methods = "all methods"
	}
	pieces := []string{s.Setting("m", methods, a.pickMethods)}
	if a.hasLengths(c.Methods) {
		lengths := "code lengths"
		if len(c.Bits) > 0 {
			lengths = lengthsText(c.Bits) + " bits"
		}
		pieces = append(pieces, s.Setting("b", lengths, a.askLengths))
	}
	pieces = append(pieces, s.Setting("o", a.splitsText(), a.draft.EditProtocol))
	if a.kept.Tune > 0 {
		pieces = append(pieces, s.Setting("u", look.Count(a.kept.Tune, "trial")+" each", a.askTrials))
	}
	if changed := lab.Setting(a.draft.Spec); changed != "" {
		pieces = append(pieces, s.Paint(look.Warning, "with "+changed))
	}
	if methods != "all methods" {
		pieces = append(pieces, s.Clickable(s.Hint("a", "all methods"), func(int) { a.choose([]string{experiments.AllMethods}) }))
	}
	if len(a.kept.Methods) > 0 {
		pieces = append(pieces, s.Clickable(s.Hint("V", "variants"), func(int) { a.choose(nil) }))
	}
	return look.Block{"  " + strings.Join(pieces, "   ")}
}

// plan lists the methods that enter would run.
func (a *screen) plan(s *look.Styles, width, height int) look.Block {
	names, inner := a.comparison().Methods, width-4
	var facts [][2]string
	for _, name := range names {
		if method, err := algos.Lookup(name); err == nil {
			facts = append(facts, [2]string{name, method.Summary})
		} else {
			facts = append(facts, [2]string{name, "Every method of the " + a.draft.Spec.Protocol + " protocol that the data can feed."})
		}
	}
	advice := "They run on the same splits of " + a.draft.Dataset.Name + ". " + lab.Family(a.draft.Spec.Method) + " and any variants of it keep the values set in Train."
	if len(names) == 1 && names[0] != experiments.AllMethods {
		advice = names[0] + " stands alone so far. Press m to choose its rivals, or a for all of them."
	}
	lines := slices.Concat(look.Block{"", s.Strong("Press enter to compare")}, s.Wrap(look.Muted, advice, inner), look.Block{""}, s.Facts(facts, inner))
	return s.Panel(look.Panel{Title: "Ablate", Focused: true}, lines.Head(height-2, inner), width, height)
}

func (a *screen) detail(s *look.Styles, sh sheet, plotted bool, width, height int) look.Block {
	row, inner := max(a.selectedRow(), 0), width-4
	method, _ := algos.Lookup(sh.Rows[row].Method)
	lines := sh.sentences(s, row, inner)
	if row == sh.base && len(sh.Rows) > 1 {
		lines = append(lines, s.Wrap(look.Plain, "Choose another row to see its paired difference from this one.", inner)...)
	}
	lines = slices.Concat(lines, s.Wrap(look.Muted, method.Summary, inner), look.Block{""}, sh.footnotes(s, inner))
	panel := look.Panel{Title: sh.against(row)}
	if len(lines) > height-2 {
		panel.Foot = s.Hint("n", "all notes")
	}
	if !plotted {
		panel.Note = s.Clickable(s.Hint("z", "see the curves"), func(int) { a.explore().Do() })
	}
	return s.Panel(panel, lines.Head(height-2, inner), width, height)
}
