package importer

import (
	"context"
	"fmt"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// The variables in which ArraysOf keeps a ground truth.
const (
	ownJudged      = "judged_rows"  // the row of each query
	ownVerdicts    = "verdicts"     // in threes: a query's number, a row, and 0 for easy, 1 for hard or 2 for junk
	ownDistractors = "further_rows" // the distractors
	ownRegion      = "query_region"
)

func addGroundTruth(arrays map[string]any, d *dataset.Set) {
	g, verdicts := d.GroundTruth, []int{}
	for grade, lists := range g.Lists() {
		for query, rows := range *lists {
			for _, row := range rows {
				verdicts = append(verdicts, query, row, grade)
			}
		}
	}
	delete(arrays, "class_names") // the classes follow from the lists
	arrays["labels"], arrays[ownJudged], arrays[ownVerdicts] = dataset.Gathered(linalg.Counting(0, d.X.Rows), func(int) int { return 0 }), g.Queries, verdicts
	if arrays[ownProtocol] = "classic"; g.Revisited {
		arrays[ownProtocol] = "revisited"
	}
	if len(g.Distractors) > 0 {
		arrays[ownDistractors] = g.Distractors
	}
	if g.Region != "" {
		arrays[ownRegion] = g.Region
	}
}

func readOwnGroundTruth(ctx context.Context, src *source, d *dataset.Set, region string) error {
	numbers := map[string][]int{}
	for _, name := range []string{ownJudged, ownVerdicts, ownDistractors} {
		v := src.own(name)
		if v == nil {
			continue
		}
		values, err := array.Values[int64](ctx, v)
		if err != nil {
			return err
		}
		for k, n := range values {
			limit := d.X.Rows
			if name == ownVerdicts {
				limit = []int{len(numbers[ownJudged]), d.X.Rows, 3}[k%3]
			}
			if n < 0 || n >= int64(limit) {
				return fmt.Errorf("its ground truth holds %d in %s, where the numbers end at %d: it is that of other rows", n, name, limit-1)
			}
			numbers[name] = append(numbers[name], int(n))
		}
	}
	g := dataset.GroundTruth{Revisited: d.Protocol == "revisited", Queries: numbers[ownJudged], Distractors: numbers[ownDistractors], Region: region}
	if g.Queries == nil {
		return nil
	}
	for _, lists := range g.Lists() {
		*lists = make([][]int, len(g.Queries))
	}
	for verdicts := numbers[ownVerdicts]; len(verdicts) >= 3; verdicts = verdicts[3:] {
		list := &(*g.Lists()[verdicts[2]])[verdicts[0]]
		*list = append(*list, verdicts[1])
	}
	d.SetGroundTruth(g, d.X.Rows)
	return nil
}
