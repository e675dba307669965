package gog

import (
	"math"

	"ranklab/internal/linalg"
)

// gaussian is a mean and a covariance, with the room to embed them.
type gaussian struct {
	mean, covariance []float64
	eigen            eigenSolver
}

func newGaussian(widest int) *gaussian {
	return &gaussian{make([]float64, widest), make([]float64, widest*widest), newEigenSolver(widest + 1)}
}

// reset returns a zero mean and an undefined covariance of p dimensions, to be
// filled. Only the covariance's lower triangle is read.
func (g *gaussian) reset(p int) ([]float64, linalg.Matrix64) {
	g.mean, g.covariance = g.mean[:p], g.covariance[:p*p]
	clear(g.mean)
	return g.mean, linalg.Matrix64{Rows: p, Cols: p, Data: g.covariance}
}

// fromMoments takes the mean and unbiased covariance from the lower triangle of
// Σ[f, 1][f, 1]ᵀ.
func (g *gaussian) fromMoments(p int, moments []float64) {
	g.reset(p)
	sums, count := moments[triangle(p):][:p], moments[triangle(p)+p]
	unbiased := 1 / (count - 1)
	for i, sum := range sums {
		g.mean[i] = sum / count
		for j, moment := range moments[triangle(i):][:i+1] {
			g.covariance[i*p+j] = (moment - g.mean[i]*sums[j]) * unbiased
		}
	}
}

// embed adds ridge·max(tr Σ, floor) to Σ's diagonal and writes the triangle of
// log(det(Σ)^(−1/(p+1))·[[Σ + μμᵀ, μ], [μᵀ, 1]]), times √2 off the diagonal.
// The bracket's determinant is det Σ, so the factor only centres the logarithms of
// its eigenvalues.
func (g *gaussian) embed(floor float64, out []float64) {
	p, trace := len(g.mean), 0.0
	for i := range p {
		trace += g.covariance[i*p+i]
	}
	n := p + 1
	a := g.eigen.matrix(n)
	for i, mean := range g.mean {
		for j, other := range g.mean[:i+1] {
			v := g.covariance[i*p+j] + mean*other
			a[i*n+j], a[j*n+i] = v, v
		}
		a[i*n+i] += ridge * max(trace, floor)
		a[p*n+i], a[i*n+p] = mean, mean
	}
	a[n*n-1] = 1
	values, vectors := g.eigen.solve()
	centre := 0.0
	for k, value := range values {
		values[k] = math.Log(value)
		centre += values[k] / float64(n)
	}
	clear(out)
	for k, value := range values {
		vector, rest := vectors[k*n:][:n], out
		for i, v := range vector {
			axpy((value-centre)*v, vector[:i+1], rest)
			rest = rest[i+1:]
		}
	}
	for i := range n {
		for j := range i {
			out[triangle(i)+j] *= math.Sqrt2
		}
	}
}
