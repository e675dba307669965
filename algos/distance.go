package algos

import (
	"math"

	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
)

// DistanceKind names a way to compare encodings.
type DistanceKind string

// The kinds of distance. Smaller ranks first.
const (
	Hamming   DistanceKind = "hamming"
	Euclidean DistanceKind = "euclidean" // ‖a − b‖²
	Cosine    DistanceKind = "cosine"    // 1 − a·b/(‖a‖‖b‖), and 1 if either is zero
	Quadratic DistanceKind = "quadratic" // (a − b)M(a − b)ᵀ + 2·aBbᵀ, which can be negative
	Own       DistanceKind = "own"       // whatever the model's Compare method gives
)

// Distance compares a model's encodings. The zero value is Euclidean.
type Distance struct {
	Kind DistanceKind
	// M and B are the symmetric matrices of a Quadratic distance. One may be
	// left empty, which counts as zero.
	M, B Matrix
}

// Scorer fills dst with the distances from queries [from, from+dst.Rows) to the
// whole gallery, so that a large comparison can go block by block. It is safe
// for concurrent use.
type Scorer func(from int, dst Matrix)

// Precomputed returns the Scorer of a whole matrix of distances, queries × gallery.
func Precomputed(distances Matrix) Scorer {
	return func(from int, dst Matrix) { copy(dst.Data, distances.Slice(from, from+dst.Rows).Data) }
}

// Between returns the distance from every query to every gallery item.
func (d Distance) Between(queries, gallery Encoding) Matrix {
	distances := NewMatrix(queries.Len(), gallery.Len())
	d.Scorer(queries, gallery)(0, distances)
	return distances
}

// Scorer prepares the comparison of queries with a gallery. It panics on an
// unknown kind and on Own: Compare takes any model, and returns an error.
func (d Distance) Scorer(queries, gallery Encoding) Scorer {
	score := d.Tiles(queries, gallery)
	return func(from int, dst Matrix) { score(from, 0, dst) }
}

// TileScorer is a Scorer for a part of the gallery, the items [left, left+dst.Cols).
type TileScorer func(from, left int, dst Matrix)

// Tiles is Scorer for galleries too large to take whole. It gives the same distances.
func (d Distance) Tiles(queries, gallery Encoding) TileScorer {
	switch d.Kind {
	case Hamming:
		return hammingScorer(queries.Codes, gallery.Codes)
	case Cosine:
		q, g := queries.Vectors, gallery.Vectors
		return productScorer(q, g, inverseLengths(q), inverseLengths(g), kernels.CosineDistances)
	case Quadratic:
		return d.quadraticScorer(queries.Vectors, gallery.Vectors)
	case Euclidean, "":
		q, g := queries.Vectors, gallery.Vectors
		return productScorer(q, g, linalg.SquaredNorms(q), linalg.SquaredNorms(g), kernels.SquaredDistances)
	case Own:
		panic("a model's own distance is reached through algos.Compare")
	}
	panic(d.unknown())
}

func hammingScorer(queries, gallery Codes) TileScorer {
	return func(from, left int, dst Matrix) {
		counts := make([]uint16, dst.Cols)
		for i := range dst.Rows {
			query, row := queries.Row(from+i), dst.Row(i)
			kernels.Hamming(query, gallery.Words[left*len(query):], counts)
			for j, count := range counts {
				row[j] = float32(count)
			}
		}
	}
}

// productScorer scores what finish makes of own_i, other and the products q_i·g_j.
func productScorer(q, g Matrix, own, other []float32, finish func(own float32, other, dots []float32)) TileScorer {
	return func(from, left int, dst Matrix) {
		linalg.Gemm(linalg.Plain, linalg.Transposed, 1, q.Slice(from, from+dst.Rows), g.Slice(left, left+dst.Cols), 0, dst)
		linalg.EachRow(dst, func(i int, row []float32) { finish(own[from+i], other[left:], row) })
	}
}

func inverseLengths(m Matrix) []float32 {
	values := linalg.SquaredNorms(m)
	for i, squared := range values {
		if squared > 0 {
			values[i] = float32(1 / math.Sqrt(float64(squared)))
		}
	}
	return values
}

// quadraticScorer expands the distance as aMaᵀ + bMbᵀ − 2·a(M − B)bᵀ.
func (d Distance) quadraticScorer(q, g Matrix) TileScorer {
	cross := NewMatrix(q.Cols, q.Cols)
	linalg.Axpy(1, d.M.Data, cross.Data)
	linalg.Axpy(-1, d.B.Data, cross.Data)
	lengths := func(m Matrix) []float32 {
		values := make([]float32, m.Rows)
		if d.M.Rows > 0 {
			linalg.EachRow(linalg.Mul(m, d.M), func(i int, row []float32) { values[i] = linalg.Dot(row, m.Row(i)) })
		}
		return values
	}
	return productScorer(linalg.Mul(q, cross), g, lengths(q), lengths(g), func(own float32, other, dots []float32) {
		for j, dot := range dots {
			dots[j] = own + other[j] - 2*dot
		}
	})
}
