package mirror

import (
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestTheKernelIsThatOfMirroredFeatures(t *testing.T) {
	const freedom = 0.4
	set := toy.Clusters(8, 5, 4)
	signed := set.X.Clone()
	for i, camera := range set.Cameras {
		linalg.Scale(freedom*float32(1-2*camera), signed.Row(i))
	}
	k := linalg.RowGram(set.X)
	(&model{Cameras: set.Cameras, T: freedom}).mirror(k, set.Cameras)
	toy.Same(t, "k′", k, linalg.RowGram(linalg.SideBySide(set.X, signed)), 1e-6)
}

func TestWhatTheCamerasChange(t *testing.T) {
	distances := func(freedom float64, rename func(camera int) int) algos.Matrix {
		set := toy.Clusters(24, 10, 12)
		for i, camera := range set.Cameras {
			set.Cameras[i] = rename(camera)
		}
		m, _ := toy.Fit[algos.Model](t, Method(), set, algos.Params{"t": freedom, "dimensions": 6})
		return toy.Among(t, m, set.Rows)
	}
	kept, swapped, merged := func(c int) int { return c }, func(c int) int { return 1 - c }, func(int) int { return 0 }
	toy.Same(t, "swapping the cameras' names", distances(0.4, swapped), distances(0.4, kept), 0)
	toy.Same(t, "the cameras at t = 0", distances(0, merged), distances(0, kept), 0)
	if toy.Gap(distances(0.4, kept), distances(0, kept)) < 1e-3 {
		t.Error("t changes nothing")
	}
}
