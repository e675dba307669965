package tprl

import (
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

const (
	// plusCosine is the weight of the cosine between codes in the distance that training
	// starts from. On unit codes, W_M = I and W_B = (1 − c)·I give 2 − 2c·cos.
	plusCosine = 0.125
	// dictionaryRidge whitens the dictionaries' rows only a little, and leaves the rest
	// to the ranking loss.
	dictionaryRidge = 3
)

// plus is one training of tprl-plus.
type plus struct {
	set      algos.Training // without cameras, if they are of no use
	anchors  algos.Training // without features, which the cues hold
	rows     []int          // the anchors' places in set
	cues     []cue
	params   algos.Params
	observer algos.Observer
}

// choices are the weights that held-out identities have a say in.
type choices struct {
	ridge, sharing, dimensions, commonness, mix float64
	descriptors                                 []float64
}

func (l lack) train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	params = l.applyTo(params)
	if !params.Bool("cameras") || !crossesCameras(set) {
		set.Cameras = nil
	}
	t := plus{set: set, rows: kernels.Sample(set, params, algos.Discard), params: params, observer: observer}
	if t.anchors = whoIs(set, t.rows); len(t.rows) < set.X.Rows {
		observer.Note(fmt.Sprintf("All %d training rows are whitened, and %d of them anchor the kernels and train the dictionaries; raise samples to use more.", set.X.Rows, len(t.rows)))
	}
	if classes := t.anchors.Shape().Classes; classes < 2 || classes == len(t.rows) {
		return nil, algos.Failed, fmt.Errorf("samples = %d leaves too few identities with two images", params.Int("samples"))
	}
	observer.Progress("blocks", 0, 0)
	t.cues = cuesOf(set, t.rows, params.Bool("stripes"))
	c, err := t.choose(ctx)
	if err != nil {
		return nil, algos.Failed, err
	}
	found, err := t.embedAll(ctx, c)
	if err != nil {
		return nil, algos.Failed, err
	}
	m := &plusModel{Columns: set.X.Cols, Cues: t.cues, Views: newViews(t.anchors.Cameras, c.sharing), Blocks: slices.Clone(found.blocks),
		Joiner: t.joiner(c, found.null)}
	if l.dictionary {
		return m, algos.Solved, nil
	}
	observer.Progress("training", 0, 0)
	learned, stop, err := t.learn(ctx, m.Joiner, found.null, found.dictionary, t.anchors, observer)
	if err != nil {
		return nil, stop, err
	}
	m.Joiner, m.Joiner.Mix = learned.joiner, c.mix
	for b, coder := range learned.coders {
		m.Blocks[b].Dictionary = m.Blocks[b].Dictionary.then(coder)
	}
	return m, stop, nil
}

// whoIs returns the listed rows of a set without their features.
func whoIs(set algos.Training, rows []int) algos.Training {
	out := algos.Training{Labels: linalg.Pick(set.Labels, rows), Seed: set.Seed, Split: set.Split}
	if set.Cameras != nil {
		out.Cameras = linalg.Pick(set.Cameras, rows)
	}
	return out
}

// distances returns those from all training rows to a cell's anchors.
func (t plus) distances(ctx context.Context, c cell) (algos.Matrix, error) {
	if len(t.rows) == t.set.X.Rows {
		return t.amongAnchors(ctx, c)
	}
	return c.distances(ctx, t.set.Rows)
}

func (t plus) amongAnchors(ctx context.Context, c cell) (algos.Matrix, error) {
	return algos.SharedStage(ctx, t.set.Rows, "anchors' distances", c.ID, c.amongAnchors)
}

// crossesCameras reports whether most identities with several images are seen by several
// cameras. If not, a camera stands for its people, and its offset would erase them.
func crossesCameras(set algos.Training) bool {
	margin := 0
	for _, rows := range pairs.Groups(set.Labels) {
		if set.Cameras != nil && slices.ContainsFunc(rows, func(i int) bool { return set.Cameras[i] != set.Cameras[rows[0]] }) {
			margin++
		} else if len(rows) > 1 {
			margin--
		}
	}
	return margin > 0
}

// peopleOf takes impostors from the other camera if there are two, as the gallery then is.
func (t plus) peopleOf(set algos.Training) people {
	p := people{labels: set.Labels}
	if t.set.Shape().Cameras == 2 {
		if p.cameras = set.Cameras; p.fewestImpostors() == 0 {
			p.cameras = nil
		}
	}
	return p
}

func (t plus) joiner(c choices, anchors codes) joiner {
	j := joiner{Weights: blockWeights(t.cues, c.descriptors), Commonness: c.commonness}
	if c.commonness > 0 {
		j.Cohort = j.weighed(anchors)
	}
	return j
}

