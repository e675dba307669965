package describe

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync/atomic"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/featurecache"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// packRows is how many pictures a worker describes before it saves them.
const packRows = 16

// extractor is a descriptor that is ready to work.
type extractor struct {
	parts     []int // the widths of its blocks
	normalize bool  // see data.Block
	batch     int   // how many pictures it takes at once
	side      int   // if not 0, it shrinks pictures to this longer side
	// extract fills a row per picture. It is safe for concurrent use.
	extract func(ctx context.Context, pictures []*image.NRGBA, rows [][]float32) error
	// remark, if set, may comment on the finished rows.
	remark  func(n int, row func(i int) []float32) string
	release func()
}

// cropped is a list of pictures of which some are parts of larger ones.
type cropped interface {
	Shrunk(i int, part *image.NRGBA, side int) (*image.NRGBA, error)
}

// extract fills every row: from the cache if it can, else from the picture.
func (j *describing) extract(ctx context.Context, desc descriptor, e extractor, width int, row func(int) []float32) error {
	cache, missing, err := j.recall(ctx, desc, width, row)
	if err != nil {
		return err
	}
	var (
		advance = j.options.Counter("describing pictures ("+desc.Name+")", j.set.Len()-len(missing), j.set.Len())
		packs   = slices.Collect(slices.Chunk(missing, (packRows+e.batch-1)/e.batch*e.batch))
		unsaved atomic.Pointer[error]
	)
	advance(0)
	err = parallel.Try(ctx, len(packs), func(k int) error {
		rows := dataset.Gathered(packs[k], row)
		for from := 0; from < len(rows); from += e.batch {
			to := min(from+e.batch, len(rows))
			if err := j.extractBatch(ctx, desc, e, packs[k][from:to], rows[from:to]); err != nil {
				return err
			}
			advance(to - from)
		}
		if cache != nil && unsaved.Load() == nil {
			if err := cache.Store(dataset.Gathered(packs[k], func(i int) [32]byte { return j.digests[i] }), rows); err != nil {
				unsaved.Store(&err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if cause := unsaved.Load(); cause != nil {
		j.noteUncached(desc, *cause)
	}
	j.grown = j.grown || cache != nil && len(missing) > 0
	return nil
}

func (j *describing) extractBatch(ctx context.Context, desc descriptor, e extractor, batch []int, rows [][]float32) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	pictures := make([]*image.NRGBA, len(batch))
	for k, i := range batch {
		picture, err := j.set.Pictures.Image(i)
		if err != nil {
			return err
		}
		if picture == nil || picture.Rect.Empty() {
			return fmt.Errorf("%s has no pixels", j.pictureName(i))
		}
		if crops, ok := j.set.Pictures.(cropped); ok && e.side > 0 {
			if picture, err = crops.Shrunk(i, picture, e.side); err != nil {
				return err
			}
		}
		pictures[k] = picture
	}
	if err := e.extract(ctx, pictures, rows); err != nil {
		return err
	}
	for k, row := range rows {
		if linalg.FirstNonFinite(linalg.Matrix{Rows: 1, Cols: len(row), Data: row}) >= 0 {
			return fmt.Errorf("%s gives NaN or infinity for %s: check its options", desc.Spec, j.pictureName(batch[k]))
		}
	}
	return nil
}

func (j *describing) pictureName(i int) string {
	if j.set.Names != nil {
		return j.set.Names[i]
	}
	return fmt.Sprintf("picture %d", i+1)
}

// recall fills the rows that are cached and lists the rest. The cache is nil if
// there is none to write to.
func (j *describing) recall(ctx context.Context, desc descriptor, width int, row func(int) []float32) (cache *featurecache.Cache, missing []int, err error) {
	found := make([]bool, j.set.Len())
	if cache = j.openCache(desc, width); cache != nil {
		if found, err = cache.Load(ctx, j.digests, row); err != nil {
			return nil, nil, err
		}
	}
	for i, ok := range found {
		if !ok {
			missing = append(missing, i)
		}
	}
	return cache, missing, nil
}

func (j *describing) openCache(desc descriptor, width int) *featurecache.Cache {
	if !j.cached {
		return nil
	}
	var err error
	if j.store, err = featurecache.Find(j.options.Home); err != nil {
		j.noteUncached(desc, err)
	}
	if j.store.Limit == 0 {
		return nil
	}
	return new(featurecache.Open(j.store.Folder, desc.identity(), width))
}

func (j *describing) noteUncached(desc descriptor, cause error) {
	j.set.Note("%s features could not be cached and will be computed again: %v", desc.Name, cause)
}

func (j *describing) digestPictures(ctx context.Context) error {
	if j.digests != nil || !j.cached {
		return nil
	}
	j.digests = make([][32]byte, j.set.Len())
	return parallel.Try(ctx, len(j.digests), func(i int) (err error) {
		j.digests[i], err = j.set.Pictures.Digest(i)
		return err
	})
}
