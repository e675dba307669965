package eigen

import (
	"math"

	"ranklab/internal/blas"
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

// support says in which halves of its columns a vector may be non-zero.
type support uint8

const (
	leftHalf   support = 1
	rightHalf  support = 2
	bothHalves         = leftHalf | rightHalf
)

// merge joins the solved halves. In the basis of their vectors, T is
// diag(values) + rho·zzᵀ.
func (t tridiagonal) merge(half int, link float64, wanted int) {
	n, rho := len(t.values), 2*math.Abs(link)
	z, supports := make([]float64, n), make([]support, n)
	for i := range n {
		if i < half {
			z[i], supports[i] = t.vectors.Row(i)[half-1]/math.Sqrt2, leftHalf
		} else {
			z[i], supports[i] = t.vectors.Row(i)[half]/math.Copysign(math.Sqrt2, link), rightHalf
		}
	}
	live := t.deflate(rho, z, supports)
	k := len(live)
	if k == 0 {
		return
	}
	equation := secular{poles: make([]float64, k), weights: make([]float64, k)}
	for j, i := range live {
		equation.poles[j], equation.weights[j] = t.values[i], rho*z[i]*z[i]
	}
	roots := equation.roots()
	exact := equation.weightsFor(roots)

	// Grouping the old vectors by support lets the products skip their zeros.
	poles, numerators, ends := make([]float64, 0, k), make([]float64, 0, k), [3]int{}
	for g, group := range [...]support{leftHalf, bothHalves, rightHalf} {
		for j, i := range live {
			if supports[i] == group {
				copy(t.old.Row(len(poles)), t.vectors.Row(i))
				poles, numerators = append(poles, equation.poles[j]), append(numerators, math.Copysign(math.Sqrt(exact[j]), z[i]))
			}
		}
		ends[g] = len(poles)
	}
	t.vacate(live)

	count := min(k, wanted)
	mixing := t.mixing.Block(0, 0, count, k)
	parallel.Chunks(count, rootChunk(k), func(from, to int) {
		for i := from; i < to; i++ {
			t.values[i] = roots[k-1-i].vector(poles, numerators, mixing.Row(i))
		}
	})
	for i := count; i < k; i++ {
		t.values[i] = math.Inf(-1)
	}
	mix := func(from, to, left, right int) {
		blas.Gemm(blas.Full, blas.Plain, blas.Plain, 1, mixing.Block(0, from, count, to-from),
			t.old.Block(from, left, to-from, right-left), 0, t.vectors.Block(0, left, count, right-left))
	}
	mix(0, ends[1], 0, half)
	mix(ends[0], k, half, n)
}

// deflate sets aside the pairs that are already T's own: those with a tiny z,
// and one of any two with nearly equal values, after a rotation has zeroed its
// z. It returns the others, by strictly ascending value.
func (t tridiagonal) deflate(rho float64, z []float64, supports []support) []int {
	d := t.values
	low, high := extremes(d)
	tolerance := 2*epsilon*max(-low, high, rho) + negligible
	live := make([]int, 0, len(d))
	for _, i := range ascending(d) {
		if rho*math.Abs(z[i]) <= tolerance {
			continue
		}
		if len(live) > 0 {
			p := live[len(live)-1]
			length := math.Sqrt(z[p]*z[p] + z[i]*z[i])
			cos, sin, gap := z[i]/length, -z[p]/length, d[i]-d[p]
			if math.Abs(gap*cos*sin) <= tolerance {
				kernels.Rotate(t.vectors.Row(p), t.vectors.Row(i), cos, sin)
				d[p], d[i] = d[p]+gap*sin*sin, max(d[p], d[i]-gap*sin*sin)
				z[i] = length
				supports[i] |= supports[p]
				live = live[:len(live)-1]
			}
		}
		live = append(live, i)
	}
	return live
}

// vacate frees the first len(live) rows, by moving the deflated pairs among
// them to where later live ones were.
func (t tridiagonal) vacate(live []int) {
	isLive := make([]bool, len(t.values))
	for _, i := range live {
		isLive[i] = true
	}
	free := len(live)
	for i := range live {
		if isLive[i] {
			continue
		}
		for !isLive[free] {
			free++
		}
		t.values[free] = t.values[i]
		copy(t.vectors.Row(free), t.vectors.Row(i))
		free++
	}
}
