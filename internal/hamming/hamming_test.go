package hamming

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"ranklab/internal/kernels/kerneltest"
	"ranklab/internal/linalg"
)

func randomCodes(rows, bits int, rng *rand.Rand) Codes {
	codes := New(rows, bits)
	for i := range codes.Words {
		codes.Words[i] = rng.Uint64()
		if (i+1)%codes.width() == 0 {
			codes.Words[i] >>= -bits & 63
		}
	}
	return codes
}

func TestPackKeepsTheSigns(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for bits := 1; bits < 140; bits++ {
			m := linalg.Gaussian[float32](3, bits, rng)
			m.Data[rng.IntN(3*bits)], m.Data[rng.IntN(3*bits)] = 0, float32(math.NaN())
			codes, want := Pack(m), New(3, bits)
			signs := codes.Signs()
			for at, v := range m.Data {
				i, j := at/bits, at%bits
				if v > 0 {
					want.Row(i)[j/64] |= 1 << (j % 64)
				}
				if codes.Bit(i, j) != (v > 0) || (signs.At(i, j) == 1) != (v > 0) {
					t.Fatalf("bit %d of %d is wrong for %v", j, bits, v)
				}
			}
			if !slices.Equal(codes.Words, want.Words) {
				t.Fatalf("%d bits: spare bits are set", bits)
			}
		}
	})
}

func TestDistancesCountDifferingBits(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for _, bits := range []int{1, 48, 64, 65, 128, 192, 256, 300, 448, 512, 576, 1024, 1500} {
			for _, rows := range []int{1, 7, 8, 45, 64} {
				codes, query := randomCodes(rows, bits, rng), randomCodes(1, bits, rng)
				opposite := query.Signs()
				linalg.Scale(-1, opposite.Data)
				copy(codes.Row(0), Pack(opposite).Words)
				got, want := make([]uint16, rows+8), make([]uint16, rows+8)
				for i := range rows {
					for j := range bits {
						if codes.Bit(i, j) != query.Bit(0, j) {
							want[i]++
						}
					}
				}
				if Distances(query.Words, codes, got); !slices.Equal(got, want) {
					t.Fatalf("%d codes of %d bits: got %v, want %v", rows, bits, got, want)
				}
			}
		}
	})
}

func TestNearestMatchesAStableSort(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for _, c := range []struct{ queries, rows, bits, k int }{
			{0, 5, 8, 2}, {2, 5, 8, 0}, {1, 1, 1, 1}, {3, 900, 2, 40}, {3, 100, 64, 100}, {150, 300, 16, 7},
			{5, 5000, 64, 50}, {2, 3000, 130, 1}, {2, 70000, 256, 50}, {1, 9000, 2048, 8000},
		} {
			queries, codes := randomCodes(c.queries, c.bits, rng), randomCodes(c.rows, c.bits, rng)
			wantIndex, wantDistance, all := []int32{}, []uint16{}, make([]uint16, c.rows)
			for q := range c.queries {
				Distances(queries.Row(q), codes, all)
				keys := make([]int64, c.rows)
				for i, d := range all {
					keys[i] = int64(d)<<32 | int64(i)
				}
				slices.Sort(keys)
				for _, key := range keys[:c.k] {
					wantIndex, wantDistance = append(wantIndex, int32(key)), append(wantDistance, uint16(key>>32))
				}
			}
			kerneltest.SameOnAnyThreads(t, func() any {
				index, distance := Nearest(queries, codes, c.k)
				if !slices.Equal(index, wantIndex) || !slices.Equal(distance, wantDistance) {
					t.Errorf("%+v differs from sorting every distance", c)
				}
				return index
			})
		}
	})
}

func BenchmarkNearest(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, bits := range []int{64, 128, 256} {
		codes := randomCodes(1e6, bits, rng)
		for _, count := range []int{1, 1000} {
			queries := randomCodes(count, bits, rng)
			b.Run(fmt.Sprintf("bits=%d/queries=%d", bits, count), func(b *testing.B) {
				for b.Loop() {
					Nearest(queries, codes, 50)
				}
			})
		}
	}
}

func BenchmarkDistances(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, bits := range []int{64, 128, 192, 256, 1024} {
		codes, dst := randomCodes(10000, bits, rng), make([]uint16, 10000)
		b.Run(fmt.Sprint("bits=", bits), func(b *testing.B) {
			b.SetBytes(int64(8 * len(codes.Words)))
			for b.Loop() {
				Distances(codes.Row(0), codes, dst)
			}
		})
	}
}
