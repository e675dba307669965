package algos

import (
	"context"
	"encoding/gob"

	"ranklab/internal/hamming"
)

// Codes holds packed binary codes, with the fields Rows, Bits and Words and the
// methods Row, Bit and Signs.
type Codes = hamming.Codes

// Pack returns the codes whose bits are [m_ij > 0].
func Pack(m Matrix) Codes { return hamming.Pack(m) }

// Encoding is what a model makes of some rows: Codes if its distance is
// Hamming, either or both if it is Own, and Vectors otherwise.
type Encoding struct {
	Codes   Codes
	Vectors Matrix
}

// Len returns the number of rows encoded.
func (e Encoding) Len() int { return max(e.Codes.Rows, e.Vectors.Rows) }

// Model is a trained method. It is immutable and safe for concurrent use.
type Model interface {
	// Encode maps rows to codes or vectors. A row gives the same alone as in any
	// batch. The result may share storage with the rows or a stage: do not modify it.
	Encode(ctx context.Context, rows Rows) (Encoding, error)
	// Distance says how encodings are compared.
	Distance() Distance
}

// Comparer is a Model whose distance is of the kind Own.
type Comparer interface {
	// Compare prepares the distances from queries to a whole gallery. Work that can
	// fail or takes long belongs here, since a Scorer does neither. A query's
	// distances must not depend on the other queries, nor one item's on the other
	// items unless the method declares SeesGallery.
	Compare(ctx context.Context, queries, gallery Encoding) (Scorer, error)
}

// QueryEncoder is a Model that encodes queries otherwise than its gallery.
type QueryEncoder interface {
	EncodeQueries(ctx context.Context, rows Rows) (Encoding, error)
}

// TextEncoder is a Model that can put text where it puts images.
type TextEncoder interface {
	// EncodeText takes rows like those of Training.Tags. Its result must serve both
	// as queries and as a gallery.
	EncodeText(ctx context.Context, text Sparse) (Encoding, error)
}

// CodeLearner is a hashing Model whose training gave codes to training rows
// directly, rather than through its hash function.
type CodeLearner interface {
	// LearnedCodes returns those rows' indices in the training set, and their codes.
	LearnedCodes() (rows []int, codes Codes)
}

// Exemplar is a group of training rows that share a view and a topic.
type Exemplar struct {
	View    int   // the training row of its canonical view
	Members []int // training rows, nearest to the view in text first
	Tags    []int // its representative tags, as columns of Training.Tags
}

// ExemplarModel is a Model that is built on pair-exemplars.
type ExemplarModel interface {
	Exemplars() []Exemplar
	// TagResiduals returns, per tag, the share of its length that the codes leave
	// unexplained: near 1 if it was set aside, and negative if no exemplar has it.
	TagResiduals() []float32
}

// RegisterModel lets a type of model be stored, through encoding/gob, so its
// state must lie in exported fields. The name is written into stored files, so
// it and the fields' names must never change. Call it from an init function.
func RegisterModel(name string, prototype Model) { gob.RegisterName(name, prototype) }
