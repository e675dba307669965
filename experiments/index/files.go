package index

import (
	"context"
	"fmt"
	"image"
	"os"

	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Answer holds the hits of one query.
type Answer struct {
	Query string // its file, or its name within one
	Hits  []Hit
}

// pictureBatch bounds the decoded pictures that are held at a time.
const pictureBatch = 64

// SearchFile is Search for what a path holds: a picture, a folder of pictures,
// or feature rows in any form that data.ReadFeatures takes.
func (ix *Index) SearchFile(ctx context.Context, path string, o SearchOptions) ([]Answer, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	switch {
	case file.IsDir():
		d, err := data.OpenCollection(ctx, path, data.Options{})
		if err != nil {
			return nil, err
		}
		return ix.searchSet(ctx, d, o)
	case data.CanOpen(path):
		x, names, err := data.ReadFeatures(path)
		if err != nil {
			return nil, err
		}
		if x.Cols != ix.info.Features && x.Rows == ix.info.Features { // a bare vector, or samples as columns
			x, names = linalg.Transpose(x), nil
		}
		return ix.searchSet(ctx, &data.Dataset{Name: path, X: x, Names: names}, o)
	}
	picture, err := data.ReadPicture(path)
	if err != nil {
		return nil, err
	}
	hits, err := ix.SearchPictures(ctx, []*image.NRGBA{picture}, o)
	if err != nil {
		return nil, err
	}
	return []Answer{{path, hits[0]}}, nil
}

func (ix *Index) searchSet(ctx context.Context, d *data.Dataset, o SearchOptions) (answers []Answer, err error) {
	var hits [][]Hit
	if d.X.Rows > 0 {
		hits, err = ix.Search(ctx, d.X, o)
	} else {
		hits, err = ix.searchInBatches(ctx, d, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name, err)
	}
	for row := range hits {
		answers = append(answers, Answer{d.RowName(row), hits[row]})
	}
	return answers, nil
}

func (ix *Index) searchInBatches(ctx context.Context, d *data.Dataset, o SearchOptions) (hits [][]Hit, err error) {
	for from := 0; from < d.Len(); from += pictureBatch {
		pictures := make([]*image.NRGBA, min(pictureBatch, d.Len()-from))
		err := parallel.Try(ctx, len(pictures), func(i int) (err error) {
			pictures[i], err = d.Pictures.Image(from + i)
			return err
		})
		if err != nil {
			return nil, err
		}
		batch, err := ix.SearchPictures(ctx, pictures, o)
		if err != nil {
			return nil, err
		}
		hits = append(hits, batch...)
	}
	return hits, nil
}
