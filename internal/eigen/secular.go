package eigen

import (
	"math"

	"ranklab/internal/kernels"
	"ranklab/internal/parallel"
)

const (
	// After modelSteps, which nearly always suffice, every other step bisects.
	// So maxRootSteps reach any root to its last bit.
	modelSteps   = 12
	maxRootSteps = 400
)

// secular is f(λ) = 1 + Σ weight/(pole − λ), with ascending poles and positive
// weights. It has one root above each pole.
type secular struct{ poles, weights []float64 }

// root is the number origin + offset, origin being the nearest pole. In this
// form its distance to every pole is known to full relative accuracy.
type root struct{ origin, offset float64 }

// below returns pole − r.
func (r root) below(pole float64) float64 { return pole - r.origin - r.offset }

// vector writes the root's unit eigenvector, and returns its value.
func (r root) vector(poles, numerators, dst []float64) float64 {
	for j, pole := range poles {
		dst[j] = numerators[j] / r.below(pole)
	}
	kernels.Scale(1/math.Sqrt(kernels.Dot(dst, dst)), dst)
	return r.origin + r.offset
}

// rootChunk is how many of k roots make a unit of parallel work.
func rootChunk(k int) int { return 1 + 1<<15/k }

func (s secular) roots() []root {
	k := len(s.poles)
	if k == 1 {
		return []root{{s.poles[0], s.weights[0]}}
	}
	roots := make([]root, k)
	parallel.Chunks(k, rootChunk(k), func(from, to int) {
		for i := from; i < to; i++ {
			roots[i] = s.root(i)
		}
	})
	return roots
}

// root finds the root above pole i. Each step solves a model with the two
// nearest poles that matches f and its slope (Li's middle way), within a bracket.
func (s secular) root(i int) root {
	k := len(s.poles)
	split, outermost := min(i+1, k-1), i == k-1
	r, low, high := root{origin: s.poles[i]}, 0.0, 0.0
	if outermost {
		for _, weight := range s.weights {
			high += 2 * weight
		}
	} else {
		high = s.poles[split] - r.origin
	}
	r.offset = high / 2
	for step := range maxRootSteps {
		lower, lowerSlope := kernels.PoleSums(s.poles[:split], s.weights, r.origin, r.offset)
		upper, upperSlope := kernels.PoleSums(s.poles[split:], s.weights[split:], r.origin, r.offset)
		f := 1 + lower + upper
		if math.Abs(f) <= 2*epsilon*(1+math.Abs(lower)+math.Abs(upper)) {
			break
		}
		if step == 0 && f < 0 && !outermost {
			r, high = root{s.poles[split], -r.offset}, 0
		}
		if f < 0 {
			low = r.offset
		} else {
			high = r.offset
		}
		left, right := r.below(s.poles[split-1]), r.below(s.poles[split])
		leftWeight, rightWeight := left*left*lowerSlope, right*right*upperSlope
		if step == 0 { // far from the root, the poles' own weights are the better guess
			leftWeight, rightWeight = s.weights[split-1], s.weights[split]
		}
		next := modelRoot(f-leftWeight/left-rightWeight/right,
			s.poles[split-1]-r.origin, leftWeight, s.poles[split]-r.origin, rightWeight, outermost)
		if math.Abs(next-r.offset) <= epsilon*math.Abs(r.offset) {
			break
		}
		if !(low < next && next < high) || step > modelSteps && step%2 == 1 {
			if next = between(low, high); next <= low || next >= high {
				break
			}
		}
		r.offset = next
	}
	return r
}

// modelRoot solves c + v/(p − x) + w/(q − x) = 0, where p or q is zero, for the
// x between them, or for that beyond q.
func modelRoot(c, p, v, q, w float64, beyond bool) float64 {
	a, b := c*(p+q)+v+w, v*q+w*p
	radical := math.Sqrt(math.Abs(a*a - 4*b*c))
	if !beyond {
		radical = -radical
	}
	if a*radical >= 0 {
		return (a + radical) / (2 * c)
	}
	return 2 * b / (a - radical)
}

// between bisects a bracket on one side of zero, by exponent while it is wide.
func between(low, high float64) float64 {
	near, far := min(math.Abs(low), math.Abs(high)), max(math.Abs(low), math.Abs(high))
	switch {
	case near == 0:
		return (low + high) / 16
	case far > 4*near:
		return math.Copysign(math.Sqrt(near*far), low)
	default:
		return (low + high) / 2
	}
}

// weightsFor returns the weights for which the computed roots are exact. Vectors
// made from them are orthogonal however close the roots (Gu and Eisenstat).
func (s secular) weightsFor(roots []root) []float64 {
	weights := make([]float64, len(roots))
	parallel.Chunks(len(roots), rootChunk(len(roots)), func(from, to int) {
		for j := from; j < to; j++ {
			pole := s.poles[j]
			product := -roots[j].below(pole)
			for i, r := range roots {
				if i != j {
					product *= r.below(pole) / (pole - s.poles[i])
				}
			}
			weights[j] = product
		}
	})
	return weights
}
