package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/experiments/index"
	"ranklab/internal/usage"
)

func newSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search FILE [QUERY...] [--text WORDS]",
		Short: "Find the nearest images in an index",
		Long: `Find the nearest images in a file that "ranklab index" wrote. A QUERY is a
picture, a folder of pictures, or a file of raw feature rows. A model with a
text encoder, such as cmfh or dhpe, also takes words.`,
		Example: `  ranklab search landmarks.idx photo.jpg
  ranklab search landmarks.idx rows.npy --top 5 --json
  ranklab search landmarks.idx --text "red bridge at sunset"`,
		Args: cobra.MinimumNArgs(1),
	}
	var options index.SearchOptions
	flags := cmd.Flags()
	flags.IntVar(&options.Top, "top", index.DefaultTop, "results per query")
	flags.StringVar(&options.Camera, "camera", "", "the camera that took the queries, for a model that treats cameras differently")
	flags.StringArrayVar(&options.Networks, "onnx", nil, "where the run's ONNX `file` has moved to (repeatable)")
	texts := flags.StringArray("text", nil, "search by `words`, which count as tags (repeatable)")
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Top < 1 {
			return usage.Errorf("--top must be 1 or more")
		}
		if len(args)+len(*texts) < 2 {
			return usage.Errorf("give a query after the index: a picture, a folder, a file of rows, or --text WORDS")
		}
		ix, err := index.Open(args[0])
		if err != nil {
			return err
		}
		var answers []index.Answer
		for _, query := range args[1:] {
			found, err := ix.SearchFile(cmd.Context(), query, options)
			if err != nil {
				return err
			}
			answers = append(answers, found...)
		}
		for _, text := range *texts {
			hits, unknown, err := ix.SearchText(cmd.Context(), text, options)
			if err != nil {
				return err
			}
			if answers = append(answers, index.Answer{Query: text, Hits: hits}); unknown != nil {
				printNotes(cmd, "the model does not know these words, and passes over them: "+strings.Join(unknown, ", "))
			}
		}
		printSearchNotes(cmd, ix.Info(), options.Camera)
		if *asJSON {
			return printJSON(cmd, flatHits(answers))
		}
		printAnswers(cmd, answers)
		return nil
	}
	return cmd
}

func printSearchNotes(cmd *cobra.Command, info index.Info, camera string) {
	printNotes(cmd, info.Notes...)
	switch {
	case camera == "" && len(info.Cameras) > 0:
		printNotes(cmd, fmt.Sprintf("%s treats each camera differently, and was not told the queries' camera: --camera chooses among %s",
			info.Method, strings.Join(info.Cameras, ", ")))
	case camera != "" && len(info.Cameras) == 0:
		printNotes(cmd, "the index lists no cameras, so --camera changes nothing: either "+info.Method+
			" treats them all alike, or ranklab 1.0 made the index, and `ranklab index` must make it again")
	}
}

// queryHit is a hit that names its query, if there are several.
type queryHit struct {
	Query string `json:"query,omitempty"`
	index.Hit
}

func flatHits(answers []index.Answer) (hits []queryHit) {
	for _, answer := range answers {
		if len(answers) == 1 {
			answer.Query = ""
		}
		for _, hit := range answer.Hits {
			hits = append(hits, queryHit{answer.Query, hit})
		}
	}
	return hits
}

func printAnswers(cmd *cobra.Command, answers []index.Answer) {
	rows := [][]string{{"query", "rank", "distance", "name", "label"}}
	for _, hit := range flatHits(answers) {
		rows = append(rows, []string{hit.Query, strconv.Itoa(hit.Rank), fmt.Sprintf("%.5g", hit.Distance), hit.Name, hit.Label})
	}
	for i := 0; len(answers) == 1 && i < len(rows); i++ {
		rows[i] = rows[i][1:]
	}
	printColumns(cmd.OutOrStdout(), rows)
}
