package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/prepare"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/mapped"
	"ranklab/internal/outside"
	"ranklab/internal/stages"
)

// fold is one division of the rows, on its way from training to scores.
type fold struct {
	*plan
	split int
	rows  protocol.Split
	name  string       // identifies the prepared training set
	scope stages.Scope // of the training set

	transform        prepare.Transform
	training         algos.Rows
	model            algos.Model
	steps            post.Chain // fitted by encode
	queries, gallery algos.Encoding
	searching        searchClock
}

func (p *plan) newFold(split int, rows protocol.Split) *fold {
	name := digest(p.source.Data.Fingerprint, rows.Train, p.Seed, split, p.Options["scale"], p.Options["vocabulary"], p.protocol.Data.Distance, p.centres)
	return &fold{plan: p, split: split, rows: rows, name: name, scope: p.scopeOf(name)}
}

// scopeOf returns where the method keeps its stages on the rows of that name.
func (p *plan) scopeOf(rows string) stages.Scope {
	return stages.OwnedBy(stages.NewScope(p.stages, rows), p.method.Name)
}

func (f *fold) tags() prepare.Tags {
	if !f.method.Needs.Tags {
		return prepare.Tags{}
	}
	tags, _ := stages.Do(context.Background(), f.scope, "vocabulary", "", func() (prepare.Tags, error) {
		return prepare.TrainingTags(f.source.Data, f.rows.Train, cmp.Or(f.Options.Int("vocabulary"), protocol.DefaultVocabulary)), nil
	})
	return tags
}

// unprepared returns the training set without its features.
func (f *fold) unprepared() algos.Training {
	d := f.source.Data
	set := algos.Training{
		Rows: algos.Rows{Cameras: protocol.Pick(d.Cameras, f.rows.Train), Stages: f.scope},
		Tags: f.tags().Matrix, DenseText: d.DenseText, Seed: f.Seed, Split: f.split,
	}
	numbers := map[int]int{}
	renumbered := func(labels []int) (out []int) {
		for _, label := range labels {
			if _, seen := numbers[label]; !seen {
				numbers[label] = len(numbers)
			}
			out = append(out, numbers[label])
		}
		return out
	}
	switch {
	case !f.method.Supervised():
	case d.LabelSets == nil:
		set.Labels = renumbered(protocol.Pick(d.Labels, f.rows.Train))
	default:
		for _, row := range f.rows.Train {
			set.LabelSets = append(set.LabelSets, renumbered(d.LabelSets[row]))
		}
	}
	return set
}

func (f *fold) fit(ctx context.Context, observer algos.Observer) (stop algos.Stop, err error) {
	d := f.source.Data
	f.transform, err = stages.Do(ctx, f.scope, "scaling", "", func() (prepare.Transform, error) {
		if f.centres {
			return prepare.Centring(d.X, f.centredOn(f.rows)), mapped.Check(d.X.Data)
		} else if distance := f.protocol.Data.Distance; distance != "" || d.X.Rows == 0 {
			return prepare.ForBenchmark(d.X.Cols, distance), nil
		}
		t := prepare.Fit(d.X, d.Blocks, f.rows.Train, f.Options.Choice("scale") == "standard")
		if f.Options.Choice("scale") == protocol.UnitScale {
			t.Steps = append(t.Steps, prepare.Step{To: t.Cols, Unit: true})
		}
		return t, mapped.Check(d.X.Data)
	})
	if err != nil {
		return algos.Cancelled, err
	}
	if f.given != nil {
		f.model = f.given.Splits[f.split].Ranking
		return algos.Solved, nil
	}
	set := f.unprepared()
	set.X = f.transform.Apply(d.X, f.rows.Train)
	if err := mapped.Check(d.X.Data); err != nil {
		return algos.Failed, err
	}
	set.Descriptors, f.training = d.DescriptorColumns(), set.Rows
	f.model, stop, err = f.method.Fit(ctx, set, f.Params, observer)
	return stop, err
}

