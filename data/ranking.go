package data

import (
	"context"

	"ranklab/data/internal/importer"
)

// Ranking is the outcome of a search that was computed elsewhere. It has either
// Distances, or Queries and Gallery.
type Ranking struct {
	// Distances has a row for each query and a column for each gallery item.
	// Smaller ranks first, and +Inf marks a pair that does not count.
	Distances Matrix
	// Queries and Gallery hold features, or if Codes is set a column for each bit.
	Queries, Gallery Matrix
	Codes            bool

	// ReadRanking gives the number of the split, and its rows if the file repeats them.
	Split                  int
	QueryRows, GalleryRows []int
	// Notes, Warnings and Files are as in a Dataset.
	Notes, Warnings, Files []string
}

// OpenRanking reads a file of distances, search results, codes or features, with
// labels for its queries and its gallery. The data set has one split, of the
// queries and then the gallery; if the two are the same rows, so are its sides.
func OpenRanking(ctx context.Context, path string) (*Dataset, *Ranking, error) {
	d, ranking, err := importer.OpenRanking(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return new(mirror[Dataset](d)), new(mirror[Ranking](ranking)), nil
}

// ReadRanking reads such a file for one split of a data set, so it needs no labels.
// Sizes gives the numbers of queries and gallery items in the split that it names.
func ReadRanking(ctx context.Context, path string, sizes func(split int) (queries, gallery int, err error)) (*Ranking, error) {
	ranking, err := importer.ReadRanking(ctx, path, sizes)
	if err != nil {
		return nil, err
	}
	return new(mirror[Ranking](ranking)), nil
}
