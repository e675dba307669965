// Package gaussian hashes through a Gaussian kernel with random training rows.
package gaussian

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// The name is that of the first method to store it.
func init() { algos.RegisterModel("sgh", Hash{}) }

// Bases declares the number of bases, with its default.
func Bases(count int) algos.Param {
	return algos.Param{Name: "bases", Symbol: "m", Type: algos.Int, Min: 2, Max: 10000, Log: true, Default: count,
		Help: "Number of random training rows that the kernel compares with."}
}

// Width declares the kernel's width, with its default.
func Width(share float64) algos.Param {
	return algos.Param{Name: "width", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: share,
		Help: "Width of the Gaussian kernel, as a share of the mean squared distance from rows to bases."}
}

// Kernel gives the features exp(−‖x − b‖²/Width) − Offset of a centred row.
type Kernel struct {
	Mean   []float32
	Bases  linalg.Matrix // centred
	Width  float64
	Offset []float32 // nil for zeros
}

// Fit draws m bases, and returns a kernel without an offset and the training rows'
// features. Its width is that share of their mean squared distance to the bases.
func Fit(ctx context.Context, set algos.Training, m int, share float64) (Kernel, linalg.Matrix, error) {
	data, err := pca.Centre(ctx, set.Rows)
	if err != nil {
		return Kernel{}, linalg.Matrix{}, err
	}
	k := Kernel{Mean: data.Mean, Bases: hashing.Subtract(linalg.Gather(set.X, hashing.Sample(set, m)), data.Mean)}
	distances := linalg.New[float32](set.X.Rows, m)
	err = data.EachBlock(ctx, func(from int, block linalg.Matrix) {
		copy(distances.Data[from*m:], linalg.SquaredDistances(block, k.Bases).Data)
	})
	for _, mean := range linalg.ColumnMeans(distances) {
		k.Width += share * float64(mean) / float64(m)
	}
	if err == nil && k.Width == 0 {
		err = pca.ErrNoSpread
	}
	return k, k.Apply(distances), err
}

// Apply turns squared distances to the bases into features, in place.
func (k Kernel) Apply(distances linalg.Matrix) linalg.Matrix {
	linalg.EachRow(distances, func(_ int, row []float32) {
		for j, squared := range row {
			row[j] = float32(math.Exp(-float64(squared) / k.Width))
		}
	})
	return hashing.Subtract(distances, k.Offset)
}

// Whiten returns the factor G of KᵀK + 10⁻⁶I = GGᵀ, and KG⁻ᵀ. In those features,
// finding a bit is an ordinary eigenproblem.
func Whiten(k linalg.Matrix64) (linalg.Cholesky, linalg.Matrix64, error) {
	gram := linalg.ColumnGram(k)
	linalg.AddDiagonal(gram, 1e-6)
	factor, err := linalg.NewCholesky(gram)
	if err != nil {
		return factor, linalg.Matrix64{}, err
	}
	return factor, linalg.MulNT(k, factor.SolveLower(linalg.Identity[float64](k.Cols))), nil
}

// Hash is the hash function [k(x)W > Threshold].
type Hash struct {
	Kernel    Kernel
	W         linalg.Matrix
	Threshold []float32 // nil for zeros
}

// Project implements hashing.Function.
func (h Hash) Project(_ context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return hashing.Centre(x, h.Kernel.Mean, func(x linalg.Matrix) linalg.Matrix {
		return hashing.Subtract(linalg.Mul(h.Kernel.Apply(linalg.SquaredDistances(x, h.Kernel.Bases)), h.W), h.Threshold)
	})
}

// Encode implements algos.Model.
func (h Hash) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, h, rows)
}

// Distance implements algos.Model.
func (Hash) Distance() algos.Distance { return hashing.Hamming() }
