// Package prepare fits, on training rows alone, what is done to features and
// tags before a method sees them.
package prepare

import (
	"math"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Transform turns raw feature rows into what a method sees. It is stored with
// models, so its fields keep their names.
type Transform struct {
	Cols  int
	Steps []Step
}

// Step acts on columns [From, To) of a row: it subtracts Mean, multiplies by
// Scale, and if Unit is set scales them to unit length. Either slice may be nil.
type Step struct {
	From, To    int
	Mean, Scale []float32
	Unit        bool
}

func (s Step) apply(row []float32) {
	part := row[s.From:s.To]
	if s.Mean != nil {
		linalg.Axpy(-1, s.Mean, part)
	}
	if s.Scale != nil {
		linalg.MulElements(s.Scale, part)
	}
	if s.Unit {
		linalg.Normalize(part)
	}
}

// Apply returns the listed rows of x, transformed.
func (t Transform) Apply(x data.Matrix, rows []int) data.Matrix {
	out := linalg.New[float32](len(rows), x.Cols)
	linalg.EachRow(out, func(i int, row []float32) { t.fill(row, x.Row(rows[i])) })
	return out
}

func (t Transform) fill(row, raw []float32) {
	copy(row, raw)
	for _, step := range t.Steps {
		step.apply(row)
	}
}

// Fit returns the transform of x, from its training rows. In order, it
//   - centres and normalises the blocks that ask for it;
//   - with standardise, gives each column zero mean and unit deviation;
//   - if there are several descriptors, centres each and scales it to unit mean
//     length, so that none outweighs another;
//   - after either of those two, scales rows to unit length.
func Fit(x data.Matrix, blocks []data.Block, train []int, standardise bool) Transform {
	f := fitter{Transform{Cols: x.Cols}, x, train}
	standardise = standardise && len(train) > 0
	var means []float32
	for _, block := range blocks {
		if block.Normalize {
			if means == nil {
				means, _ = f.moments()
			}
			f.Steps = append(f.Steps, Step{From: block.From, To: block.To, Mean: means[block.From:block.To], Unit: true})
		}
	}
	if standardise {
		means, inverseDeviations := f.moments()
		f.Steps = append(f.Steps, Step{To: x.Cols, Mean: means, Scale: inverseDeviations})
	}
	joined := descriptors(blocks)
	if len(joined) > 1 && len(train) > 0 {
		f.balance(joined)
	}
	if standardise || len(joined) > 1 {
		f.Steps = append(f.Steps, Step{To: x.Cols, Unit: true})
	}
	return f.Transform
}

// LeavesAlone reports whether Fit, without standardising, changes nothing in rows of these blocks.
func LeavesAlone(blocks []data.Block) bool {
	return len(descriptors(blocks)) <= 1 && !slices.ContainsFunc(blocks, func(b data.Block) bool { return b.Normalize })
}

// Centring returns the transform that only subtracts the mean of those rows of x.
func Centring(x data.Matrix, rows []int) Transform {
	f := fitter{Transform{Cols: x.Cols}, x, rows}
	means, _ := f.moments()
	f.Steps = []Step{{To: x.Cols, Mean: means}}
	return f.Transform
}

// descriptors merges neighbouring blocks of one name.
func descriptors(blocks []data.Block) (merged []data.Block) {
	for _, block := range blocks {
		if last := len(merged) - 1; last >= 0 && merged[last].Name == block.Name {
			merged[last].To = block.To
		} else {
			merged = append(merged, block)
		}
	}
	return merged
}

// fitter measures the training rows as the steps so far leave them.
type fitter struct {
	Transform
	x     data.Matrix
	train []int
}

// mean averages n figures over the training rows; add adds one row's to sums.
func (f *fitter) mean(n int, add func(row []float32, sums []float64)) []float64 {
	const chunk = 512
	parts := make([][]float64, (len(f.train)+chunk-1)/chunk)
	parallel.Chunks(len(f.train), chunk, func(from, to int) {
		row, sums := make([]float32, f.x.Cols), make([]float64, n)
		for _, i := range f.train[from:to] {
			f.fill(row, f.x.Row(i))
			add(row, sums)
		}
		parts[from/chunk] = sums
	})
	means := make([]float64, n)
	for _, sums := range parts {
		linalg.Axpy(1/float64(len(f.train)), sums, means)
	}
	return means
}

// moments returns each column's mean, and the inverse of its deviation, which
// is zero for a constant column. Measuring from the first row avoids cancellation.
func (f *fitter) moments() (means, inverseDeviations []float32) {
	cols := f.x.Cols
	origin := make([]float32, cols)
	if len(f.train) > 0 {
		f.fill(origin, f.x.Row(f.train[0]))
	}
	moments := f.mean(2*cols, func(row []float32, sums []float64) {
		first, second, origin := sums[:len(row)], sums[cols:][:len(row)], origin[:len(row)]
		for j, v := range row {
			offset := float64(v - origin[j])
			first[j] += offset
			second[j] += offset * offset
		}
	})
	means, inverseDeviations = make([]float32, cols), make([]float32, cols)
	for j, offset := range moments[:cols] {
		means[j] = float32(float64(origin[j]) + offset)
		if variance := moments[cols+j] - offset*offset; variance > 1e-60 {
			inverseDeviations[j] = float32(1 / math.Sqrt(variance))
		}
	}
	return means, inverseDeviations
}

func (f *fitter) balance(descriptors []data.Block) {
	means, _ := f.moments()
	f.Steps = append(f.Steps, Step{To: f.x.Cols, Mean: means})
	lengths := f.mean(len(descriptors), func(row []float32, sums []float64) {
		for i, block := range descriptors {
			sums[i] += math.Sqrt(linalg.SumSquares(row[block.From:block.To]))
		}
	})
	scale := make([]float32, f.x.Cols)
	for i, block := range descriptors {
		for j := block.From; j < block.To && lengths[i] > 0; j++ {
			scale[j] = float32(1 / lengths[i])
		}
	}
	f.Steps[len(f.Steps)-1].Scale = scale
}
