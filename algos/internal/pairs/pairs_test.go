package pairs

import (
	"math/rand/v2"
	"testing"

	"ranklab/algos/internal/toy"
)

func TestDrawsAreUniform(t *testing.T) {
	const draws = 40000
	labels, rng := []int{0, 1, 1, 2, 1, 2}, rand.New(rand.NewPCG(1, 1))
	source := NewSource(labels)
	// Of the 30 ordered pairs, 3·2 + 2·1 match.
	for match, want := range map[bool]int{true: 8, false: 22} {
		seen := map[Pair]float64{}
		for range draws {
			p := source.Different(rng)
			if match {
				p = source.Same(rng)
			}
			if seen[p]++; p.I == p.J || (labels[p.I] == labels[p.J]) != match {
				t.Fatalf("drew %v", p)
			}
		}
		for _, count := range seen {
			toy.Near(t, "draws of one pair", count, draws/float64(want), 0.1)
		}
	}
	if all, capped := source.AllSame(9, rng), source.AllSame(3, rng); len(all) != 4 || len(capped) != 3 {
		t.Errorf("listed %v, and with a limit %v", all, capped)
	}
}
