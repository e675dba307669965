// Package nfst implements the kernel null Foley–Sammon transform: the directions
// along which all training images of an identity fall on one point.
package nfst

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

// Method declares nfst.
func Method() algos.Method {
	return algos.Method{
		Name: "nfst", Title: "Discriminative null space",
		Summary:  "Projects on the kernel directions that have no scatter within any training identity.",
		Citation: "Zhang, Xiang, Gong, CVPR 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Tune:      []algos.Tunable{{Param: "kernel"}, kernels.TuneWidth()},
		Params:    kernels.Params(kernels.Gaussian, 1), Memory: kernels.Memory(80), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("null space", 0, 0)
	basis, err := span.Principal(kernels.Centre(fitted.K))
	if err != nil {
		return nil, algos.Failed, err
	}
	space, err := findNullSpace(basis, pairs.Groups(fitted.Labels))
	if err != nil {
		return nil, algos.Failed, err
	}
	if !space.exact {
		observer.Note("The kernel's rank is too low for a full null space, so the directions of least within-identity scatter stand in.")
	}
	return &models.Kernel{Kernel: fitted.Kernel, A: space.a}, algos.Solved, nil
}

type nullSpace struct {
	a     algos.Matrix
	exact bool
}

// findNullSpace takes K̄ = U·diag(e)·Uᵀ, and returns C − 1 orthonormal directions.
// The rows of U have total scatter I, so the eigenvalues of their within scatter
// are shares of the total: zero in the null space, and a fair order outside it.
func findNullSpace(basis linalg.Eigen, identities [][]int) (nullSpace, error) {
	within, err := linalg.EigenSym(linalg.ColumnGram(pairs.Deviations(basis.Vectors, identities)))
	if err != nil {
		return nullSpace{}, err
	}
	rank := len(basis.Values)
	first := max(0, rank-(len(identities)-1))
	v := linalg.Columns(within.Vectors, first, rank)
	overRoots := func(m linalg.Matrix64) {
		linalg.EachRow(m, func(i int, row []float64) { linalg.Scale(1/math.Sqrt(basis.Values[i]), row) })
	}
	overRoots(v) // now in the orthonormal basis U·e^−½ of the kernel's space
	factor, err := linalg.NewCholesky(linalg.ColumnGram(v))
	if err != nil {
		return nullSpace{}, err
	}
	v = linalg.Transpose(factor.SolveLower(linalg.Transpose(v)))
	overRoots(v)
	return nullSpace{linalg.Convert[float32](linalg.Mul(basis.Vectors, v)), within.Values[first] < 1e-8}, nil
}
