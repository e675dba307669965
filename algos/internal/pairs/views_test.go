package pairs

import (
	"math/rand/v2"
	"testing"
)

func TestAcrossSuitsAnyCameras(t *testing.T) {
	labels := []int{0, 0, 0, 1, 1, 1, 2}
	for _, c := range []struct {
		name              string
		cameras           []int
		most, limit, want int
		crosses, two      bool
	}{
		{"two cameras", []int{0, 1, 1, 1, 0, 0, 0}, 9, 99, 4, true, true},
		{"three cameras", []int{0, 1, 2, 2, 1, 1, 0}, 9, 99, 5, true, false},
		{"no cameras", nil, 9, 99, 12, false, false},
		{"a camera per person", []int{0, 0, 0, 1, 1, 1, 1}, 9, 99, 12, false, false},
		{"one pair each", nil, 1, 99, 2, false, false},
		{"a limit", nil, 9, 4, 4, false, false},
	} {
		v := Across(labels, c.cameras, c.most, c.limit, rand.New(rand.NewPCG(1, 1)))
		distinct, people := map[Pair]bool{}, map[int]bool{}
		for at, i := range v.Probes {
			j := v.Gallery[at]
			if i == j || labels[i] != labels[j] || c.crosses && c.cameras[i] >= c.cameras[j] {
				t.Errorf("%s: rows %d and %d are paired", c.name, i, j)
			}
			distinct[Pair{i, j}], people[labels[i]] = true, true
		}
		if len(distinct) != c.want || len(v.Probes) != c.want || len(people) != 2 || v.TwoCameras != c.two {
			t.Errorf("%s gave %+v", c.name, v)
		}
	}
}
