package experiments

import (
	"math"
	"slices"
	"testing"

	"ranklab/algos"
)

func matrix(rows int, values ...float32) algos.Matrix {
	return algos.Matrix{Rows: rows, Cols: len(values) / rows, Data: values}
}

func TestEvaluateAppliesTheMarketRule(t *testing.T) {
	// The first and third items are ignored, which leaves the match third.
	result := must(Evaluate(t.Context(), writeSet(t, map[string]any{
		"distances": matrix(1, 1, 2, 3, 4, 5), "query_labels": []int{1}, "query_cameras": []int{1},
		"gallery_labels": []int{1, 2, -1, 0, 1}, "gallery_cameras": []int{1, 1, 2, 2, 2},
	}), nil, 0))
	if ap := result.Metrics["map"].Mean; math.Abs(ap-1.0/3) > 1e-9 || !slices.Equal(result.Curves.CMC.Y, []float64{0, 0, 1}) {
		t.Errorf("AP %v, CMC %v", ap, result.Curves.CMC.Y)
	}
}

func TestEvaluateCodes(t *testing.T) {
	// Four equal codes, two of them relevant, have an expected AP of 49/72.
	result := must(Evaluate(t.Context(), writeSet(t, map[string]any{
		"query_codes": matrix(2, 1, -1, 1, 1), "gallery_codes": matrix(4, 1, 1, 1, 1, 1, 1, 1, 1),
		"query_labels": []string{"a", "c"}, "gallery_labels": []string{"a", "a", "b", "b"},
	}), []string{"protocol.ap=expected"}, 0))
	if ap := result.Metrics["map"].Mean; math.Abs(ap-49.0/72) > 1e-9 || len(result.Notes) != 1 {
		t.Errorf("AP %v, notes %q", ap, result.Notes)
	}
}

func TestEvaluateRefuses(t *testing.T) {
	for want, arrays := range map[string]map[string]any{
		"no variable query_codes": {},
		"distances is 3×2":        {"distances": matrix(3, 1, 2, 3, 4, 5, 6)},
		"a column per bit":        {"query_codes": matrix(2, 7, 1, 0, 1), "gallery_codes": matrix(3, 1, 1, 0, 0, 1, 0)},
		"camera_rule=false":       {"distances": matrix(2, 1, 2, 3, 4, 5, 6), "query_cameras": []int{1, 1}, "gallery_cameras": []int{1, 1, 1}},
		"no query has a relevant": {"distances": matrix(2, 1, 2, 3, 4, 5, 6), "query_labels": []int{8, 9}},
	} {
		if arrays["gallery_labels"] = []int{1, 2, 2}; arrays["query_labels"] == nil {
			arrays["query_labels"] = []int{1, 2}
		}
		_, err := Evaluate(t.Context(), writeSet(t, arrays), nil, 0)
		wantError(t, err, want)
	}
}
