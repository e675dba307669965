package eigen

import (
	"cmp"
	"math"

	"ranklab/internal/blas"
	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

const (
	// leafRows is the size up to which QL iteration beats dividing.
	leafRows = 24
	// parallelRows is the size from which the halves are solved side by side.
	parallelRows = 200
	// maxSweeps bounds the QL sweeps for one eigenvalue, which needs about two.
	maxSweeps = 100
)

// tridiagonal is a symmetric tridiagonal eigenproblem. Solving it turns values
// from the diagonal into the eigenvalues, in no order, and fills in vectors.
type tridiagonal struct {
	values, beside       []float64
	vectors, old, mixing matrix // the last two are scratch
}

func newTridiagonal(diagonal, beside []float64) tridiagonal {
	n := len(diagonal)
	t := tridiagonal{values: diagonal, beside: beside, vectors: blas.New[float64](n, n)}
	if n > leafRows {
		t.old, t.mixing = blas.New[float64](n, n), blas.New[float64](n, n)
	}
	return t
}

func (t tridiagonal) part(from, to int) tridiagonal {
	corner := func(m matrix) matrix { return m.Block(from, from, to-from, to-from) }
	return tridiagonal{t.values[from:to], t.beside[from:to], corner(t.vectors), corner(t.old), corner(t.mixing)}
}

// solve finds at least the wanted largest pairs. Those it skips get the value −∞.
// It tears T into two halves and a matrix of rank one (Cuppen's method).
func (t tridiagonal) solve(wanted int) error {
	n := len(t.values)
	if n <= leafRows {
		return t.solveByQL()
	}
	half := n / 2
	link := t.beside[half-1]
	t.values[half-1] -= math.Abs(link)
	t.values[half] -= math.Abs(link)
	halves, errs := [2]tridiagonal{t.part(0, half), t.part(half, n)}, [2]error{}
	solveHalf := func(i int) { errs[i] = halves[i].solve(n) }
	if n >= parallelRows {
		parallel.Each(2, solveHalf)
	} else {
		solveHalf(0)
		solveHalf(1)
	}
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return err
	}
	t.merge(half, link, wanted)
	return nil
}

// solveByQL is the implicit QL iteration with Wilkinson's shift.
func (t tridiagonal) solveByQL() error {
	d, e, n := t.values, t.beside, len(t.values)
	for i := range n {
		t.vectors.Row(i)[i] = 1
	}
	for first := range n {
		for sweeps := 0; ; sweeps++ {
			last := first
			for last < n-1 && math.Abs(e[last]) > epsilon/2*(math.Abs(d[last])+math.Abs(d[last+1]))+negligible {
				last++
			}
			if last == first {
				break
			}
			if sweeps == maxSweeps {
				return errNoConvergence
			}
			t.sweep(first, last)
		}
	}
	return nil
}

// sweep chases one shifted rotation from row last up to row first.
func (t tridiagonal) sweep(first, last int) {
	d, e := t.values, t.beside
	ratio := (d[first+1] - d[first]) / (2 * e[first])
	pivot := d[last] - d[first] + e[first]/(ratio+math.Copysign(math.Sqrt(ratio*ratio+1), ratio))
	sin, cos, moved := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		bulge, kept := sin*e[i], cos*e[i]
		length := math.Sqrt(bulge*bulge + pivot*pivot)
		if length < 1e-140 { // the squares may have underflowed
			length = math.Hypot(bulge, pivot)
		}
		e[i+1] = length
		if length == 0 {
			d[i+1] -= moved
			e[last] = 0
			return
		}
		sin, cos = bulge/length, pivot/length
		below := d[i+1] - moved
		mixed := (d[i]-below)*sin + 2*cos*kept
		moved = sin * mixed
		d[i+1], pivot = below+moved, cos*mixed-kept
		kernels.Rotate(t.vectors.Row(i+1), t.vectors.Row(i), cos, sin)
	}
	d[first] -= moved
	e[first], e[last] = pivot, 0
}
