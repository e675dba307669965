package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
)

// A tuned result stands beside the run that its search started from, in a column of its
// own. So tuned scores are ranked and tested against tuned ones only.

// isTuned reports whether a run joins a sweep's winners, and so has no one setting.
func isTuned(run *experiments.Result) bool { return run.TunedBy != nil }

// startsFrom reports whether a tuned result's search started from a run's setting.
func startsFrom(tuned, run *experiments.Result) bool {
	sameCode := tuned.Code == nil || run.Code == nil || tuned.Code.Digest == run.Code.Digest
	return tuned.Tuning != nil && !isTuned(run) && sameCode && tuned.Method == run.Method && maps.Equal(tuned.Tuning.Start, paramsOf(run)) &&
		tuned.Features == run.Features && tuned.TrainData == run.TrainData && tuned.Post == run.Post && maps.Equal(tuned.PostParams, run.PostParams)
}

// pairTuned takes out of the runs the tuned results that started from one of them, and
// returns those by that run.
func pairTuned(runs []*experiments.Result) (rest []*experiments.Result, tunedOf map[*experiments.Result]*experiments.Result) {
	tunedOf = map[*experiments.Result]*experiments.Result{}
	for _, run := range runs {
		if at := slices.IndexFunc(runs, func(start *experiments.Result) bool { return tunedOf[start] == nil && startsFrom(run, start) }); at >= 0 {
			tunedOf[runs[at]] = run
		} else {
			rest = append(rest, run)
		}
	}
	return rest, tunedOf
}

// besideTuned lays the runs out, and follows a column with its tuned twin: each column if the
// metrics were chosen or the table has only one, and otherwise that of the main metric.
func besideTuned(runs []*experiments.Result, layOut func([]*experiments.Result) Table) Table {
	rest, tunedOf := pairTuned(runs)
	t := layOut(rest)
	if len(tunedOf) == 0 {
		return t
	}
	t.Runs = runs
	for i, row := range t.Rows {
		t.Rows[i].runs = nil
		for _, run := range row.runs {
			if t.Rows[i].runs = append(t.Rows[i].runs, run); tunedOf[run] != nil {
				t.Rows[i].runs = append(t.Rows[i].runs, tunedOf[run])
			}
		}
	}
	for j, column := range slices.Backward(slices.Clone(t.Columns)) {
		if column.Metric != t.Columns[0].Metric && len(leadOf(runs).Columns) == 0 {
			continue
		}
		column.Tuned = true
		t.Columns = slices.Insert(t.Columns, j+1, column)
		for i, row := range t.Rows {
			cell := row.Cells[j]
			if tuned := tunedOf[cell.Run]; tuned != nil {
				cell = newCell(tuned, column.Metric)
			} else if cell.Run != nil && !isTuned(cell.Run) && len(cell.Run.Tunable()) > 0 {
				cell = Cell{}
			}
			t.Rows[i].Cells = slices.Insert(row.Cells, j+1, cell)
		}
	}
	t.finish()
	return t
}

// tunedLegend explains a table's tuned columns.
func (t Table) tunedLegend() []string {
	if !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Tuned }) {
		return nil
	}
	var trials []int
	var idle []string
	for _, run := range t.Runs {
		if name := outside.Short(run.Method); run.Tuning != nil {
			trials = append(trials, run.Tuning.Trials)
		} else if len(run.Tunable()) == 0 && !slices.Contains(idle, name) {
			idle = append(idle, name)
		}
	}
	effort := counted(slices.Max(trials), "trial")
	if slices.Min(trials) < slices.Max(trials) {
		effort = "up to " + effort
	}
	note := "Tuned: the best of " + effort + " on the validation side of each split, scored on its test side and set against tuned scores."
	if len(idle) > 0 {
		note += " Nothing to tune in " + strings.Join(idle, ", ") + "."
	}
	return []string{note}
}

// Winners words the values that won a tuned result's splits, as in "λ 0.01 to 0.3, kernel rbf".
func Winners(tuned *experiments.Result) string {
	if tuned.Tuning == nil || len(tuned.Tuning.Settings) == 0 {
		return ""
	}
	var parts []string
	for _, name := range tuned.Tuning.Params {
		var numbers []float64
		var words []string
		for _, setting := range tuned.Tuning.Settings {
			if number, ok := setting[name].(float64); ok {
				numbers = append(numbers, number)
			} else if word := fmt.Sprint(setting[name]); !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		if len(numbers) > 0 {
			ends := []string{algos.FormatValue(slices.Min(numbers)), algos.FormatValue(slices.Max(numbers))}
			words = append(words, strings.Join(slices.Compact(ends), " to "))
		}
		if p, err := algos.FindParam(tuned.Declared().Params, name); err == nil {
			name = p.Label()
		}
		parts = append(parts, name+" "+strings.Join(words, " or "))
	}
	return strings.Join(parts, ", ")
}

// tunedNote says how a tuned result came by its parameters, and is "" for any other. For one
// in a tuned column, rather than a row of its own, the legend has said half of it.
func tunedNote(run *experiments.Result, ownRow, withLength bool) string {
	name, winners := outside.Short(run.Method), Winners(run)
	if bits := bitsOf(run); withLength && bits > 0 {
		name += ", " + counted(bits, "bit") + ","
	}
	switch {
	case isTuned(run) && ownRow:
		return strings.TrimSuffix(name+" tuned: its parameters were chosen inside each split, on the validation side: "+winners, ": ") + "."
	case winners != "":
		return name + " tuned: " + winners + "."
	}
	return ""
}

// tuneArgs returns the flag with which `compare` makes the tuned results of these runs, if
// it does make just those.
func tuneArgs(runs []*experiments.Result, tunedOf map[*experiments.Result]*experiments.Result) (args []string, ok bool) {
	trials := 0
	for _, run := range runs {
		tuned := tunedOf[run]
		if isTuned(run) || len(tunedOf) > 0 && len(run.Tunable()) > 0 && tuned == nil {
			return nil, false
		}
		if tuned != nil {
			if tuned.Tuning.Equal == 0 || trials != 0 && trials != tuned.Tuning.Equal {
				return nil, false
			}
			trials = tuned.Tuning.Equal
		}
	}
	if trials > 0 {
		args = []string{"--tune", fmt.Sprint(trials)}
	}
	return args, true
}