// foreign reports whether the training rows come from another set than the scored one.
func (f *fold) foreign() bool { return f.protocol.Data.Fingerprint != f.source.Data.Fingerprint }

// pipeline returns what the fold has fitted. It follows encode.
func (f *fold) pipeline() *Pipeline {
	p := &Pipeline{transform: f.transform, model: f.model, steps: f.steps.ForOneQuery()}
	if f.method.EncodesText {
		p.vocabulary = prepare.VocabularyOf(f.source.Data, f.tags())
	}
	return p
}

// encode gives the queries and the gallery their codes or vectors, as the steps leave them.
func (f *fold) encode(ctx context.Context, observer algos.Observer) (err error) {
	f.steps, err = f.chain().Fit(f.model, func() (algos.Encoding, error) {
		if f.given != nil {
			return algos.Encoding{}, errNoModel
		}
		if len(f.rows.Train) == 0 {
			return algos.Encoding{}, nil
		}
		if d := f.source.Data; f.training.X.Rows == 0 { // the model was not trained just now
			f.training = algos.Rows{X: f.transform.Apply(d.X, f.rows.Train), Cameras: protocol.Pick(d.Cameras, f.rows.Train), Stages: f.scope}
		}
		return algos.Encode(ctx, f.model, f.training)
	})
	if err == nil {
		err = f.encodeSides(ctx, observer)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", outside.Short(f.Method), err)
	}
	if learner, ok := f.model.(algos.CodeLearner); f.Options.Choice("database") == "learned" && f.TrainData == "" {
		if ok {
			f.keepLearnedCodes(learner)
		} else if f.crossModal() {
			observer.Note(f.Method + " learns no code for a pair of image and text, so its database is encoded")
		}
	}
	f.queries = f.steps.Encode(f.queries)
	f.gallery, err = f.steps.Gallery(ctx, f.steps.Encode(f.gallery))
	return err
}

// encodeSides takes the image of each row, or its text if the direction says so.
func (f *fold) encodeSides(ctx context.Context, observer algos.Observer) (err error) {
	if given, ok := f.model.(*givenRanking); ok {
		f.queries, f.gallery = given.Queries, given.Gallery
		return nil
	}
	gallery, queries := f.imageEncoder(ctx, algos.Encode, observer), f.imageEncoder(ctx, algos.EncodeQueries, observer)
	switch f.Options.Choice("direction") {
	case protocol.ImageText:
		gallery, err = f.textEncoder(ctx, observer)
	case protocol.TextImage:
		queries, err = f.textEncoder(ctx, observer)
	}
	if err != nil {
		return err
	}
	if f.TrainData != "" || !slices.Equal(f.rows.Train, f.rows.Gallery) {
		f.training = algos.Rows{} // let its memory go
	}
	if f.gallery, err = gallery(f.rows.Gallery); err != nil {
		return err
	}
	f.training = algos.Rows{}
	defer f.searching.since(time.Now())
	f.queries, err = queries(f.rows.Queries)
	return err
}

// imageEncoder returns the function that scales and encodes rows of the scored set. An
// outside model gets them all at once, since it has not promised to take each by itself.
func (f *fold) imageEncoder(ctx context.Context, encode encoder, observer algos.Observer) func(rows []int) (algos.Encoding, error) {
	x := f.protocol.Data.X
	unchanged := func(rows algos.Rows) (algos.Encoding, error) {
		if err := mapped.Check(x.Data); err != nil {
			return algos.Encoding{}, err
		}
		return encode(ctx, f.model, rows)
	}
	return func(rows []int) (algos.Encoding, error) {
		size := blockRows(len(rows), x.Cols)
		if size == len(rows) || f.holds(rows) || f.Code != nil {
			return unchanged(f.prepared(rows))
		}
		return encodeInBlocks(rows, size, observer, func(block []int) (algos.Encoding, error) {
			return unchanged(f.scaled(block))
		})
	}
}

