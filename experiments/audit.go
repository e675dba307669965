package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/audit"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/prepare"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/stages"
)

// Check is data.Check together with the audit that precedes every run, made on
// the first split of each protocol that the set would get by default.
func Check(d *data.Dataset) data.Report {
	subject, found := audit.Subject{Data: d, Survey: audit.NewSurvey(d)}, audit.Findings{}
	subject.Centred = audit.Offset(d.X, linalg.Counting(0, d.Len())) > audit.FarOffset
	found.Look(audit.OnData, subject)
	for _, task := range []algos.Task{algos.AnyTask, algos.Hashing} {
		p := &plan{Spec: Spec{Side: Test}, method: algos.Method{Task: task}}
		if found.Stop() == nil && p.completeProtocol(d) == nil { // a protocol that cannot run says so when it is asked to
			found.Look(audit.OnSplit, onSplit(subject, p.protocol, p.protocol.Test(0), Test))
		}
	}
	report := data.Check(d)
	var findings []data.Finding
	for _, text := range d.Warnings {
		findings = append(findings, data.Finding{Kind: "reading", Spoils: true, Text: text, Indices: []int{}})
	}
	for _, f := range found {
		findings = append(findings, data.Finding{Kind: f.Check, Fatal: f.Stops, Spoils: !f.Stops, Text: f.Text, Indices: append([]int{}, f.Indices...)})
	}
	report.Findings = append(findings, slices.DeleteFunc(report.Findings, func(f data.Finding) bool { return found.Has(f.Kind) })...)
	if report.Findings == nil {
		report.Findings = []data.Finding{}
	}
	return report
}

// onSplit returns the subject with one division of its rows.
func onSplit(s audit.Subject, p protocol.Protocol, rows protocol.Split, side Side) audit.Subject {
	s.UnseenClasses = p.UnseenClasses
	s.Split = audit.Split{Train: rows.Train, Queries: rows.Queries, Gallery: rows.Gallery,
		Fixed: side == Test && len(p.OwnSplits()) > 0, Judge: p.Judge(rows)}
	return s
}

func surveyOf(ctx context.Context, cache *stages.Cache, d *data.Dataset) (*audit.Survey, error) {
	return stages.Do(ctx, stages.NewScope(cache, d.Fingerprint), "audit", "", func() (*audit.Survey, error) {
		return audit.NewSurvey(d), mapped.Check(d.X.Data)
	})
}

// auditData makes the checks on a run's data.
func (p *plan) auditData(ctx context.Context) error {
	subjectOf := func(d *data.Dataset) (audit.Subject, error) {
		survey, err := surveyOf(ctx, p.stages, d)
		return audit.Subject{Data: d, Survey: survey, Method: p.method, Standardised: p.standardises(), Centred: p.centres}, err
	}
	var err error
	if p.subject, err = subjectOf(p.protocol.Data); err != nil {
		return err
	}
	if p.findings.Look(audit.OnData, p.subject); p.TrainData == "" || p.findings.Stop() != nil {
		return p.auditStop()
	}
	source, err := subjectOf(p.source.Data)
	if err != nil {
		return err
	}
	p.findings.About(source.Data.Name, func(found *audit.Findings) { found.Look(audit.OnData, source) })
	p.subject.Source = &source
	return p.auditStop()
}

func (p *plan) standardises() bool {
	return p.Options.Choice("scale") == "standard" && p.protocol.Data.Distance == ""
}

// needsCentring reports whether the method would get rows as they are, with an offset
// that drowns their differences.
func (p *plan) needsCentring() bool {
	d, folds := p.source.Data, p.folds(p.FirstSplit)
	if p.given != nil || p.standardises() || p.protocol.Data.Distance == "cosine" || p.Options.Choice("scale") == protocol.UnitScale || !prepare.LeavesAlone(d.Blocks) || len(folds) == 0 {
		return false
	}
	return audit.Offset(d.X, p.centredOn(folds[0])) > audit.FarOffset
}

// centredOn returns the source's rows whose mean is subtracted. Without training
// rows any will do, since moving all rows alike changes no Euclidean distance.
func (p *plan) centredOn(rows protocol.Split) []int {
	if len(rows.Train) == 0 {
		return linalg.Counting(0, p.source.Data.Len())
	}
	return rows.Train
}

// auditSplit makes the checks on one division of the rows.
func (p *plan) auditSplit(rows protocol.Split) error {
	p.findings.Look(audit.OnSplit, onSplit(p.subject, p.protocol, rows, p.Side))
	return p.auditStop()
}

func (p *plan) auditStop() error {
	if err := p.findings.Stop(); err != nil {
		return fmt.Errorf("%s: %w", p.protocol.Data.Name, err)
	}
	return nil
}

// warnings returns what is known, before training, to cast doubt on the run's scores.
func (p *plan) warnings() []string {
	warnings := slices.Concat(p.protocol.Data.Warnings, p.findings.Warnings())
	if source := p.source.Data; p.TrainData != "" && source != nil {
		for _, text := range source.Warnings {
			warnings = append(warnings, source.Name+": "+text)
		}
	}
	if p.given != nil {
		warnings = append(warnings, p.given.Warnings...)
	}
	return warnings
}

// auditOutdates reports whether a stored run must be made again: it lacks a warning,
// or it was stored without an audit. The checks on scores need its rankings, which
// are not kept, so then only scores that leave no room for a finding are taken as they are.
func (p *plan) auditOutdates(stored *Result) bool {
	if slices.ContainsFunc(p.warnings(), func(text string) bool { return !slices.Contains(stored.Warnings, text) }) {
		return true
	}
	if stored.audited || stored.Status != Done {
		return false
	}
	const sampled = 32
	rows := p.folds(p.FirstSplit)[0]
	judge, verdicts := p.protocol.Judge(rows), make([]metrics.Verdict, len(rows.Gallery))
	var count [3]float64
	for query := 0; query < len(rows.Queries); query += max(1, len(rows.Queries)/sampled) {
		judge(query, verdicts)
		for _, verdict := range verdicts {
			count[verdict]++
		}
	}
	chance := count[metrics.Relevant] / (count[metrics.Relevant] + count[metrics.Irrelevant])
	return stored.Metrics["rank1"].Mean < 2*chance || 2*stored.PerSplit[0].ValidQueries < stored.PerSplit[0].Queries
}

// auditScores makes the checks on a finished ranking, and adds their warnings to its result.
func (r *Result) auditScores(subject audit.Subject, scores []metrics.Scores) error {
	var found audit.Findings
	for _, part := range scores {
		subject.Separation = subject.Separation.Plus(part.Separation)
	}
	found.Look(audit.OnScores, subject)
	r.audited = true
	r.warn(found.Warnings()...)
	if err := found.Stop(); err != nil {
		r.Metrics, r.Curves = map[string]Stat{}, Curves{}
		return errors.New(r.DataName + ": " + err.Error())
	}
	return nil
}

// warn adds warnings, which stand among the notes too.
func (r *Result) warn(texts ...string) {
	for _, text := range texts {
		if !slices.Contains(r.Warnings, text) {
			r.Warnings, r.Notes = append(slices.Clip(r.Warnings), text), append(slices.Clip(r.Notes), text)
		}
	}
}
