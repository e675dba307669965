package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/audit"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/settings"
	"ranklab/internal/seeded"
	"ranklab/internal/usage"
)

// Evaluate scores a ranking that was made elsewhere, from a file that
// data.OpenRanking reads. Cameras in it turn on the market protocol's ignore rule.
// Settings are the protocol's options as name=value, and the seed orders ties.
func Evaluate(ctx context.Context, path string, settings []string, seed uint64) (*Result, error) {
	return EvaluateMetrics(ctx, path, settings, seed, nil)
}

// EvaluateMetrics is Evaluate with the metrics of Spec.Columns.
func EvaluateMetrics(ctx context.Context, path string, settings []string, seed uint64, columns []string) (result *Result, err error) {
	defer guard(&err)
	d, ranking, err := data.OpenRanking(ctx, path)
	if err != nil {
		return nil, err
	}
	p := &plan{Spec: Spec{Data: path, Method: "external", Protocol: protocol.Default(d, algos.AnyTask), Splits: 1, Seed: seed, Side: Test, Params: algos.Params{}}}
	if p.Options, err = scoringOptions(p.Protocol, settings); err != nil {
		return nil, usage.Mark(err)
	}
	if p.Spec, err = p.WithMetrics(columns); err != nil {
		return nil, err
	}
	p.protocol = protocol.Protocol{Entry: protocol.Named(p.Protocol), Options: p.Options, Data: d, Seed: seed}
	if err := p.protocol.Check(); err != nil {
		return nil, err
	}
	// Ties rank in the gallery's order, so it is shuffled.
	order := seeded.Rand(seed, 0, "ties").Perm(len(d.Splits[0].Gallery))
	rows := protocol.Split{Queries: d.Splits[0].Query, Gallery: protocol.Pick(d.Splits[0].Gallery, order)}
	given := reordered(ranking, order)
	task, err := given.task(ctx, p.protocol, rows)
	if err != nil {
		return nil, err
	}
	subject := onSplit(audit.Subject{Data: d, Survey: audit.NewSurvey(d)}, p.protocol, rows, Test)
	subject.Split.Judge = task.Judge
	if !ranking.Codes { // codes may be equal, or follow the label, by merit
		p.findings.Look(audit.OnData, subject)
	}
	if p.findings.Look(audit.OnSplit, subject); p.findings.Stop() != nil {
		return nil, p.auditStop()
	}
	scoring := p.protocol.Scoring()
	scoring.Further = slices.Concat(scoring.Further, p.Columns)
	scoring.Progress = monitorOf(ctx).ranked
	scores, err := metrics.Score(ctx, task, scoring)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	result = p.newResult()
	result.Status, result.Metrics, result.Curves = Done, namedStats([]metrics.Scores{scores}), curvesOf(scores)
	result.PerSplit = []SplitResult{{Gallery: len(order), Queries: len(rows.Queries), ValidQueries: scores.Valid}}
	result.noteUnmatchedQueries()
	result.noteInapplicable(p.Columns)
	if masked := given.infinite(p.protocol.Judge(rows)); masked > 0 {
		result.warn(fmt.Sprintf("%d pairs have an infinite distance, and were left out of the rankings as if the protocol ignored them. "+
			"To rank them last instead, give them a large finite value", masked))
	}
	subject.Elsewhere = given.misreadings(ctx, task, order, scores)
	if err := result.auditScores(subject, []metrics.Scores{scores}); err != nil {
		return nil, err
	}
	return result, nil
}

// scoringOptions reads the settings that bear on a finished ranking.
func scoringOptions(protocolName string, set []string) (algos.Params, error) {
	declared := slices.DeleteFunc(ProtocolOptions(protocolName), func(p algos.Param) bool {
		return !slices.Contains([]string{"ap", "k", "divisor", "camera_rule"}, p.Name)
	})
	given := settings.Owner{Title: "eval", Declared: declared, Values: algos.Params{}}
	for _, setting := range set {
		name, value, _ := strings.Cut(setting, "=")
		if err := given.Set(strings.TrimPrefix(name, optionPrefix+"."), value); err != nil {
			return nil, err
		}
	}
	return algos.Complete(declared, given.Values)
}
