package toy

import (
	"testing"

	"ranklab/algos"
)

// Among returns a model's distance from each row, as a query, to each row.
func Among(tb testing.TB, model algos.Model, rows algos.Rows) algos.Matrix {
	tb.Helper()
	queries, err := algos.EncodeQueries(tb.Context(), model, rows)
	Must(tb, err)
	gallery, err := algos.Encode(tb.Context(), model, rows)
	Must(tb, err)
	return Distances(tb, model, queries, gallery)
}
