package insight

import (
	"cmp"
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/answers"
)

// Triplet is an image with its nearest true match and its nearest impostor, all
// as rows of the data set.
type Triplet struct {
	Anchor, Match, Impostor         int
	MatchDistance, ImpostorDistance float64
}

// Gap returns how much nearer the match is than the impostor.
func (t Triplet) Gap() float64 { return t.ImpostorDistance - t.MatchDistance }

// Below counts the triplets whose gap is less than a margin.
func Below(triplets []Triplet, margin float64) (count int) {
	for _, t := range triplets {
		if t.Gap() < margin {
			count++
		}
	}
	return count
}

// QueryTriplets returns the triplets of a split's queries, the least gap first.
func QueryTriplets(ctx context.Context, t *experiments.Trained) ([]Triplet, error) {
	return triplets(ctx, answers.Sample(t), func(query int) (int, []experiments.Match) { return t.Queries[query], t.Ranking(query) })
}

// lastCodes is an observer that keeps the latest codes of all training rows.
type lastCodes struct {
	algos.Observer
	codes algos.Matrix
}

func (l *lastCodes) Iteration(it algos.Iteration) {
	if it.Snapshot != nil {
		l.codes, _ = it.Snapshot()
	}
}

// trainingCodes returns the training images as the model knows them. TPRL and its
// variants hold the margin on codes that they solve for and do not store, so they
// are trained again. Other methods encode those images like any.
func trainingCodes(ctx context.Context, runner *experiments.Runner, run experiments.Summary, split int, t *experiments.Trained) (algos.Encoding, error) {
	if method, _ := algos.Lookup(run.Method); method.Group == algos.GroupTPRL && method.Origin == algos.Published {
		last := &lastCodes{Observer: algos.Discard}
		_, err := runner.Restore(ctx, run, split, last)
		return algos.Encoding{Vectors: last.codes}, err
	}
	return encodeRows(ctx, t, t.Pipeline.Encode, t.Train)
}

// TrainingTriplets is QueryTriplets for the training images, each set against all
// the others, from any camera.
func TrainingTriplets(ctx context.Context, runner *experiments.Runner, run experiments.Summary, split int, t *experiments.Trained) ([]Triplet, error) {
	const mostAnchors = 2000
	d := t.Dataset
	encoded, err := trainingCodes(ctx, runner, run, split, t)
	if err != nil {
		return nil, err
	}
	model, queries := t.Pipeline.Model(), encoded
	if model.Distance().Kind == algos.Own {
		if queries, err = encodeRows(ctx, t, t.Pipeline.EncodeQueries, t.Train); err != nil {
			return nil, err
		}
	}
	score, err := algos.Compare(ctx, model, queries, encoded)
	if err != nil {
		return nil, err
	}
	distances := algos.NewMatrix(1, len(t.Train))
	return triplets(ctx, spread(len(t.Train), mostAnchors), func(i int) (anchor int, others []experiments.Match) {
		score(i, distances)
		for j, row := range t.Train {
			if j != i {
				others = append(others, experiments.Match{Row: row, Distance: distances.Data[j], Relevant: d.Labels[row] == d.Labels[t.Train[i]]})
			}
		}
		return t.Train[i], others
	})
}

func triplets(ctx context.Context, anchors []int, compare func(int) (anchor int, others []experiments.Match)) (found []Triplet, err error) {
	for _, i := range anchors {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		anchor, others := compare(i)
		t := Triplet{Anchor: anchor, Match: -1, Impostor: -1}
		for _, other := range others {
			switch distance := float64(other.Distance); {
			case other.Relevant && (t.Match < 0 || distance < t.MatchDistance):
				t.Match, t.MatchDistance = other.Row, distance
			case !other.Relevant && (t.Impostor < 0 || distance < t.ImpostorDistance):
				t.Impostor, t.ImpostorDistance = other.Row, distance
			}
		}
		if t.Match >= 0 && t.Impostor >= 0 {
			found = append(found, t)
		}
	}
	slices.SortStableFunc(found, func(a, b Triplet) int { return cmp.Compare(a.Gap(), b.Gap()) })
	return found, nil
}
