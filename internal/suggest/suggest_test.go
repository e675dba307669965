package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"dhpe", "tprl", "itq", "K", "iterations"}
	for typed, want := range map[string]string{"dhep": "dhpe", "TRPL": "tprl", "iteration": "iterations", "z": "", "resnet": ""} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
