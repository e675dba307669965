package tprl

import (
	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// ranking is the loss over the ordered pairs (i, j) of one identity.
type ranking struct {
	mates   [][]int // for each row, the rows of its identity, itself included
	first   []int   // for each row, where its pairs start in a list of them all
	pairs   int
	margin  float32
	beta    float64
	printed bool
	// pullOnly drops the impostors and the hinge, which leaves Σ f(i, j).
	pullOnly bool
}

// triplets is the ranking loss at one point.
type triplets struct {
	impostors  []int32
	violated   []bool // for each pair
	violations int
	weight     float64 // w
	loss       float64 // w·Γ
}

func newRanking(labels []int, s settings) ranking {
	r := ranking{mates: make([][]int, len(labels)), first: make([]int, len(labels)),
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
	return triplets{impostors: make([]int32, len(r.mates)), violated: make([]bool, r.pairs)}
}

// score sets the loss of t, given its impostors.
func (r ranking) score(g geometry, t *triplets) {
	sum := parallel.Sum(len(r.mates), max(16, 2048*len(r.mates)/r.pairs), func(from, to int) (sum float64) {
		for i := from; i < to; i++ {
			var push float32
			if !r.pullOnly {
				push = r.margin - g.distance(i, int(t.impostors[i]))
			}
			pair := r.first[i]
			for _, j := range r.mates[i] {
				if j == i {
					continue
				}
				hinge := g.distance(i, j) + push
				t.violated[pair] = r.pullOnly || hinge > 0
				sum += float64(max(hinge, 0)) // NaN stays NaN, and so loses every comparison
				pair++
			}
		}
		return sum
	})
	t.violations = 0
	for _, violated := range t.violated {
		if violated {
			t.violations++
		}
	}
	t.weight = r.beta * float64(len(r.mates)) / float64(r.pairs)
	if r.printed {
		t.weight = r.beta / float64(max(t.violations, 1))
	}
	t.loss = t.weight * sum
}

// spread sets dst = Ψ_B·Y and degree = Ψ_B·1, where Ψ_B = w·(S + Sᵀ)/2 and each
// violated triplet adds 1 to S_ij and −1 to S_ik. Then Ψ_M·Y = degree⊙Y − dst.
func (r ranking) spread(t triplets, y, dst algos.Matrix, degree []float32) {
	clear(dst.Data)
	clear(degree)
	half := float32(t.weight / 2)
	link := func(i, j int, weight float32) {
		linalg.Axpy(weight, y.Row(j), dst.Row(i))
		linalg.Axpy(weight, y.Row(i), dst.Row(j))
		degree[i] += weight
		degree[j] += weight
	}
	for i, mates := range r.mates {
		pair, count := r.first[i], 0
		for _, j := range mates {
			if j == i {
				continue
			}
			if t.violated[pair] {
				link(i, j, half)
				count++
			}
			pair++
		}
		if count > 0 && !r.pullOnly {
			link(i, int(t.impostors[i]), -half*float32(count))
		}
	}
}
