package algos

import (
	"context"
	"errors"
	"fmt"

	"ranklab/internal/parallel"
)

// The lab uses a model through the functions of this file, which hold what the
// model returns to the contract.

// ErrNoTextEncoder reports a model that cannot encode text.
var ErrNoTextEncoder = errors.New("the model has no text encoder: its method offers none, or it was stored by ranklab 1.0 and must be trained again (--fresh)")

// Encode returns the encoding of gallery rows.
func Encode(ctx context.Context, model Model, rows Rows) (_ Encoding, err error) {
	defer parallel.Watch(ctx)(&err)
	encoding, err := model.Encode(ctx, rows)
	if err != nil {
		return Encoding{}, err
	}
	return encoding, model.Distance().accepts(encoding, rows.X.Rows)
}

// EncodeQueries returns the encoding of queries, which is that of Encode unless
// the model is a QueryEncoder.
func EncodeQueries(ctx context.Context, model Model, rows Rows) (_ Encoding, err error) {
	defer parallel.Watch(ctx)(&err)
	encoder, ok := model.(QueryEncoder)
	if !ok {
		return Encode(ctx, model, rows)
	}
	encoding, err := encoder.EncodeQueries(ctx, rows)
	if err != nil {
		return Encoding{}, err
	}
	return encoding, model.Distance().accepts(encoding, rows.X.Rows)
}

// EncodeText returns the encoding of texts, as queries or as a gallery, or
// ErrNoTextEncoder.
func EncodeText(ctx context.Context, model Model, text Sparse) (_ Encoding, err error) {
	defer parallel.Watch(ctx)(&err)
	encoder, ok := model.(TextEncoder)
	if !ok {
		return Encoding{}, ErrNoTextEncoder
	}
	encoding, err := encoder.EncodeText(ctx, text)
	if err != nil {
		return Encoding{}, err
	}
	return encoding, model.Distance().accepts(encoding, text.Rows)
}

// Compare prepares the comparison of encoded queries with an encoded gallery, by
// the model's distance, whichever kind it is.
func Compare(ctx context.Context, model Model, queries, gallery Encoding) (_ Scorer, err error) {
	defer parallel.Watch(ctx)(&err)
	distance := model.Distance()
	if distance.Kind == Own {
		comparer, ok := model.(Comparer)
		if !ok {
			return nil, errors.New("the model's distance is its own, but it has no Compare method")
		}
		return comparer.Compare(ctx, queries, gallery)
	}
	if queries.Codes.Bits != gallery.Codes.Bits || queries.Vectors.Cols != gallery.Vectors.Cols {
		return nil, fmt.Errorf("the model returned %s for the queries and %s for the gallery, and they need one length", queries.describe(), gallery.describe())
	}
	if err := distance.accepts(queries, queries.Len()); err != nil {
		return nil, err
	}
	return distance.Scorer(queries, gallery), nil
}

// accepts reports why the distance cannot take e as the encoding of so many rows.
func (d Distance) accepts(e Encoding, rows int) error {
	codes := e.Codes.Rows == rows && e.Codes.Bits > 0 && len(e.Codes.Words) == rows*((e.Codes.Bits+63)/64)
	width := e.Vectors.Cols
	vectors := e.Vectors.Rows == rows && width > 0 && len(e.Vectors.Data) == rows*width
	whole, needed := vectors, "a vector"
	switch d.Kind {
	case Euclidean, Cosine, Quadratic, "":
	case Hamming:
		whole, needed = codes, "a code"
	case Own:
		whole, needed = codes || vectors, "a code or a vector"
	default:
		return d.unknown()
	}
	fits := func(m Matrix) bool { return m.Rows == 0 || m.Rows == width && m.Cols == width }
	switch {
	case e.Len() != rows || rows > 0 && !whole:
		return fmt.Errorf("the model returned %s for %d rows, and its %s distance needs %s for each", e.describe(), rows, d.Kind, needed)
	case d.Kind == Quadratic && rows > 0 && (d.M.Rows+d.B.Rows == 0 || !fits(d.M) || !fits(d.B)):
		return fmt.Errorf("the model's quadratic distance has M of %d×%d and B of %d×%d, and its vectors need one or both of %d×%[5]d",
			d.M.Rows, d.M.Cols, d.B.Rows, d.B.Cols, width)
	}
	return nil
}

func (d Distance) unknown() error {
	return fmt.Errorf("the model's distance is %q, which is none of %s, %s, %s, %s and %s", d.Kind, Hamming, Euclidean, Cosine, Quadratic, Own)
}

func (e Encoding) describe() string {
	switch {
	case e.Codes.Rows > 0:
		return fmt.Sprintf("%d codes of %d bits", e.Codes.Rows, e.Codes.Bits)
	case e.Vectors.Rows > 0:
		return fmt.Sprintf("%d vectors of %d values", e.Vectors.Rows, e.Vectors.Cols)
	}
	return "nothing"
}
