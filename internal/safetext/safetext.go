// Package safetext keeps users' labels, tags and file names from acting as
// anything but text.
package safetext

import (
	"strings"
	"unicode"
)

// Line returns s fit for one line of a terminal: white space becomes a space,
// and control characters, direction overrides and invalid bytes become U+FFFD.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Lines is Line for text whose line breaks are meant.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
