package metrics

import (
	"math/rand/v2"
	"testing"

	"ranklab/internal/hamming"
)

// BenchmarkMillionCodes scores 64 queries, to each of which a tenth of the gallery is relevant.
func BenchmarkMillionCodes(b *testing.B) {
	rng, codes := rand.New(rand.NewPCG(1, 2)), hamming.New(1_000_000, 64)
	verdicts := make([]Verdict, codes.Rows)
	for j := range verdicts {
		codes.Words[j], verdicts[j] = rng.Uint64(), Verdict(one(rng.IntN(10) == 0))
	}
	task := Task{Queries: 64, Gallery: codes.Rows, Judge: func(_ int, dst []Verdict) { copy(dst, verdicts) }}
	task.CountBits(codes, codes)
	for b.Loop() {
		if _, err := Score(b.Context(), task, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
