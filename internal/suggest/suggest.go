// Package suggest words the error for a mistyped name.
package suggest

import (
	"strings"

	"ranklab/internal/usage"
)

// Unknown returns the error for a name that is not among the known ones. It
// offers the nearest of them, or lists them all if none is near.
func Unknown(kind, name string, known []string) error {
	if nearest := Nearest(name, known); nearest != "" {
		return usage.Errorf("unknown %s %q: did you mean %q?", kind, name, nearest)
	}
	if len(known) == 0 {
		return usage.Errorf("unknown %s %q: there are none", kind, name)
	}
	return usage.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(known, ", "))
}

// Nearest returns the known name that name is most likely a slip for, or "".
func Nearest(name string, known []string) string {
	typed := []rune(strings.ToLower(name))
	nearest, fewest := "", len(typed)/3+2
	for _, candidate := range known {
		if n := edits(typed, []rune(strings.ToLower(candidate))); n < fewest && n < len(typed) {
			nearest, fewest = candidate, n
		}
	}
	return nearest
}

// edits counts the insertions, deletions, replacements and swaps of neighbours
// that turn a into b.
func edits(a, b []rune) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				cost[i][j] = 1 + min(cost[i-2][j-2], cost[i-1][j], cost[i][j-1])
			default:
				cost[i][j] = 1 + min(cost[i-1][j-1], cost[i-1][j], cost[i][j-1])
			}
		}
	}
	return cost[len(a)][len(b)]
}
