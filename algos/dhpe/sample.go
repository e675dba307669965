package dhpe

import (
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// sample is the part of a training set from which dhpe-plus finds its exemplars and
// estimates ΦᵀΦ, whose cost per row grows with the square of the centres. Products with
// the tags are taken over all rows, since that is where their noise averages out.
type sample struct {
	algos.Training
	whole int   // the rows of the whole set
	rows  []int // of the whole set, ascending; nil if it is the whole set
}

func newSample(set algos.Training, size int, observer algos.Observer) sample {
	if set.X.Rows <= size {
		return sample{Training: set, whole: set.X.Rows}
	}
	observer.Note(fmt.Sprintf("The exemplars and the kernel's Gram matrix come from %d of the %d training rows (samples); the tags of all are used.", size, set.X.Rows))
	s := sample{set, set.X.Rows, hashing.Sample(set, size)}
	s.Rows = algos.Rows{X: linalg.Gather(set.X, s.rows), Stages: stages.Within(set.Stages, fmt.Sprint("sample ", size))}
	s.Tags = linalg.GatherSparse(set.Tags, s.rows)
	return s
}

// of returns the sample's rows of a matrix that has a row for each of the whole set's.
func (s sample) of(m linalg.Matrix) linalg.Matrix {
	if s.rows == nil {
		return m
	}
	return linalg.Gather(m, s.rows)
}

// inWhole returns exemplars of the sample with the row numbers of the whole set.
func (s sample) inWhole(groups []algos.Exemplar) []algos.Exemplar {
	if s.rows == nil {
		return groups
	}
	groups = slices.Clone(groups)
	for i, g := range groups {
		groups[i].View, groups[i].Members = s.rows[g.View], linalg.Pick(s.rows, g.Members)
	}
	return groups
}