// holds reports whether these are the training rows, and still at hand.
func (f *fold) holds(rows []int) bool {
	return f.training.X.Rows > 0 && slices.Equal(rows, f.rows.Train)
}

// prepared returns rows of the scored set as a model takes them, with a place for their stages.
func (f *fold) prepared(rows []int) algos.Rows {
	if f.holds(rows) {
		return f.training
	}
	prepared := f.scaled(rows)
	prepared.Stages = f.scopeOf(digest(f.name, f.protocol.Data.Fingerprint, rows))
	return prepared
}

func (f *fold) scaled(rows []int) algos.Rows {
	d := f.protocol.Data
	scaled := algos.Rows{X: f.transform.Apply(d.X, rows)}
	if !f.foreign() { // the model knows no other set's cameras
		scaled.Cameras = protocol.Pick(d.Cameras, rows)
	}
	return scaled
}

func (f *fold) galleryPlaces() map[int]int {
	place := make(map[int]int, len(f.rows.Gallery))
	for j, row := range f.rows.Gallery {
		place[row] = j
	}
	return place
}

// ownPlaces gives each query's own place in the gallery, or −1.
func (f *fold) ownPlaces() []int {
	place, own := f.galleryPlaces(), slices.Repeat([]int{-1}, len(f.rows.Queries))
	for i, row := range f.rows.Queries {
		if j, searched := place[row]; searched && !f.protocol.Listed {
			own[i] = j
		}
	}
	return own
}

func (f *fold) keepLearnedCodes(learner algos.CodeLearner) {
	place := f.galleryPlaces()
	f.gallery.Codes.Words = slices.Clone(f.gallery.Codes.Words)
	learned, codes := learner.LearnedCodes()
	for i, trainingRow := range learned {
		if j, searched := place[f.rows.Train[trainingRow]]; searched {
			copy(f.gallery.Codes.Row(j), codes.Row(i))
		}
	}
}

// ranking returns the encoded fold as a task to score.
func (f *fold) ranking(ctx context.Context) (task metrics.Task, err error) {
	task, search := f.protocol.Task(f.rows), post.Search{Model: f.model, Queries: f.queries, Gallery: f.gallery}
	if f.steps.Steps != "" {
		search.Own = f.ownPlaces()
	} else if f.model.Distance().Kind == algos.Hamming {
		task.CountBits(f.queries.Codes, f.gallery.Codes)
		task.Counts = f.searching.timedCounts(task.Counts)
	}
	if f.protocol.Data.X.Rows > 0 {
		task.Exact = func() algos.Scorer {
			given := func(rows []int) algos.Encoding { return algos.Encoding{Vectors: f.prepared(rows).X} }
			return algos.Distance{Kind: algos.Euclidean}.Scorer(given(f.rows.Queries), given(f.rows.Gallery))
		}
	}
	defer f.searching.since(time.Now())
	distances, err := f.steps.Compare(ctx, search)
	task.Distances = f.searching.timed(distances)
	return task, err
}

func (f *fold) score(ctx context.Context, observer algos.Observer) (metrics.Scores, error) {
	observer.Progress("encoding", 0, 0)
	if err := f.encode(ctx, observer); err != nil {
		return metrics.Scores{}, err
	}
	observer.Progress("ranking", 0, 0)
	task, err := f.ranking(ctx)
	if err != nil {
		return metrics.Scores{}, err
	}
	scoring := f.protocol.Scoring()
	scoring.Further = slices.Concat(scoring.Further, f.Columns)
	scoring.Progress = func(done, total int) { observer.Progress("ranking", done, total) }
	scores, err := metrics.Score(ctx, task, scoring)
	if errors.Is(err, metrics.ErrNoValidQuery) {
		err = fmt.Errorf("%s, split %d: %w under the %s protocol", f.protocol.Data.Name, f.split, err, f.Protocol)
	}
	return scores, err
}
