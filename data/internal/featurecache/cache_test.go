package featurecache

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

const width = 3

func rowOf(id byte) []float32 { return []float32{float32(id), 0, -1} }

func store(tb testing.TB, c Cache, ids ...byte) {
	tb.Helper()
	var digests []Digest
	var rows [][]float32
	for _, id := range ids {
		digests, rows = append(digests, Digest{id}), append(rows, rowOf(id))
	}
	if err := c.Store(digests, rows); err != nil {
		tb.Error(err)
	}
}

// load returns the ids that were found, and fails the test if any row is wrong.
func load(t *testing.T, c Cache, ids ...byte) (held []byte) {
	t.Helper()
	var digests []Digest
	for _, id := range ids {
		digests = append(digests, Digest{id})
	}
	values := make([]float32, width*len(ids))
	row := func(i int) []float32 { return values[width*i:][:width] }
	found, err := c.Load(t.Context(), digests, row)
	if err != nil {
		t.Error(err)
	}
	for i, id := range ids {
		if found[i] {
			held = append(held, id)
			if !slices.Equal(row(i), rowOf(id)) {
				t.Errorf("row %d is %v", id, row(i))
			}
		}
	}
	return held
}

func TestRowsAreFoundByContent(t *testing.T) {
	root := t.TempDir()
	c := Open(root, "one", width)
	store(t, c, 1, 2, 3)
	store(t, c, 3, 4, 4)
	if held := load(t, c, 4, 9, 1, 3, 1); !slices.Equal(held, []byte{4, 1, 3, 1}) {
		t.Errorf("found %v", held)
	}
	if held := load(t, Open(root, "another", width), 1, 2); held != nil {
		t.Errorf("another descriptor found %v", held)
	}
}

func TestDamageIsNeverBelieved(t *testing.T) {
	c := Open(t.TempDir(), "one", width)
	store(t, c, 1, 2)
	path := c.packs()[0]
	sound, _ := os.ReadFile(path)
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 2
		for _, damaged := range [][]byte{flipped, sound[:i]} {
			if err := os.WriteFile(path, damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			if held := load(t, c, 0, 1, 2, 3); held != nil {
				t.Fatalf("damage at byte %d gave rows %v", i, held)
			}
		}
	}
	if store(t, c, 1, 2); len(load(t, c, 1, 2)) != 2 {
		t.Error("the pack was not mended")
	}
}

func TestWritersAndReadersOverlap(t *testing.T) {
	root := t.TempDir()
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			c := Open(root, "one", width)
			for id := range byte(20) {
				_ = c.Store([]Digest{{id}}, [][]float32{rowOf(id)}) // Windows may refuse while another reads
				load(t, c, id, id+1)
			}
		})
	}
	users.Wait()
	if held := load(t, Open(root, "one", width), 0, 7, 19); len(held) != 3 {
		t.Errorf("found %v", held)
	}
}

func TestOnlyAbandonedTemporariesAreCleared(t *testing.T) {
	c := Open(t.TempDir(), "one", width)
	store(t, c, 1)
	for name, age := range map[string]time.Duration{"old": 2 * time.Hour, "new": 0} {
		path, then := filepath.Join(c.folder, temporaryPrefix+name), time.Now().Add(-age)
		if os.WriteFile(path, nil, 0o666) != nil || os.Chtimes(path, then, then) != nil {
			t.Fatal("cannot write", path)
		}
		load(t, c, 1)
		if _, err := os.Stat(path); (err == nil) != (age == 0) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The checksum is made right, so that the fuzzer gets past it.
func FuzzUnpack(f *testing.F) {
	c, digests := Open(f.TempDir(), "one", width), []Digest{{1}, {2}}
	store(f, c, 1, 2)
	sound, _ := os.ReadFile(c.packs()[0])
	f.Add(sound[len(header(digests)) : len(sound)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		content := append(header(digests), body...)
		content = binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli))
		values := make([]float32, width+1)
		err := c.unpack(content, digests, [][]int{{0}, {0}}, func(int) []float32 { return values[:width] })
		if values[width] != 0 {
			t.Errorf("a row overflowed (%v)", err)
		}
	})
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	root := t.TempDir()
	caches := []Cache{Open(root, "a", width), Open(root, "b", width), Open(root, "c", width)}
	for i, c := range caches {
		store(t, c, 1)
		if err := os.Chtimes(c.packs()[0], time.Time{}, time.Now().Add(time.Duration(i-9)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	load(t, caches[0], 1) // the oldest becomes the newest
	if err := Trim(root, Size(root)-1); err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{1, 0, 1} {
		if got := len(caches[i].packs()); got != want {
			t.Errorf("cache %d has %d packs, want %d", i, got, want)
		}
	}
}
