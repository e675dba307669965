package index

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/hamming"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
	"ranklab/internal/usage"
)

// DefaultTop is the number of hits that a query gets unless it asks otherwise.
const DefaultTop = 10

// SearchOptions holds the choices of a search. The zero value is ready to use.
type SearchOptions struct {
	// Top is the most hits to return per query; 0 means DefaultTop.
	Top int
	// Camera names the camera that took the queries, if Info.Cameras lists any.
	// Without it the model takes them for the run's probes, or for those of a new camera.
	Camera string
	// Networks lists ONNX files that have moved since the index was made.
	Networks []string
}

// Hit is one result of a query.
type Hit struct {
	Rank     int     `json:"rank"` // from 1
	Name     string  `json:"name"`
	Label    string  `json:"label"` // "" in a collection without labels
	Distance float32 `json:"distance"`
}

// Search returns the nearest items to each raw feature row, the nearest first.
// Equal distances keep the order of the index.
func (ix *Index) Search(ctx context.Context, rows algos.Matrix, o SearchOptions) ([][]Hit, error) {
	cameras, err := ix.info.oneCamera(o.Camera, rows.Rows)
	if err != nil || rows.Rows == 0 {
		return nil, err
	}
	queries, err := ix.pipeline.EncodeQueries(ctx, rows, cameras)
	if err != nil {
		return nil, err
	}
	return ix.searchEncoded(ctx, queries, rows.Rows, o)
}

func (ix *Index) searchEncoded(ctx context.Context, queries algos.Encoding, count int, o SearchOptions) ([][]Hit, error) {
	if o.Top < 0 {
		return nil, usage.Errorf("a search cannot return %d hits", o.Top)
	}
	score, err := ix.pipeline.Compare(ctx, queries, ix.items)
	if err != nil {
		return nil, fmt.Errorf("cannot compare the queries with the index: %w", err)
	}
	top := min(cmp.Or(o.Top, DefaultTop), ix.info.Items)
	if ix.info.Distance == algos.Hamming {
		return ix.nearestCodes(queries.Codes, top), nil
	}
	return ix.nearest(ctx, score, count, top)
}

// SearchPictures is Search for pictures, which it describes as the run did.
func (ix *Index) SearchPictures(ctx context.Context, pictures []*image.NRGBA, o SearchOptions) ([][]Hit, error) {
	features, err := ix.info.pictureFeatures(o.Networks)
	if err != nil {
		return nil, err
	}
	rows, err := data.DescribePictures(ctx, pictures, features)
	if err != nil {
		return nil, err
	}
	return ix.Search(ctx, rows, o)
}

func (ix *Index) hit(rank, item int, distance float32) Hit {
	return Hit{rank, ix.names.at(item), ix.labels.at(item), distance}
}

func (ix *Index) nearestCodes(queries algos.Codes, top int) [][]Hit {
	items, distances := hamming.Nearest(queries, ix.items.Codes, top)
	all := make([]Hit, len(items))
	for i, item := range items {
		all[i] = ix.hit(i%top+1, int(item), float32(distances[i]))
	}
	return slices.Collect(slices.Chunk(all, top))
}

func (ix *Index) nearest(ctx context.Context, score algos.Scorer, queries, top int) ([][]Hit, error) {
	const blockEntries = 4 << 20 // distances that one worker holds at a time
	hits, block := make([][]Hit, queries), max(1, min(192, blockEntries/ix.info.Items))
	err := parallel.Try(ctx, (len(hits)+block-1)/block, func(b int) error {
		from := b * block
		distances := algos.NewMatrix(min(block, len(hits)-from), ix.info.Items)
		score(from, distances)
		if row := linalg.FirstNonFinite(distances); row >= 0 {
			return fmt.Errorf("the distances of query %d overflow: its features are too large", from+row+1)
		}
		for i := range distances.Rows {
			for rank, item := range smallest(distances.Row(i), top) {
				hits[from+i] = append(hits[from+i], ix.hit(rank+1, item, distances.At(i, item)))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return hits, nil
}

// smallest returns the places of the k least values, in order, ties by place. It
// keeps a shortlist of up to 2k, so that most values cost one comparison.
func smallest(values []float32, k int) []int {
	list, bounded, bound := make([]int, 0, 2*k), false, float32(0)
	trim := func() {
		slices.SortFunc(list, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
		list = list[:k]
		bounded, bound = true, values[list[k-1]]
	}
	for place, value := range values {
		if bounded && value >= bound {
			continue
		}
		if list = append(list, place); len(list) == 2*k {
			trim()
		}
	}
	trim()
	return list
}
