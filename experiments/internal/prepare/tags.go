package prepare

import (
	"cmp"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
)

// Tags is the text of a split's training rows.
type Tags struct {
	Matrix data.Sparse
	// Columns gives the data set's column behind each of Matrix's.
	Columns []int
}

// TrainingTags keeps the commonest tags of the training rows, at most limit of
// them. Equally common tags are ordered by the rows that have them, so neither
// their names nor their order in the file play a part. Dense text is kept whole.
func TrainingTags(d *data.Dataset, train []int, limit int) Tags {
	if len(d.Tags.Index) == 0 {
		return Tags{}
	}
	all := linalg.GatherSparse(d.Tags, train)
	columns := linalg.Counting(0, all.Cols)
	if d.DenseText {
		return Tags{all, columns}
	}
	byTag := linalg.TransposeSparse(all)
	columns = slices.DeleteFunc(columns, func(j int) bool { return byTag.Start[j] == byTag.Start[j+1] })
	slices.SortStableFunc(columns, func(a, b int) int {
		aRows, aCounts := byTag.Row(a)
		bRows, bCounts := byTag.Row(b)
		return cmp.Or(len(bRows)-len(aRows), slices.Compare(aRows, bRows), slices.Compare(aCounts, bCounts))
	})
	columns = columns[:min(limit, len(columns))]
	if len(columns) == 0 {
		return Tags{}
	}
	return Tags{linalg.TransposeSparse(linalg.GatherSparse(byTag, columns)), columns}
}
