package olmans

import (
	"math"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

const (
	margin           = 2 // the least squared distance of a negative
	tolerance        = 1e-3
	stepsPerNegative = 100
	// coincident is the share of the largest squared gap below which a negative is
	// the probe itself, but for rounding, and cannot be pushed away.
	coincident = 1e-9
)

// localMetric is M = Σ α_i·e_iᵀe_i, where e_i is a negative less the probe. It lists
// the negatives whose α is positive.
type localMetric struct {
	negatives []int
	alpha     []float64
}

func (m *model) gaps(probe []float32, negatives []int) algos.Matrix {
	return linalg.Centred(linalg.Gather(m.Negatives, negatives), probe)
}

// adapt minimises ½‖M‖² subject to e_i·M·e_iᵀ ≥ 2. Its dual is to maximise
// 2·Σα − ½αᵀHα over α ≥ 0, with H_ij = (e_i·e_j)², and is solved by always moving the
// α that is furthest from its optimum. Few ever move, so H is made a row at a time.
func (m *model) adapt(probe []float32, candidates []int32) (metric localMetric) {
	negatives := make([]int, len(candidates))
	for i, row := range candidates {
		negatives[i] = int(row)
	}
	e := linalg.Convert[float64](m.gaps(probe, negatives))
	lengths := linalg.SquaredNorms(e)
	alpha, slopes, h := make([]float64, e.Rows), make([]float64, e.Rows), make([][]float64, e.Rows)
	for i := range slopes {
		if lengths[i] > coincident*lengths[e.Rows-1] {
			slopes[i] = margin // a slope that starts at zero never rises above it
		}
	}
	for range stepsPerNegative * e.Rows {
		worst, violation := -1, tolerance
		for i, slope := range slopes {
			if slope > violation || -slope > violation && alpha[i] > 0 {
				worst, violation = i, math.Abs(slope)
			}
		}
		if worst < 0 {
			break
		}
		if h[worst] == nil {
			h[worst] = linalg.MulNT(e.Slice(worst, worst+1), e).Data
			linalg.MulElements(h[worst], h[worst])
		}
		step := max(-alpha[worst], slopes[worst]/h[worst][worst])
		alpha[worst] += step
		linalg.Axpy(-step, h[worst], slopes)
	}
	for i, a := range alpha {
		if a > 0 {
			metric.negatives, metric.alpha = append(metric.negatives, negatives[i]), append(metric.alpha, a)
		}
	}
	return metric
}

// distances returns (y − probe)·M·(y − probe)ᵀ for each row y.
func (m *model) distances(metric localMetric, probe []float32, rows algos.Matrix) []float32 {
	root := m.gaps(probe, metric.negatives)
	for i, a := range metric.alpha {
		linalg.Scale(float32(math.Sqrt(a)), root.Row(i))
	}
	own := linalg.MulNT(algos.Matrix{Rows: 1, Cols: len(probe), Data: probe}, root)
	return linalg.SquaredNorms(linalg.Centred(linalg.MulNT(rows, root), own.Data))
}
