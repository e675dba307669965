// Package olmans implements online local metric adaptation from negative samples.
// No training image shows a test identity, so each probe learns the smallest metric
// that pushes them all away, and adds it to XQDA's.
package olmans

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/crossview"
	"ranklab/algos/internal/models"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

func init() { algos.RegisterModel("olmans.1", &model{}) }

// Method declares ol-mans.
func Method() algos.Method {
	return algos.Method{
		Name: "ol-mans", Title: "Online local metric adaptation from negative samples",
		Summary:  "Adds to XQDA a metric for each probe, which pushes the training images away from it.",
		Citation: "Zhou, Yu, Tang, Wu, ICCV 2017",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Reconstruction, Revision: 1, SeesGallery: true,
		Params: []algos.Param{
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Max: 1000, Log: true, Default: 1,
				Help: "Weight of the probe's own metric, once its largest distance in the gallery is scaled to XQDA's."},
			{Name: "nearest", Type: algos.Int, Min: 1, Max: 10000, Log: true, Default: 1000, Help: "The most training images to push away, nearest first."},
			crossview.RidgeParam(1),
		},
		Tune:   []algos.Tunable{{Param: "lambda", Min: 0.1, Max: 10}, {Param: "ridge", Min: 0.05, Max: 20}},
		Memory: crossview.Memory, Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	base, z, err := crossview.Base(ctx, set, params, observer)
	return &model{Base: base, Negatives: z, Lambda: params.Float("lambda"), Nearest: params.Int("nearest")}, algos.Solved, err
}

// model encodes as XQDA does. All its own work falls at query time.
type model struct {
	Base      *models.Linear
	Negatives algos.Matrix // encoded
	Lambda    float64
	Nearest   int
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return m.Base.Encode(ctx, rows)
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

// Compare learns every probe's metric, and scores D + λ·D_L·max D/max D_L.
func (m *model) Compare(ctx context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	near, err := linalg.Nearest(ctx, queries.Vectors, m.Negatives, min(m.Nearest, m.Negatives.Rows), linalg.NearestOptions{})
	if err != nil {
		return nil, err
	}
	metrics := make([]localMetric, queries.Len())
	err = parallel.Try(ctx, len(metrics), func(i int) error {
		negatives, _ := near.Of(i)
		metrics[i] = m.adapt(queries.Vectors.Row(i), negatives)
		return nil
	})
	global := m.Base.Metric.Scorer(queries, gallery)
	return func(from int, dst algos.Matrix) {
		global(from, dst)
		if dst.Cols == 0 {
			return
		}
		parallel.Each(dst.Rows, func(i int) {
			local := m.distances(metrics[from+i], queries.Vectors.Row(from+i), gallery.Vectors)
			if largest := slices.Max(local); largest > 0 {
				linalg.Axpy(float32(m.Lambda)*max(0, slices.Max(dst.Row(i)))/largest, local, dst.Row(i))
			}
		})
	}, err
}
