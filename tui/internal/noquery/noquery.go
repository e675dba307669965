// Package noquery keeps Bubble Tea 1 from asking the terminal for its background
// colour when the program starts. The query would swallow typed input, and wait
// five seconds where no answer comes, in every command. The app has no use for it.
//
// The query is skipped under GNU screen, so TERM says "screen" while Bubble Tea's
// init runs. Go initialises the first package, by import path, whose imports are
// ready. This one waits only for os, and so precedes runtime/debug, which Bubble
// Tea imports. It must import nothing else.
package noquery

import "os"

var term, hasTerm = os.LookupEnv("TERM")

func init() {
	if hasTerm {
		_ = os.Setenv("TERM", "screen."+term)
	} else {
		_ = os.Setenv("TERM", "screen")
	}
}

// Restore puts TERM back. Call it from the init of a package that imports Bubble Tea.
func Restore() {
	if hasTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
