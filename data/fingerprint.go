package data

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// junkClass is the name of the class that the market protocol ignores.
const junkClass = "-1"

// fingerprint hashes all that decides a score. Pictures count only where there
// are no features; their digests are hashed, so that each file is read once.
// Bulk values go through XXH3-128, as SHA-256 would take three times as long as
// reading them: a fingerprint tells versions of data apart, and is no signature.
func fingerprint(ctx context.Context, d *Dataset, o Options) (string, error) {
	h := sha256.New()
	fmt.Fprintf(h, "ranklab data 1 %q %q %d %t\n", d.Layout, d.Protocol, d.TestIdentities, d.DenseText)
	hashInts(h, []int{d.X.Rows, d.X.Cols, d.Tags.Cols, len(d.LabelSets), len(d.Splits), slices.Index(d.ClassNames, junkClass)},
		d.Labels, d.Cameras, d.Groups, d.Tags.Start)
	hashInts(h, d.LabelSets...)
	for _, s := range d.Splits {
		hashInts(h, s.Train, s.Query, s.Gallery, s.Test)
	}
	fmt.Fprintf(h, "%q %v", d.Vocabulary, d.Blocks)
	for _, content := range [][]byte{linalg.Bytes(d.X.Data), linalg.Bytes(d.Tags.Index), linalg.Bytes(d.Tags.Value)} {
		const chunk = 1 << 20
		err := hashEach(ctx, h, (len(content)+chunk-1)/chunk, func(i int) (sum [32]byte, _ error) {
			short := xxh3.Hash128(content[i*chunk : min(len(content), (i+1)*chunk)]).Bytes()
			copy(sum[:], short[:])
			return sum, nil
		})
		if err != nil {
			return "", err
		}
	}
	if d.Pictures != nil && d.X.Rows == 0 {
		var done atomic.Int64
		err := hashEach(ctx, h, d.Len(), func(i int) ([32]byte, error) {
			defer func() { o.advance("reading pictures", int(done.Add(1)), d.Len()) }()
			return d.Pictures.Digest(i)
		})
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// hashEach computes n digests in parallel and adds them to h in order.
func hashEach(ctx context.Context, h hash.Hash, n int, digest func(i int) ([32]byte, error)) error {
	sums := make([]byte, 32*n)
	err := parallel.Try(ctx, n, func(i int) error {
		sum, err := digest(i)
		copy(sums[32*i:], sum[:])
		return err
	})
	h.Write(sums)
	return err
}

func hashInts(h hash.Hash, lists ...[]int) {
	var encoded []byte
	for _, list := range lists {
		encoded = binary.AppendVarint(encoded[:0], int64(len(list)))
		for _, n := range list {
			encoded = binary.AppendVarint(encoded, int64(n))
		}
		h.Write(encoded)
	}
}

// advance reports progress, if anyone listens.
func (o Options) advance(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}
