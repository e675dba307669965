// Package parquet reads the columns of a Parquet file.
package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/packed"
	"ranklab/data/internal/format/table"
)

// Read reads a file as a table. A list in each row makes a matrix if all have one
// length, and else cells. The fields of a struct are named as in "image.path".
func Read(ctx context.Context, r io.ReaderAt, size int64, known func(name string) bool) (t *table.Table, err error) {
	defer array.Recover(&err)
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	leaves := leavesOf(file.Root())
	counts, err := countValues(file, leaves)
	if err != nil {
		return nil, err
	}
	columns := make([]*array.Variable, len(leaves))
	for j, leaf := range leaves {
		c := column{Column: leaf, name: nameOf(leaf), rows: int(file.NumRows()), claimed: counts[j]}
		if columns[j], err = c.read(ctx); err != nil {
			return nil, fmt.Errorf("column %q: %w", c.name, err)
		}
	}
	return table.FromColumns(ctx, columns, known)
}

func damaged(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("it cannot be read as Parquet (%.200s): %w", err.Error(), array.ErrTruncated)
}

func leavesOf(c *parquet.Column) (leaves []*parquet.Column) {
	if c.Leaf() {
		return []*parquet.Column{c}
	}
	for _, child := range c.Columns() {
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

// nameOf leaves out the levels that writers add for a list.
func nameOf(leaf *parquet.Column) string {
	path := leaf.Path()
	inner := slices.DeleteFunc(slices.Clone(path[1:]), func(level string) bool {
		return leaf.MaxRepetitionLevel() > 0 && slices.Contains([]string{"list", "element", "item", "array", "bag", "array_element"}, level)
	})
	return strings.Join(append(path[:1:1], inner...), ".")
}

// countValues returns how many values the footer claims for each column, once it has
// held the claims to the limits.
func countValues(file *parquet.File, leaves []*parquet.Column) ([]int, error) {
	if err := table.CheckSize(int(file.NumRows()), len(leaves)); err != nil {
		return nil, err
	}
	counts, total, unpacked := make([]int, len(leaves)), int64(0), int64(0)
	for _, group := range file.Metadata().RowGroups {
		for j, chunk := range group.Columns {
			claim := chunk.MetaData
			if err := array.CheckHeld(claim.TotalCompressedSize, file.Size()); err != nil {
				return nil, err
			}
			unpacked += claim.TotalUncompressedSize
			if err := packed.CheckUnpacked(unpacked, file.Size()); err != nil {
				return nil, err
			}
			// Runs of one value pack without bound, so a small file is allowed a fixed number.
			total += claim.NumValues
			if most := min(array.MaxValues, 1<<24+file.Size()*array.MaxInflation); claim.NumValues < 0 || claim.NumValues > most || total > most {
				return nil, fmt.Errorf("its footer claims more than %d values, which is the limit for a file of its size: save it as .npz", most)
			}
			counts[j] += int(claim.NumValues)
		}
	}
	return counts, array.CheckMemory(12 * total)
}
