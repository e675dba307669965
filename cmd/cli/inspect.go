package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/experiments/report"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect ID [OTHER]",
		Short: "List a run's worst queries and most confused classes, or its wins and losses",
		Long: `List a run's worst queries and the classes that it confuses most. With another run
on the same queries, also list those that the first wins and loses, by AP.`,
		Example:           "  ranklab inspect 3fa9\n  ranklab inspect 3fa9 c41e --top 20 --json",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeRuns,
	}
	split := cmd.Flags().Int("split", 0, "the split, counting from the run's first")
	top := cmd.Flags().Int("top", 10, "the length of each list")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withRunner(func(cmd *cobra.Command, runner *experiments.Runner, refs []string) error {
		if *top < 1 {
			return usage.Errorf("--top must be 1 or more")
		}
		runs, err := loadRuns(runner.Store(), refs)
		if err != nil {
			return err
		}
		stop := followSteps(cmd)
		found, err := inspect(cmd.Context(), runner, runs, runs[0].FirstSplit+*split, *top)
		if stop(); err != nil {
			return err
		}
		defer printWarnings(cmd, report.Warnings(runs)...)
		if *asJSON {
			return printJSON(cmd, found)
		}
		found.print(cmd.OutOrStdout(), report.Labels(runs))
		return nil
	})
	return cmd
}

type inspection struct {
	ID       string         `json:"id"`
	Split    int            `json:"split"`
	Worst    []listedQuery  `json:"worst"`
	Confused []confusedPair `json:"confused"`
	Against  *contest       `json:"against,omitempty"`
}

type contest struct {
	ID     string        `json:"id"`
	Won    int           `json:"won"`
	Lost   int           `json:"lost"`
	Tied   int           `json:"tied"`
	Wins   []listedQuery `json:"wins"`
	Losses []listedQuery `json:"losses"`
}

type listedQuery struct {
	Name            string  `json:"name"`
	Label           string  `json:"label"`
	AP              float64 `json:"ap"`
	FirstMatch      int     `json:"first_match"`
	OtherAP         float64 `json:"other_ap,omitempty"`
	OtherFirstMatch int     `json:"other_first_match,omitempty"`
}

type confusedPair struct {
	Label    string  `json:"label"`
	TakenFor string  `json:"taken_for"`
	Queries  int     `json:"queries"`
	Share    float64 `json:"share"`
}

func inspect(ctx context.Context, runner *experiments.Runner, results []*experiments.Result, split, top int) (*inspection, error) {
	runs, err := report.RunsOfSplit(runner.Store(), split, results...)
	if err != nil {
		return nil, err
	}
	t, err := runner.Restore(ctx, runs[0].Summary, split, nil)
	if err != nil {
		return nil, err
	}
	d, found := t.Dataset, &inspection{ID: results[0].ID, Split: split, Confused: []confusedPair{}}
	found.Worst = listed(d, answers.Queries(t.Queries, split, runs[0], nil), answers.Worst, top)
	if len(runs) > 1 {
		queries := answers.Queries(t.Queries, split, runs[0], runs[1])
		won, lost, tied := answers.Tally(queries)
		found.Against = &contest{results[1].ID, won, lost, tied, listed(d, queries, answers.Gained, top), listed(d, queries, answers.Lost, top)}
	}
	confusions, err := answers.Confusions(ctx, t)
	for _, c := range confusions[:min(top, len(confusions))] {
		found.Confused = append(found.Confused, confusedPair{d.ClassNames[c.Label], d.ClassNames[c.TakenFor], len(c.Queries), c.Share})
	}
	return found, err
}

func listed(d *data.Dataset, queries []answers.Query, order answers.Order, top int) []listedQuery {
	sorted := answers.Sorted(queries, order)
	list := make([]listedQuery, min(top, len(sorted)))
	for i, q := range sorted[:len(list)] {
		list[i] = listedQuery{d.RowName(q.Row), d.RowLabel(q.Row), q.AP, q.FirstMatch, q.Other.AP, q.Other.FirstMatch}
	}
	return list
}

func (f *inspection) print(out io.Writer, labels []string) {
	printQueries(out, fmt.Sprintf("The worst queries of %s, on split %d", labels[0], f.Split), f.Worst)
	if len(f.Confused) > 0 {
		rows := [][]string{{"class", "taken for", "queries", "share of the first ranks"}}
		for _, c := range f.Confused {
			rows = append(rows, []string{c.Label, c.TakenFor, fmt.Sprint(c.Queries), fractions.Score(c.Share)})
		}
		fmt.Fprintln(out, "\nThe most confused classes")
		printColumns(out, rows)
	}
	if c := f.Against; c != nil {
		fmt.Fprintln(out)
		printQueries(out, fmt.Sprintf("It wins %d queries against %s, and ties %d", c.Won, labels[1], c.Tied), c.Wins)
		fmt.Fprintln(out)
		printQueries(out, fmt.Sprint("It loses ", c.Lost), c.Losses)
	}
}

func printQueries(out io.Writer, title string, queries []listedQuery) {
	if fmt.Fprintln(out, safetext.Line(title)); len(queries) == 0 {
		return
	}
	rows := [][]string{{"query", "class", "AP", "first match", "other's AP", "other's first match"}}
	for _, q := range queries {
		rows = append(rows, []string{q.Name, q.Label, fractions.Score(q.AP), fmt.Sprint(q.FirstMatch), fractions.Score(q.OtherAP), fmt.Sprint(q.OtherFirstMatch)})
	}
	for i := 0; queries[0].OtherFirstMatch == 0 && i < len(rows); i++ {
		rows[i] = rows[i][:4]
	}
	printColumns(out, rows)
}
