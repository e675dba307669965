package tprl

import (
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// ranking is the loss over the ordered pairs (i, j) of one identity. Each pair makes a
// triplet with each of the nearest impostors of i, and the loss takes their mean.
type ranking struct {
	mates     [][]int // for each row, the rows of its identity, itself included
	first     []int   // for each row, where its pairs start in a list of them all
	pairs     int
	impostors int // per row
	margin    float32
	beta      float64
	printed   bool
	// pullOnly drops the impostors and the hinge, which leaves Σ f(i, j).
	pullOnly bool
}

// triplets is the ranking loss at one point.
type triplets struct {
	impostors  []int32   // row by row
	matches    []float32 // f(i, j), pair by pair
	violated   []bool    // pair by pair, for each impostor
	violations int
	weight     float64 // w, over the impostors per row
	loss       float64 // w·Γ
}

func newRanking(labels []int, impostors int, s settings) ranking {
	r := ranking{mates: make([][]int, len(labels)), first: make([]int, len(labels)), impostors: impostors,
		margin: float32(s.tau), beta: s.beta, printed: s.printed, pullOnly: s.pullOnly}
	for _, rows := range pairs.Groups(labels) {
		for _, i := range rows {
			r.mates[i], r.first[i] = rows, r.pairs
			r.pairs += len(rows) - 1
		}
	}
	return r
}

func (r ranking) newTriplets() triplets {
	return triplets{impostors: make([]int32, len(r.mates)*r.impostors), matches: make([]float32, r.pairs),
		violated: make([]bool, r.pairs*r.impostors)}
}

// of returns row i's impostors, and which of its triplets are violated.
func (r ranking) of(t *triplets, i int) (impostors []int32, violated []bool) {
	return t.impostors[i*r.impostors:][:r.impostors], t.violated[r.first[i]*r.impostors:][:(len(r.mates[i])-1)*r.impostors]
}

// chunk is how many rows are worth a thread.
func (r ranking) chunk() int { return max(16, 2048*len(r.mates)/r.pairs) }

// measure sets the distances of t's pairs. They are symmetric, so each is worked out once.
func (r ranking) measure(g geometry, t *triplets) {
	parallel.Chunks(len(r.mates), r.chunk(), func(from, to int) {
		for i := from; i < to; i++ {
			place := slices.Index(r.mates[i], i)
			for n, j := range r.mates[i][:place] {
				distance := g.distance(i, j)
				t.matches[r.first[i]+n], t.matches[r.first[j]+place-1] = distance, distance
			}
		}
	})
}

// score sets the loss of t, given its impostors and the distances of its pairs.
func (r ranking) score(g geometry, t *triplets) {
	sum := parallel.Sum(len(r.mates), r.chunk(), func(from, to int) (sum float64) {
		pushes := make([]float32, r.impostors)
		for i := from; i < to; i++ {
			impostors, violated := r.of(t, i)
			for n := 0; n < len(pushes) && !r.pullOnly; n++ {
				pushes[n] = r.margin - g.distance(i, int(impostors[n]))
			}
			for _, match := range t.matches[r.first[i]:][:len(r.mates[i])-1] {
				for n, push := range pushes {
					violated[n] = r.pullOnly || match+push > 0
					sum += float64(max(match+push, 0)) // NaN stays NaN, and so loses every comparison
				}
				violated = violated[len(pushes):]
			}
		}
		return sum
	})
	t.violations = count(t.violated)
	t.weight = r.beta * float64(len(r.mates)) / float64(len(t.violated))
	if r.printed {
		t.weight = r.beta / float64(max(t.violations, 1))
	}
	t.loss = t.weight * sum
}

func count(flags []bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}

// links is Ψ_B = w·(S + Sᵀ)/2, where each violated triplet adds 1 to S_ij and −1 to
// S_ik. With it, Ψ_M = diag(degree) − Ψ_B.
type links struct {
	edges  []edge
	degree []float32 // Ψ_B·1
}

// edge is a weight at (i, j) and at (j, i).
type edge struct {
	i, j   int32
	weight float32
}

// link sets psi from the violated triplets.
func (r ranking) link(t triplets, psi *links) {
	psi.edges, psi.degree = psi.edges[:0], slices.Grow(psi.degree[:0], len(r.mates))[:len(r.mates)]
	clear(psi.degree)
	add := func(i, j, times int) {
		if weight := float32(t.weight/2) * float32(times); times != 0 {
			psi.edges = append(psi.edges, edge{int32(i), int32(j), weight})
			psi.degree[i] += weight
			psi.degree[j] += weight
		}
	}
	pushes := make([]int, r.impostors)
	for i, mates := range r.mates {
		impostors, violated := r.of(&t, i)
		clear(pushes)
		for _, j := range mates {
			if j == i {
				continue
			}
			for n := range pushes {
				pushes[n] += count(violated[n : n+1])
			}
			add(i, j, count(violated[:len(pushes)]))
			violated = violated[len(pushes):]
		}
		for n := 0; n < len(pushes) && !r.pullOnly; n++ {
			add(i, int(impostors[n]), -pushes[n])
		}
	}
}

// addProduct adds factor·Ψ_B·Y to dst.
func (psi links) addProduct(dst algos.Matrix, factor float32, y algos.Matrix) {
	for _, e := range psi.edges {
		linalg.Axpy(factor*e.weight, y.Row(int(e.j)), dst.Row(int(e.i)))
		linalg.Axpy(factor*e.weight, y.Row(int(e.i)), dst.Row(int(e.j)))
	}
}
