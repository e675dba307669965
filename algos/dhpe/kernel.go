package dhpe

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
	"ranklab/internal/stages"
)

// kernelBlock is how many rows of the kernel are needed at once.
const kernelBlock = 2048

// kernel is the map φ(x)_k = exp(−‖x − c_k‖²/Width) − Mean_k.
type kernel struct {
	Centres views
	Width   float64
	Mean    []float32
}

// newKernel takes the canonical views as centres, thinned evenly or topped up with
// random rows to the given count. Width is a share of their mean squared distance.
func newKernel(ctx context.Context, set algos.Training, found *exemplars, count int, width float64) (kernel, error) {
	rows, isView := make([]int, len(found.groups)), make([]bool, set.X.Rows)
	for g, group := range found.groups {
		rows[g], isView[group.View] = group.View, true
	}
	shuffled := set.Rand("dhpe-plus centres").Perm(set.X.Rows)
	sample := linalg.Gather(set.X, shuffled[:min(len(shuffled), 512)])
	rows = append(spread(rows, count), slices.DeleteFunc(shuffled, func(i int) bool { return isView[i] })...)
	k := kernel{Centres: newViews(set.X, rows[:count]), Mean: make([]float32, count)}
	centres := k.Centres.X
	variance := linalg.SumSquares(linalg.Centred(centres, linalg.ColumnMeans(centres)).Data) / float64(count)
	if k.Width = 2 * variance * width; k.Width == 0 { // the centres coincide
		k.Width = width
	}
	phi, err := k.apply(ctx, sample)
	k.Mean = linalg.ColumnMeans(phi)
	return k, err
}

func (k kernel) apply(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	phi := linalg.New[float32](x.Rows, k.Centres.X.Rows)
	return phi, k.fill(ctx, phi, x)
}

func (k kernel) fill(ctx context.Context, phi, x linalg.Matrix) error {
	norms := linalg.SquaredNorms(k.Centres.X)
	return parallel.Blocks(ctx, x.Rows, 512, func(from, to int) {
		linalg.Gemm(linalg.Plain, linalg.Transposed, 2, x.Slice(from, to), k.Centres.X, 0, phi.Slice(from, to))
		for i := from; i < to; i++ {
			kernels.Decay(1/k.Width, linalg.Dot(x.Row(i), x.Row(i)), norms, phi.Row(i))
			linalg.Axpy(-1, k.Mean, phi.Row(i))
		}
	})
}

// eachBlock calls do on φ of each block of rows, in order. Do must not keep it. The first
// blocks, up to half of the cache, are stages: any more would push out the ones that
// the next pass needs first. The rest are computed anew in one buffer.
func (k kernel) eachBlock(ctx context.Context, rows algos.Rows, do func(from int, phi linalg.Matrix)) (err error) {
	name, centres := fmt.Sprint(k.Centres.ID, " ", k.Width, crc32.ChecksumIEEE(linalg.Bytes(k.Mean))), k.Centres.X.Rows
	kept := stages.Room(rows.Stages) / 2 / int64(4*centres)
	var phi, buffer linalg.Matrix
	for from := 0; from < rows.X.Rows && ctx.Err() == nil; from += kernelBlock {
		x := rows.X.Slice(from, min(from+kernelBlock, rows.X.Rows))
		if int64(from+x.Rows) <= kept {
			phi, err = algos.SharedStage(ctx, rows, "dhpe-plus kernel", fmt.Sprint(name, " ", from), func() (linalg.Matrix, error) { return k.apply(ctx, x) })
		} else {
			if buffer.Rows == 0 {
				buffer = linalg.New[float32](x.Rows, centres)
			}
			phi = buffer.Slice(0, x.Rows)
			err = k.fill(ctx, phi, x)
		}
		if err != nil {
			return err
		}
		do(from, phi)
	}
	return ctx.Err()
}

// times returns φ(rows)·W. Progress may be nil.
func (k kernel) times(ctx context.Context, rows algos.Rows, w linalg.Matrix, progress func(done, total int)) (linalg.Matrix, error) {
	product, advance := linalg.New[float32](rows.X.Rows, w.Cols), parallel.Counter(rows.X.Rows, progress)
	return product, k.eachBlock(ctx, rows, func(from int, phi linalg.Matrix) {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, phi, w, 0, product.Slice(from, from+phi.Rows))
		advance(phi.Rows)
	})
}

// kernelHash is the hash function H(x) = [φ(x)W > 0].
type kernelHash struct {
	Kernel kernel
	W      linalg.Matrix
}

func (h kernelHash) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	projections, err := h.project(ctx, rows)
	return algos.Encoding{Codes: algos.Pack(projections)}, err
}

func (h kernelHash) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return h.project(ctx, algos.Rows{X: x})
}

