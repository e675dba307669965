package report

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/stats"
	"ranklab/experiments/report/internal/sheet"
)

// Table holds the scores of runs that share their data, protocol, side and
// splits, or else a table of a paper.
type Table struct {
	Title string // what the cells hold
	// Caption gives the data, features, protocol, changed options, side, splits
	// and seed, and says if the data is synthetic or the figures are reported.
	Caption   string
	Synthetic bool
	Scale     Scale
	Columns   []Column
	Rows      []Row
	// Runs lists the results behind the cells. Source is set if some or all of
	// the figures are reported.
	Runs   []*experiments.Result
	Source *Source

	// Style.Tables sets these.
	style Style
	parts []part
	base  int // the row that the others are tested against
}

// Column is a metric, at one code length if Bits is not zero.
type Column struct {
	Metric   string
	Bits     int
	Tuned    bool   // it holds the tuned scores of the column before it
	Reported bool   // its figures come from a paper
	Data     string // names its data set, in a table of several
}

// Title returns the column's heading.
func (c Column) Title() string {
	title := MetricTitle(c.Metric)
	if c.Bits > 0 {
		title = counted(c.Bits, "bit")
	}
	if c.Tuned {
		title += " tuned"
	}
	return title
}

// Row is one method at one setting.
type Row struct {
	Method string // the registry's name; empty for a reported method that it lacks
	// Label is the method, with the settings that tell this row from the others.
	Label  string
	Origin algos.Origin
	Cells  []Cell // one per column
	// TrainSeconds is the mean time to train one of the row's models.
	TrainSeconds float64
	// Doubt says why a reported row may be misprinted.
	Doubt string

	runs     []*experiments.Result
	authored bool // the label holds a name from a Style
}

// words returns the label with its Mark, for any form but LaTeX.
func (r Row) words() string {
	return sheet.Cell{Text: r.Label + r.Mark(), Authored: r.authored}.Words()
}

// Mark returns the signs that follow the label, which Table.Notes explains.
func (r Row) Mark() string {
	mark := map[algos.Origin]string{algos.Reconstruction: "†", algos.Original: "‡"}[r.Origin]
	if r.Doubt != "" {
		mark += "?"
	}
	return mark
}

// Cell is one score. The zero Cell is an empty place.
type Cell struct {
	experiments.Stat // over len(Values) splits, which is none if it is reported
	// Status is Done if the score is final. Otherwise Reason may say why not.
	Status experiments.Status
	Reason string
	Best   bool                // highest in its column, leaving out runs with an advantage
	Second bool                // the next highest, of three or more
	Run    *experiments.Result // nil if the figure is reported
}

// Text writes a cell: its score if it has one, and its status unless it is Done.
func (c Cell) Text(scale Scale) string {
	switch {
	case c.Status == "":
		return "–"
	case c.Status == experiments.Done:
		return scale.Stat(c.Stat)
	case c.Status == experiments.Running && len(c.Values) > 0:
		return fmt.Sprintf("%s (%d/%d)", scale.Score(c.Mean), len(c.Values), c.Run.Splits)
	}
	return string(c.Status)
}

// Tables lays results out, in their order. Those that differ in data, protocol,
// options, side, seed or splits go to separate tables. Where a method was run at
// several code lengths there is a table per key metric, else one of all metrics.
//
// A run that has yet to start may be given as a Result with only its Spec and
// the status Running.
func Tables(results []*experiments.Result) (tables []Table) {
	for _, runs := range groups(results) {
		if !hasSeveralLengths(runs) {
			tables = append(tables, byMetric(runs, true))
			continue
		}
		for _, metric := range metricsOf(runs) {
			tables = append(tables, byLength(runs, metric))
		}
	}
	return tables
}

// ByMetric is Tables with a row per run and a column per metric.
func ByMetric(results []*experiments.Result) (tables []Table) {
	for _, runs := range groups(results) {
		tables = append(tables, byMetric(runs, true))
	}
	return tables
}

// ByLength is Tables for one metric, with a column per code length. A method
// without codes has its one score in every column.
func ByLength(results []*experiments.Result, metric string) (tables []Table) {
	for _, runs := range groups(results) {
		tables = append(tables, byLength(runs, metric))
	}
	return tables
}

func newTable(title string, runs []*experiments.Result) Table {
	lead := leadOf(runs)
	scale := ScaleOf(lead.Protocol)
	return Table{Title: scale.titled(title), Caption: caption(runs), Synthetic: lead.Synthetic, Scale: scale, Runs: runs}
}

// rowPerRun leaves the runs' own names out of the labels, unless named is set.
func rowPerRun(runs []*experiments.Result, named bool) (rows []Row) {
	for i, label := range labelsOfRuns(runs, named) {
		rows = append(rows, newRow(runs[i], label))
	}
	return rows
}

func byMetric(runs []*experiments.Result, named bool) Table {
	return besideTuned(runs, func(runs []*experiments.Result) Table { return metricColumns(runs, named) })
}

func byLength(runs []*experiments.Result, metric string) Table {
	return besideTuned(runs, func(runs []*experiments.Result) Table { return lengthColumns(runs, metric) })
}

