package featurecache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
	"ranklab/internal/mapped"
	"ranklab/internal/memory"
	"ranklab/internal/parallel"
)

// A matrix file is float32 values, row after row, and then their checksum.
const (
	matrixFolder = "matrices"
	sumBytes     = 8
)

// Kind says what a matrix is made from, and is the ending of its file.
type Kind string

// The kinds of matrix.
const (
	Converted Kind = ".converted" // from a file that cannot be mapped as it is
	Unpacked  Kind = ".unpacked"  // from packs, so it is soon made again
)

// Matrix describes a matrix that the cache can keep in a file.
type Matrix struct {
	Kind       Kind
	Identity   string // spells all that its values depend on
	Rows, Cols int
	// Fill writes the values into a matrix of zeros, which it must not keep.
	Fill func(linalg.Matrix) error
	// Room refuses so many bytes of memory, if they cannot be had.
	Room func(bytes int64) error
}

func (m Matrix) bytes() int64 { return 4 * int64(m.Rows) * int64(m.Cols) }

// Make returns the matrix: mapped from the cache if it is large and the options allow
// that, and else in memory.
func (m Matrix) Make(ctx context.Context, o dataset.Options, log *dataset.Log) (linalg.Matrix, error) {
	var failure unusable
	if o.Mapped && m.bytes() >= mapped.Least && m.bytes() >= min(4*mapped.Least, memory.Limit()/4) && memory.CanMap(m.bytes()) {
		store, err := Find(o.Home)
		if failure.error = err; err == nil {
			if x, err := store.matrix(ctx, m); !errors.As(err, &failure) {
				return x, err
			}
		}
		log.Note("the features are held in memory, since the cache could not take them: %v", failure.error)
	}
	if err := m.Room(m.bytes()); err != nil && failure.error != nil {
		return linalg.Matrix{}, fmt.Errorf("%w; nor could the cache take the features (%w)", err, failure.error)
	} else if err != nil {
		return linalg.Matrix{}, err
	}
	x := linalg.New[float32](m.Rows, m.Cols)
	return x, m.Fill(x)
}

// unusable is the error of a cache that cannot hold a matrix, as on a full disk.
type unusable struct{ error }

// inUse holds the matrices that this process has mapped, by their paths, which may be gone.
var inUse sync.Map

// matrix returns the matrix, mapped and read-only. It fills the file unless the cache has it.
// A file for which the limit leaves no room lasts only as long as the process.
func (s Store) matrix(ctx context.Context, m Matrix) (linalg.Matrix, error) {
	name := sha256.Sum256([]byte(m.Identity))
	path := filepath.Join(s.Folder, matrixFolder, hex.EncodeToString(name[:16])+string(m.Kind))
	if x, found := inUse.Load(path); found {
		return x.(linalg.Matrix), nil
	}
	x, err := m.load(ctx, path, true)
	if err != nil && ctx.Err() == nil {
		if err := m.write(ctx, path); err != nil {
			return x, err
		}
		if x, err = m.load(ctx, path, false); err != nil {
			err = unusable{err}
		}
		if err != nil || m.bytes()+sumBytes > s.Limit {
			os.Remove(path)
		} else {
			_ = Trim(s.Folder, s.Limit) // Windows keeps what is mapped, until a later trim
		}
	}
	if err == nil {
		inUse.Store(path, x)
	}
	return x, err
}

func (m Matrix) load(ctx context.Context, path string, verify bool) (linalg.Matrix, error) {
	file, err := os.Open(path)
	if err != nil {
		return linalg.Matrix{}, err
	}
	defer file.Close()
	content, err := mapped.Own(file)
	if err != nil {
		return linalg.Matrix{}, err
	}
	if int64(len(content)) != m.bytes()+sumBytes {
		return linalg.Matrix{}, errDamaged
	}
	if verify {
		if sum, err := checksum(ctx, content[:m.bytes()]); err != nil || sum != binary.LittleEndian.Uint64(content[m.bytes():]) {
			return linalg.Matrix{}, errors.Join(err, errDamaged)
		}
		_ = os.Chtimes(path, time.Time{}, time.Now()) // for Trim
	}
	return m.in(content), nil
}

func (m Matrix) in(content []byte) linalg.Matrix {
	return linalg.Matrix{Rows: m.Rows, Cols: m.Cols, Data: mapped.Floats(content[:m.bytes()])}
}

func (m Matrix) write(ctx context.Context, path string) error {
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	defer os.Remove(temporary)
	var filling error
	file, err := createZeroed(ctx, temporary, m.bytes()+sumBytes)
	if err == nil {
		err = errors.Join(mapped.Edit(file, func(content []byte) error {
			if filling = m.Fill(m.in(content)); filling != nil {
				return nil //nolint:nilerr // it is returned below, apart from the cache's own errors
			}
			sum, err := checksum(ctx, content[:m.bytes()])
			binary.LittleEndian.PutUint64(content[m.bytes():], sum)
			return err
		}), file.Close())
	}
	switch {
	case filling != nil:
		return filling
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return unusable{err}
	}
	return nil
}

// createZeroed writes the zeros out, so that a full disk is an error now and not a fault later.
func createZeroed(ctx context.Context, path string, size int64) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	zeros := make([]byte, 4<<20)
	for left := size; left > 0; left -= int64(len(zeros)) {
		if _, err := file.Write(zeros[:min(left, int64(len(zeros)))]); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err(), file.Close())
		}
	}
	return file, nil
}

func checksum(ctx context.Context, content []byte) (uint64, error) {
	chunks := slices.Collect(slices.Chunk(content, 1<<22))
	sums := make([]uint64, len(chunks))
	err := parallel.Try(ctx, len(chunks), func(i int) error {
		sums[i] = xxh3.Hash(chunks[i])
		return nil
	})
	return xxh3.Hash(linalg.Bytes(sums)), err
}
