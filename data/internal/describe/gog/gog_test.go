package gog

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"ranklab/data/internal/catalog/demo"
	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

var usual = raster.Size{H: 128, W: 48}

func describe(t *testing.T, size raster.Size, pixels []uint8) (*Extractor, []float32) {
	t.Helper()
	e, err := New(size)
	if err != nil {
		t.Fatal(err)
	}
	out := make([]float32, e.Len())
	e.Extract(pixels, out)
	return e, out
}

// Each embedded matrix has determinant 1, so its logarithm has trace 0.
func TestLengthsAndTraces(t *testing.T) {
	for name, pixels := range map[string][]uint8{
		"person": demo.People().Draw(3).Pix,
		"black":  make([]uint8, 4*usual.Area()),
		"white":  slices.Repeat([]uint8{255}, 4*usual.Area()),
	} {
		e, out := describe(t, usual, pixels)
		if want := []int{7567, 7567, 7567, 4921}; !slices.Equal(e.NormalizedParts(), want) || len(out) != 27622 {
			t.Fatalf("parts %v, want %v", e.NormalizedParts(), want)
		}
		for _, n := range []int{46, 46, 46, 37} {
			for range strips {
				trace := 0.0
				for i := range n {
					trace += float64(out[triangle(i)+i])
				}
				if norm := linalg.SumSquares(out[:triangle(n)]); !(math.Abs(trace) < 1e-4 && norm > 1) {
					t.Fatalf("%s: trace %v, squared norm %v", name, trace, norm)
				}
				out = out[triangle(n):]
			}
		}
	}
}

// plainEmbedding follows the definition, with gonum's statistics and factorisations.
func plainEmbedding(rows [][]float64, weights []float64, floor float64) (out []float64) {
	p := len(rows[0])
	x, sigma := mat.NewDense(len(rows), p, slices.Concat(rows...)), mat.NewSymDense(p, nil)
	stat.CovarianceMatrix(sigma, x, weights)
	if weights != nil { // gonum divides by Σw − 1
		total := mat.Sum(mat.NewVecDense(len(weights), weights))
		sigma.ScaleSym((total-1)/total, sigma)
	}
	mean, added := mat.NewVecDense(p+1, nil), 0.001*max(mat.Trace(sigma), floor)
	block := mat.NewSymDense(p+1, nil)
	for i := range p {
		mean.SetVec(i, stat.Mean(mat.Col(nil, i, x), weights))
		sigma.SetSym(i, i, sigma.At(i, i)+added)
		for j := range i + 1 {
			block.SetSym(i, j, sigma.At(i, j))
		}
	}
	mean.SetVec(p, 1)
	block.SymRankOne(block, 1, mean)
	logDet, _ := mat.LogDet(sigma)
	block.ScaleSym(math.Exp(-logDet/float64(p+1)), block)
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(block, true)
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for i := range p + 1 {
		for j := range i + 1 {
			sum := 0.0
			for k, value := range values {
				sum += math.Log(value) * vectors.At(i, k) * vectors.At(j, k)
			}
			if i != j {
				sum *= math.Sqrt2
			}
			out = append(out, sum)
		}
	}
	return out
}

func TestMatchesPlainComputation(t *testing.T) {
	size := raster.Size{H: 32, W: 12}
	pixels := raster.Resize(demo.People().Draw(3), size)
	shapes := make([]pixelFeatures, size.Area())
	shapeFeatures(pixels, size, shapes)
	var want []float64
	for _, space := range colourSpaces {
		var patches [][]float64
		var weights []float64
		for centre := range 16 * 6 {
			var rows [][]float64
			for i, shape := range shapes {
				if dy, dx := i/12-centre/6*2, i%12-centre%6*2; max(dy, -dy, dx, -dx) <= 2 {
					colour := space.convert(pixels[4*i], pixels[4*i+1], pixels[4*i+2])
					rows = append(rows, slices.Concat(shape[:5], colour[:])[:space.features])
				}
			}
			patches = append(patches, plainEmbedding(rows, nil, 0.01))
			weights = append(weights, math.Exp(-math.Pow(float64(centre%6+1)-3, 2)/(2*1.5*1.5)))
		}
		for top := 0; top <= 12; top += 2 {
			want = append(want, plainEmbedding(patches[6*top:6*(top+4)], weights[:24], 0)...)
		}
	}
	_, got := describe(t, size, pixels)
	for i, v := range want {
		if !(math.Abs(float64(got[i])-v) < 1e-4) {
			t.Fatalf("value %d is %v, want %v", i, got[i], v)
		}
	}
}

// A white pixel has luma 219. Its four neighbours each see it in one direction.
func TestShapeFeatures(t *testing.T) {
	pixels, features := make([]uint8, 4*9), make([]pixelFeatures, 9)
	copy(pixels[4*4:], []uint8{255, 255, 255})
	shapeFeatures(pixels, raster.Size{H: 3, W: 3}, features)
	for bin, i := range []int{3, 1, 5, 7} {
		want := pixelFeatures{float64(i/3+1) / 3}
		want[1+bin] = 219.0 / 235
		if features[i] != want {
			t.Errorf("pixel %d has %v, want %v", i, features[i], want)
		}
	}
}

func TestEigenSolverRebuildsItsMatrix(t *testing.T) {
	solver := newEigenSolver(46)
	for _, n := range []int{1, 2, 3, 9, 46} {
		for _, rank := range []int{0, 1, n} { // low ranks give repeated eigenvalues
			a := linalg.New[float64](n, n)
			if rank > 0 {
				a = linalg.RowGram(linalg.Gaussian[float64](n, rank, seeded.Rand(1, n, "eigen")))
			}
			linalg.AddDiagonal(a, 1e-5)
			copy(solver.matrix(n), a.Data)
			values, vectors := solver.solve()
			for i, want := range a.Data {
				sum := 0.0
				for k, value := range values {
					sum += value * vectors[k*n+i/n] * vectors[k*n+i%n]
				}
				if !(math.Abs(sum-want) < 1e-7*linalg.Trace(a)) {
					t.Fatalf("size %d, rank %d: entry %d is %v, want %v", n, rank, i, sum, want)
				}
			}
		}
	}
}

func TestSizes(t *testing.T) {
	for _, size := range []raster.Size{{H: 120, W: 48}, {H: 128, W: 47}} {
		if _, err := New(size); err == nil {
			t.Errorf("%v was accepted", size)
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	e, _ := New(usual)
	pixels, out := demo.People().Draw(3).Pix, make([]float32, e.Len())
	for b.Loop() {
		e.Extract(pixels, out)
	}
}
