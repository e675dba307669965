package insight

import (
	"cmp"
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/linalg"
)

// A film's memory is bounded by these, whatever the data and the code length.
const (
	mostPoints = 360
	mostFrames = 48
	neighbours = 10
)

// Film is a 2-D map of some images' codes, over the iterations of training.
type Film struct {
	Rows   []int // of the data set, one per point
	Frames []Frame
	// Still says that training shows no codes on its way, so that the one frame is of the gallery.
	Still bool
}

// Frame is the map at one iteration.
type Frame struct {
	Iteration int
	// Points lie in the unit square, on one scale for the whole film.
	Points [][2]float64
	// Agreement is the share of points whose nearest other code, among those on
	// the map and in all dimensions, is of their own class.
	Agreement float64

	nearest [][]int // per point, the nearest first
}

// recorder keeps the neighbours of a sample of training rows at some iterations.
type recorder struct {
	algos.Observer
	labels []int // per training row
	rows   []int // the training rows on the map
	frames []Frame
	every  int
}

// Record trains a split again to film it. The observer sees that training.
func Record(ctx context.Context, runner *experiments.Runner, run experiments.Summary, split int, t *experiments.Trained, observer algos.Observer) (Film, error) {
	r, rows := &recorder{Observer: observer, labels: pick(t.Dataset.Labels, t.Train), every: 1}, t.Train
	if len(run.Declared().Objective) > 0 && len(rows) > 0 {
		if _, err := runner.Restore(ctx, run, split, r); err != nil {
			return Film{}, err
		}
	}
	still := len(r.frames) == 0
	if still {
		r, rows = &recorder{labels: pick(t.Dataset.Labels, t.Gallery)}, t.Gallery
		r.rows = sample(spread(len(rows), len(rows)), r.labels)
		distances, err := withinGallery(ctx, t, r.rows)
		if err != nil {
			return Film{}, err
		}
		r.add(0, distances)
	}
	return Film{pick(rows, r.rows), r.frames, still}, layOut(ctx, r.frames)
}

func pick(values, places []int) []int {
	picked := make([]int, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// withinGallery returns the distances among the gallery items at those places.
func withinGallery(ctx context.Context, t *experiments.Trained, places []int) (distances algos.Matrix, err error) {
	all, model := t.GalleryEncoding, t.Pipeline.Model()
	some := algos.Encoding{Codes: algos.Codes{Bits: all.Codes.Bits}}
	if all.Vectors.Rows > 0 {
		some.Vectors = linalg.Gather(all.Vectors, places)
	}
	for i := 0; i < len(places) && all.Codes.Rows > 0; i++ {
		some.Codes.Rows, some.Codes.Words = i+1, append(some.Codes.Words, all.Codes.Row(places[i])...)
	}
	if distance := t.Pipeline.Distance(); distance.Kind != algos.Own {
		return distance.Between(some, some), nil
	}
	queries, err := encodeRows(ctx, t, t.Pipeline.EncodeQueries, pick(t.Gallery, places))
	if err != nil {
		return distances, err
	}
	score, err := algos.Compare(ctx, model, queries, some)
	if err == nil {
		distances = algos.NewMatrix(len(places), len(places))
		score(0, distances)
	}
	return distances, err
}

// encodeRows gives rows of the data set to one of the pipeline's encoders.
func encodeRows(ctx context.Context, t *experiments.Trained, encode func(context.Context, algos.Matrix, []int) (algos.Encoding, error), rows []int) (algos.Encoding, error) {
	var cameras []int
	if t.Dataset.Cameras != nil && len(t.Train) > 0 { // a model knows no other set's cameras
		cameras = pick(t.Dataset.Cameras, rows)
	}
	return encode(ctx, linalg.Gather(t.Dataset.X, rows), cameras)
}

// Iteration implements algos.Observer. When there are too many frames, every
// other one goes, and later ones are taken half as often.
func (r *recorder) Iteration(it algos.Iteration) {
	r.Progress("filming iteration", it.Number, it.Total)
	if it.Snapshot == nil || it.Number%r.every != 0 && it.Number != it.Total {
		return
	}
	if len(r.frames) == mostFrames {
		r.every *= 2
		r.frames = slices.DeleteFunc(r.frames, func(f Frame) bool { return f.Iteration%r.every != 0 })
	}
	codes, rows := it.Snapshot()
	if rows == nil {
		rows = spread(codes.Rows, codes.Rows)
	}
	if r.rows == nil {
		r.rows = sample(rows, r.labels)
	}
	place := make([]int, len(r.labels))
	for i, row := range rows {
		place[row] = i
	}
	shown := linalg.Gather(codes, pick(place, r.rows))
	r.add(it.Number, linalg.SquaredDistances(shown, shown))
}

func (r *recorder) add(iteration int, distances algos.Matrix) {
	n, frame := len(r.rows), Frame{Iteration: iteration}
	for i := range n {
		others, own := slices.Delete(spread(n, n), i, i+1), distances.Row(i)
		// The sample is listed by class, so ties go by a scrambled place that favours none.
		scrambled := func(j int) uint32 { return uint32((i+1)*(j+1)) * 2654435761 }
		slices.SortFunc(others, func(a, b int) int {
			if own[a] != own[b] {
				return cmp.Compare(own[a], own[b])
			}
			return cmp.Compare(scrambled(a), scrambled(b))
		})
		frame.nearest = append(frame.nearest, slices.Clone(others[:min(neighbours, len(others))]))
		if len(others) > 0 && r.labels[r.rows[others[0]]] == r.labels[r.rows[i]] {
			frame.Agreement += 1 / float64(n)
		}
	}
	r.frames = append(r.frames, frame)
}

// sample picks rows for the map a class at a time, the largest first, so that a
// point has others of its class there.
func sample(rows, labels []int) (picked []int) {
	var classes [][]int
	place := map[int]int{}
	for _, row := range rows {
		if _, seen := place[labels[row]]; !seen {
			place[labels[row]], classes = len(classes), append(classes, nil)
		}
		classes[place[labels[row]]] = append(classes[place[labels[row]]], row)
	}
	slices.SortStableFunc(classes, func(a, b []int) int { return len(b) - len(a) })
	each := mostPoints / min(len(classes), MapClasses)
	for _, members := range classes[:min(len(classes), 3*MapClasses)] {
		picked = append(picked, pick(members, spread(len(members), min(each, mostPoints-len(picked))))...)
	}
	return picked
}

// MapClasses is how many classes a map makes room for, the first in Film.Rows: a letter each.
const MapClasses = 26
