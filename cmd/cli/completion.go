package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/themes"
)

// addCompletions teaches the shell the values of the flags, in every command
// that has them.
func addCompletions(cmd *cobra.Command) {
	fixed := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	var steps []string
	for _, step := range experiments.Steps() {
		steps = append(steps, cobra.CompletionWithDesc(step.Name, step.Summary))
	}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"data":       completeData,
		"train-data": completeData,
		"post":       fixed(steps...),
		"method":     completeMethods,
		"methods":    completeMethods,
		"set":        completeSettings,
		"grid":       completeSettings,
		"features":   fixed("lomo", "chl", "gog", "pixels"),
		"protocol":   fixed(experiments.Protocols()...),
		"search":     fixed("grid", "random", "tpe"),
		"unit":       fixed("percent", "fraction"),
		"costs":      fixed("training", "code-size", "query-time", "none"),
		"against":    fixed("bits", "train_size"),
		"width":      fixed("column", "page"),
		"theme":      fixed(themes.Names()...),
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // refused where there is no such flag
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

// completeData offers the named sets that fit, and otherwise files.
func completeData(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, name := range []string{"demo-landmarks", "demo-people"} {
		if strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completeMethods completes the last name of a comma-separated list.
func completeMethods(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	files, _ := filepath.Glob(typed[len(earlier):] + "*.py") // a bad pattern matches nothing
	for _, file := range files {
		names = append(names, earlier+file)
	}
	for _, m := range algos.Methods() {
		names = append(names, cobra.CompletionWithDesc(earlier+m.Name, m.Title))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeSettings(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	name, _ := cmd.Flags().GetString("method")
	method, _ := algos.Lookup(name)
	for _, p := range method.Params {
		names = append(names, cobra.CompletionWithDesc(p.Name+"=", p.Help))
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func completeRuns(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	if runner, err := experiments.NewRunner(experiments.Config{}); err == nil {
		runs, _, _ := runner.Store().List()
		for _, run := range runs {
			ids = append(ids, cobra.CompletionWithDesc(run.ID, run.Method))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
