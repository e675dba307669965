package linalg

import (
	"fmt"
	"testing"
)

// measure runs work as a sub-benchmark, and reports its rate if flops is given.
func measure(b *testing.B, name string, flops int, prepare func() (work func() error)) {
	b.Run(name, func(b *testing.B) {
		work := prepare()
		for b.Loop() {
			if err := work(); err != nil {
				b.Fatal(err)
			}
		}
		if flops > 0 {
			b.ReportMetric(float64(flops)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		}
	})
}

func random[T Float](op Op, rows, cols int) Dense[T] {
	rows, cols = shape(op, Dense[T]{Rows: rows, Cols: cols})
	return Gaussian[T](rows, cols, newRand(uint64(rows)))
}

func benchmarkGemm[T Float](b *testing.B) {
	for _, s := range []struct {
		form    string
		m, k, n int
	}{
		{"NN", 2000, 2000, 2000}, {"NT", 2000, 2000, 2000}, {"TN", 2000, 2000, 2000}, {"NN", 64, 64, 64}, {"NN", 8000, 945, 64},
		{"NN", 8000, 500, 64}, {"TN", 64, 8000, 500}, {"TN", 945, 8000, 64}, {"NT", 632, 250, 632}, {"NT", 2000, 4096, 9000},
	} {
		measure(b, fmt.Sprintf("%s/%dx%dx%d", s.form, s.m, s.k, s.n), 2*s.m*s.k*s.n, func() func() error {
			opA, opB := Op(s.form[0] == 'T'), Op(s.form[1] == 'T')
			x, y, c := random[T](opA, s.m, s.k), random[T](opB, s.k, s.n), New[T](s.m, s.n)
			return func() error { Gemm(opA, opB, 1, x, y, 0, c); return nil }
		})
	}
}

func BenchmarkGemm32(b *testing.B) { benchmarkGemm[float32](b) }

func BenchmarkGemm64(b *testing.B) { benchmarkGemm[float64](b) }

func BenchmarkRowGram(b *testing.B) {
	measure(b, "632x26960", 632*632*26960, func() func() error {
		a := random[float32](Plain, 632, 26960)
		return func() error { RowGram(a); return nil }
	})
}

func BenchmarkEigen(b *testing.B) {
	for _, s := range [][2]int{{16, 16}, {64, 64}, {256, 256}, {632, 632}, {1500, 1500}, {1, 300}, {64, 945}, {250, 632}, {256, 4096}} {
		measure(b, fmt.Sprintf("%dof%d", s[0], s[1]), 0, func() func() error {
			a := RowGram(random[float64](Plain, s[1], s[1]))
			return func() error { _, err := EigenTop(a, s[0]); return err }
		})
	}
}

func BenchmarkPolar(b *testing.B) {
	for _, s := range [][2]int{{64, 64}, {256, 256}, {256, 100}} {
		measure(b, fmt.Sprintf("%drank%d", s[0], s[1]), 0, func() func() error {
			a := Mul(random[float64](Plain, s[0], s[1]), orthonormal(s[0], s[0], newRand(1)).Slice(0, s[1]))
			return func() error { _, err := Polar(a); return err }
		})
	}
}

func BenchmarkSVD(b *testing.B) {
	measure(b, "1000x500", 0, func() func() error {
		a := random[float64](Plain, 1000, 500)
		return func() error { _, err := NewSVD(a); return err }
	})
}

func BenchmarkCholesky(b *testing.B) {
	const n = 4000
	for _, sides := range []int{0, 64, n} {
		measure(b, fmt.Sprintf("%dsides%d", n, sides), n*n*n/3+2*n*n*sides, func() func() error {
			a, right := RowGram(random[float64](Plain, n, 64)), random[float64](Plain, n, sides)
			return func() error { _, err := SolveRidge(a, 1, right); return err }
		})
	}
}

func BenchmarkNearest(b *testing.B) {
	for _, s := range []struct{ rows, points, cols, k int }{{3846, 9000, 4096, 5}, {8000, 1000, 945, 5}, {50000, 256, 64, 1}} {
		measure(b, fmt.Sprintf("%dx%dx%d", s.rows, s.points, s.cols), 2*s.rows*s.points*s.cols, func() func() error {
			x, points := random[float32](Plain, s.rows, s.cols), random[float32](Plain, s.points, s.cols)
			return func() error {
				_, err := Nearest(b.Context(), x, points, s.k, NearestOptions{Mean: s.k > 1})
				return err
			}
		})
	}
}
