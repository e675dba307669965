// Package describe turns pictures into features. Each descriptor is a package below
// this one, and an entry in kinds.
package describe

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/featurecache"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
	"ranklab/internal/memory"
	"ranklab/internal/usage"
)

// Describe gives the set the features that the spec names, and a new fingerprint.
func Describe(ctx context.Context, d *dataset.Set, features string, o dataset.Options) error {
	if strings.TrimSpace(features) == "" {
		if d.X.Rows > 0 {
			return nil
		}
		features = Usual(d)
	}
	descriptors, err := resolveAll(features)
	if err != nil {
		return err
	}
	job := describing{set: d, options: o, cached: true}
	if d.X, d.Blocks, err = job.run(ctx, descriptors); err != nil {
		return err
	}
	// Trimming waits until now, so that no descriptor evicts rows that the next needs.
	if job.grown {
		if err := featurecache.Trim(job.store.Folder, job.store.Limit); err != nil {
			d.Note("the feature cache could not be kept to its limit: %v", err)
		}
	}
	var specs []string
	for _, desc := range descriptors {
		specs = append(specs, desc.Spec)
		d.Used(desc.files...)
	}
	// A described set's fingerprint is its own, a dash, and a hash of the description.
	own, _, _ := strings.Cut(d.Fingerprint, "-")
	d.Features, d.Fingerprint = strings.Join(specs, "+"), own+"-"+job.identity(descriptors)
	return nil
}

// Pictures returns the features of pictures that belong to no set. It uses no cache.
func Pictures(ctx context.Context, pictures []*image.NRGBA, features string) (linalg.Matrix, error) {
	descriptors, err := resolveAll(features)
	if err != nil {
		return linalg.Matrix{}, err
	}
	for _, desc := range descriptors {
		if desc.start == nil {
			return linalg.Matrix{}, fmt.Errorf("%s holds ready-made features, so it cannot describe a new picture", desc.Spec)
		}
	}
	loose := picture.NewSet(len(pictures), func(i int) (*image.NRGBA, error) { return pictures[i], nil }, nil)
	job := describing{set: &dataset.Set{Labels: make([]int, len(pictures)), Pictures: loose}}
	x, _, err := job.run(ctx, descriptors)
	return x, err
}

// Usual returns the descriptor that a set's pictures get unless another is asked for.
func Usual(d *dataset.Set) string {
	if d.Cameras != nil || slices.Contains([]string{"single-shot", "multi-shot", "market"}, d.Protocol) {
		return "lomo"
	}
	return "chl"
}

// describing is one call's work.
type describing struct {
	set     *dataset.Set
	options dataset.Options
	cached  bool
	store   featurecache.Store
	grown   bool // whether rows were added to the store
	digests [][32]byte
	matches [][]int // per feature file, its row for each of the set's
	states  string  // of the feature files
}

// columns is one descriptor's share of X, ready to be filled.
type columns struct {
	blocks []dataset.Block // counted from its own first column
	fill   func(row func(i int) []float32) error
	remark func(n int, row func(i int) []float32) string // as in extractor
}

// run prepares every descriptor before computing any, so that a mistake in the
// last does not wait for the first.
func (j *describing) run(ctx context.Context, descriptors []descriptor) (linalg.Matrix, []dataset.Block, error) {
	var (
		shares []columns
		blocks []dataset.Block
		starts = []int{0}
	)
	for _, desc := range descriptors {
		share, release, err := j.prepare(ctx, desc)
		if err != nil {
			return linalg.Matrix{}, nil, err
		}
		defer release()
		shares, blocks = append(shares, share), joinBlocks(blocks, share.blocks)
		starts = append(starts, blocks[len(blocks)-1].To)
	}
	rowsOf := func(x linalg.Matrix, k int) func(int) []float32 {
		return func(i int) []float32 { return x.Row(i)[starts[k]:starts[k+1]] }
	}
	x, err := featurecache.Matrix{
		Kind: featurecache.Unpacked, Identity: j.identity(descriptors) + j.states, Rows: j.set.Len(), Cols: starts[len(shares)], Room: checkRoom,
		Fill: func(x linalg.Matrix) error {
			for k, share := range shares {
				if err := share.fill(rowsOf(x, k)); err != nil {
					return err
				}
			}
			return nil
		},
	}.Make(ctx, j.options, &j.set.Log)
	if err != nil {
		return linalg.Matrix{}, nil, err
	}
	for k, share := range shares {
		if share.remark == nil {
			continue
		}
		if remark := share.remark(x.Rows, rowsOf(x, k)); remark != "" {
			j.set.Note("%s", remark)
		}
	}
	return x, blocks, nil
}

func checkRoom(need int64) error {
	if limit := memory.Limit(); need > limit {
		return fmt.Errorf("these features need %s of memory, and there are %s: choose a smaller size or fewer descriptors",
			memory.Format(need), memory.Format(limit))
	}
	return nil
}

// identity hashes the descriptors, and what the set's own fingerprint leaves out: the names
// by which a file's rows were matched, and the pictures of a set that came with features.
func (j *describing) identity(descriptors []descriptor) string {
	hash := sha256.New()
	for _, desc := range descriptors {
		fmt.Fprintln(hash, desc.identity())
	}
	dataset.HashInts(hash, j.matches...)
	for _, digest := range j.digests {
		hash.Write(digest[:])
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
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
	if err := j.digestPictures(ctx); err != nil {
		e.release()
		return columns{}, nil, err
	}
	j.set.WarnOfPictures()
	share.remark = e.remark
	from := 0
	for _, width := range e.parts {
		share.blocks = append(share.blocks, dataset.Block{Name: desc.Name, From: from, To: from + width, Normalize: e.normalize})
		from += width
	}
	share.fill = func(row func(int) []float32) error { return j.extract(ctx, desc, e, from, row) }
	return share, e.release, nil
}

// joinBlocks appends a descriptor's blocks. A name already in use gets a number,
// since neighbours of one name would count as parts of one descriptor.
func joinBlocks(blocks, more []dataset.Block) []dataset.Block {
	earlier, offset := blocks, 0
	if len(blocks) > 0 {
		offset = blocks[len(blocks)-1].To
	}
	for _, block := range more {
		name := block.Name
		for n := 2; slices.ContainsFunc(earlier, func(b dataset.Block) bool { return b.Name == name }); n++ {
			name = fmt.Sprintf("%s %d", block.Name, n)
		}
		blocks = append(blocks, dataset.Block{Name: name, From: block.From + offset, To: block.To + offset, Normalize: block.Normalize})
	}
	return blocks
}
