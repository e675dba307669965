// Package stats tests paired differences.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"ranklab/internal/linalg"
	"ranklab/internal/seeded"
)

const (
	// Level is the tests' significance level; intervals cover 1 − Level.
	Level = 0.05
	// ExactLimit is the most pairs whose sign patterns are all counted.
	ExactLimit = 20
	// Draws is how many patterns are sampled for more pairs than that.
	Draws = 100000
	// normalFrom is the number of unequal pairs from which the patterns' sums are taken to be normal.
	normalFrom = 1000
	// Tie is the largest difference of scores that is mere rounding.
	Tie = 1e-12
)

// Interval returns Student's interval for the mean of two or more values.
func Interval(values []float64, confidence float64) (low, high float64) {
	return GroupedInterval(values, slices.Repeat([]float64{1}, len(values)), confidence)
}

// GroupedInterval returns the interval for the mean m of values that come in G
// independent groups, from each group's sum s and size n. The variance of m is
// G/(G − 1) · Σ(s − n·m)² / (Σn)².
func GroupedInterval(sums, sizes []float64, confidence float64) (low, high float64) {
	groups, total := float64(len(sums)), floats.Sum(sizes)
	mean, squares := floats.Sum(sums)/total, 0.0
	for g, sum := range sums {
		squares += (sum - sizes[g]*mean) * (sum - sizes[g]*mean)
	}
	half := distuv.StudentsT{Sigma: 1, Nu: groups - 1}.Quantile((1+confidence)/2) * math.Sqrt(squares*groups/(groups-1)) / total
	return mean - half, mean + half
}

// SignFlip returns the two-sided p-value of the mean of paired differences: the
// share of sign patterns whose sum lies at least as far from zero.
func SignFlip(differences []float64) float64 {
	var observed float64
	for _, d := range differences {
		observed += d
	}
	bar := math.Abs(observed) - Tie
	if len(differences) > ExactLimit { // a tie changes no pattern's sum
		differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	}
	if len(differences) >= normalFrom {
		return max(LeastP(len(differences)), math.Erfc(math.Abs(observed)/floats.Norm(differences, 2)/math.Sqrt2))
	}
	if len(differences) > ExactLimit {
		return sampledSignFlip(differences, bar)
	}
	half := len(differences) / 2
	left, right := signedSums(differences[:half]), signedSums(differences[half:])
	extreme := 0
	for _, a := range left {
		for _, b := range right {
			if math.Abs(a+b) >= bar {
				extreme++
			}
		}
	}
	return float64(extreme) / float64(len(left)*len(right))
}

// signedSums returns the sum of the values under each pattern of signs.
func signedSums(values []float64) []float64 {
	sums := []float64{0}
	for _, v := range values {
		for i := range len(sums) {
			sums = append(sums, sums[i]-v)
			sums[i] += v
		}
	}
	return sums
}

// sampledSignFlip counts the observed pattern too, so that p is never zero.
func sampledSignFlip(differences []float64, bar float64) float64 {
	random, extreme := seeded.Rand(0, len(differences), "sign-flip"), 1
	var tables [][256]float64 // one byte of signs picks the sum of eight differences
	for eight := range slices.Chunk(differences, 8) {
		tables = append(tables, [256]float64(slices.Repeat(signedSums(eight), 256>>len(eight))))
	}
	for range Draws {
		var sum float64
		var signs uint64
		for i := range tables {
			if i%8 == 0 {
				signs = random.Uint64()
			}
			sum += tables[i][byte(signs)]
			signs >>= 8
		}
		if math.Abs(sum) >= bar {
			extreme++
		}
	}
	return float64(extreme) / (Draws + 1)
}

// LeastP returns the smallest p-value that SignFlip can give for so many pairs.
func LeastP(pairs int) float64 {
	if pairs > ExactLimit {
		return 1.0 / (Draws + 1)
	}
	return math.Ldexp(1, 1-pairs)
}

// PairsNeeded returns the fewest pairs with which SignFlip can pass Holm's correction
// for so many comparisons.
func PairsNeeded(comparisons int) int {
	n := 2
	for n <= ExactLimit && LeastP(n)*float64(comparisons) >= Level {
		n++
	}
	return n
}

// Holm returns p-values adjusted by Holm's step-down rule, in the same order.
func Holm(p []float64) []float64 {
	order := linalg.Counting(0, len(p))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}
