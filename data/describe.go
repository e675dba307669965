package data

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"ranklab/data/internal/describe/featurecache"
	"ranklab/internal/linalg"
	"ranklab/internal/memory"
	"ranklab/internal/usage"
)

// Describe returns a copy of d with raw features: X, Blocks, Features and a new
// Fingerprint. features joins descriptors with "+", as in
// "lomo,size=160x60+onnx:net.onnx,layer=pool5+file:rows.npy". If it is empty,
// ready-made features stay as they are, people get lomo and other pictures chl.
//
// Pictures are described in parallel and cached by content, so an interrupted
// call resumes. If the cache cannot be written, a note says so.
func Describe(ctx context.Context, d *Dataset, features string, o Options) (*Dataset, error) {
	described := *d
	if strings.TrimSpace(features) == "" {
		if d.X.Rows > 0 {
			return &described, nil
		}
		features = d.usualFeatures()
	}
	descriptors, err := resolveAll(features)
	if err != nil {
		return nil, err
	}
	job := describing{set: d, options: o, cached: true}
	if described.X, described.Blocks, err = job.run(ctx, descriptors); err != nil {
		return nil, err
	}
	// Trimming waits until now, so that no descriptor evicts rows that the next needs.
	if job.grown {
		if err := featurecache.Trim(job.store.Folder, job.store.Limit); err != nil {
			job.notes = append(job.notes, fmt.Sprintf("the feature cache could not be kept to its limit: %v", err))
		}
	}
	var specs []string
	hash := sha256.New()
	// What precedes the dash stands for the set itself, whatever described it before.
	own, _, _ := strings.Cut(d.Fingerprint, "-")
	for _, desc := range descriptors {
		specs = append(specs, desc.Spec)
		fmt.Fprintln(hash, desc.identity())
	}
	// The set's own fingerprint leaves out names, and pictures if it has features.
	hashInts(hash, job.matches...)
	for _, digest := range job.digests {
		hash.Write(digest[:])
	}
	described.Features = strings.Join(specs, "+")
	described.Fingerprint = own + "-" + hex.EncodeToString(hash.Sum(nil)[:16])
	described.Notes = slices.Concat(d.Notes, job.notes)
	return &described, nil
}

// DescribePictures returns the raw features of pictures that belong to no set, a
// row each, exactly as Describe computes them. It uses no cache.
func DescribePictures(ctx context.Context, pictures []*image.NRGBA, features string) (Matrix, error) {
	descriptors, err := resolveAll(features)
	if err != nil {
		return Matrix{}, err
	}
	for _, desc := range descriptors {
		if desc.start == nil {
			return Matrix{}, fmt.Errorf("%s holds ready-made features, so it cannot describe a new picture", desc.Spec)
		}
	}
	job := describing{set: &Dataset{Labels: make([]int, len(pictures)), Pictures: loosePictures(pictures)}}
	x, _, err := job.run(ctx, descriptors)
	return x, err
}

type loosePictures []*image.NRGBA

func (p loosePictures) Image(i int) (*image.NRGBA, error) { return p[i], nil }
func (p loosePictures) Digest(int) ([32]byte, error)      { return [32]byte{}, errors.ErrUnsupported }

func (d *Dataset) usualFeatures() string {
	if d.Cameras != nil || slices.Contains([]string{"single-shot", "multi-shot", "market"}, d.Protocol) {
		return "lomo"
	}
	return "chl"
}

// describing is one call's work.
type describing struct {
	set     *Dataset
	options Options
	cached  bool
	store   FeatureCache
	grown   bool // whether rows were added to the store
	digests [][32]byte
	matches [][]int // per feature file, its row for each of the set's
	notes   []string
}

// columns is one descriptor's share of X, ready to be filled.
type columns struct {
	blocks []Block // counted from its own first column
	fill   func(row func(i int) []float32) error
}

// run prepares every descriptor before computing any, so that a mistake in the
// last does not wait for the first.
func (j *describing) run(ctx context.Context, descriptors []descriptor) (Matrix, []Block, error) {
	var (
		shares []columns
		blocks []Block
		starts = []int{0}
	)
	for _, desc := range descriptors {
		share, release, err := j.prepare(ctx, desc)
		if err != nil {
			return Matrix{}, nil, err
		}
		defer release()
		shares, blocks = append(shares, share), joinBlocks(blocks, share.blocks)
		starts = append(starts, blocks[len(blocks)-1].To)
	}
	if need, limit := 4*int64(j.set.Len())*int64(starts[len(shares)]), memory.Limit(); need > limit {
		return Matrix{}, nil, fmt.Errorf("these features need %s of memory, and there are %s: choose a smaller size or fewer descriptors",
			memory.Format(need), memory.Format(limit))
	}
	x := linalg.New[float32](j.set.Len(), starts[len(shares)])
	for k, share := range shares {
		if err := share.fill(func(i int) []float32 { return x.Row(i)[starts[k]:starts[k+1]] }); err != nil {
			return Matrix{}, nil, err
		}
	}
	return x, blocks, nil
}

func (j *describing) prepare(ctx context.Context, desc descriptor) (share columns, release func(), err error) {
	if desc.start == nil {
		share, err = j.readyMade(ctx, desc)
		return share, func() {}, err
	}
	if j.set.Pictures == nil {
		return columns{}, nil, usage.Errorf("%s describes pictures, and %s has none: leave the features unset to use its own", desc.Name, j.set.Name)
	}
	e, err := desc.start(ctx)
	if err != nil {
		return columns{}, nil, err
	}
	from := 0
	for _, width := range e.parts {
		share.blocks = append(share.blocks, Block{Name: desc.Name, From: from, To: from + width, Normalize: e.normalize})
		from += width
	}
	share.fill = func(row func(int) []float32) error { return j.extract(ctx, desc, e, from, row) }
	return share, e.release, nil
}

// joinBlocks appends a descriptor's blocks. A name already in use gets a number,
// since neighbours of one name would count as parts of one descriptor.
func joinBlocks(blocks, more []Block) []Block {
	earlier, offset := blocks, 0
	if len(blocks) > 0 {
		offset = blocks[len(blocks)-1].To
	}
	for _, block := range more {
		name := block.Name
		for n := 2; slices.ContainsFunc(earlier, func(b Block) bool { return b.Name == name }); n++ {
			name = fmt.Sprintf("%s %d", block.Name, n)
		}
		blocks = append(blocks, Block{name, block.From + offset, block.To + offset, block.Normalize})
	}
	return blocks
}