func metricColumns(runs []*experiments.Result, named bool) Table {
	t := newTable("Scores", runs)
	for _, metric := range metricsOf(runs) {
		t.Columns = append(t.Columns, Column{Metric: metric})
	}
	for i, row := range rowPerRun(runs, named) {
		for _, column := range t.Columns {
			row.Cells = append(row.Cells, newCell(runs[i], column.Metric))
		}
		t.Rows = append(t.Rows, row)
	}
	t.finish()
	return t
}

func lengthColumns(runs []*experiments.Result, metric string) Table {
	t := newTable(MetricTitle(metric), runs)
	for _, bits := range lengthsOf(runs) {
		t.Columns = append(t.Columns, Column{Metric: metric, Bits: bits})
	}
	if len(t.Columns) == 0 {
		t.Columns = []Column{{Metric: metric}}
	}
	for i, label := range distinct(runs, settingLabels(runs), bitsOf) {
		at := slices.IndexFunc(t.Rows, func(row Row) bool { return row.Label == label })
		if at < 0 {
			at, t.Rows = len(t.Rows), append(t.Rows, newRow(runs[i], label))
			t.Rows[at].Cells = make([]Cell, len(t.Columns))
		} else {
			t.Rows[at].runs = append(t.Rows[at].runs, runs[i])
		}
		for j, column := range t.Columns {
			if bits := bitsOf(runs[i]); bits == 0 || bits == column.Bits {
				t.Rows[at].Cells[j] = newCell(runs[i], metric)
			}
		}
	}
	t.finish()
	return t
}

func newRow(run *experiments.Result, label string) Row {
	method := run.Declared()
	return Row{Method: run.Method, Label: label, Origin: method.Origin, runs: []*experiments.Result{run}}
}

func newCell(run *experiments.Result, metric string) Cell {
	stat, scored := run.Metrics[metric]
	status := statusOf(run)
	if status == experiments.Done && !scored {
		return Cell{}
	}
	reason, _, _ := strings.Cut(run.Error, "\n") // without a traceback
	return Cell{Stat: stat, Status: status, Reason: reason, Run: run}
}

// statusOf takes scores that come with no status, from another program, as final.
func statusOf(run *experiments.Result) experiments.Status {
	switch {
	case run.Status != "":
		return run.Status
	case len(run.Metrics) > 0:
		return experiments.Done
	}
	return experiments.Running
}

// finish works out the training times, and marks the best of each column that has a
// contest, and the second best among three or more.
func (t *Table) finish() {
	t.timeRows()
	for j := range t.Columns {
		var scores []float64
		for _, row := range t.Rows {
			if cell := row.Cells[j]; t.competes(cell) {
				scores = append(scores, cell.Mean)
			}
		}
		for _, row := range t.Rows {
			cell, above := &row.Cells[j], 0
			for _, score := range scores {
				if score > cell.Mean+stats.Tie {
					above++
				}
			}
			cell.Best = t.competes(*cell) && above == 0 && len(scores) > 1
			cell.Second = t.competes(*cell) && above == 1 && len(scores) > 2
		}
	}
}

func (t *Table) timeRows() {
	for i, row := range t.Rows {
		t.Rows[i].TrainSeconds = meanOf(costs[0].values(row.Cells))
	}
}

// Notes gives the runs' warnings, explains the table's marks, gives the settings that its
// caption and labels leave out, and the reason for each score that is missing.
func (t Table) Notes() (notes []string) {
	parts := t.parts
	if parts == nil && len(t.Runs) > 0 {
		parts = []part{{runs: t.Runs}}
	}
	all := slices.Concat(notesOfEach(parts, footnotes), t.markLegend())
	if len(parts) > 0 && !t.style.Brief {
		_, setups := setupOf(parts)
		all = slices.Concat(all, setups, notesOfEach(parts, sharedSettings))
	}
	for _, row := range t.Rows {
		for j, cell := range row.Cells {
			if cell.Reason != "" {
				all = append(all, fmt.Sprintf("%s (%s): %s", sheet.Cell{Text: t.place(row, j), Authored: row.authored}.Words(), cell.Status, cell.Reason))
			}
		}
	}
	for _, note := range all {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// markLegend explains the marks of the rows, some perhaps twice.
func (t Table) markLegend() (notes []string) {
	for _, row := range t.Rows {
		if row.Doubt != "" {
			notes = append(notes, "? "+row.Label+": "+row.Doubt)
		}
		switch row.Origin {
		case algos.Reconstruction:
			notes = append(notes, "† A reconstruction: parts of it were not checked against a source.")
		case algos.Original:
			notes = append(notes, "‡ ranklab's own method, not a published one.")
		}
	}
	return slices.Concat(notes, t.markNotes(), t.tunedLegend())
}

// place names a row, with the column's data and code length where those pick the run.
func (t Table) place(row Row, column int) string {
	c, words := t.Columns[column], []string{row.Label}
	if c.Data != "" {
		words = append(words, c.Data)
	}
	if c.Bits > 0 {
		words = append(words, c.Title())
	} else if c.Tuned {
		words = append(words, "tuned")
	}
	return strings.Join(words, ", ")
}
