package dsh

import (
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func TestPlanesBisectTheMostEvenPairs(t *testing.T) {
	const bits = 12
	set := toy.Clusters(200, 6, 5)
	model, _ := toy.Fit[hashing.Linear](t, Method(), set, algos.Params{"bits": bits})
	clusters, err := anchors.Cluster(t.Context(), set, 18, 3, algos.Discard)
	toy.Must(t, err)
	centres := linalg.Centred(clusters.Centres, model.Mean)
	planes, sides := candidates(centres, clusters.Members(), 3), hashing.Subtract(linalg.Mul(centres, model.W), model.Threshold)
	for bit, p := range planes[:bits] {
		toy.Near(t, "the midpoint's side", float64(sides.At(p.i, bit)+sides.At(p.j, bit)), 0, 1e-5)
		if sides.At(p.i, bit) <= 0 {
			t.Errorf("bit %d does not part its centres", bit)
		}
		above := 0
		for _, cluster := range clusters.Cluster {
			if sides.At(int(cluster), bit) > 0 {
				above++
			}
		}
		if slices.ContainsFunc(planes[bits:], func(rejected plane) bool { return rejected.imbalance < max(2*above-200, 200-2*above) }) {
			t.Errorf("bit %d has %d of 200 rows, and a rejected plane is more even", bit, above)
		}
	}
}
