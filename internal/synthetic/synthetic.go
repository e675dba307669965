// Package synthetic generates feature sets of any size, for tests and
// benchmarks. Each comes as the variables of an .npz file.
package synthetic

import (
	"math"
	"slices"

	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

// features mixes latent rows into cols non-negative columns with some noise of
// their own, as a network's last hidden layer does.
// The first of them is that row of its set.
func features(latent linalg.Matrix, first, cols int) linalg.Matrix {
	mixing := linalg.Gaussian[float32](latent.Cols, cols, seeded.Rand(0, 0, "mixing"))
	linalg.Scale(float32(1/math.Sqrt(float64(latent.Cols))), mixing.Data)
	x := linalg.Mul(latent, mixing)
	linalg.EachRow(x, func(i int, row []float32) {
		rng := seeded.Rand(0, first+i, "noise")
		for j := range row {
			row[j] = max(0, row[j]+float32(rng.NormFloat64()))
		}
	})
	return x
}

// Landmarks returns X, tags and labels. Each class has eight views, and each
// row some of its class's four tags and a few of any class, the common ones more
// often. Noise is the spread within a view, where classes differ by 1.
func Landmarks(rows, cols, tags, classes int, noise float32) map[string]any {
	x, arrays := LandmarksInBlocks(rows, cols, tags, classes, noise)
	arrays["X"] = x(0, rows)
	return arrays
}

// LandmarksInBlocks is Landmarks for an X too large to hold: x makes its rows [from, to).
func LandmarksInBlocks(rows, cols, tags, classes int, noise float32) (x func(from, to int) linalg.Matrix, others map[string]any) {
	const latentCols, views, ownTags = 64, 8, 4
	rng := seeded.Rand(0, 0, "landmarks")
	centres := linalg.Gaussian[float32](classes, latentCols, rng)
	viewpoints := linalg.Gaussian[float32](classes*views, latentCols, rng)
	latent, text, labels := linalg.Gaussian[float32](rows, latentCols, rng), linalg.Sparse{Cols: tags}, make([]int, rows)
	linalg.Scale(noise, latent.Data)
	for i := range rows {
		labels[i] = i * classes / rows
		linalg.Axpy(1, centres.Row(labels[i]), latent.Row(i))
		linalg.Axpy(1, viewpoints.Row(labels[i]*views+rng.IntN(views)), latent.Row(i))
		var own []int32
		for k := range ownTags {
			if rng.Float64() < 0.5 {
				own = append(own, int32(tags-1-(labels[i]*ownTags+k)%tags))
			}
		}
		for range 1 + rng.IntN(5) {
			own = append(own, int32(math.Pow(float64(tags), rng.Float64()))-1)
		}
		slices.Sort(own)
		own = slices.Compact(own)
		text.AppendRow(own, slices.Repeat([]float32{1}, len(own)))
	}
	x = func(from, to int) linalg.Matrix { return features(latent.Slice(from, to), from, cols) }
	return x, map[string]any{"tags": text, "labels": labels}
}

// People returns X, labels and cameras, the images of a person taking the two
// cameras in turn. Half of the latent directions vary three times as much within
// a person as the rest, which is what a learned metric can exploit.
func People(people, imagesEach, cols int, noise float32) map[string]any {
	const latentCols = 64
	rng := seeded.Rand(0, 0, "people")
	looks, cameraShifts := linalg.Gaussian[float32](people, latentCols, rng), linalg.Gaussian[float32](2, latentCols, rng)
	latent := linalg.Gaussian[float32](people*imagesEach, latentCols, rng)
	labels, cameras := make([]int, latent.Rows), make([]int, latent.Rows)
	for i := range latent.Rows {
		labels[i], cameras[i] = i/imagesEach, i%imagesEach%2
		row := latent.Row(i)
		linalg.Scale(noise, row)
		linalg.Scale(3, row[latentCols/2:])
		linalg.Axpy(1, looks.Row(labels[i]), row)
		linalg.Axpy(0.3, cameraShifts.Row(cameras[i]), row)
	}
	return map[string]any{"X": features(latent, 0, cols), "labels": labels, "cameras": cameras}
}
