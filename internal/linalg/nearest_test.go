package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels/kerneltest"
)

// lattice returns small whole numbers, whose distances are exact and often tie.
func lattice[T Float](rows, cols int, rng *rand.Rand) Dense[T] {
	return Convert[T](build(rows, cols, func(_, _ int) float64 { return float64(rng.IntN(5) - 2) }))
}

func bruteDistances[T Float](x []T, points Dense[T]) []T {
	distances := make([]T, points.Rows)
	for j := range distances {
		for c, v := range points.Row(j) {
			distances[j] += (v - x[c]) * (v - x[c])
		}
	}
	return distances
}

func nearest(t *testing.T, x, points Matrix, k int) Neighbours {
	t.Helper()
	got, err := Nearest(t.Context(), x, points, k, NearestOptions{Mean: true})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestNearestMatchesBruteForce(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := newRand(4)
		for _, c := range []struct{ rows, points, cols, k int }{
			{0, 3, 2, 1}, {1, 1, 1, 1}, {3, 9, 0, 2}, {3, 9, 4, 0}, {200, 530, 7, 1}, {200, 300, 20, 5}, {5, 600, 3, 300}, {9, 40, 530, 40},
		} {
			x, points := lattice[float32](c.rows, c.cols, rng), lattice[float32](c.points, c.cols, rng)
			got := nearest(t, x, points, c.k)
			for i := range c.rows {
				distances, order, mean := bruteDistances(x.Row(i), points), make([]int32, c.points), 0.0
				for j, d := range distances {
					order[j] = int32(j)
					mean += math.Sqrt(float64(d)) / float64(c.points)
				}
				slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
				slices.Sort(distances)
				if index, squared := got.Of(i); !slices.Equal(index, order[:c.k]) || !slices.Equal(squared, distances[:c.k]) {
					t.Fatalf("%+v, row %d: got %v at %v, want %v", c, i, index, squared, order[:c.k])
				}
				near(t, "mean", got.Mean[i:i+1], []float32{float32(mean)}, 1e-5*mean)
			}
		}
	})
}

func TestNearestIsTheSameAloneAsInABatch(t *testing.T) {
	rng := newRand(5)
	for _, cols := range []int{30, 600} {
		x, points := Gaussian[float32](400, cols, rng), Gaussian[float32](290, cols, rng)
		kerneltest.SameOnAnyThreads(t, func() any {
			batch := nearest(t, x, points, 3)
			for i := 0; i < x.Rows; i += 57 {
				alone := nearest(t, x.Slice(i, i+1), points, 3)
				if index, squared := batch.Of(i); !slices.Equal(index, alone.Index) || !slices.Equal(squared, alone.Squared) || batch.Mean[i] != alone.Mean[0] {
					t.Fatalf("row %d of width %d differs", i, cols)
				}
			}
			return batch
		})
	}
}

func TestNearestRanksNaNLast(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		points := Convert[float32](build(300, 1, func(i, _ int) float64 { return math.Abs(float64(i - 270)) }))
		points.Data[0], points.Data[256] = float32(math.NaN()), float32(math.NaN())
		for _, want := range [][]int32{{270}, {270, 269, 271}} {
			if got := nearest(t, New[float32](1, 1), points, len(want)); !slices.Equal(got.Index, want) {
				t.Errorf("got %v, want %v", got.Index, want)
			}
		}
	})
}

func TestNearestReportsProgressAndStops(t *testing.T) {
	x := Gaussian[float32](20000, 2, newRand(6))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var counts []int
	options := NearestOptions{Progress: func(done, _ int) { counts = append(counts, done) }}
	if _, err := Nearest(ctx, x, x.Slice(0, 300), 1, options); err != nil || !slices.IsSorted(counts) || counts[len(counts)-1] != x.Rows {
		t.Errorf("error %v, progress %v", err, counts)
	}
	reached := 0
	options.Progress = func(done, _ int) { reached = done; cancel() }
	if _, err := Nearest(ctx, x, x.Slice(0, 300), 1, options); !errors.Is(err, context.Canceled) || reached == x.Rows {
		t.Errorf("after cancelling: error %v, %d rows done", err, reached)
	}
}

func checkSquaredDistances[T Float](t *testing.T) {
	rng := newRand(7)
	a, b := lattice[T](5, 11, rng), lattice[T](45, 11, rng)
	for i := range a.Rows {
		near(t, "distances", SquaredDistances(a, b).Row(i), bruteDistances(a.Row(i), b), 0)
	}
	if x := Gaussian[T](45, 100, rng); slices.Min(SquaredDistances(x, x).Data) < 0 {
		t.Error("rounding made a distance negative")
	}
}

func TestSquaredDistances(t *testing.T) {
	kerneltest.EachSet(t, checkSquaredDistances[float32])
	kerneltest.EachSet(t, checkSquaredDistances[float64])
}
