package dhpe

import (
	"math"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

func distance(m linalg.Matrix, i, j int) float64 {
	return math.Sqrt(toy.Gap(m.Slice(i, i+1), m.Slice(j, j+1)))
}

func TestExemplarsAgainstBruteForce(t *testing.T) {
	set := toy.Clusters(gramLimit+88, 8, 6)
	tags, text := set.Tags.Dense(), unitRows(set.Tags).Dense()
	for name, topics := range map[string]int{"small topics": 8, "one topic past the Gram limit": 1} {
		t.Run(name, func(t *testing.T) {
			found, err := findExemplars(t.Context(), set, complete(t, algos.Params{"Cy": topics}), algos.Discard)
			toy.Must(t, err)
			var all []int
			for _, group := range found.groups {
				all = append(all, group.Members...)
				sums, toView := make([]float64, len(group.Members)), make([]float64, len(group.Members))
				for a, i := range group.Members {
					toView[a] = math.Round(1e3 * distance(text, i, group.View))
					for _, j := range group.Members {
						sums[a] += distance(set.X, i, j) + distance(text, i, j)
					}
				}
				toy.Near(t, "the first member's summed distance", sums[0], slices.Min(sums), 1e-3)
				if group.Members[0] != group.View || !slices.IsSorted(toView) {
					t.Errorf("members are at %v from their view", toView)
				}
				var want []int
				for j, share := range linalg.ColumnMeans(linalg.Gather(tags, group.Members)) {
					if share > 0.5 {
						want = append(want, j)
					}
				}
				if !slices.Equal(group.Tags, want) {
					t.Errorf("representative tags %v, want %v", group.Tags, want)
				}
			}
			if slices.Sort(all); len(all) != set.X.Rows || len(slices.Compact(all)) != set.X.Rows {
				t.Error("the groups do not partition the rows")
			}
		})
	}
}

func TestDenseTextTakesTheGroupMean(t *testing.T) {
	set, text := toy.Clusters(120, 8, 4), toy.Gaussian(120, 5, 1)
	set.Tags, set.DenseText = linalg.Sparsify(text), true
	found, err := findExemplars(t.Context(), set, complete(t, nil), algos.Discard)
	toy.Must(t, err)
	want := linalg.New[float32](len(found.groups), text.Cols)
	for g, group := range found.groups {
		copy(want.Row(g), linalg.ColumnMeans(linalg.Gather(text, group.Members)))
	}
	toy.Same(t, "Y", found.text.Dense(), want, 1e-5)
}

func TestGraphWeighsTheNearestViews(t *testing.T) {
	set, p := toy.Clusters(150, 8, 5), complete(t, algos.Params{"M": 3, "s": 2})
	found, err := findExemplars(t.Context(), set, p, algos.Discard)
	toy.Must(t, err)
	g, err := buildGraph(t.Context(), set, found, p, algos.Discard)
	toy.Must(t, err)
	distances, mean := linalg.New[float64](set.X.Rows, len(found.groups)), 0.0
	for at := range distances.Data {
		distances.Data[at] = distance(set.X, at/distances.Cols, found.groups[at%distances.Cols].View)
		mean += distances.Data[at] / float64(len(distances.Data))
	}
	toy.Near(t, "σ", g.sigma, mean, 1e-4)
	for i, row := range g.rows {
		if at := slices.Index(found.groups[g.group[i]].Members, row); at < 0 || at >= 3 {
			t.Errorf("row %d is member %d of its group", row, at)
		}
		d := slices.Sorted(slices.Values(distances.Row(row)))
		first, second := math.Exp(-d[0]*d[0]/mean), math.Exp(-d[1]*d[1]/mean)
		views, weights := g.v.Row(i)
		toy.Near(t, "the distance to the first view", distances.At(row, int(views[0])), d[0], 1e-6)
		toy.Near(t, "its weight", float64(weights[0]), first/(first+second), 1e-4)
	}
}
