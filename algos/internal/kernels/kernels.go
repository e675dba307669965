// Package kernels compares rows with training rows through a kernel. The part
// that reads the features is a stage, shared by every method, kind and width.
package kernels

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

// The kinds of kernel. δ is the width times the mean distance among training rows.
const (
	Linear   = "linear"   // x·y, about the training mean
	Gaussian = "gaussian" // exp(−‖x − y‖²/δ)
	Chi2     = "chi2"     // Σ 2xy/(x + y)
	Chi2RBF  = "chi2-rbf" // exp(−χ²/δ)
)

var errSigned = errors.New("χ² kernels need features that are never negative: use kernel=gaussian")

// Params declares the choice of kernel, with its defaults.
func Params(kind string, width float64) []algos.Param {
	return []algos.Param{
		{Name: "kernel", Type: algos.Choice, Choices: []string{algos.Auto, Chi2RBF, Gaussian, Chi2, Linear}, Default: kind, Common: true,
			Help: "How images are compared. Auto is chi2-rbf, or gaussian if any feature is negative."},
		{Name: "width", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: width, Common: true,
			Help: "Width of the gaussian and chi2-rbf kernels, in mean distances between training rows."},
		Samples(),
	}
}

// Quadratic is the note of a method that takes Samples.
const Quadratic = "samples past 3,000 rows"

// Samples declares the cap on training rows that Sample applies.
func Samples() algos.Param {
	return algos.Param{Name: "samples", Type: algos.Int, Min: 16, Max: 50000, Log: true, Default: 3000, Common: true,
		Help: "The most training rows to use: memory grows as their square, and time as their cube."}
}

// TuneWidth returns the widths that are worth trying.
func TuneWidth() algos.Tunable { return algos.Tunable{Param: "width", Min: 0.25, Max: 8} }

// Size returns how many rows of such data a kernel method trains on, at most.
func Size(shape algos.Shape, params algos.Params) int { return min(shape.Rows, params.Int("samples")) }

// Memory returns an estimator for a method that holds so many bytes per pair of rows.
func Memory(bytesPerPair int64) func(algos.Shape, algos.Params) int64 {
	return func(shape algos.Shape, params algos.Params) int64 {
		n := int64(Size(shape, params))
		return (bytesPerPair+12)*n*n + 4*n*int64(shape.Cols)
	}
}

// Kernel is a kernel with its training rows.
type Kernel struct {
	Kind    string
	Delta   float64 // δ
	Anchors span.Anchors
	Own     []float32 // each anchor's product with itself
}

func (k Kernel) isChi2() bool { return k.Kind == Chi2 || k.Kind == Chi2RBF }

// Fit returns the kernel on the chosen training rows, and its matrix
// among them.
func Fit(ctx context.Context, rows algos.Rows, chosen []int, params algos.Params, observer algos.Observer) (Kernel, algos.Matrix, error) {
	observer.Progress("kernel", 0, 0)
	k, err := choose(ctx, rows, params.Choice("kernel"))
	if err != nil {
		return k, algos.Matrix{}, err
	}
	var products span.Products
	if len(chosen) == rows.X.Rows && slices.IsSorted(chosen) {
		k.Anchors, products, err = k.gram(ctx, rows)
	} else {
		k.Anchors, products, err = k.subsetGram(ctx, rows, chosen)
	}
	if err != nil {
		return k, algos.Matrix{}, err
	}
	k.Own = products.Squared
	n, total, distances := float64(len(chosen)), 0.0, k.distances(products)
	for _, distance := range distances.Data {
		total += float64(distance)
	}
	if k.Delta = params.Float("width") * total / (n * n); k.Delta <= 1e-30 {
		return k, algos.Matrix{}, pca.ErrNoSpread
	}
	return k, k.values(products), nil
}

func choose(ctx context.Context, rows algos.Rows, kind string) (Kernel, error) {
	if kind == Linear || kind == Gaussian {
		return Kernel{Kind: kind}, nil
	}
	signed, err := algos.SharedStage(ctx, rows, "signs", "", func() (bool, error) { return hasNegative(rows.X), nil })
	switch {
	case kind == algos.Auto && signed:
		kind = Gaussian
	case kind == algos.Auto:
		kind = Chi2RBF
	case signed:
		err = errSigned
	}
	return Kernel{Kind: kind}, err
}

func hasNegative(x algos.Matrix) bool { return len(x.Data) > 0 && x.Data[linalg.ArgMin(x.Data)] < 0 }

