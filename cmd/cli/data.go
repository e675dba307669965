package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/safetext"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

func newDataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data",
		Short: "List, check, add and fetch data sets",
		Example: `  ranklab data list
  ranklab data check features.mat
  ranklab data add photos/index.csv --name paris
  ranklab data fetch viper`,
		Args: noSubcommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newDataListCommand(), newDataCheckCommand(), newDataAddCommand(), newDataRemoveCommand(), newDataFetchCommand())
	return cmd
}

func newDataListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the built-in, added and published sets",
		Example: "  ranklab data list --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := data.List(data.Options{})
			if err != nil {
				printNotes(cmd, err.Error())
			}
			if asJSON {
				return printJSON(cmd, entries)
			}
			var rows [][]string
			for _, entry := range entries {
				rows = append(rows, []string{entry.Name, string(entry.Kind), entry.About})
			}
			printColumns(cmd.OutOrStdout(), rows)
			printNotes(cmd, "ranklab data fetch NAME downloads a published set, or says where to ask for it")
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of {name, kind, about}")
	return cmd
}

func newDataAddCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "add PATH",
		Short: "Check a file or folder and remember it under a name",
		Long: `Check a file or folder and remember it under a name, which --data and the app then
take. The data is not copied. Where its names do not tell enough, this lists its
variables and prints a dataset.toml to start from.`,
		Example: "  ranklab data add photos/index.csv --name paris",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, report, err := checkDataset(cmd, args[0], "")
			if err != nil {
				return err
			}
			if d.Source == d.Name {
				return usage.Errorf("%s is built in, so it need not be added", d.Name)
			}
			printDataReport(cmd, d, report)
			if err := unusableData(d, report); err != nil {
				return err
			}
			name = cmp.Or(name, data.NameFor(d.Name))
			if err := data.Add(name, d.Source, data.Options{}); err != nil {
				return err
			}
			printAdded(cmd, name)
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the set's name (default: that of its file or folder)")
	return cmd
}

func printAdded(cmd *cobra.Command, name string) {
	fmt.Fprintf(cmd.OutOrStdout(), "\nAdded as %s. Try: ranklab run --data %s --method euclidean\n", name, name)
}

func newDataRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Forget an added set, and leave its files",
		Example: "  ranklab data remove paris",
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return data.Remove(args[0], data.Options{}) },
	}
}

func newDataFetchCommand() *cobra.Command {
	var (
		url      string
		accepted bool
	)
	cmd := &cobra.Command{
		Use:   "fetch NAME",
		Short: "Download a published set, or say where to ask for it",
		Long: `Show a published set's terms, download it, verify it and add it under its name.
An interrupted download resumes. For a set without a public address, say where to ask.`,
		Example: "  ranklab data fetch viper\n  ranklab data fetch viper --yes --url https://example.org/VIPeR.v1.0.zip",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := findPublication(args[0])
			if err != nil {
				return err
			}
			if set.URL = cmp.Or(url, set.URL); set.URL != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s\nFrom %s\n%s\n", set.About, safetext.Line(set.URL), set.Terms)
				if !accepted && !acceptsTerms(cmd) {
					return errors.New("nothing was fetched: answer y, or pass --yes, to accept the terms")
				}
			}
			bar := newProgress(cmd)
			d, err := data.Fetch(cmd.Context(), set, data.Options{Progress: bar.update, Mapped: true})
			bar.clear()
			if err != nil {
				return err
			}
			printDataReport(cmd, d, experiments.Check(d))
			printAdded(cmd, set.Name)
			return nil
		},
	}
	cmd.Flags().BoolVarP(&accepted, "yes", "y", false, "accept the terms without being asked")
	cmd.Flags().StringVar(&url, "url", "", "download the archive from this address instead")
	return cmd
}

func findPublication(name string) (data.Publication, error) {
	var names []string
	for _, set := range data.Publications() {
		if names = append(names, set.Name); set.Name == strings.ToLower(strings.ReplaceAll(name, "-", "")) {
			return set, nil
		}
	}
	return data.Publication{}, suggest.Unknown("published set", name, names)
}

func acceptsTerms(cmd *cobra.Command) bool {
	fmt.Fprint(cmd.ErrOrStderr(), "Accept these terms and download? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return slices.Contains([]string{"y", "yes"}, answer)
	case <-cmd.Context().Done():
		return false
	}
}
