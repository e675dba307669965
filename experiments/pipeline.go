package experiments

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"

	"ranklab/algos"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/prepare"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/parallel"
)

// Pipeline is a trained model together with the scaling, the vocabulary and the
// post-processing that its split fitted, so that it takes raw feature rows. It
// leaves out re-ranking, which needs all the queries at once.
type Pipeline struct {
	transform  prepare.Transform
	model      algos.Model
	vocabulary prepare.Vocabulary // empty unless the model encodes text
	steps      post.Chain
}

// Model returns the method's own model, which expects scaled rows.
func (p *Pipeline) Model() algos.Model { return p.model }

// Encode maps raw feature rows to codes or vectors. Cameras may be nil unless
// the method needs them.
func (p *Pipeline) Encode(ctx context.Context, x algos.Matrix, cameras []int) (algos.Encoding, error) {
	return p.encode(ctx, algos.Encode, x, cameras)
}

// EncodeQueries is Encode for queries, which some models encode otherwise.
func (p *Pipeline) EncodeQueries(ctx context.Context, x algos.Matrix, cameras []int) (algos.Encoding, error) {
	return p.encode(ctx, algos.EncodeQueries, x, cameras)
}

type encoder func(context.Context, algos.Model, algos.Rows) (algos.Encoding, error)

func (p *Pipeline) encode(ctx context.Context, encode encoder, x algos.Matrix, cameras []int) (encoding algos.Encoding, err error) {
	defer guard(&err)
	defer parallel.Watch(ctx)(&err)
	if x.Cols != p.transform.Cols {
		return encoding, fmt.Errorf("the rows have %d features, and the model was trained on %d", x.Cols, p.transform.Cols)
	}
	if row := linalg.FirstNonFinite(x); row >= 0 {
		return encoding, fmt.Errorf("row %d holds NaN or an infinite value", row+1)
	}
	some := func(rows []int) (algos.Encoding, error) {
		return encode(ctx, p.model, algos.Rows{X: p.transform.Apply(x, rows), Cameras: protocol.Pick(cameras, rows)})
	}
	if size := blockRows(x.Rows, x.Cols); size < x.Rows {
		encoding, err = encodeInBlocks(linalg.Counting(0, x.Rows), size, algos.Discard, some)
	} else {
		encoding, err = encode(ctx, p.model, algos.Rows{X: p.transform.Apply(x, linalg.Counting(0, x.Rows)), Cameras: cameras})
	}
	if err = cmp.Or(mapped.Check(x.Data), err); err != nil {
		return encoding, err
	}
	return p.steps.Encode(encoding), nil
}

// Distance says how encodings are compared: as the model says, or after steps by cosine.
func (p *Pipeline) Distance() algos.Distance { return p.steps.Distance(p.model) }

// Gallery applies the steps that work on a whole encoded collection, such as dba.
func (p *Pipeline) Gallery(ctx context.Context, items algos.Encoding) (_ algos.Encoding, err error) {
	defer parallel.Watch(ctx)(&err)
	return p.steps.Gallery(ctx, items)
}

// Compare is algos.Compare with the steps that work on a search, such as aqe. It
// takes the results of EncodeQueries and of Gallery.
func (p *Pipeline) Compare(ctx context.Context, queries, gallery algos.Encoding) (_ algos.Scorer, err error) {
	defer parallel.Watch(ctx)(&err)
	return p.steps.Compare(ctx, post.Search{Model: p.model, Queries: queries, Gallery: gallery})
}

// SeesGallery reports whether a step makes Compare's distance to one item depend on
// the others. A method says so of itself in algos.Method.
func (p *Pipeline) SeesGallery() bool { return p.steps.SeesGallery() }

const pipelineFormat = 1

// pipelineHeader precedes the model, so that a newer format is told before the
// model's unknown type is met.
type pipelineHeader struct {
	Format     int
	Transform  prepare.Transform
	Vocabulary prepare.Vocabulary
	Steps      post.Chain
}

// Save writes the pipeline for LoadPipeline.
func (p *Pipeline) Save(w io.Writer) error {
	encoder := gob.NewEncoder(w)
	if err := encoder.Encode(pipelineHeader{pipelineFormat, p.transform, p.vocabulary, p.steps}); err != nil {
		return err
	}
	return encoder.Encode(&p.model)
}

// LoadPipeline reads what Save wrote.
func LoadPipeline(r io.Reader) (*Pipeline, error) {
	var header pipelineHeader
	var model algos.Model
	decoder := gob.NewDecoder(r)
	err := decoder.Decode(&header)
	if header.Format > pipelineFormat {
		return nil, &NewerFormatError{"the model", header.Format, pipelineFormat}
	}
	if err == nil {
		err = decoder.Decode(&model)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	return &Pipeline{header.Transform, model, header.Vocabulary, header.Steps}, nil
}
