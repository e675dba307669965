package dhpe

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

const quantisationName = "quantisation"

func plusMethod() algos.Method {
	return algos.Method{
		Name: "dhpe-plus", Title: "DHPE with a dense kernel and a tag embedding",
		Summary:  "Spreads the tag directions that the pictures can predict over all bits, and hashes through a dense kernel on the exemplars.",
		Citation: "ranklab's own, after " + citation,
		Task:     algos.Hashing, Group: algos.GroupDHPE, Origin: algos.Original, Revision: 2,
		Tune:  []algos.Tunable{{Param: "width", Min: 0.1, Max: 2}, {Param: "eta", Min: 0.01, Max: 3}, {Param: "rank", Min: 16, Max: 128}},
		Needs: algos.Needs{Tags: true}, EncodesText: true, TextIsExtension: true,
		Objective: []algos.TermInfo{{Name: quantisationName, Formula: "Σᵢ‖eᵢ‖ − tr(BᵀER)/√l"}},
		Params: append(exemplarParams(),
			algos.Param{Name: "centres", Type: algos.Int, Min: 1, Max: 16384, Log: true, Default: 4096,
				Help: "Centres of the kernel: the canonical views, then random training rows. More are slower and usually better."},
			algos.Param{Name: "width", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 0.5,
				Help: "Width of the Gaussian kernel, as a share of the mean squared distance between centres."},
			algos.Param{Name: "eta", Symbol: "η", Type: algos.Float, Min: 1e-6, Max: 1e6, Log: true, Default: 0.1,
				Help: "Ridge of the hash function."},
			algos.Param{Name: "rank", Type: algos.Int, Min: 1, Max: mostTags, Log: true, Default: 64,
				Help: "Tag directions to keep, those that the features predict best first."},
			algos.Param{Name: "blend", Type: algos.Float, Min: 0, Max: 100, Log: true, Default: 1.0,
				Help: "Weight of the tags predicted from an image, beside its own tags. It mends missing and wrong ones."},
			algos.Param{Name: "samples", Type: algos.Int, Min: 2, Max: 1e9, Log: true, Default: 1 << 17, Added: true,
				Help: "The most training rows, drawn at random, from which the exemplars are found and the kernel's Gram matrix is estimated."},
			algos.Iterations(30)),
		Check: func(shape algos.Shape, p algos.Params) error {
			if err := checkExemplars(p); err != nil {
				return err
			}
			return hashing.CheckBits(p.Int("bits"), hashing.CentredRows(shape.Rows))
		},
		Memory: plusMemory,
		Train:  trainPlus,
	}
}

// plusMemory counts the sample, the views, the centres and their copies, the Gram matrix on its
// way to a factor, a block of the kernel, and the embedding and codes.
func plusMemory(shape algos.Shape, p algos.Params) int64 {
	sampled := min(shape.Rows, p.Int("samples"))
	rows, centres := int64(shape.Rows), int64(min(sampled, p.Int("centres")))
	copied := 4*centres + int64(mostExemplars(sampled, p))
	if sampled < shape.Rows {
		copied += int64(sampled)
	}
	return 4 * (copied*int64(shape.Cols) + centres*(6*centres+2*kernelBlock) + 3*rows*int64(p.Int("bits")+p.Int("rank")))
}

func trainPlus(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	part := newSample(set, p.Int("samples"), observer)
	found, err := findExemplars(ctx, part.Training, p, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	r, err := newRegression(ctx, part, found, p, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	e, err := r.embed(ctx, set, p, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	codes, stop, err := rotate(ctx, set, e, p, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := separateBits(ctx, set, codes, observer); err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("fitting the hash function", 0, 0)
	w, err := r.refined(ctx, set.Rows, codes)
	if err != nil {
		return nil, algos.Failed, err
	}
	group := make([]int, part.X.Rows)
	for g, exemplar := range found.groups {
		for _, i := range exemplar.Members {
			group[i] = g
		}
	}
	unexplained, err := newTargets(found.text, group).unexplained(part.of(codes))
	if err != nil {
		return nil, algos.Failed, err
	}
	learned, err := withText(ctx, set, kernelHash{r.kernel, w}, linalg.Counting(0, set.X.Rows), codes)
	return model{learned, part.inWhole(found.groups), unexplained}, stop, err
}

// rotate returns ER for the semi-orthogonal R that brings the embedding nearest to
// its signs B, found by turns. R has as many columns as there are bits, whatever
// E's rank, so long codes measure the same few directions more finely.
func rotate(ctx context.Context, set algos.Training, e linalg.Matrix, p algos.Params, observer algos.Observer) (linalg.Matrix, algos.Stop, error) {
	bits, total, lengths := p.Int("bits"), p.Int("iterations"), 0.0
	for _, squared := range linalg.SquaredNorms(e) {
		lengths += root(squared)
	}
	quantiser, cross := hashing.NewQuantiser(e, bits), linalg.Gaussian[float32](e.Cols, bits, set.Rand("dhpe-plus rotation"))
	for number := 0; ; number++ {
		observer.Progress("learning codes", number, total)
		rotation, err := linalg.Polar(cross)
		if err == nil {
			cross, err = quantiser.Update(ctx, rotation)
		}
		if err != nil {
			return linalg.Matrix{}, algos.Failed, err
		}
		loss := lengths - linalg.Dot64(rotation.Data, cross.Data)/math.Sqrt(float64(bits))
		it := hashing.Objective(number, total, algos.Term{Name: quantisationName, Value: max(0, loss)})
		err = algos.Report(ctx, observer, quantiser.Describe(it, nil))
		if stop, done := hashing.Ended(it, quantiser.Settled()); done || err != nil {
			return linalg.Mul(e, rotation), stop, err
		}
	}
}
