package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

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
