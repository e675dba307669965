package anchors

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
)

// Params declares the settings of an anchor graph, with a method's defaults.
func Params(nearest, passes int) []algos.Param {
	return []algos.Param{
		{Name: "anchors", Symbol: "m", Type: algos.Int, Min: 2, Max: 10000, Log: true, Default: algos.Auto,
			Help: "Number of k-means centres; auto is 300, or twice the code length if that is more."},
		{Name: "nearest", Symbol: "s", Type: algos.Int, Min: 1, Max: 200, Log: true, Default: nearest,
			Help: "How many of the nearest anchors describe a row."},
		Passes(passes),
	}
}

// Passes declares the number of k-means iterations.
func Passes(passes int) algos.Param {
	return algos.Param{Name: "kmeans_iterations", Type: algos.Int, Min: 1, Max: 100, Default: passes,
		Help: "The most iterations of k-means."}
}

// Settings holds the values of Params.
type Settings struct{ Anchors, Nearest, Passes int }

// Read returns the settings for a training set of that many rows.
func Read(params algos.Params, rows int, observer algos.Observer) Settings {
	count := params.Int("anchors")
	if params.IsAuto("anchors") {
		count = max(300, 2*params.Int("bits"))
	}
	if count = min(count, rows); count != params.Int("anchors") {
		observer.Resolved("anchors", float64(count))
	}
	return Settings{count, hashing.Capped(params, "nearest", count, observer), params.Int("kmeans_iterations")}
}

// Limit is the code length that m anchors can give, once the constant direction
// is left out.
func Limit(m int) hashing.Limit {
	return hashing.Limit{Bits: m - 1, Reason: fmt.Sprintf("%d anchors − 1", m)}
}

// Check is the Check of a method that needs a direction among the anchors per bit.
func Check(shape algos.Shape, params algos.Params) error {
	return hashing.CheckBits(params.Int("bits"), Limit(Read(params, shape.Rows, algos.Discard).Anchors))
}

// Memory estimates the bytes of a graph and an eigenproblem on its anchors.
func Memory(shape algos.Shape, params algos.Params) int64 {
	s := Read(params, shape.Rows, algos.Discard)
	m := int64(s.Anchors)
	return 32*m*m + 8*m*int64(shape.Cols) + 8*int64(shape.Rows)*int64(s.Nearest+params.Int("bits"))
}

// Fit returns the anchor graph of the training rows, as a stage.
func Fit(ctx context.Context, set algos.Training, s Settings, observer algos.Observer) (Graph, error) {
	return algos.SharedStage(ctx, set.Rows, "anchor graph", fmt.Sprint(s), func() (Graph, error) {
		clusters, err := Cluster(ctx, set, s.Anchors, s.Passes, observer)
		if err != nil {
			return Graph{}, err
		}
		observer.Progress("anchor graph", 0, 0)
		return NewGraph(ctx, set.X, clusters.Centres, s.Nearest)
	})
}
