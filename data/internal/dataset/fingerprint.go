package dataset

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/zeebo/xxh3"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// SetFingerprint hashes all that decides a score. Pictures count only where there
// are no features. Bulk values go through XXH3-128, since SHA-256 would take three
// times as long as reading them, and a fingerprint need only tell versions of the
// data apart: it is no signature.
func (d *Set) SetFingerprint(ctx context.Context, o Options) error {
	h := sha256.New()
	fmt.Fprintf(h, "ranklab data 1 %q %q %d %t\n", d.Layout, d.Protocol, d.TestIdentities, d.DenseText)
	HashInts(h, []int{d.X.Rows, d.X.Cols, d.Tags.Cols, len(d.LabelSets), len(d.Splits), max(slices.Index(d.ClassNames, JunkClass), slices.Index(d.ClassNames, minusOne))},
		d.Labels, d.Cameras, d.Groups, d.Tags.Start)
	HashInts(h, d.LabelSets...)
	for _, s := range d.Splits {
		HashInts(h, s.Train, s.Query, s.Gallery, s.Test)
	}
	fmt.Fprintf(h, "%q %v", d.Vocabulary, d.Blocks)
	if d.Distance != "" {
		fmt.Fprintf(h, " distance %q", d.Distance)
	}
	if d.GroundTruth != nil {
		d.GroundTruth.hash(h)
	}
	for _, content := range [][]byte{linalg.Bytes(d.X.Data), linalg.Bytes(d.Tags.Index), linalg.Bytes(d.Tags.Value)} {
		const chunk = 1 << 20
		err := hashEach(ctx, h, (len(content)+chunk-1)/chunk, func(i int) (sum [32]byte, _ error) {
			short := xxh3.Hash128(content[i*chunk : min(len(content), (i+1)*chunk)]).Bytes()
			copy(sum[:], short[:])
			return sum, nil
		})
		if err != nil {
			return err
		}
	}
	if d.Pictures != nil && d.X.Rows == 0 {
		advance := o.Counter("reading pictures", 0, d.Len())
		err := hashEach(ctx, h, d.Len(), func(i int) ([32]byte, error) {
			defer advance(1)
			return d.Pictures.Digest(i)
		})
		if err != nil {
			return err
		}
	}
	d.WarnOfPictures()
	d.Fingerprint = hex.EncodeToString(h.Sum(nil))
	return nil
}

// WarnOfPictures passes on what was found while the pictures were digested.
func (d *Set) WarnOfPictures() {
	if pictures, ok := d.Pictures.(interface{ Warning() string }); ok && pictures.Warning() != "" {
		d.Warn("%s", pictures.Warning())
	}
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

// HashInts adds each list to h, after its length.
func HashInts(h hash.Hash, lists ...[]int) {
	var encoded []byte
	for _, list := range lists {
		encoded = binary.AppendVarint(encoded[:0], int64(len(list)))
		for _, n := range list {
			encoded = binary.AppendVarint(encoded, int64(n))
		}
		h.Write(encoded)
	}
}
