// Package mirror implements the mirror representation with kernel marginal Fisher
// analysis. Each camera gets its own projection, and a penalty ties them. That
// comes to giving a sample φ the features [φ, ±tφ], signed by its camera, so only
// the kernel changes: k′(x, y) = k(x, y)·(1 ± t²).
package mirror

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/fisher"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

const usualFreedom = 0.4

var dimensions = models.Dimensions(100)

func init() { algos.RegisterModel("mirror.1", &model{}) }

// Method declares mirror-kmfa.
func Method() algos.Method {
	return algos.Method{
		Name: "mirror-kmfa", Title: "Mirror representation with kernel marginal Fisher analysis",
		Summary:  "Kernel MFA in which each camera has a projection of its own, tied to the others.",
		Citation: "Chen, Zheng, Lai, IJCAI 2015",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params: slices.Concat([]algos.Param{{Name: "t", Type: algos.Float, Max: 1, Default: algos.Auto,
			Help: "How far the cameras' projections may differ; above 0, matches are taken to come from another camera. Auto is 0.4 with two cameras, and otherwise 0."}},
			fisher.MarginalParams(10, 30), []algos.Param{dimensions.Param()}, kernels.Params(kernels.Gaussian, 2)),
		Tune:  []algos.Tunable{{Param: "t", Max: 0.7}, {Param: "beta", Min: 1e-4, Max: 0.5}, kernels.TuneWidth()},
		Check: dimensions.CheckKernel, Memory: kernels.Memory(112), Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	fitted, err := kernels.Train(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	m, auto := &model{Kernel: fitted.Kernel}, 0.0
	if set.Cameras != nil {
		m.Cameras = linalg.Pick(set.Cameras, fitted.Rows)
	}
	if len(m.known()) == 2 {
		auto = usualFreedom
	}
	m.T = params.Resolve("t", auto, observer)
	observer.Progress("scatter", 0, 0)
	margins := fisher.FindMargins(fitted.K, fitted.Labels, params, observer)
	m.mirror(fitted.K, m.Cameras)
	// With K′ = U·diag(e)·Uᵀ, the training rows have the coordinates U·e^½ in the
	// kernel's space, and any row has k′(x)·U·e^−½.
	eigen, err := span.Principal(linalg.Convert[float64](fitted.K))
	if err != nil {
		return nil, algos.Failed, err
	}
	r := dimensions.Within(min(len(eigen.Values), fitted.K.Rows-1), params, observer)
	v, err := margins.Solve(span.Scaled(eigen, 0.5), params.Float("beta"), r)
	if err != nil {
		return nil, algos.Failed, err
	}
	m.A = linalg.Mul(span.Scaled(eigen, -0.5), v)
	return m, algos.Solved, nil
}

// model encodes a row as k′(x)·A.
type model struct {
	Kernel  kernels.Kernel
	Cameras []int // of the kernel's rows; nil if unknown
	T       float64
	A       algos.Matrix
}

func (m *model) known() []int { return slices.Compact(slices.Sorted(slices.Values(m.Cameras))) }

// mirror multiplies k by 1 + t²c. Among n cameras, c is 1 for the same one and
// −1/(n − 1) for another. It is 0 for a row whose camera training did not see.
func (m *model) mirror(k algos.Matrix, cameras []int) {
	known := m.known()
	if cameras == nil || len(known) < 2 {
		return
	}
	same, other := float32(1+m.T*m.T), float32(1-m.T*m.T/float64(len(known)-1))
	linalg.EachRow(k, func(i int, row []float32) {
		if !slices.Contains(known, cameras[i]) {
			return
		}
		for j, camera := range m.Cameras {
			if camera == cameras[i] {
				row[j] *= same
			} else {
				row[j] *= other
			}
		}
	})
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	k, err := m.Kernel.Against(ctx, rows)
	if err != nil {
		return algos.Encoding{}, err
	}
	m.mirror(k, rows.Cameras)
	return algos.Encoding{Vectors: linalg.Mul(k, m.A)}, nil
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Euclidean} }
