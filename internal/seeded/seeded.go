// Package seeded derives independent random streams from a seed.
package seeded

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Rand returns the stream of one stage of one split. Streams do not affect each
// other, so a stage draws the same numbers whether or not earlier ones ran.
func Rand(seed uint64, split int, stage string) *rand.Rand {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%d/%s", seed, split, stage))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}
