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
	top := min(cmp.Or(o.Top, DefaultTop), ix.info.Items)
	if ix.info.Distance != algos.Hamming {
		return ix.nearest(ctx, ix.tile(), queries, count, top)
	}
	if _, err := ix.compare(ctx, queries, ix.items); err != nil {
		return nil, err
	}
	return ix.nearestCodes(queries.Codes, top), nil
}

func (ix *Index) compare(ctx context.Context, queries, items algos.Encoding) (algos.Scorer, error) {
	score, err := ix.pipeline.Compare(ctx, queries, items)
	if err != nil {
		return nil, fmt.Errorf("cannot compare the queries with the index: %w", err)
	}
	return score, nil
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
