package warca

import (
	"math"
	"math/rand/v2"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// triplet is a matching pair and the impostor that was found for it.
type triplet struct {
	pairs.Pair
	wait, pick float64 // uniform draws, made in order so that the search can be parallel
	impostor   int
	weight     float32 // zero if the search gave up
}

// sampler draws batches of triplets.
type sampler struct {
	labels, others []int // others counts, for each row, the rows of other identities
	source         pairs.Source
	rng            *rand.Rand
	tries          int
	batch          []triplet
	ends, dots     algos.Matrix // the embeddings of the batch's rows, and their products with all
	place          []int        // for each row, its row in those, or −1
	norms          []float32
}

func newSampler(labels []int, r, batch, tries int, rng *rand.Rand) *sampler {
	n, most := len(labels), min(len(labels), 2*batch)
	s := &sampler{labels: labels, others: make([]int, n), source: pairs.NewSource(labels), rng: rng, tries: tries,
		batch: make([]triplet, batch), ends: algos.NewMatrix(most, r), dots: algos.NewMatrix(most, n), place: make([]int, n)}
	for _, rows := range pairs.Groups(labels) {
		for _, i := range rows {
			s.others[i] = n - len(rows)
		}
	}
	return s
}

// draw fills the batch for the embedding e.
func (s *sampler) draw(e algos.Matrix) {
	for i := range s.place {
		s.place[i] = -1
	}
	used := 0
	for b := range s.batch {
		t := triplet{Pair: s.source.Same(s.rng), wait: s.rng.Float64(), pick: s.rng.Float64()}
		for _, end := range [2]int{t.I, t.J} {
			if s.place[end] < 0 {
				copy(s.ends.Row(used), e.Row(end))
				s.place[end], used = used, used+1
			}
		}
		s.batch[b] = t
	}
	s.norms = linalg.SquaredNorms(e)
	linalg.Gemm(linalg.Plain, linalg.Transposed, -2, s.ends.Slice(0, used), e, 0, s.dots.Slice(0, used))
	linalg.EachRow(s.dots.Slice(0, used), func(_ int, row []float32) { linalg.Axpy(1, s.norms, row) })
	parallel.Chunks(len(s.batch), 128, func(from, to int) {
		violators := make([]int32, 0, len(s.labels))
		for b := from; b < to; b++ {
			s.search(&s.batch[b], violators)
		}
	})
}

// search has the outcome of drawing rows of other identities until one violates
// the margin. With the violators listed, the number of draws is geometric and the
// one found is uniform, so neither takes a loop.
func (s *sampler) search(t *triplet, violators []int32) {
	fromI, fromJ := s.dots.Row(s.place[t.I]), s.dots.Row(s.place[t.J]) // squared distances, less that end's norm
	reach := 1 + float32(math.Sqrt(float64(max(0, fromI[t.J]+s.norms[t.I]))))
	limitI, limitJ := reach*reach-s.norms[t.I], reach*reach-s.norms[t.J]
	for k, d := range fromI {
		if (d < limitI || fromJ[k] < limitJ) && s.labels[k] != s.labels[t.I] {
			violators = append(violators, int32(k))
		}
	}
	if len(violators) == 0 {
		return
	}
	draws := 1 + math.Floor(math.Log1p(-t.wait)/math.Log1p(-float64(len(violators))/float64(s.others[t.I])))
	if draws <= float64(s.tries) {
		t.impostor, t.weight = int(violators[int(t.pick*float64(len(violators)))]), float32(1+math.Log(float64(s.tries)/draws))
	}
}

// accumulate draws a batch, sets dst = ΓE, and returns the batch's mean loss.
func (s *sampler) accumulate(dst, e algos.Matrix) float64 {
	s.draw(e)
	clear(dst.Data)
	near, far, loss := make([]float32, e.Cols), make([]float32, e.Cols), 0.0
	distance := func(p pairs.Pair, gap []float32) float32 {
		p.Gap(gap, e)
		return float32(math.Sqrt(linalg.SumSquares(gap))) + 1e-9
	}
	for _, t := range s.batch {
		if t.weight == 0 {
			continue
		}
		inside := distance(t.Pair, near)
		for _, end := range [2]int{t.I, t.J} {
			other := pairs.Pair{I: end, J: t.impostor}
			if outside := distance(other, far); 1+inside > outside {
				t.Spread(dst, t.weight/inside, near)
				other.Spread(dst, -t.weight/outside, far)
				loss += float64(t.weight * (1 + inside - outside))
			}
		}
	}
	return loss / float64(len(s.batch))
}
