package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report/internal/sheet"
	"ranklab/internal/atomicfile"
	"ranklab/internal/safetext"
	"ranklab/internal/version"
)

const jsonFormat = 1

func writeJSON(path string, results []*experiments.Result, style Style, commands []string) error {
	runs, err := style.WithDifferences(results)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(struct {
			Format   int           `json:"format"`
			Version  string        `json:"version"`
			Commands []string      `json:"commands"`
			Runs     []ComparedRun `json:"runs"`
		}{jsonFormat, version.Number, commands, runs})
	})
}

// writeCSV writes a row per run, which says all that its scores depend on.
func writeCSV(path string, results []*experiments.Result, style Style) error {
	tables, err := style.Tables(results)
	if err != nil {
		return err
	}
	var metrics []string
	for _, runs := range groups(results) {
		for _, metric := range metricsOf(runs) {
			if !slices.Contains(metrics, metric) {
				metrics = append(metrics, metric)
			}
		}
	}
	header := strings.Fields("label method bits status n")
	for _, metric := range metrics {
		header = append(header, metric, metric+"_std")
	}
	records := [][]string{append(header, strings.Fields(`train_seconds paired_metric paired_base difference low high p p_holm verdict
		data synthetic features protocol options side first_split splits seed parameters error id command warnings marks code_bytes query_seconds`)...)}
	compared, _ := style.WithDifferences(results) // it fails only where Tables does
	order, labels := inRowOrder(results, tables)
	for _, i := range order {
		records = append(records, csvRecord(compared[i], labels[i], metrics))
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}

// inRowOrder returns the places of the results in the order that a style has given
// their rows, and each one's label with the name that it has given.
func inRowOrder(results []*experiments.Result, tables []Table) (order []int, labels []string) {
	labels = groupLabels(results)
	for _, t := range tables {
		for _, row := range t.Rows {
			for _, run := range row.runs {
				if i := slices.Index(results, run); !slices.Contains(order, i) {
					if order = append(order, i); row.authored {
						if labels[i] = sheet.PlainText(row.Label); isTuned(run) && !isTuned(row.runs[0]) {
							labels[i] += " tuned"
						}
					}
				}
			}
		}
	}
	if len(tables[0].style.Rows) == 0 {
		slices.Sort(order)
	}
	return order, labels
}

func csvRecord(run ComparedRun, label string, metrics []string) []string {
	bits := ""
	if bitsOf(run.Result) > 0 {
		bits = fmt.Sprint(bitsOf(run.Result))
	}
	record := csvFields(label, run.Method, bits, string(statusOf(run.Result)), len(run.PerSplit))
	for _, metric := range metrics {
		var mean, deviation any = "", ""
		if stat, scored := run.Metrics[metric]; scored {
			if mean = stat.Mean; len(stat.Values) > 1 {
				deviation = stat.Std
			}
		}
		record = append(record, csvFields(mean, deviation)...)
	}
	paired := make([]string, 8)
	if len(run.Paired) > 0 {
		d := run.Paired[0]
		if paired = csvFields(d.Metric, d.Base, d.Mean, d.Low, d.High, d.P, d.Holm, string(d.Verdict)); d.Verdict == NoTest {
			clear(paired[3:7])
		}
	}
	return slices.Concat(record, csvFields(run.TrainSeconds), paired, csvFields(run.DataName, run.Synthetic, run.Features, run.Protocol,
		changedOptions(run.Result), string(sideOf(run.Result)), run.FirstSplit, run.Splits, run.Seed, paramsText(run.Result),
		run.Error, run.ID, runCommand(run.Result), strings.Join(run.Warnings, " | "), strings.Join(run.Marks, " | "),
		known(codeBytes(run.Result)), known(run.QuerySeconds)))
}

// known leaves the field of a cost empty if it was not measured.
func known(cost float64) any {
	if cost == 0 {
		return ""
	}
	return cost
}

// csvFields puts an apostrophe before text that a spreadsheet would take for a formula.
func csvFields(values ...any) []string {
	fields := make([]string, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case string:
			fields[i] = safetext.Line(v)
			if strings.IndexAny(strings.TrimSpace(fields[i]), "=+-@") == 0 {
				fields[i] = "'" + fields[i]
			}
		case float64:
			fields[i] = strconv.FormatFloat(v, 'g', 10, 64)
		default:
			fields[i] = fmt.Sprint(v)
		}
	}
	return fields
}
