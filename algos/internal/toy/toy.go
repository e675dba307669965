// Package toy makes small synthetic training sets for the methods' tests, and
// holds the checks that those tests share.
package toy

import (
	"math/rand/v2"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Clusters returns rows of unit length around a random centre per class. Row i
// has class i % classes, and each class is seen by two cameras in turn. Each
// class has three tags of its own, and a row carries most of them and one at
// random. Sets that differ in their rows alone have the same centres.
func Clusters(rows, cols, classes int) algos.Training {
	const tagsPerClass, noise = 3, 0.6
	rng := rand.New(rand.NewPCG(1, 2))
	centres := linalg.Gaussian[float32](classes, cols, rng)
	set := algos.Training{Rows: algos.Rows{X: algos.NewMatrix(rows, cols)}, Seed: 1}
	tags := algos.NewMatrix(rows, classes*tagsPerClass)
	for i := range rows {
		class := i % classes
		set.Labels, set.Cameras = append(set.Labels, class), append(set.Cameras, i/classes%2)
		for j := range cols {
			set.X.Set(i, j, centres.At(class, j)+noise*float32(rng.NormFloat64()))
		}
		for j := range tagsPerClass {
			if rng.Float64() < 0.8 {
				tags.Set(i, class*tagsPerClass+j, 1)
			}
		}
		tags.Set(i, rng.IntN(tags.Cols), 1)
	}
	linalg.NormalizeRows(set.X)
	set.Tags = linalg.Sparsify(tags)
	return set
}

// Gaussian returns a matrix of standard normal draws that depends on the seed.
func Gaussian(rows, cols int, seed uint64) linalg.Matrix {
	return linalg.Gaussian[float32](rows, cols, rand.New(rand.NewPCG(seed, 3)))
}

// Centred returns a copy of m about its own mean.
func Centred(m linalg.Matrix) linalg.Matrix { return linalg.Centred(m, linalg.ColumnMeans(m)) }

// TwoClusters returns two tight and distant classes: the first half of the rows, and the second.
func TwoClusters(rows int) algos.Training {
	set := algos.Training{Rows: algos.Rows{X: Gaussian(rows, 6, 1)}}
	for i := range rows {
		set.Labels = append(set.Labels, 2*i/rows)
		set.X.Row(i)[0] += 100 * float32(2*i/rows)
	}
	return set
}
