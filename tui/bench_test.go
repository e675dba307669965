package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/experiments"
	"ranklab/tui/internal/looktest"
)

// BenchmarkKey times the answer to a key on Train, with three curves on show.
func BenchmarkKey(b *testing.B) {
	d := start(b, "tprl")
	d.send(tea.WindowSizeMsg{Width: 160, Height: 50})
	d.press("enter p right enter right enter")
	for i := 0; b.Loop(); i++ {
		d.send(looktest.Key([]string{"down", "up"}[i%2]))
	}
}

// BenchmarkKeyWithTenCurves times the answer to a key, with its frame, while Ablate
// shows ten precision-scope curves of ten splits each.
func BenchmarkKeyWithTenCurves(b *testing.B) {
	d := start(b, "lsh")
	d.close()
	kept := `{"format": 1, "screens": {"ablate": {"Methods": ["lsh", "itq", "sh", "bp", "cbe", "dsh", "agh", "sp", "cosine", "euclidean"]}}}`
	if err := os.WriteFile(filepath.Join(d.config.Home, "app.json"), []byte(kept), 0o600); err != nil {
		b.Fatal(err)
	}
	d.config.Data = "demo-landmarks"
	d.open()
	d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Features, spec.Splits = "pixels,size=8x8", 10 })
	d.send(tea.WindowSizeMsg{Width: 160, Height: 50})
	d.visit("Ablate")
	d.press("enter")
	for _, view := range []struct{ name, enter, keys, shows string }{
		{"table", "", "down up", "◇"},
		{"cursor", "z", "right left", "at retrieved"},
		{"zoom", "", "+ ] - [", "at retrieved"},
		{"difference", "0 d", "down up", "95% interval"},
		{"plain", "A", "down up", "A braille"},
	} {
		d.press(view.enter)
		d.sees(view.shows, "euclidean")
		keys := strings.Fields(view.keys)
		b.Run(view.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				d.send(looktest.Key(keys[i%len(keys)]))
			}
		})
	}
}
