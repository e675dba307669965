package reproduce

import (
	"context"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/report"
)

// This file goes through the TPRL paper's table row by row. The paper quotes each rival
// on that rival's own descriptor, so here each is measured on it too.

// quoted says what ranklab knows of a row besides its method.
type quoted struct {
	features string // the row's own descriptor, if ranklab has it
	// defining says that only the descriptor tells the row from another.
	defining bool
	also     string // a second method that the row may stand for
	// gap and reason say, in brief and in full, why a row without a method has no figure.
	gap, reason string
}

var (
	pairNetwork = quoted{gap: "pair network", reason: "the network takes both pictures at once, so it has no embedding to score."}
	network     = quoted{gap: "network", reason: "it is not trained here; score its export with --features onnx:MODEL, or its embeddings with `ranklab eval`."}
)

func unspecified(reason string) quoted { return quoted{gap: "not specified", reason: reason} }

var quotedRows = map[string]quoted{
	"Lisanti et al. 2014":   {features: "chl"},
	"Liao et al. 2015":      {features: "lomo"},
	"Zhang et al. 2016a":    {features: "lomo"},
	"Zhang et al. 2016b":    {features: "lomo"},
	"Chen et al. 2016a":     {features: "scsp-cues"},
	"Matsukawa et al. 2016": {features: "gog", defining: true, gap: "needs pictures", reason: "it is xqda on the gog descriptor, and the data has no pictures to describe."},
	"Prates et al. 2016":    {also: "khpca"},
	"Ahmed et al. 2015":     pairNetwork,
	"Li et al. 2014":        pairNetwork,
	"Chen et al. 2016b":     pairNetwork,
	"Varior et al. 2016a":   pairNetwork,
	"Wang et al. 2016":      network,
	"Varior et al. 2016b":   network,
	"Xiao et al. 2016":      network,
	"Wu et al. 2016":        network,
	"Zhao et al. 2013":      unspecified("it matches dense patches between two pictures, and cannot run on one row of features for each."),
	"Li et al. 2015":        unspecified("its objective and settings could not be established, and it needs features of patches."),
	"Yang et al. 2016":      unspecified("its formulas were not available."),
	"Barman and Shah 2017":  unspecified("its graph and its search could not be established."),
}

// paperRow is a row of the paper's table, with the run that measures it or the reason why none does.
type paperRow struct {
	report.Row
	run         *experiments.Result
	gap, reason string
}

// planRows adds the paper's table for this set, or else for VIPeR.
func (s *Study) planRows(ctx context.Context) error {
	d, err := s.runner.OpenData(ctx, s.bases["tprl"])
	if err != nil {
		return err
	}
	reported := report.ReportedFor("tprl", d.Layout)[0]
	var rows []paperRow
	for _, row := range reported.Rows {
		q, methods := quotedRows[row.Label], []string{row.Method}
		if q.also != "" && row.Method == "kpls" {
			methods = append(methods, q.also)
		}
		for _, method := range methods {
			spec, fed := s.bases[method]
			switch {
			case method == "" || q.defining && d.Pictures == nil:
				rows = append(rows, paperRow{Row: row, gap: q.gap, reason: q.reason})
			case !fed:
				rows = append(rows, paperRow{Row: row, gap: "cannot run", reason: s.unfed[method] + "."})
			default:
				if q.features != "" && d.Pictures != nil && (q.defining || !s.request.Quick) {
					spec.Features = fullSpelling(q.features)
				}
				rows = append(rows, paperRow{Row: row, run: s.contend(spec)})
			}
		}
	}
	s.parts = append(s.parts, func() content { return s.rowByRow(reported, rows) })
	return nil
}

func (s *Study) rowByRow(reported report.Table, rows []paperRow) content {
	var runs []*experiments.Result
	for _, row := range rows {
		if row.run != nil && !slices.Contains(runs, row.run) {
			runs = append(runs, row.run)
		}
	}
	runs = s.withTuned(runs)
	// Rows on different descriptors are no contest, so there are no tests.
	tables, _ := report.Style{Significance: new(false), Differences: new(false)}.Tables(runs)
	measured := tables[0]
	t := measured.Beside(reported)
	t.Rows = nil
	for _, row := range rows {
		own := report.Row{Label: row.Label, Cells: make([]report.Cell, len(measured.Columns))}
		own.Cells[0] = report.Cell{Status: experiments.Status(row.gap), Reason: row.reason}
		if at := slices.IndexFunc(measured.Rows, func(r report.Row) bool { return row.run != nil && r.Cells[0].Run == row.run }); at >= 0 {
			own = measured.Rows[at]
			own.Label = row.Label + ": " + own.Label
		}
		own.Cells, own.Doubt = slices.Concat(own.Cells, row.Cells), row.Doubt
		for j := range own.Cells {
			own.Cells[j].Best, own.Cells[j].Second = false, false
		}
		t.Rows = append(t.Rows, own)
	}
	return content{title: reported.Source.Name() + ", row by row", name: "rows", runs: runs, tables: []report.Table{t}, text: []string{
		"Every row of the paper's table, with a measured figure or the reason why there is none. " +
			choose(s, "Given pictures, a rival is on its own descriptor where ranklab has that. ", "") +
			"A row gives only authors and a year, so its match to a method is ranklab's.",
	}}
}
