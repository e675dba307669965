package dhpe

import (
	"math"
	"slices"

	"ranklab/internal/linalg"
)

// targets is Y without its zero columns. The training rows of a group share their
// row, so it is held once per group.
type targets struct {
	group   []int         // of each training row
	byGroup linalg.Sparse // groups × tags in use
	byTag   linalg.Sparse // its transpose
	members linalg.Sparse // groups × training rows, 1 for a member
	tags    []int         // the column of the data's tags that each column is
	allTags int
	lengths []float64 // ‖Y_j‖
}

func newTargets(text linalg.Sparse, group []int) *targets {
	y := &targets{group: group, allTags: text.Cols, byTag: linalg.Sparse{Cols: text.Rows, Start: []int{0}}}
	membership := linalg.Sparse{Cols: text.Rows}
	for _, g := range group {
		membership.AppendRow([]int32{int32(g)}, []float32{1})
	}
	y.members = linalg.TransposeSparse(membership)
	all := linalg.TransposeSparse(text)
	for j := range all.Rows {
		groups, values := all.Row(j)
		squared := 0.0
		for k, g := range groups {
			rows, _ := y.members.Row(int(g))
			squared += float64(len(rows)) * float64(values[k]) * float64(values[k])
		}
		if squared > 0 {
			y.byTag.AppendRow(groups, values)
			y.tags, y.lengths = append(y.tags, j), append(y.lengths, math.Sqrt(squared))
		}
	}
	y.byGroup = linalg.TransposeSparse(y.byTag)
	return y
}

// meanLength returns c̄, or 1 if Y is zero.
func (y *targets) meanLength() float64 {
	if len(y.tags) == 0 {
		return 1
	}
	return sum(y.lengths) / float64(len(y.tags))
}

// addRow adds row i of Y to dst.
func (y *targets) addRow(i int, dst []float32) {
	columns, values := y.byGroup.Row(y.group[i])
	for k, j := range columns {
		dst[j] += values[k]
	}
}

// correlate returns ZᵀY. Scratch has a row per group.
func (y *targets) correlate(z, scratch linalg.Matrix) linalg.Matrix {
	linalg.SparseMulTo(scratch, y.members, z)
	return linalg.Transpose(linalg.SparseMul(y.byTag, scratch))
}

// errors returns ‖Y_j − (BU)_j‖ for the U that fits the binary codes best, from
// ‖Y_j‖² − h_jᵀ(BᵀB)⁻¹h_j with H = BᵀY.
func (y *targets) errors(b, scratch linalg.Matrix) ([]float64, error) {
	if len(y.tags) == 0 {
		return nil, nil
	}
	gram := linalg.Convert[float64](linalg.ColumnGram(b))
	linalg.AddDiagonal(gram, 1e-4) // bits may repeat
	factor, err := linalg.NewCholesky(gram)
	if err != nil {
		return nil, err
	}
	explained := factor.SolveLower(linalg.Convert[float64](y.correlate(b, scratch)))
	errors := make([]float64, len(y.tags))
	for k := range explained.Rows {
		linalg.AddProducts(explained.Row(k), explained.Row(k), errors)
	}
	for j, length := range y.lengths {
		errors[j] = root(length*length - errors[j])
	}
	return errors, nil
}

// unexplained returns, for each of the data's tags, the share of its length that
// the codes leave, or −1 if no group has it.
func (y *targets) unexplained(b linalg.Matrix) ([]float32, error) {
	errors, err := y.errors(b, linalg.New[float32](y.members.Rows, b.Cols))
	shares := slices.Repeat([]float32{-1}, y.allTags)
	for j, left := range errors {
		shares[y.tags[j]] = float32(left / y.lengths[j])
	}
	return shares, err
}
