package gog

import "math"

// eigenSolver decomposes small symmetric matrices without allocating. A picture
// needs some 6,000 of size 9×9, where a general routine's overhead would be most
// of the time.
type eigenSolver struct {
	n                         int
	a, vectors                []float64 // n×n
	diagonal, beside, product []float64
}

func newEigenSolver(largest int) eigenSolver {
	vector := func() []float64 { return make([]float64, largest) }
	return eigenSolver{0, make([]float64, largest*largest), make([]float64, largest*largest), vector(), vector(), vector()}
}

// matrix returns the n×n storage to fill before solve.
func (s *eigenSolver) matrix(n int) []float64 {
	s.n = n
	return s.a[:n*n]
}

// solve returns the eigenvalues, unsorted, and a unit eigenvector per row.
func (s *eigenSolver) solve() (values, vectors []float64) {
	s.tridiagonalize()
	s.accumulate()
	// Wilkinson's shift needs two or three sweeps per value; the limit is for NaN.
	for last, sweeps := s.n-1, 0; last > 0 && sweeps < 30*s.n; {
		first := last
		for first > 0 && !s.negligible(first) {
			first--
		}
		if first == last {
			last--
			continue
		}
		s.sweep(first, last)
		sweeps++
	}
	return s.diagonal[:s.n], s.vectors[:s.n*s.n]
}

// negligible reports whether the entry that links rows i − 1 and i can be dropped
// without a float32 result noticing.
func (s *eigenSolver) negligible(i int) bool {
	return s.beside[i]*s.beside[i] <= 1e-16*math.Abs(s.diagonal[i-1]*s.diagonal[i])
}

// tridiagonalize works from the last row up. Row i of a is left holding the u of
// the reflection I − uuᵀ that cleared it.
func (s *eigenSolver) tridiagonalize() {
	n := s.n
	for i := n - 1; i > 0; i-- {
		u, p := s.a[i*n:][:i], s.product[:i]
		s.diagonal[i], s.beside[i] = s.a[i*n+i], u[i-1]
		others := dot(u[:i-1], u)
		if others < 1e-200 {
			clear(u)
			continue
		}
		norm := math.Copysign(math.Sqrt(others+u[i-1]*u[i-1]), u[i-1])
		s.beside[i] = -norm
		u[i-1] += norm
		scale := 1 / math.Sqrt(norm*u[i-1])
		for j := range u {
			u[j] *= scale
		}
		for j := range p {
			p[j] = dot(u, s.a[j*n:])
		}
		axpy(-dot(u, p)/2, u, p)
		for j := range u {
			row, uj, pj := s.a[j*n:][:len(u)], u[j], p[j]
			for k, uk := range u {
				row[k] -= uj*p[k] + pj*uk
			}
		}
	}
	s.diagonal[0] = s.a[0]
}

// accumulate multiplies the reflections together, smallest first.
func (s *eigenSolver) accumulate() {
	n := s.n
	clear(s.vectors[:n*n])
	for i := range n {
		s.vectors[i*n+i] = 1
		u := s.a[i*n:][:i]
		for j := range u {
			row := s.vectors[j*n:]
			axpy(-dot(u, row), u, row)
		}
	}
}

// sweep is one implicitly shifted QR step on rows first to last.
func (s *eigenSolver) sweep(first, last int) {
	d, e, n := s.diagonal, s.beside, s.n
	half := (d[last-1] - d[last]) / 2
	shift := d[last] - e[last]*e[last]/(half+math.Copysign(math.Sqrt(half*half+e[last]*e[last]), half))
	x, bulge := d[first]-shift, e[first+1]
	for k := first; k < last; k++ {
		r := math.Sqrt(x*x + bulge*bulge)
		if r == 0 {
			return
		}
		cos, sin := x/r, bulge/r
		if k > first {
			e[k] = r
		}
		t := sin*(d[k+1]-d[k]) + 2*cos*e[k+1]
		d[k], d[k+1] = d[k]+sin*t, d[k+1]-sin*t
		x = cos*t - e[k+1]
		e[k+1] = x
		if k+1 < last {
			bulge, e[k+2] = sin*e[k+2], cos*e[k+2]
		}
		upper, lower := s.vectors[k*n:][:n], s.vectors[(k+1)*n:][:n]
		for j, a := range upper {
			b := lower[j]
			upper[j], lower[j] = cos*a+sin*b, cos*b-sin*a
		}
	}
}

// dot and axpy run over the length of x. At these lengths an inlined loop beats a
// call to a vector kernel.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func axpy(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}
