package experiments

import (
	"math"
	"slices"
	"strings"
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
	if ap := result.Metrics["map"].Mean; math.Abs(ap-49.0/72) > 1e-9 || len(result.Notes)-len(result.Warnings) != 1 {
		t.Errorf("AP %v, notes %q", ap, result.Notes)
	}
}

func TestEvaluateRefuses(t *testing.T) {
	for want, arrays := range map[string]map[string]any{
		"no variable distances":   {},
		"distances is 2×2":        {"distances": matrix(2, 1, 2, 3, 4)},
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

func TestEvaluateLeavesOutTheDiagonal(t *testing.T) {
	// Points 0, 1, 3, 7 of classes A, A, B, B find their matches at ranks 1, 1, 3 and 1.
	result := must(Evaluate(t.Context(), writeSet(t, map[string]any{
		"distances":    matrix(4, 0, 1, 3, 7, 1, 0, 2, 6, 3, 2, 0, 4, 7, 6, 4, 0),
		"query_labels": []int{1, 1, 2, 2}, "gallery_labels": []int{1, 1, 2, 2},
	}), nil, 0))
	if ap := result.Metrics["map"].Mean; math.Abs(ap-5.0/6) > 1e-9 {
		t.Errorf("mAP %v", ap)
	}
}

func TestEvaluateReadsLabelsAndCodesAsRunDoes(t *testing.T) {
	// −1 means "not a member", so the one match is second. The zero is read as −1.
	result := must(Evaluate(t.Context(), writeSet(t, map[string]any{
		"query_codes": matrix(1, 1, 1, 1, 1), "gallery_codes": matrix(3, 1, 1, 1, 1, 1, 1, 1, 0, -1, -1, -1, -1),
		"query_labels": matrix(1, 1, -1), "gallery_labels": matrix(3, -1, 1, 1, -1, -1, 1),
	}), nil, 0))
	if ap := result.Metrics["map"].Mean; ap != 0.5 || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "1 zeros") {
		t.Errorf("mAP %v, warnings %q", ap, result.Warnings)
	}
}

func TestEvaluateKeepsTheOrderOfCloseDoubles(t *testing.T) {
	for _, distances := range [][]float64{{1e9 + 3, 1e9 + 1, 1e9 + 2}, {3e-60, 1e-60, 2e-60}, {3e60, 1e60, 2e60}} {
		path := writeSet(t, map[string]any{"distances": distances, "query_labels": []int{1}, "gallery_labels": []int{2, 2, 1}})
		if ap := must(Evaluate(t.Context(), path, []string{"ap=expected"}, 0)).Metrics["map"].Mean; ap != 0.5 {
			t.Errorf("%v: mAP %v", distances, ap)
		}
	}
}
