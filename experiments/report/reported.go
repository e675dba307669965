package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
)

// Source says where reported figures were printed, and what they were measured on.
type Source struct {
	Paper    string // "dhpe" or "tprl"
	Number   int    // of the table
	Data     string
	Layout   string // as in Summary.Layout, if ranklab recognises the set
	Features string
	Protocol string
}

// Name returns a short reference, such as "TPRL paper, Table 1".
func (s Source) Name() string {
	return fmt.Sprintf("%s paper, Table %d", strings.ToUpper(s.Paper), s.Number)
}

//go:embed reported.toml
var reportedText []byte

// printedTable is an entry of reported.toml.
type printedTable struct {
	Source
	Rows [][]string // label, method, figures, and perhaps a doubt
}

var printedTables = sync.OnceValue(func() []printedTable {
	var file struct{ Table []printedTable }
	if err := toml.Unmarshal(reportedText, &file); err != nil {
		panic(err) // the file is part of the program
	}
	return file.Table
})

// Reported returns the tables of both papers, as printed.
func Reported() (tables []Table) {
	for _, printed := range printedTables() {
		tables = append(tables, printed.table())
	}
	return tables
}

func (p printedTable) table() Table {
	t := Table{Source: &p.Source, Scale: p.scale(), Caption: fmt.Sprintf("Reported, not measured here: %s · %s · %s · %s", p.Name(), p.Data, p.Features, p.Protocol)}
	if p.Paper == "dhpe" {
		t.Title = "Reported mAP@50"
		for _, bits := range []int{16, 32, 64, 128, 256} {
			t.Columns = append(t.Columns, Column{Metric: "map@50", Bits: bits, Reported: true})
		}
	} else {
		t.Title = "Reported scores (%)"
		for _, rank := range []int{1, 5, 10, 20, 30} {
			t.Columns = append(t.Columns, Column{Metric: fmt.Sprint("rank", rank), Reported: true})
		}
	}
	for _, fields := range p.Rows {
		row := Row{Label: fields[0], Method: fields[1], Cells: make([]Cell, len(t.Columns)), Doubt: strings.Join(fields[3:], " ")}
		for j, word := range strings.Fields(fields[2]) {
			if value, err := strconv.ParseFloat(word, 64); err == nil {
				row.Cells[j] = Cell{Stat: experiments.Stat{Mean: value / t.Scale.apply(1)}, Status: experiments.Done}
			}
		}
		t.Rows = append(t.Rows, row)
	}
	t.finish()
	return t
}

// ReportedFor returns the tables that have a row for a method: those on the
// given published set if there are any, and otherwise all of them.
func ReportedFor(method, layout string) []Table {
	tables := slices.DeleteFunc(Reported(), func(t Table) bool {
		return method == "" || !slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Method == method })
	})
	same := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return layout == "" || t.Source.Layout != layout })
	if len(same) > 0 {
		return same
	}
	return tables
}

// Published returns the rank-1 score that a method's authors report for the
// run's data set, descriptor and protocol, with a sentence that says so.
func Published(run experiments.Summary) (rank1 float64, sentence string, ok bool) {
	rows := map[[2]string]string{
		{"xqda", "lomo"}: "Liao et al. 2015",
		{"nfst", "lomo"}: "Zhang et al. 2016b",
		{"xqda", "gog"}:  "Matsukawa et al. 2016",
		{"kcca", "chl"}:  "Lisanti et al. 2014",
	}
	label, known := rows[[2]string{run.Method, shortFeatures(run.Features)}]
	_, options := run.Changes()
	options = slices.DeleteFunc(options, func(c experiments.Change) bool { return c.Param.Name == "probe_camera" })
	usual := experiments.DefaultProtocol(&data.Dataset{}, algos.Method{Task: algos.ReID})
	if !known || run.Layout != "viper" || run.Protocol != usual || len(options) > 0 || run.Post+run.TrainData != "" || cmp.Or(run.Side, experiments.Test) != experiments.Test {
		return 0, "", false
	}
	table := ReportedFor(run.Method, run.Layout)[0]
	rank1 = table.Rows[slices.IndexFunc(table.Rows, func(row Row) bool { return row.Label == label })].Cells[0].Mean
	return rank1, fmt.Sprintf("Reported for %s with %s on VIPeR: rank-1 %s (%s, as quoted in the %s).",
		run.Method, shortFeatures(run.Features), table.Scale.Score(rank1), label, table.Source.Name()), true
}

// Beside returns the table with a reported one's columns after its own. Each row
// takes the figures of the first reported row of its method that is not in doubt.
func (t Table) Beside(reported Table) Table {
	t.Source, t.Caption = reported.Source, t.Caption+". "+reported.Caption
	t.Columns, t.Rows = slices.Concat(t.Columns, reported.Columns), slices.Clone(t.Rows)
	for i, row := range t.Rows {
		cells := make([]Cell, len(reported.Columns))
		if at := slices.IndexFunc(reported.Rows, func(other Row) bool { return other.Method == row.Method && other.Doubt == "" }); at >= 0 {
			cells = reported.Rows[at].Cells
		}
		t.Rows[i].Cells = slices.Concat(row.Cells, cells)
	}
	return t
}

// scale returns the way that the paper prints its scores.
func (s Source) scale() Scale {
	if s.Paper == "dhpe" {
		return Scale{Digits: 4}
	}
	return Scale{Percent: true, Digits: 1}
}
