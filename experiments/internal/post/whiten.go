package post

import (
	"errors"
	"math"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

var whiten = Entry{
	Name: "whiten", Summary: "PCA whitening, fitted on the training rows.", Citation: "Jégou and Chum, ECCV 2012",
	Params: []algos.Param{
		{Name: "power", Type: algos.Float, Max: 1, Default: 0.5, Help: "Each direction is divided by its variance to this power; 0.25 is gentler."},
		{Name: "dimensions", Type: algos.Int, Min: 1, Max: 1e5, Log: true, Default: algos.Auto,
			Help: "The most directions to keep; auto keeps all in which the training rows vary."},
	},
	fit: fitWhitening,
}

// fitWhitening gives y_j = (x − μ)·P_j/λ_j^power, for the eigenpairs (λ_j, P_j) of the
// training rows' covariance. It drops those with λ_j < 10⁻⁶λ₁.
func fitWhitening(x algos.Matrix, p algos.Params) (Projection, error) {
	if x.Rows < 2 {
		return Projection{}, errors.New("it is fitted on training rows, and needs two or more: --train-data names a set to fit it on")
	}
	mean := linalg.ColumnMeans(x)
	centred := linalg.Convert[float64](linalg.Centred(x, mean))
	// With fewer rows than columns, XXᵀ is the smaller matrix. It has the eigenvalues
	// s of XᵀX, and its eigenvector u gives the direction Xᵀu/√s.
	wide, gram := x.Rows < x.Cols, linalg.ColumnGram[float64]
	if wide {
		gram = linalg.RowGram[float64]
	}
	most := min(x.Rows, x.Cols)
	if !p.IsAuto("dimensions") {
		most = min(most, p.Int("dimensions"))
	}
	eigen, err := linalg.EigenTop(gram(centred), most)
	if err != nil {
		return Projection{}, err
	}
	var scales []float64
	for _, s := range eigen.Values {
		variance := s / float64(x.Rows)
		if s < 1e-6*eigen.Values[0] || variance < 1e-14 { // the latter is rounding error in unit-length rows
			break
		}
		scale := math.Pow(variance, -p.Float("power"))
		if wide {
			scale /= math.Sqrt(s)
		}
		scales = append(scales, scale)
	}
	if len(scales) == 0 {
		return Projection{}, errors.New("the training rows all point the same way")
	}
	axes := linalg.Columns(eigen.Vectors, 0, len(scales))
	if wide {
		axes = linalg.MulTN(centred, axes)
	}
	linalg.EachRow(axes, func(_ int, row []float64) { linalg.MulElements(scales, row) })
	return Projection{mean, linalg.Convert[float32](axes)}, nil
}
