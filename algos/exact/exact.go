// Package exact ranks by a distance between the features themselves. Nothing is
// learned, so these are the yardsticks for both tasks.
package exact

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
)

func init() { algos.RegisterModel("exact search", model{}) }

// Euclidean declares search by Euclidean distance.
func Euclidean() algos.Method {
	return method(algos.Euclidean, "Euclidean distance", "Ranks by the distance between the features, with nothing learned.")
}

// Cosine declares search by cosine distance.
func Cosine() algos.Method {
	return method(algos.Cosine, "Cosine distance", "Ranks by the angle between the features, with nothing learned.")
}

func method(kind algos.DistanceKind, title, summary string) algos.Method {
	return algos.Method{
		Name: string(kind), Title: title, Summary: summary,
		Task: algos.AnyTask, Group: algos.GroupYardstick, Origin: algos.Published, Revision: 1,
		Train: func(_ context.Context, set algos.Training, _ algos.Params, _ algos.Observer) (algos.Model, algos.Stop, error) {
			return model{kind, set.X.Cols}, algos.Solved, nil
		},
	}
}

type model struct {
	Kind  algos.DistanceKind
	Width int
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := hashing.CheckRows(rows.X, m.Width); err != nil {
		return algos.Encoding{}, err
	}
	return algos.Encoding{Vectors: rows.X}, ctx.Err()
}

func (m model) Distance() algos.Distance { return algos.Distance{Kind: m.Kind} }
