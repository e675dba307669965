package kmeans

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

// forms runs each entry point on the same rows.
var forms = map[string]func(context.Context, linalg.Matrix, Options) (Result, error){
	"dense": Dense,
	"sparse": func(ctx context.Context, x linalg.Matrix, o Options) (Result, error) {
		return Sparse(ctx, linalg.Sparsify(x), o)
	},
	"gram": func(ctx context.Context, x linalg.Matrix, o Options) (Result, error) {
		partition, err := Gram(ctx, linalg.RowGram(x), o)
		return Result{Partition: partition}, err
	},
	"subset": func(ctx context.Context, x linalg.Matrix, o Options) (Result, error) {
		rows := make([]int, x.Rows)
		for i := range rows {
			rows[i] = x.Rows + i
		}
		return Subset(ctx, linalg.Stack(linalg.New[float32](x.Rows, x.Cols), x), rows, o)
	},
}

func options(k int) Options {
	return Options{K: k, Iterations: 200, Rand: seeded.Rand(1, 0, "k-means")}
}

func eachForm(t *testing.T, x linalg.Matrix, k int, check func(*testing.T, Result)) {
	for name, cluster := range forms {
		t.Run(name, func(t *testing.T) {
			result, err := cluster(t.Context(), x, options(k))
			if err != nil {
				t.Fatal(err)
			}
			check(t, result)
		})
	}
}

func TestFindsSeparatedBlobs(t *testing.T) {
	const blobs = 7
	x := linalg.Gaussian[float32](700, blobs, seeded.Rand(1, 0, "blobs"))
	linalg.EachRow(x, func(i int, row []float32) { row[i%blobs] += 100 })
	eachForm(t, x, blobs, func(t *testing.T, result Result) {
		if result.Count != blobs {
			t.Fatalf("%d clusters", result.Count)
		}
		for i, c := range result.Cluster {
			if c != result.Cluster[i%blobs] {
				t.Fatalf("row %d is apart from its blob", i)
			}
		}
	})
}

func TestEndsWithEachRowNearestToItsOwnMean(t *testing.T) {
	x := linalg.Gaussian[float32](200, 5, seeded.Rand(1, 0, "cloud"))
	x = linalg.Stack(x, x.Slice(0, 50)) // copies must count in the means
	eachForm(t, x, 9, func(t *testing.T, result Result) {
		means := linalg.New[float32](result.Count, x.Cols)
		for c, members := range result.Members() {
			copy(means.Row(c), linalg.ColumnMeans(linalg.Gather(x, members)))
		}
		for i, v := range result.Centres.Data {
			if math.Abs(float64(v-means.Data[i])) > 1e-5 {
				t.Fatalf("centre entry %d is %g, and the mean %g", i, v, means.Data[i])
			}
		}
		distances := linalg.SquaredDistances(x, means)
		for i, c := range result.Cluster {
			if distances.At(i, int(c)) > slices.Min(distances.Row(i))+1e-4 {
				t.Fatalf("row %d is nearer to another mean", i)
			}
		}
	})
}

func TestFewerDistinctRowsThanClusters(t *testing.T) {
	x := linalg.New[float32](1500, 3) // zero rows, copies of a second, and one of a third
	for i := range 400 {
		copy(x.Row(i), []float32{0.3, 0.7, 0.1})
	}
	x.Set(1499, 2, 5)
	eachForm(t, x, 10, func(t *testing.T, result Result) {
		var sizes []int
		for _, members := range result.Members() {
			sizes = append(sizes, len(members))
		}
		if slices.Sort(sizes); !slices.Equal(sizes, []int{1, 400, 1099}) {
			t.Errorf("cluster sizes %v", sizes)
		}
	})
}

func TestCancel(t *testing.T) {
	x := linalg.Gaussian[float32](300, 4, seeded.Rand(1, 0, "cloud"))
	for name, cluster := range forms {
		ctx, cancel := context.WithCancel(t.Context())
		o, calls := options(9), 0
		o.Progress = func(int, int) { calls++; cancel() }
		if _, err := cluster(ctx, x, o); !errors.Is(err, context.Canceled) || calls != 1 {
			t.Errorf("%s: %v after %d iterations", name, err, calls)
		}
	}
}
