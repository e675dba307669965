package tprl

import (
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// views is what a model knows of cameras. The zero value treats all rows alike.
type views struct {
	Known   []int   // ascending
	Anchors []int   // the camera of each anchor
	Sharing float64 // ρ
}

func newViews(anchorCameras []int, sharing float64) views {
	return views{slices.Compact(slices.Sorted(slices.Values(anchorCameras))), anchorCameras, sharing}
}

// place returns the position of row i's camera among the known ones, or their number.
func (v views) place(cameras []int, i int) int {
	if cameras != nil {
		if at, known := slices.BinarySearch(v.Known, cameras[i]); known {
			return at
		}
	}
	return len(v.Known)
}

// mirror multiplies the kernel across cameras by ρ. That gives each camera directions of
// its own besides the shared ones, so that a linear map can treat it a little
// differently. A row of an unknown camera gets the mean over the known ones.
func (v views) mirror(row []float32, place int) {
	if place == len(v.Known) {
		if place > 0 {
			linalg.Scale(float32(v.Sharing+(1-v.Sharing)/float64(place)), row)
		}
		return
	}
	for j, camera := range v.Anchors {
		if camera != v.Known[place] {
			row[j] *= float32(v.Sharing)
		}
	}
}

// kernel is a block's exp(−distance/δ), centred on the anchors.
type kernel struct {
	Delta float64   // zero if the anchors do not differ, and then so is the kernel
	Means []float32 // each anchor's mean value, less the mean of them all
}

// newKernel takes the distances among the anchors, and δ as a multiple of their mean.
func newKernel(distances algos.Matrix, width float64) kernel {
	k := kernel{Means: make([]float32, distances.Cols)}
	if delta := width * mean(distances.Data); delta > 1e-30 {
		k.Delta = delta
	}
	k.Means = linalg.ColumnMeans(k.values(distances, views{}, nil))
	return k
}

func (k kernel) values(distances algos.Matrix, v views, cameras []int) algos.Matrix {
	out := algos.NewMatrix(distances.Rows, distances.Cols)
	if k.Delta == 0 {
		return out
	}
	linalg.EachRow(out, func(i int, row []float32) {
		for j, distance := range distances.Row(i) {
			row[j] = float32(math.Exp(-float64(distance)/k.Delta) - 1) // near zero, float32 keeps more of it
		}
		own := float32(mean(row))
		for j, theirs := range k.Means {
			row[j] -= own + theirs
		}
		v.mirror(row, v.place(cameras, i))
	})
	return out
}

func mean(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v)
	}
	return sum / float64(len(values))
}

// projection sends a row's kernel values to k·W less its camera's offset, at unit length.
type projection struct {
	W       algos.Matrix
	Offsets algos.Matrix // a row for each known camera, and one for any other
}

func (p projection) apply(values algos.Matrix, v views, cameras []int) algos.Matrix {
	out := linalg.Mul(values, p.W)
	linalg.EachRow(out, func(i int, row []float32) {
		linalg.Axpy(-1, p.Offsets.Row(v.place(cameras, i)), row)
		linalg.Normalize(row)
	})
	return out
}

func (p projection) then(w algos.Matrix) projection {
	return projection{linalg.Mul(p.W, w), linalg.Mul(p.Offsets, w)}
}