func (h kernelHash) project(ctx context.Context, rows algos.Rows) (linalg.Matrix, error) {
	if err := hashing.CheckRows(rows.X, h.Kernel.Centres.X.Cols); err != nil {
		return linalg.Matrix{}, err
	}
	return h.Kernel.times(ctx, rows, h.W, nil)
}

func (kernelHash) Distance() algos.Distance { return hashing.Hamming() }

// regression is ridge regression from the kernel Φ of the training rows.
type regression struct {
	key     string // of the stage, for the stages that build on it
	kernel  kernel
	factor  linalg.Cholesky // of ΦᵀΦ + ηI, with ΦᵀΦ scaled up from the sample's
	sampled bool
	eta     float32
}

func newRegression(ctx context.Context, set sample, found *exemplars, p algos.Params, observer algos.Observer) (*regression, error) {
	count := hashing.Capped(p, "centres", set.X.Rows, observer)
	key := fmt.Sprint(found.key, " ", set.X.Rows, count, p.Float("width"), p.Float("eta"))
	return algos.SharedStage(ctx, set.Rows, "dhpe-plus regression", key, func() (*regression, error) {
		observer.Progress("computing the kernel", 0, set.X.Rows)
		k, err := newKernel(ctx, set.Training, found, count, p.Float("width"))
		if err != nil {
			return nil, err
		}
		gram, rows, weight := linalg.New[float32](count, count), set.Rows, float32(set.whole)/float32(set.X.Rows)
		if set.rows != nil { // no later pass reads a sample's blocks
			rows.Stages = stages.Scope{}
		}
		err = k.eachBlock(ctx, rows, func(from int, phi linalg.Matrix) {
			linalg.Axpy(weight, linalg.ColumnGram(phi).Data, gram.Data)
			observer.Progress("computing the kernel", from+phi.Rows, set.X.Rows)
		})
		if err != nil {
			return nil, err
		}
		observer.Progress("factoring the kernel", 0, 0)
		factor, err := factorRidge(gram, p.Float("eta"))
		return &regression{key, k, factor, set.rows != nil, float32(p.Float("eta"))}, err
	})
}

// factorRidge factors gram + ηI. A ridge below the rounding errors of the Gram
// matrix would let them through, or leave it indefinite, so it is raised above them.
func factorRidge(gram linalg.Matrix, eta float64) (linalg.Cholesky, error) {
	system := linalg.Convert[float64](gram)
	linalg.AddDiagonal(system, max(eta, 1e-6*math.Sqrt(linalg.SumSquares(system.Data))))
	return linalg.NewCholesky(system)
}

// fit returns W = (ΦᵀΦ + ηI)⁻¹Φᵀ·targets.
func (r *regression) fit(ctx context.Context, rows algos.Rows, targets linalg.Matrix) (linalg.Matrix, error) {
	cross := linalg.New[float32](r.kernel.Centres.X.Rows, targets.Cols)
	err := r.kernel.eachBlock(ctx, rows, func(from int, phi linalg.Matrix) {
		linalg.Gemm(linalg.Transposed, linalg.Plain, 1, phi, targets.Slice(from, from+phi.Rows), 1, cross)
	})
	if err != nil {
		return cross, err
	}
	return linalg.Convert[float32](r.factor.Solve(linalg.Convert[float64](cross))), nil
}

// refined is fit with one step of iterative refinement, which takes one more pass over
// the rows and mends most of the error of a sampled Gram matrix.
func (r *regression) refined(ctx context.Context, rows algos.Rows, targets linalg.Matrix) (linalg.Matrix, error) {
	w, err := r.fit(ctx, rows, targets)
	if err != nil || !r.sampled {
		return w, err
	}
	residual, fitted := linalg.New[float32](w.Rows, w.Cols), 0.0 // Φᵀ(targets − ΦW) − ηW, and ‖ΦW‖²
	linalg.Axpy(-r.eta, w.Data, residual.Data)
	err = r.kernel.eachBlock(ctx, rows, func(from int, phi linalg.Matrix) {
		excess := linalg.Mul(phi, w)
		fitted += linalg.SumSquares(excess.Data)
		linalg.Axpy(-1, targets.Slice(from, from+phi.Rows).Data, excess.Data)
		linalg.Gemm(linalg.Transposed, linalg.Plain, -1, phi, excess, 1, residual)
	})
	if err != nil {
		return w, err
	}
	step := linalg.Convert[float32](r.factor.Solve(linalg.Convert[float64](residual)))
	// A step of over half the fit's length says that the sample is too poor to converge.
	if 4*linalg.Dot64(step.Data, residual.Data) < fitted {
		linalg.Axpy(1, step.Data, w.Data)
	}
	return w, nil
}
