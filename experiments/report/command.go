package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/safetext"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command returns a call of ranklab as one line for a POSIX shell.
func Command(args ...string) string {
	line := "ranklab"
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(safetext.Line(arg), "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	return line
}

func runCommand(run *experiments.Result) string {
	if isTuned(run) {
		return Command(run.TunedBy...)
	}
	return Command(append([]string{"run"}, run.Args()...)...)
}

// Commands returns the calls that make the runs again: one `compare` for a table
// that it can describe, and otherwise a `run` for each.
func Commands(results []*experiments.Result) (commands []string) {
	for _, runs := range groups(results) {
		if args, ok := compareArgs(runs); ok {
			commands = append(commands, Command(args...))
			continue
		}
		for _, run := range runs {
			commands = append(commands, runCommand(run))
		}
	}
	return commands
}

// compareArgs succeeds for several runs with one setting per method, each at
// every code length.
func compareArgs(runs []*experiments.Result) (args []string, ok bool) {
	runs, tunedOf := pairTuned(runs)
	tune, sameEffort := tuneArgs(runs, tunedOf)
	table := byLength(runs, "")
	var methods, settings []string
	for _, row := range table.Rows {
		own := slices.DeleteFunc(slices.Clone(runs), func(run *experiments.Result) bool { return run.Method != row.Method })
		if slices.Contains(methods, row.Method) || bitsOf(own[0]) > 0 && len(own) != len(table.Columns) {
			return nil, false
		}
		methods = append(methods, row.Method)
		changed, _ := own[0].Changes()
		for _, c := range changed {
			if c.Param.Name != bitsParam {
				settings = append(settings, "--set", row.Method+"."+c.Param.Name+"="+algos.FormatValue(c.Value))
			}
		}
	}
	common, shared := sharedArgs(runs)
	args = slices.Concat([]string{"compare"}, common, []string{"--methods", strings.Join(methods, ",")})
	if lengths := lengthsOf(runs); len(lengths) > 0 {
		args = append(args, "--bits", strings.ReplaceAll(strings.Trim(fmt.Sprint(lengths), "[]"), " ", ","))
	}
	return slices.Concat(args, settings, tune), shared && len(runs)+len(tunedOf) > 1 && len(featuresOf(runs)) <= 1 && sameEffort
}
