package experiments

import "testing"

// The second column is a hundred times the first, so standardising changes who is nearest.
func TestExactSearchScoresOneOnABenchmark(t *testing.T) {
	base, queries := matrix(4, 1, 0, 0, 100, 30, 300, 5, 20), matrix(2, 5, 1, 1, 10)
	for distance, nearest := range map[string][][]uint8{"euclidean": {{0}, {0}}, "angular": {{0}, {2}}} {
		set := writeSet(t, map[string]any{"train": base, "test": queries, "neighbors": nearest, "distance": distance})
		if got := run(t, newRunner(t), Spec{Data: set, Method: "euclidean"}).Metrics["map"].Mean; got != 1 {
			t.Errorf("%s: mAP is %v", distance, got)
		}
	}
}
