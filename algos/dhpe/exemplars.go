package dhpe

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"

	"ranklab/algos"
	"ranklab/algos/internal/kmeans"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// clusterIterations bounds k-means in both layers.
const clusterIterations = 20

// exemplars holds the pair-exemplars of a training set.
type exemplars struct {
	key    string // of the stage, for the stages that build on it
	topics int
	groups []algos.Exemplar
	text   linalg.Sparse // each group's row of Y
	views  views
}

// views holds the features of the canonical views, and a name for their content.
type views struct {
	X  linalg.Matrix
	ID string
}

func newViews(x linalg.Matrix, rows []int) views {
	gathered := linalg.Gather(x, rows)
	return views{gathered, fmt.Sprintf("%d:%x", len(rows), sha256.Sum256(linalg.Bytes(gathered.Data)))}
}

// findExemplars clusters the rows by text, and each topic by features.
func findExemplars(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (*exemplars, error) {
	topics, perTopic := topicCount(set.X.Rows, p), p.Int("Cx")
	if p.IsAuto("Cy") || topics != p.Int("Cy") {
		observer.Resolved("Cy", float64(topics))
	}
	key := fmt.Sprint(topics, perTopic, set.DenseText)
	found, err := algos.SharedStage(ctx, set.Rows, "dhpe exemplars", key, func() (*exemplars, error) {
		text := unitRows(set.Tags)
		members, err := findTopics(ctx, set, text, topics, observer)
		if err != nil {
			return nil, err
		}
		groups, err := splitTopics(ctx, set, text, members, perTopic, observer)
		if err != nil {
			return nil, err
		}
		return describe(set, key, len(members), groups), nil
	})
	if err != nil {
		return nil, err
	}
	observer.Resolved("K", float64(len(found.groups)))
	observer.Note(fmt.Sprintf("Pair-exemplars: %d found of at most %d; topics: %d.", len(found.groups), topics*perTopic, found.topics))
	return found, nil
}

func unitRows(s linalg.Sparse) linalg.Sparse {
	s.Value = slices.Clone(s.Value)
	for i := range s.Rows {
		_, values := s.Row(i)
		linalg.Normalize(values)
	}
	return s
}

// findTopics is the first layer. It returns each topic's rows.
func findTopics(ctx context.Context, set algos.Training, text linalg.Sparse, count int, observer algos.Observer) ([][]int, error) {
	return algos.SharedStage(ctx, set.Rows, "dhpe topics", fmt.Sprint(count, set.DenseText), func() ([][]int, error) {
		options := kmeans.Options{K: count, Iterations: clusterIterations, Rand: set.Rand("dhpe topics"),
			Progress: func(done, total int) { observer.Progress("clustering tags", done, total) }}
		options.Progress(0, clusterIterations)
		if set.DenseText {
			result, err := kmeans.Dense(ctx, text.Dense(), options)
			return result.Members(), err
		}
		result, err := kmeans.Sparse(ctx, text, options)
		return result.Members(), err
	})
}

// splitTopics is the second layer. It returns the view groups without their tags.
func splitTopics(ctx context.Context, set algos.Training, text linalg.Sparse, topics [][]int, perTopic int,
	observer algos.Observer) ([]algos.Exemplar, error) {
	var (
		splitter = splitter{x: set.X, text: text}
		groups   = make([][]algos.Exemplar, len(topics))
		done     atomic.Int64
	)
	err := parallel.Try(ctx, len(topics), func(t int) (err error) {
		options := kmeans.Options{K: perTopic, Iterations: clusterIterations, Rand: set.Rand(fmt.Sprint("dhpe views ", t))}
		groups[t], err = splitter.split(ctx, topics[t], options)
		observer.Progress("finding canonical views", int(done.Add(1)), len(topics))
		return err
	})
	return slices.Concat(groups...), err
}

// describe pairs each group's canonical view with its text.
func describe(set algos.Training, key string, topics int, groups []algos.Exemplar) *exemplars {
	found := &exemplars{key: key, topics: topics, groups: groups, text: linalg.Sparse{Cols: set.Tags.Cols}}
	viewRows, tally := make([]int, len(groups)), make([]float32, set.Tags.Cols)
	for g := range groups {
		columns, values := groupText(set, groups[g].Members, tally)
		found.text.AppendRow(columns, values)
		groups[g].Tags, viewRows[g] = leading(columns, values), groups[g].View
	}
	found.views = newViews(set.X, viewRows)
	return found
}

// groupText returns a group's row of Y: 1 for the tags on more than half of its
// members, or the members' mean if the text is dense. It leaves tally at zero.
func groupText(set algos.Training, members []int, tally []float32) (columns []int32, values []float32) {
	var seen []int32
	for _, i := range members {
		tags, amounts := set.Tags.Row(i)
		for k, j := range tags {
			if tally[j] == 0 {
				seen = append(seen, j)
			}
			if set.DenseText {
				tally[j] += amounts[k]
			} else if amounts[k] > 0 {
				tally[j]++
			}
		}
	}
	slices.Sort(seen)
	for _, j := range seen {
		if set.DenseText && tally[j] != 0 {
			columns, values = append(columns, j), append(values, tally[j]/float32(len(members)))
		} else if 2*tally[j] > float32(len(members)) {
			columns, values = append(columns, j), append(values, 1)
		}
		tally[j] = 0
	}
	return columns, values
}

// leading returns the columns that reach half of the largest value: all of a
// group's representative tags, or the strongest components of its dense text.
func leading(columns []int32, values []float32) (tags []int) {
	if len(values) == 0 {
		return nil
	}
	largest := slices.Max(values)
	for k, j := range columns {
		if 2*values[k] >= largest {
			tags = append(tags, int(j))
		}
	}
	return tags
}
