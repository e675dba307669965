package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
)

var addFixtures = flag.Bool("add-fixtures", false, "write the current format's fixtures, if they are missing")

var fixtures = map[string]experiments.Spec{
	"codes":   {Method: "itq", Protocol: "landmark", Params: algos.Params{"bits": 12}, Options: algos.Params{"database": "encoded"}},
	"vectors": {Method: "tprl", Params: algos.Params{"K": 8}},
}

func fixturePath(version int, name string) string {
	return filepath.Join("testdata", fmt.Sprintf("format%d-%s.idx", version, name))
}

// Each fixture indexes the generated set, so a row of it must find itself at the
// least distance that its code allows, and mostly its own class nearby.
func TestEveryFormatStillOpens(t *testing.T) {
	path := generated(t)
	d := must(data.Open(t.Context(), path, data.Options{Home: t.TempDir()}))
	for name, spec := range fixtures {
		if _, err := os.Stat(fixturePath(format, name)); err != nil && *addFixtures {
			spec.Data = path
			runner, run := train(t, spec)
			if err := must(Build(t.Context(), runner, run, 0, BuildOptions{Data: path})).Save(fixturePath(format, name)); err != nil {
				t.Fatal(err)
			}
		}
		for version := 1; version <= format; version++ {
			ix, right := must(Open(fixturePath(version, name))), 0
			for row, hits := range must(ix.Search(t.Context(), d.X, SearchOptions{Top: 1})) {
				if hits[0].Label == d.RowLabel(row) {
					right++
				}
			}
			if info := ix.Info(); info.Method != spec.Method || info.Items != d.Len() || right < d.Len()*3/4 { // chance is 1 in 24
				t.Errorf("%s: %d rows find their class in %+v", name, right, info)
			}
		}
	}
}

func readBytes(content []byte) (*Index, error) {
	return read(bytes.NewReader(content), int64(len(content)), "some.idx")
}

func TestEveryFlippedByteAndEveryCutIsReported(t *testing.T) {
	whole := must(os.ReadFile(fixturePath(format, "codes")))
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		_, flipErr := readBytes(flipped)
		_, cutErr := readBytes(whole[:at])
		switch {
		case at < len(magic)-1:
			wantError(t, cutErr, "not a ranklab index")
			wantError(t, flipErr, "not a ranklab index")
		case at >= len(magic)+4:
			wantError(t, cutErr, "some.idx is damaged")
			wantError(t, flipErr, "some.idx is damaged")
		case flipErr == nil || cutErr == nil:
			t.Fatalf("damage at byte %d passes", at)
		}
	}
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	_, err := readBytes(binary.LittleEndian.AppendUint32([]byte(magic), format+1))
	if newer, ok := errors.AsType[*experiments.NewerFormatError](err); !ok || newer.Format != format+1 {
		t.Errorf("got %v", err)
	}
}

// The checksum is mended, so that changes reach what lies behind it.
func FuzzRead(f *testing.F) {
	for name := range fixtures {
		whole := must(os.ReadFile(fixturePath(format, name)))
		f.Add(whole[:len(whole)-checksumSize])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		ix, err := readBytes(binary.LittleEndian.AppendUint32(slices.Clone(content), crc32.Checksum(content, castagnoli)))
		if err != nil {
			return
		}
		if hits, err := ix.Search(t.Context(), algos.NewMatrix(1, 20), SearchOptions{}); err == nil && len(hits[0]) != min(DefaultTop, ix.Info().Items) {
			t.Errorf("got %d hits", len(hits[0]))
		}
	})
}

func BenchmarkTop100(b *testing.B) {
	const items, cols = 250_000, 128
	rng := rand.New(rand.NewPCG(7, 8))
	rows, path := linalg.Gaussian[float32](items, cols, rng), filepath.Join(b.TempDir(), "some.npz")
	if err := data.WriteNPZ(path, map[string]any{"X": rows.Slice(0, 1000), "labels": slices.Repeat([]int{0, 1}, 500)}); err != nil {
		b.Fatal(err)
	}
	for _, method := range []string{"euclidean", "pq"} {
		runner, run := train(b, experiments.Spec{Data: path, Method: method})
		ix := must(Build(b.Context(), runner, run, 0, BuildOptions{}))
		ix.info.Items, ix.items = items, must(ix.pipeline.Encode(b.Context(), rows, nil))
		ix.names = must(newColumn(items, func(int) string { return "" }))
		ix.labels = ix.names
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				must(ix.Search(b.Context(), rows.Slice(0, 1000), SearchOptions{Top: 100}))
			}
		})
	}
}

func BenchmarkOpenAndSearchAMillionCodes(b *testing.B) {
	const items = 1_000_000
	runner, run := train(b, experiments.Spec{Data: generated(b), Method: "lsh", Protocol: "landmark", Params: algos.Params{"bits": 64}})
	ix, rng := must(Build(b.Context(), runner, run, 0, BuildOptions{})), rand.New(rand.NewPCG(7, 8))
	ix.info.Items, ix.items.Codes = items, hamming.New(items, 64)
	for i := range ix.items.Codes.Words {
		ix.items.Codes.Words[i] = rng.Uint64()
	}
	ix.names = must(newColumn(items, func(i int) string { return fmt.Sprintf("photos/%07d.jpg", i) }))
	ix.labels = must(newColumn(items, func(i int) string { return fmt.Sprint("class-", i%1000) }))
	path, query := filepath.Join(b.TempDir(), "million.idx"), linalg.Gaussian[float32](1, 20, rng)
	if err := ix.Save(path); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		must(must(Open(path)).Search(b.Context(), query, SearchOptions{}))
	}
}
