package insight

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/internal/linalg"
)

// Bits says how well binary codes use their length.
type Bits struct {
	// Ones holds, per bit, the share of codes in which it is set.
	Ones []float64
	// Correlation holds Pearson's r of each two bits; a constant bit has 0 throughout.
	Correlation algos.Matrix
	// Mean and Largest are of |r| between different bits.
	Mean, Largest float64
	// Distinct counts the different codes.
	Distinct int
}

// BitsOf measures a set of codes.
func BitsOf(ctx context.Context, codes algos.Codes) (Bits, error) {
	const block = 4096
	n, length, width := float64(codes.Rows), codes.Bits, (codes.Bits+63)/64
	means, products, seen := make([]float64, length), linalg.New[float64](length, length), map[string]bool{}
	for from := 0; from < codes.Rows && ctx.Err() == nil; from += block {
		to := min(from+block, codes.Rows)
		signs := algos.Codes{Rows: to - from, Bits: length, Words: codes.Words[from*width : to*width]}.Signs()
		linalg.Axpy(1/n, linalg.Convert[float64](linalg.ColumnGram(signs)).Data, products.Data)
		for i := range signs.Rows {
			seen[string(linalg.Bytes(codes.Row(from+i)))] = true
			for j, sign := range signs.Row(i) {
				means[j] += float64(sign)
			}
		}
	}
	linalg.Scale(1/n, means)
	b := Bits{Correlation: algos.NewMatrix(length, length), Distinct: len(seen)}
	for i, a := range means {
		b.Ones = append(b.Ones, (a+1)/2)
		for j, other := range means {
			variances := (1 - a*a) * (1 - other*other)
			if variances < 1e-12 {
				continue
			}
			r := (products.At(i, j) - a*other) / math.Sqrt(variances)
			if b.Correlation.Set(i, j, float32(r)); i != j {
				b.Mean, b.Largest = b.Mean+math.Abs(r)/float64(length*(length-1)), max(b.Largest, math.Abs(r))
			}
		}
	}
	return b, ctx.Err()
}

// Hamming counts the pairs of a query and a gallery item at each distance, from 0
// to the code length.
type Hamming struct {
	Matches, Others []float64
	Queries         int // that were counted
}

// HammingOf counts the pairs that a split's evaluation ranked.
func HammingOf(ctx context.Context, t *experiments.Trained) (Hamming, error) {
	levels, queries := t.GalleryEncoding.Codes.Bits+1, answers.Sample(t)
	h := Hamming{make([]float64, levels), make([]float64, levels), len(queries)}
	for _, query := range queries {
		if err := ctx.Err(); err != nil {
			return h, err
		}
		for _, match := range t.Ranking(query) {
			if match.Relevant {
				h.Matches[int(match.Distance)]++
			} else {
				h.Others[int(match.Distance)]++
			}
		}
	}
	return h, nil
}

// MeanDistance returns the mean of counts by distance, or 0 if there are none.
func MeanDistance(counts []float64) float64 {
	var sum, total float64
	for distance, count := range counts {
		sum, total = sum+float64(distance)*count, total+count
	}
	return sum / max(total, 1)
}

// Nearer returns the chance that a match is nearer than a non-match, a tie counting half.
func (h Hamming) Nearer() float64 {
	var wins, matches, others float64
	for distance, count := range h.Others {
		wins += count * (matches + h.Matches[distance]/2)
		matches, others = matches+h.Matches[distance], others+count
	}
	return wins / max(matches*others, 1)
}
