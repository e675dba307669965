// Package ssm implements the supervised smoothed manifold: the similarity of
// training images of one person spreads over a graph of the training and gallery
// images, and a probe is compared with the gallery through its place in that graph.
package ssm

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/crossview"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/internal/linalg"
)

// usualGallery is the largest gallery that it takes unless samples is raised.
const usualGallery = 3000

func init() { algos.RegisterModel("ssm.1", &model{}) }

// Method declares ssm.
func Method() algos.Method {
	return algos.Method{
		Name: "ssm", Title: "Supervised smoothed manifold",
		Summary:  "Spreads the training labels over a graph of the training and gallery images, built from XQDA's distances.",
		Citation: "Bai, Bai, Tian, CVPR 2017",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Reconstruction, Revision: 1, SeesGallery: true,
		Quadratic: kernels.Quadratic,
		Params: []algos.Param{
			{Name: "alpha", Symbol: "α", Type: algos.Float, Max: 0.9, Log: true, Default: 0.1, Paper: 0.1,
				Help: "How much of a similarity comes from the neighbours' similarities, and not from the labels."},
			{Name: "mu", Symbol: "μ", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 0.25, Help: "Width of the affinities, in local scales."},
			{Name: "neighbours", Type: algos.Int, Min: 1, Max: 1000, Log: true, Default: 10, Help: "Nearest images whose mean distance is an image's local scale."},
			crossview.RidgeParam(1), kernels.Samples(),
		},
		Tune: []algos.Tunable{{Param: "alpha", Min: 0.01, Max: 0.5}, {Param: "mu", Min: 0.05, Max: 1}, {Param: "ridge", Min: 0.05, Max: 20}},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			vertices := 2 * int64(kernels.Size(shape, params)) // if the gallery is about as large
			return crossview.Memory(shape, params) + 32*vertices*vertices
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	base, z, err := crossview.Base(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	chosen := kernels.Sample(set, params, observer)
	return &model{Base: base, Training: linalg.Gather(z, chosen), Labels: linalg.Pick(set.Labels, chosen),
		LargestGallery: max(usualGallery, params.Int("samples")), Alpha: params.Float("alpha"), Mu: params.Float("mu"), Neighbours: params.Int("neighbours")}, algos.Solved, nil
}

// model encodes as XQDA does. The graph is built once the gallery is known.
type model struct {
	Base                       *models.Linear
	Training                   algos.Matrix // encoded
	Labels                     []int
	Alpha, Mu                  float64
	Neighbours, LargestGallery int
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return m.Base.Encode(ctx, rows)
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

// Compare scores −p·Q·P_jᵀ, where p is the probe's row of transitions.
func (m *model) Compare(ctx context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	if gallery.Len() > m.LargestGallery {
		return nil, fmt.Errorf("ssm: %w", &algos.LimitError{Param: "the gallery's size", Value: gallery.Len(), Limit: m.LargestGallery,
			Reason: "samples, which you can raise: its graph takes time as the cube of its size"})
	}
	vertices := algos.Encoding{Vectors: linalg.Stack(m.Training, gallery.Vectors)}
	p, scales := m.transitions(m.Base.Metric.Between(vertices, vertices), nil)
	q, err := smooth(ctx, p, m.Labels, m.Alpha)
	if err != nil {
		return nil, err
	}
	toGallery := linalg.Mul(p.Slice(m.Training.Rows, p.Rows), q)
	base := m.Base.Metric.Scorer(queries, vertices)
	return func(from int, dst algos.Matrix) {
		distances := algos.NewMatrix(dst.Rows, p.Rows)
		base(from, distances)
		probes, _ := m.transitions(distances, scales)
		for at, similarity := range linalg.MulNT(probes, toGallery).Data {
			dst.Data[at] = float32(-similarity)
		}
	}, nil
}
