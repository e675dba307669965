package insight

import (
	"cmp"
	"slices"

	"ranklab/algos"
)

// Atom is one column of a dictionary's codes.
type Atom struct {
	Number int
	// Share is its part of the codes' summed squares.
	Share float64
}

// Atoms returns the atoms of some codes, the most used first.
func Atoms(codes algos.Matrix) []Atom {
	atoms, total := make([]Atom, codes.Cols), 0.0
	for i := range codes.Rows {
		for j, value := range codes.Row(i) {
			square := float64(value) * float64(value)
			atoms[j].Share, total = atoms[j].Share+square, total+square
		}
	}
	for j := range atoms {
		if atoms[j].Number = j; total > 0 {
			atoms[j].Share /= total
		}
	}
	slices.SortStableFunc(atoms, func(a, b Atom) int { return cmp.Compare(b.Share, a.Share) })
	return atoms
}

// Carrying returns how many of the leading atoms it takes to reach a share.
func Carrying(atoms []Atom, share float64) int {
	for i, atom := range atoms {
		if share -= atom.Share; share <= 0 {
			return i + 1
		}
	}
	return len(atoms)
}

// ByAtom returns the rows of the codes, from the highest coefficient on an atom to the lowest.
func ByAtom(codes algos.Matrix, atom int) []int {
	rows := spread(codes.Rows, codes.Rows)
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(codes.At(b, atom), codes.At(a, atom)) })
	return rows
}
