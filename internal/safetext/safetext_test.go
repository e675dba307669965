package safetext

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"café 東京":           "café 東京",
		"a\tb\r\nc":         "a b  c",
		"\x1b[2Jx\u009b":    "\ufffd[2Jx\ufffd",
		"\u202egnp.exe\xff": "\ufffdgnp.exe\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q", text, got)
		}
	}
}