// key spells out what every stage depends on.
func (t plus) key(more ...any) string {
	return fmt.Sprint(t.set.Cameras != nil, t.params["stripes"], t.params["samples"], t.params["width"], t.params["K"], more)
}

// fitBlock takes the distances from a set's rows to its anchors. It returns the block's
// kernel, and its projections into the null space for each ridge and then for the dictionary.
func (t plus) fitBlock(distances algos.Matrix, set algos.Training, anchors []int, v views, dimensions int, ridges ...float64) (kernel, []projection, error) {
	k := newKernel(linalg.Gather(distances, anchors), t.params.Float("width"))
	s, err := newScatter(k.values(distances, v, set.Cameras), anchors, set.Labels, set.Cameras, v)
	var wanted []whitening
	for _, ridge := range ridges {
		wanted = append(wanted, whitening{ridge, dimensions})
	}
	steady := max(1, float64(s.freedom)/float64(len(anchors))) // keeps the ridge a share of the mean eigenvalue
	wanted = append(wanted, whitening{dictionaryRidge * steady, t.params.Int("K")})
	projections := make([]projection, len(wanted))
	for i := 0; i < len(wanted) && err == nil; i++ {
		projections[i], err = s.whiten(wanted[i], set.Rand("leading directions"))
	}
	return k, projections, err
}

// embedded is the blocks of a model, and the anchors' codes before any dictionary.
type embedded struct {
	blocks           []block
	null, dictionary codes
}

func (t plus) embedAll(ctx context.Context, c choices) (embedded, error) {
	return algos.SharedStage(ctx, t.set.Rows, "whitened blocks", t.key(c.sharing, c.dimensions, c.ridge), func() (e embedded, err error) {
		v, total := newViews(t.anchors.Cameras, c.sharing), countBlocks(t.cues)
		err = eachBlock(ctx, t.cues, t.distances, func(l int, distances algos.Matrix) error {
			t.observer.Progress("whitening", l, total)
			k, p, err := t.fitBlock(distances, t.set, t.rows, v, int(c.dimensions), c.ridge)
			if err != nil {
				return err
			}
			values := k.values(linalg.Gather(distances, t.rows), v, t.anchors.Cameras)
			e.blocks = append(e.blocks, block{k, p[0], p[1]})
			e.null, e.dictionary = append(e.null, p[0].apply(values, v, t.anchors.Cameras)), append(e.dictionary, p[1].apply(values, v, t.anchors.Cameras))
			return nil
		})
		if err == nil && !slices.ContainsFunc(e.blocks, func(b block) bool { return b.Kernel.Delta > 0 }) {
			err = pca.ErrNoSpread
		}
		return e, err
	})
}

// dictionaries is what the ranking loss has taught each block.
type dictionaries struct {
	coders []algos.Matrix
	joiner joiner
}

func (d dictionaries) code(x codes) (out codes) {
	for l, coder := range d.coders {
		out = append(out, linalg.Mul(x[l], coder))
		linalg.NormalizeRows(out[l])
	}
	return out
}

// learn trains the dictionaries on the rows x of a set, whose null-space codes are given too.
func (t plus) learn(ctx context.Context, j joiner, null, x codes, set algos.Training, observer algos.Observer) (dictionaries, algos.Stop, error) {
	s, rows := variant{roleM: learned, roleB: learned}.settings(t.params, observer), float64(len(set.Labels))
	s.alpha1, s.alpha2 = s.alpha1*rows, s.alpha2*rows // the loss is a sum over rows
	s.startB, s.restM, s.restB = 1-plusCosine, 1, 1-plusCosine
	s.metricStep = 0.25 / max(s.alpha1, s.alpha2, s.beta*rows/100, 1e-6)
	s.rounds, s.impostors, s.keepsImpostors = 1, t.params.Int("impostors"), true
	parts := make([]*part, len(x))
	for l := range parts {
		parts[l] = newPart(x[l], linalg.SumSquares(x[l].Data), j.Weights[l], x[l].Cols, s)
	}
	if k := x[0].Cols; k < t.params.Int("K") {
		observer.Resolved("K", float64(k))
	}
	solver := newSolver(ctx, parts, t.peopleOf(set), s)
	if len(t.rows) < t.set.X.Rows {
		solver.rows = t.rows
	}
	stop, err := solver.run(ctx, observer)
	if err != nil {
		return dictionaries{}, stop, err
	}
	var d dictionaries
	var metrics []algos.Distance
	for _, p := range parts {
		coder, err := p.coder()
		if err != nil {
			return d, algos.Failed, fmt.Errorf("coding with the dictionary: %w", err)
		}
		d.coders, metrics = append(d.coders, coder), append(metrics, p.now.metric.distance(s))
	}
	d.joiner = j.calibrated(metrics, null, d.code(x), t.peopleOf(set))
	return d, stop, nil
}
