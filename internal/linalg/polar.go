package linalg

import "math"

// The polar factor A(AᵀA)^(−1/2) loses as many digits as AᵀA's condition number
// has. Above polishedCondition they are won back by iteration, and above
// gramCondition the SVD takes over.
const (
	polishedCondition = 1e3
	gramCondition     = 1e10
)

// Polar returns UVᵀ for the thin SVD UΣVᵀ of a: the nearest matrix with
// orthonormal columns, or rows if a is wide. It is orthonormal at any rank.
func Polar[T Float](a Dense[T]) (Dense[T], error) {
	if len(a.Data) == 0 {
		return a, nil
	}
	if a.Rows < a.Cols {
		tall, err := Polar(Transpose(a))
		return Transpose(tall), err
	}
	factor, err := tallPolar(Convert[float64](a))
	return Convert[T](factor), err
}

// tallPolar rescales a.
func tallPolar(a Matrix64) (Matrix64, error) {
	normalizeExponent(a.Data)
	gram, err := EigenSym(ColumnGram(a))
	if err != nil {
		return Matrix64{}, err
	}
	largest, smallest := gram.Values[0], gram.Values[a.Cols-1]
	if smallest*gramCondition <= largest {
		svd, err := NewSVD(a)
		return MulNT(svd.U, svd.V), err
	}
	for i, v := range gram.Values {
		gram.Values[i] = 1 / math.Sqrt(math.Sqrt(v))
	}
	EachRow(gram.Vectors, func(_ int, row []float64) { MulElements(gram.Values, row) })
	factor := Mul(a, RowGram(gram.Vectors))
	if smallest*polishedCondition < largest {
		factor = polish(factor)
	}
	return factor, nil
}

// polish takes Newton–Schulz steps X ← X − X(XᵀX − I)/2 from a nearly
// orthonormal X. Each squares the defect, so two reach rounding level.
func polish(x Matrix64) Matrix64 {
	for range 2 {
		defect, next := ColumnGram(x), x.Clone()
		AddDiagonal(defect, -1)
		Gemm(Plain, Plain, -0.5, x, defect, 1, next)
		if x = next; SumSquares(defect.Data) < 1e-15 {
			break
		}
	}
	return x
}
