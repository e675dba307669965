// Package featurecache keeps computed descriptors on disk, by content.
//
// Each descriptor has a folder of packs. A pack holds the rows of a few pictures
// under those pictures' digests, so a set that was interrupted, reordered or added
// to reuses every row that it can. Packs are renamed into place but never synced:
// a checksum exposes one that a crash tore, and its rows are computed again. No
// failure of the cache is a failure of the run.
//
// The features of a large set are also kept whole, as a [Matrix] that can be mapped.
package featurecache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// A pack is magic, the number of rows as uint32, a digest per row, then per row a
// uint32 length and its S2-compressed float32 values, then a CRC-32C of all that.
const (
	magic           = "ranklab features 1\n"
	packEnding      = ".pack"
	temporaryPrefix = ".tmp-"
	// MaxRows is the most that one pack holds.
	MaxRows = 256
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("damaged pack")
)

// Digest identifies a picture by its content.
type Digest = [sha256.Size]byte

// Cache holds the rows of one descriptor. Several goroutines and processes may
// use it at once.
type Cache struct {
	folder string
	width  int
}

// Open returns the cache, under root, of the descriptor that identity spells in
// full and whose rows have width values. It creates nothing.
func Open(root, identity string, width int) Cache {
	sum := sha256.Sum256([]byte(magic + identity))
	return Cache{filepath.Join(root, hex.EncodeToString(sum[:16])), width}
}

// Load fills row(i) for each digests[i] that the cache holds, and says which.
func (c Cache) Load(ctx context.Context, digests []Digest, row func(i int) []float32) ([]bool, error) {
	wanted := make(map[Digest][]int, len(digests))
	for i, digest := range digests {
		wanted[digest] = append(wanted[digest], i)
	}
	// Each row is claimed by one pack, so that packs can be read at the same time.
	type claim struct {
		path    string
		digests []Digest
		rows    [][]int
	}
	var claims []claim
	for _, path := range c.packs() {
		next := claim{path: path, digests: readDigests(path)}
		for _, digest := range next.digests {
			next.rows = append(next.rows, wanted[digest])
			delete(wanted, digest)
		}
		if slices.ContainsFunc(next.rows, func(rows []int) bool { return rows != nil }) {
			claims = append(claims, next)
		}
	}
	found := make([]bool, len(digests))
	err := parallel.Try(ctx, len(claims), func(k int) error {
		content, err := os.ReadFile(claims[k].path)
		if err == nil {
			err = c.unpack(content, claims[k].digests, claims[k].rows, row)
		}
		if errors.Is(err, errDamaged) {
			os.Remove(claims[k].path)
		} else {
			_ = os.Chtimes(claims[k].path, time.Time{}, time.Now()) // for Trim; a read-only cache still serves
		}
		for _, i := range slices.Concat(claims[k].rows...) {
			found[i] = err == nil
		}
		return nil
	})
	return found, err
}

// packs lists the packs or matrices, and clears away what killed processes left half-written.
func (c Cache) packs() (paths []string) {
	entries, _ := os.ReadDir(c.folder)
	for _, entry := range entries {
		path := filepath.Join(c.folder, entry.Name())
		if slices.Contains([]Kind{packEnding, Converted, Unpacked}, Kind(filepath.Ext(path))) {
			paths = append(paths, path)
		} else if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), temporaryPrefix) && time.Since(info.ModTime()) > time.Hour {
			os.Remove(path)
		}
	}
	return paths
}

// readDigests returns what a pack claims to hold, or nothing if it is unreadable.
func readDigests(path string) []Digest {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var start [len(magic) + 4]byte
	if _, err := io.ReadFull(file, start[:]); err != nil {
		return nil
	}
	listed := make([]byte, min(binary.LittleEndian.Uint32(start[len(magic):]), MaxRows)*sha256.Size)
	if _, err := io.ReadFull(file, listed); err != nil {
		return nil
	}
	var digests []Digest
	for digest := range slices.Chunk(listed, sha256.Size) {
		digests = append(digests, Digest(digest))
	}
	return digests
}

func header(digests []Digest) []byte {
	content := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(digests)))
	for _, digest := range digests {
		content = append(content, digest[:]...)
	}
	return content
}

// unpack copies the pack's k-th row to row(i) for each i in targets[k].
func (c Cache) unpack(content []byte, digests []Digest, targets [][]int, row func(i int) []float32) error {
	start, end := header(digests), len(content)-4
	if end < len(start) || !slices.Equal(content[:len(start)], start) ||
		crc32.Checksum(content[:end], castagnoli) != binary.LittleEndian.Uint32(content[end:]) {
		return errDamaged
	}
	rest := content[len(start):end]
	for _, rows := range targets {
		if len(rest) < 4 || int(binary.LittleEndian.Uint32(rest)) > len(rest)-4 {
			return errDamaged
		}
		block := rest[4:][:binary.LittleEndian.Uint32(rest)]
		rest = rest[4+len(block):]
		if size, err := s2.DecodedLen(block); err != nil || size != 4*c.width {
			return errDamaged
		}
		for _, i := range rows {
			if _, err := s2.Decode(linalg.Bytes(row(i)), block); err != nil {
				return errDamaged
			}
		}
	}
	return nil
}

// Store keeps up to MaxRows rows as one pack.
func (c Cache) Store(digests []Digest, rows [][]float32) error {
	content := header(digests)
	name := sha256.Sum256(content)
	block := make([]byte, s2.MaxEncodedLen(4*c.width))
	for k, row := range rows {
		encoded := s2.Encode(block, linalg.Bytes(row)) //nolint:staticcheck // S2 is frozen, which suits a file format, and its successor is another module
		if k == 0 {
			content = slices.Grow(content, len(rows)*(len(encoded)+len(encoded)/4+8))
		}
		content = append(binary.LittleEndian.AppendUint32(content, uint32(len(encoded))), encoded...)
	}
	content = binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli))
	if err := os.MkdirAll(c.folder, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(c.folder, temporaryPrefix+rand.Text())
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, content, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, filepath.Join(c.folder, hex.EncodeToString(name[:16])+packEnding))
}
