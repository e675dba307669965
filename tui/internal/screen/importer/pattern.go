package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"ranklab/data"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/table"
)

const patternHelp = "How the pictures' paths end. {label}, {camera} and {side} mark those parts, and * is any other text, " +
	"as in c{camera}_{label}_*.jpg or {label}/*. Folders such as train, query and gallery are found by themselves."

func (m *screen) patternKeys() keys.Table {
	return keys.Table{{Keys: "e space", Label: "e", Short: "edit", Help: "type the pattern, and see what it reads", Do: m.askPattern}}
}

func (m *screen) askPattern() {
	prompt := dialog.Ask("pattern", patternHelp, m.mapping.Pattern, func(text string) error {
		if _, err := data.MatchPattern(text, m.asked.Pictures); err != nil {
			return errors.New("mend the pattern first: see below")
		}
		m.mapping.Pattern, m.mapping.GroundTruth = strings.TrimSpace(text), ""
		m.try()
		return nil
	})
	prompt.Preview = m.preview
	m.desk.Open(prompt)
}

// preview shows what a pattern reads from paths that are spread over the set. It always
// fills the height, so that nothing moves while the pattern is typed.
func (m *screen) preview(s *look.Styles, pattern string, width, height int) look.Block {
	paths := m.asked.Pictures
	matches, err := data.MatchPattern(pattern, paths)
	byPath, classes, cameras := map[string]data.PathMatch{}, map[string]bool{}, map[string]bool{}
	for _, match := range matches {
		byPath[match.Path], classes[match.Label], cameras[match.Camera] = match, true, true
	}
	delete(cameras, "")
	tone, mark, verdict := look.Good, "✓", fmt.Sprintf("fits %d of %d paths tried · classes: %d · cameras: %d", len(matches), len(paths), len(classes), len(cameras))
	if err != nil {
		tone, mark, verdict = look.Bad, "✗", err.Error()
	} else if len(matches) < len(paths) || len(classes) < 2 || len(classes) == len(matches) {
		tone, mark = look.Warning, "!"
	}
	lines := s.Bullet(tone, mark, verdict, width)
	shown := min(len(paths), height-len(lines)-1)
	var rows []table.Row
	for k := range shown {
		path := paths[k*len(paths)/shown]
		match, fits := byPath[path]
		label := table.Cell{Text: match.Label, Tone: look.Good}
		if !fits {
			label = table.Cell{Text: "left out", Tone: look.Muted}
		}
		rows = append(rows, table.Row{Cells: []table.Cell{table.Text(look.ClipStart(s.Text(path), max(width-32, 12))), label,
			{Text: match.Camera, Tone: look.Good}, {Text: match.Side, Tone: look.Good}}})
	}
	listed := table.Table{Passive: true}
	listed.Set([]table.Column{{Title: "path"}, {Title: "label"}, {Title: "camera"}, {Title: "side"}}, rows)
	return append(lines, listed.View(s, width, max(shown+1, 0))...).Fit(width, max(height, 0))
}

// patternView is the screen for a folder of pictures.
func (m *screen) patternView(s *look.Styles, width, height int) look.Block {
	inner, upper := width-4, height/2
	line := s.Clickable(s.Row(s.Text("pattern  ")+s.Paint(look.Good, m.mapping.Pattern), true, inner), func(int) { m.askPattern() })
	content := append(look.Block{line}, m.preview(s, m.mapping.Pattern, inner, upper-3)...)
	if truth := m.mapping.GroundTruth; truth != "" {
		content, upper = look.Block{s.Text("ground truth  ") + look.ClipStart(s.Paint(look.Good, truth), inner-14)}, 3
	}
	return append(s.Panel(look.Panel{Title: "Import " + filepath.Base(m.mapping.File) + ": what do the paths say?", Focused: true, Foot: s.Hint("e", "edits the pattern")}, content, width, upper),
		m.checksPanel(s, width, height-upper)...)
}