// compared is the stage that holds the anchors' products, but not the anchors.
type compared struct {
	anchors  span.Anchors
	products span.Products
}

func (c compared) with(x algos.Matrix, err error) (span.Anchors, span.Products, error) {
	c.anchors.X = x
	return c.anchors, c.products, err
}

func (k Kernel) gram(ctx context.Context, rows algos.Rows) (span.Anchors, span.Products, error) {
	if !k.isChi2() {
		return span.Gram(ctx, rows)
	}
	c, err := algos.SharedStage(ctx, rows, "χ²", "", func() (compared, error) {
		products, err := chi2Products(ctx, rows.X, rows.X, true)
		return compared{span.Anchors{ID: span.Digest(linalg.ColumnMeans(rows.X), products.Dots.Data)}, products}, err
	})
	return c.with(rows.X, err)
}

func (k Kernel) subsetGram(ctx context.Context, rows algos.Rows, chosen []int) (span.Anchors, span.Products, error) {
	x := linalg.Gather(rows.X, chosen)
	c, err := algos.SharedStage(ctx, rows, "subset products", fmt.Sprint(k.isChi2(), chosen), func() (compared, error) {
		anchors, products, err := k.gram(ctx, algos.Rows{X: x})
		anchors.X = algos.Matrix{}
		return compared{anchors, products}, err
	})
	return c.with(x, err)
}

// chi2Products gives the additive kernel in the role of a dot product. A row's
// product with itself is Σx, and χ² is then the squared distance.
func chi2Products(ctx context.Context, x, anchors algos.Matrix, symmetric bool) (span.Products, error) {
	dots, err := harmonicSums(ctx, x, anchors, symmetric)
	if err != nil {
		return span.Products{}, err
	}
	linalg.Scale(2, dots.Data)
	own, ones := make([]float32, x.Rows), slices.Repeat([]float32{1}, x.Cols)
	linalg.EachRow(x, func(i int, row []float32) { own[i] = float32(linalg.Dot64(row, ones)) })
	if linalg.FirstNonFinite(dots) >= 0 {
		return span.Products{}, pca.ErrTooLarge
	}
	return span.Products{Dots: dots, Squared: own}, nil
}

func (k Kernel) distances(p span.Products) algos.Matrix {
	out := p.Dots.Clone()
	linalg.EachRow(out, func(i int, row []float32) {
		for j, dot := range row {
			row[j] = max(0, p.Squared[i]+k.Own[j]-2*dot)
		}
	})
	return out
}

func (k Kernel) values(p span.Products) algos.Matrix {
	if k.Kind == Linear || k.Kind == Chi2 {
		return p.Dots.Clone()
	}
	out := k.distances(p)
	linalg.EachRow(out, func(_ int, row []float32) {
		for j, distance := range row {
			row[j] = float32(math.Exp(-min(float64(distance)/k.Delta, 40))) // the bound keeps products clear of subnormals
		}
	})
	return out
}

// Against returns the kernel's value for every row and anchor.
func (k Kernel) Against(ctx context.Context, rows algos.Rows) (algos.Matrix, error) {
	if err := span.CheckWidth(rows.X, k.Anchors.X.Cols); err != nil {
		return algos.Matrix{}, err
	}
	products, err := k.products(ctx, rows)
	if err != nil {
		return algos.Matrix{}, err
	}
	return k.values(products), ctx.Err()
}

func (k Kernel) products(ctx context.Context, rows algos.Rows) (span.Products, error) {
	if !k.isChi2() {
		return k.Anchors.Products(ctx, rows)
	}
	return algos.SharedStage(ctx, rows, "χ² projection", k.Anchors.ID, func() (span.Products, error) {
		if hasNegative(rows.X) {
			return span.Products{}, errSigned
		}
		return chi2Products(ctx, rows.X, k.Anchors.X, false)
	})
}

// Centre returns HKH, where H takes away the mean over the training rows.
func Centre(k algos.Matrix) linalg.Matrix64 {
	out := linalg.Convert[float64](k)
	for range 2 {
		out = linalg.Transpose(linalg.Centred(out, linalg.ColumnMeans(out)))
	}
	return out
}

// UnitTrace scales k so that its diagonal has mean 1, and returns the factor.
func UnitTrace(k algos.Matrix) float32 {
	factor := float32(float64(k.Rows) / linalg.Trace(k))
	linalg.Scale(factor, k.Data)
	return factor
}
