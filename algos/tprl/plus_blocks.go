package tprl

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

const (
	// wholeWeight is that of the block for the whole picture, where a stripe's is 1.
	wholeWeight = 2
	// blockRows is how many rows are gathered at a time. Distances of more are not cached.
	blockRows = 2048
)

// cue is one kind of feature, such as LOMO's colour. It makes a block for each of its
// cells and, if it has several, one for them all.
type cue struct {
	Descriptor int
	Cells      []cell
}

// cell is a stripe of a cue, or all of a descriptor that has no stripes.
type cell struct {
	Region  regions.Region
	Mean    []float32
	Anchors algos.Matrix // the training rows that kernels compare with, less Mean
	ID      string       // for the keys of stages
}

// cuesOf cuts the columns of the listed rows, the anchors, into cues and cells.
func cuesOf(set algos.Training, anchors []int, stripes bool) (cues []cue) {
	for d, descriptor := range regions.OrWhole(set.Descriptors, set.X.Cols) {
		kinds := [][]regions.Region{{regions.Whole(descriptor.From, descriptor.To)}}
		if striped := stripesByKind(descriptor); stripes && striped != nil {
			kinds = striped
		}
		for _, kind := range kinds {
			c := cue{Descriptor: d}
			for _, region := range kind {
				x := algos.NewMatrix(len(anchors), region.Width())
				linalg.EachRow(x, func(i int, row []float32) { region.Copy(row, set.X.Row(anchors[i])) })
				mean := linalg.ColumnMeans(x)
				subtract(x, mean)
				c.Cells = append(c.Cells, cell{region, mean, x, fmt.Sprint(region, span.Digest(mean, linalg.SquaredNorms(x)))})
			}
			cues = append(cues, c)
		}
	}
	return cues
}

// stripesByKind returns the stripes of each kind of feature that a descriptor has. A
// region of the whole picture heads its stripes, and has a part for each kind.
func stripesByKind(d regions.Descriptor) (kinds [][]regions.Region) {
	var wholes [][]regions.Range
	var places []int // in kinds, of the parts of the last whole region
	for _, region := range d.Regions {
		if region.Stripe == 0 {
			places = nil
			for _, part := range region.Parts {
				if slices.ContainsFunc(wholes, func(seen []regions.Range) bool { return reflect.DeepEqual(seen, part) }) {
					places = append(places, -1)
					continue
				}
				places, wholes, kinds = append(places, len(kinds)), append(wholes, part), append(kinds, nil)
			}
			continue
		}
		for p, place := range places {
			if place >= 0 {
				kinds[place] = append(kinds[place], regions.Region{Stripe: region.Stripe, Parts: region.Parts[p : p+1], Unit: region.Unit})
			}
		}
	}
	if slices.ContainsFunc(kinds, func(stripes []regions.Region) bool { return stripes == nil }) {
		return nil
	}
	return kinds
}

func subtract(x algos.Matrix, mean []float32) {
	linalg.EachRow(x, func(_ int, row []float32) { linalg.Axpy(-1, mean, row) })
}

func countBlocks(cues []cue) (n int) {
	for _, c := range cues {
		n += len(c.Cells) + min(len(c.Cells)-1, 1)
	}
	return n
}

// blockWeights shares each descriptor's weight among its blocks, in the order of
// eachBlock. They add up to 1.
func blockWeights(cues []cue, descriptors []float64) (weights []float64) {
	total, kinds := 0.0, make([]float64, len(descriptors))
	for _, weight := range descriptors {
		total += weight
	}
	for _, c := range cues {
		kinds[c.Descriptor]++
	}
	for _, c := range cues {
		share := descriptors[c.Descriptor] / total / kinds[c.Descriptor]
		if len(c.Cells) == 1 {
			weights = append(weights, share)
			continue
		}
		share /= float64(len(c.Cells) + wholeWeight)
		weights = append(append(weights, slices.Repeat([]float64{share}, len(c.Cells))...), wholeWeight*share)
	}
	return weights
}

// eachBlock hands over each block's squared distances from some rows to the anchors, given
// those of each cell. They must not be modified.
func eachBlock(ctx context.Context, cues []cue, of func(context.Context, cell) (algos.Matrix, error), do func(block int, distances algos.Matrix) error) error {
	block := 0
	for _, c := range cues {
		var whole algos.Matrix
		for n, cell := range c.Cells {
			distances, err := of(ctx, cell)
			if err == nil {
				err = do(block, distances)
			}
			if block++; err != nil {
				return err
			}
			if n > 0 {
				linalg.Axpy(1, distances.Data, whole.Data)
			} else if len(c.Cells) > 1 {
				whole = distances.Clone()
			}
		}
		if len(c.Cells) > 1 {
			if err := do(block, whole); err != nil {
				return err
			}
			block++
		}
	}
	return ctx.Err()
}

func (c cell) amongAnchors() (algos.Matrix, error) {
	out, lengths := linalg.RowGram(c.Anchors), linalg.SquaredNorms(c.Anchors)
	linalg.EachRow(out, func(i int, row []float32) {
		for j, product := range row {
			row[j] = max(0, lengths[i]+lengths[j]-2*product)
		}
	})
	if linalg.FirstNonFinite(out) >= 0 {
		return out, pca.ErrTooLarge
	}
	return out, nil
}

func (c cell) distances(ctx context.Context, rows algos.Rows) (algos.Matrix, error) {
	if rows.X.Rows > blockRows {
		rows = algos.Rows{X: rows.X}
	}
	return algos.SharedStage(ctx, rows, "block distances", c.ID, func() (algos.Matrix, error) {
		out, height := algos.NewMatrix(rows.X.Rows, c.Anchors.Rows), min(max(1<<22/len(c.Mean), 256), blockRows)
		for from := 0; from < out.Rows && ctx.Err() == nil; from += height {
			x := c.Region.Of(rows.X.Slice(from, min(from+height, out.Rows)))
			subtract(x, c.Mean)
			copy(out.Slice(from, out.Rows).Data, linalg.SquaredDistances(x, c.Anchors).Data)
		}
		if linalg.FirstNonFinite(out) >= 0 {
			return out, pca.ErrTooLarge
		}
		return out, ctx.Err()
	})
}
