package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/algos"
	"ranklab/experiments"
)

func newMethodsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "methods [METHOD | PROTOCOL | steps | metrics]",
		Short: "List the methods, steps or metrics, or the parameters of a method or protocol",
		Example: `  ranklab methods
  ranklab methods dhpe
  ranklab methods py:sklearn.decomposition.PCA
  ranklab methods landmark
  ranklab methods steps`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeMethods,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, args []string) error {
		out := cmd.OutOrStdout()
		switch {
		case len(args) == 0 && *asJSON:
			return printJSON(cmd, algos.Methods())
		case len(args) == 0:
			listMethods(out)
			return nil
		case args[0] == "metrics":
			return listMetrics(cmd, *asJSON)
		case args[0] == "steps" || slices.ContainsFunc(experiments.Steps(), func(s experiments.Step) bool { return s.Name == args[0] }):
			return listSteps(cmd, args[0], *asJSON)
		case slices.Contains(experiments.Protocols(), args[0]) && *asJSON:
			return printJSON(cmd, experiments.ProtocolOptions(args[0]))
		case slices.Contains(experiments.Protocols(), args[0]):
			printParams(out, experiments.ProtocolOptions(args[0]))
			return nil
		}
		runner.Allow(args[0])
		method, _, err := runner.Resolve(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, method)
		}
		describeMethod(out, method)
		return nil
	})
	return cmd
}

func originNote(m algos.Method) string {
	if m.Origin == algos.Published || m.Origin == "" {
		return ""
	}
	return " (" + string(m.Origin) + ")"
}

func listMethods(out io.Writer) {
	var rows [][]string
	group := ""
	for _, m := range algos.Methods() {
		if m.Group != group {
			group, rows = m.Group, append(rows, []string{m.Group})
		}
		rows = append(rows, []string{"  " + m.Name, m.Title + originNote(m)})
		if m.Quadratic != "" {
			rows = append(rows, []string{"", "  quadratic: " + m.Quadratic})
		}
	}
	rows = append(rows, []string{algos.GroupOutside}, []string{"  FILE.py", "A Python class (`ranklab new method FILE.py` writes one)"},
		[]string{"  py:package.Class", "An installed one, such as py:sklearn.decomposition.PCA"}, []string{"  exec:PROGRAM", "A MATLAB function, or any program"})
	printColumns(out, rows)
}

func listMetrics(cmd *cobra.Command, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, experiments.Metrics())
	}
	for _, m := range experiments.Metrics() {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n    %s\n", m.Name, m.Help)
	}
	return nil
}

// listSteps describes the step of that name, or for "steps" all of them.
func listSteps(cmd *cobra.Command, name string, asJSON bool) error {
	steps := slices.DeleteFunc(experiments.Steps(), func(s experiments.Step) bool { return name != "steps" && s.Name != name })
	if asJSON {
		return printJSON(cmd, steps)
	}
	for _, s := range steps {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n%s\n", s.Name, s.Summary, s.Citation)
		printParams(cmd.OutOrStdout(), s.Params)
	}
	return nil
}

func describeMethod(out io.Writer, m algos.Method) {
	fmt.Fprintf(out, "%s: %s%s\n%s\n%s\n", m.Name, m.Title, originNote(m), m.Summary, m.Citation)
	if m.Quadratic != "" {
		fmt.Fprintf(out, "Its cost is at least quadratic in the training rows, and it %s.\n", m.Quadratic)
	}
	if len(m.Objective) > 0 {
		fmt.Fprintln(out, "\nObjective")
		var rows [][]string
		for _, term := range m.Objective {
			rows = append(rows, []string{"  " + term.Name, term.Formula})
		}
		printColumns(out, rows)
	}
	if len(m.Params) > 0 {
		fmt.Fprintln(out, "\nParameters")
		printParams(out, m.Params)
	}
	if len(m.Tune) > 0 {
		fmt.Fprintln(out, "\nTuned by --tune\n  "+tunedRanges(m))
	}
	for _, preset := range m.Presets {
		var settings []string
		for _, name := range slices.Sorted(maps.Keys(preset.Values)) {
			settings = append(settings, "--set "+name+"="+algos.FormatValue(preset.Values[name]))
		}
		fmt.Fprintf(out, "\nPreset %s: %s\n  %s\n", preset.Name, preset.Help, strings.Join(settings, " "))
	}
}

func tunedRanges(m algos.Method) string {
	var ranges []string
	for _, t := range m.Tune {
		values := algos.FormatValue(t.Min) + " to " + algos.FormatValue(t.Max)
		if p, _ := algos.FindParam(m.Params, t.Param); p.Type == algos.Choice || p.Type == algos.Bool {
			values = p.Range()
		}
		ranges = append(ranges, t.Param+": "+values)
	}
	return strings.Join(ranges, "; ")
}

func printParams(out io.Writer, params []algos.Param) {
	for _, p := range params {
		name, facts := p.Name, []string{"default " + algos.FormatValue(p.Default)}
		if p.Label() != p.Name {
			name += " (" + p.Symbol + ")"
		}
		if p.Paper != nil {
			facts = append(facts, "paper "+algos.FormatValue(p.Paper))
		}
		fmt.Fprintf(out, "  %s: %s; %s\n      %s\n", name, strings.Join(facts, ", "), p.Range(), p.Help)
	}
}
