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
	"ranklab/internal/atomicfile"
	"ranklab/internal/safetext"
	"ranklab/internal/version"
)

const jsonFormat = 1

func writeJSON(path string, results []*experiments.Result, commands []string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(struct {
			Format   int           `json:"format"`
			Version  string        `json:"version"`
			Commands []string      `json:"commands"`
			Runs     []ComparedRun `json:"runs"`
		}{jsonFormat, version.Number, commands, WithDifferences(results)})
	})
}

// writeCSV writes a row per run, which says all that its scores depend on.
func writeCSV(path string, results []*experiments.Result) error {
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
		data synthetic features protocol options side first_split splits seed parameters error id command warnings`)...)}
	labels := groupLabels(results)
	for i, run := range WithDifferences(results) {
		records = append(records, csvRecord(run, labels[i], metrics))
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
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
		run.Error, run.ID, runCommand(run.Result), strings.Join(run.Warnings, " | ")))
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
