package experiments

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/audit"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

// SplitRows lists the rows of each side of one split, counted from 0.
type SplitRows struct {
	Split                   int
	Train, Queries, Gallery []int
}

// Splits returns the test splits that every run of this spec gets, whatever its
// method, and the audit's warnings about them.
func (r *Runner) Splits(ctx context.Context, spec Spec) (splits []SplitRows, warnings []string, err error) {
	p, err := r.planSplits(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	for split := p.FirstSplit; split < p.FirstSplit+p.Splits; split++ {
		rows := p.folds(split)[0]
		if p.subject.Data.Splits != nil && p.subject.Data.Splits[0].NoTrainingSide && !p.protocol.Listed {
			rows.Train = []int{} // the gallery only stands in for one
		}
		splits = append(splits, SplitRows{split, rows.Train, rows.Queries, rows.Gallery})
	}
	return splits, p.warnings(), nil
}

// planSplits is plan for a method that needs no features.
func (r *Runner) planSplits(ctx context.Context, spec Spec) (p *plan, err error) {
	defer guard(&err)
	spec = Spec{Data: spec.Data, GroundTruth: spec.GroundTruth, Protocol: spec.Protocol, Options: spec.Options, Columns: spec.Columns,
		Splits: spec.Splits, FirstSplit: spec.FirstSplit, Seed: spec.Seed, Side: Test}
	p = &plan{Spec: spec.Clone(), method: elsewhereMethod(""), stages: r.stages}
	if err := p.checkRequest(); err != nil {
		return nil, err
	}
	d, err := r.OpenData(ctx, spec)
	if err != nil {
		return nil, err
	}
	if err := p.completeProtocol(d); err != nil {
		return nil, err
	}
	p.source = p.protocol
	return p, p.checkSplits(ctx)
}

// EvaluateSplits scores files that rank the splits of Splits, one file each, and
// stores them as a run of that name. The spec's Splits and FirstSplit are those
// that the files name. From then on the name can stand for a method in a table of
// those splits.
func (r *Runner) EvaluateSplits(ctx context.Context, spec Spec, name string, paths []string) (*Result, error) {
	if _, err := algos.Lookup(name); err == nil || outside.Is(name) || strings.EqualFold(name, AllMethods) {
		return nil, usage.Errorf("%q names a method that runs here: give these results another name, such as my-%s", name, name)
	}
	if name != strings.TrimSpace(name) || name == "" || strings.Contains(name, ",") {
		return nil, usage.Errorf("the results need a name, without commas, for their row in tables: give --name")
	}
	spec.Splits, spec.FirstSplit = 1, 0
	p, err := r.planSplits(ctx, spec)
	if err != nil {
		return nil, err
	}
	given := &rankings{Format: runFormat, Splits: map[int]splitRanking{}}
	for _, path := range paths {
		if err := p.readRanking(ctx, path, given); err != nil {
			return nil, err
		}
	}
	numbers := slices.Sorted(maps.Keys(given.Splits))
	for i, split := range numbers {
		if split != numbers[0]+i {
			return nil, fmt.Errorf("there are files for splits %d and %d, but none for split %d: a run's splits must follow each other", numbers[i-1], split, numbers[0]+i)
		}
	}
	if len(numbers) == 0 {
		return nil, usage.Errorf("no files to score")
	}
	spec = p.Spec
	spec.Method, spec.Elsewhere, spec.FirstSplit, spec.Splits = name, given.digest(), numbers[0], len(numbers)
	r.inMemory.Store(spec.Elsewhere, given)
	defer r.inMemory.Delete(spec.Elsewhere)
	result, err := r.Run(ctx, spec, RunOptions{Fresh: true, Monitor: monitorOf(ctx)})
	if err != nil {
		return result, err
	}
	for _, path := range paths {
		if path, err := filepath.Abs(path); err == nil {
			r.inputs.add(result.ID, path)
		}
	}
	for _, run := range r.store.computedElsewhere(name) { // the name passes to the newest results
		if run.Name == name && run.ID != result.ID && err == nil {
			err = r.store.SetLabel(run.ID, Label{Pinned: run.Pinned})
		}
	}
	if result.Name = name; err == nil {
		err = r.store.SetLabel(result.ID, result.Label)
	}
	return result, err
}

// readRanking adds one file to the rankings, if it fits the split that it names.
func (p *plan) readRanking(ctx context.Context, path string, into *rankings) error {
	var rows protocol.Split
	file, err := data.ReadRanking(ctx, path, func(split int) (queries, gallery int, err error) {
		_, taken := into.Splits[split]
		switch own := len(p.protocol.OwnSplits()); {
		case split < 0 || own > 1 && split >= own:
			return 0, 0, fmt.Errorf("%s has no split %d", p.protocol.Data.Name, split)
		case taken:
			return 0, 0, fmt.Errorf("an earlier file holds split %d too: give one file for each", split)
		}
		rows = p.folds(split)[0]
		return len(rows.Queries), len(rows.Gallery), nil
	})
	if err != nil {
		return fmt.Errorf("%w\n%s", err, sameFlags)
	}
	queries, gallery := placesOf(rows.Queries, file.QueryRows), placesOf(rows.Gallery, file.GalleryRows)
	if queries == nil || gallery == nil {
		return fmt.Errorf("%s: its query_rows and gallery_rows are not those of split %d\n%s", path, file.Split, sameFlags)
	}
	if file.Distances.Rows > 0 {
		file.Distances = linalg.Gather(file.Distances, queries)
	} else {
		file.Queries = linalg.Gather(file.Queries, queries)
	}
	ranking := reordered(file, gallery)
	found, err := p.auditRanking(ctx, ranking, rows, gallery)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, finding := range found {
		// Another split has the same sizes, so only the scores can show that the rows are another's.
		if finding.Check == "misread" || finding.Check == "chance" && (file.QueryRows == nil || file.GalleryRows == nil) {
			return fmt.Errorf("%s does not seem to fit split %d: %s\n%s If the ranking is as you meant it, copy the split's query_rows and gallery_rows into the file",
				path, file.Split, finding.Text, sameFlags)
		}
		if finding.Check == "zero-distance" { // the run itself finds the rest
			file.Warnings = append(file.Warnings, finding.Text)
		}
	}
	if masked := ranking.infinite(p.protocol.Judge(rows)); masked > 0 {
		file.Warnings = append(file.Warnings, fmt.Sprintf("%d pairs that the protocol counts have an infinite distance, and were ranked last. "+
			"If they are not meant to be, give their true distances", masked))
	}
	into.Splits[file.Split] = splitRanking{rows.Queries, rows.Gallery, ranking}
	for _, note := range file.Notes {
		if !slices.Contains(into.Notes, note) {
			into.Notes = append(into.Notes, note)
		}
	}
	for _, text := range file.Warnings {
		into.Warnings = append(into.Warnings, fmt.Sprintf("split %d: %s", file.Split, text))
	}
	return nil
}

const sameFlags = "Give eval the same --data, --protocol, --seed and --set as `ranklab splits`, and keep each side in the order of its rows."

// placesOf returns where each wanted row stands among the listed ones, or nil if
// those are other rows. If none are listed, they are taken to be the wanted ones.
func placesOf(wanted, listed []int) []int {
	if listed == nil {
		return linalg.Counting(0, len(wanted))
	}
	if !slices.Equal(slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(listed))) {
		return nil
	}
	place, places := map[int]int{}, make([]int, len(wanted))
	for i, row := range listed {
		place[row] = i
	}
	for i, row := range wanted {
		places[i] = place[row]
	}
	return places
}

// auditRanking scores one given ranking by itself, for the audit's findings.
func (p *plan) auditRanking(ctx context.Context, ranking *givenRanking, rows protocol.Split, order []int) (found audit.Findings, err error) {
	task, err := ranking.task(ctx, p.protocol, rows)
	if err != nil {
		return nil, err
	}
	task.Judge = p.protocol.Judge(rows) // here the protocol alone says which pairs count
	scores, err := metrics.Score(ctx, task, metrics.Options{Progress: monitorOf(ctx).ranked})
	if err != nil {
		return nil, err
	}
	subject := onSplit(p.subject, p.protocol, rows, Test)
	subject.Separation, subject.Elsewhere = scores.Separation, ranking.misreadings(ctx, task, order, scores)
	found.Look(audit.OnScores, subject)
	return found, nil
}
