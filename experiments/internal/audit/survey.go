package audit

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
	"ranklab/internal/seeded"
)

// Survey holds what one pass over a set's rows measures, for all checks and all
// runs on that set to share.
type Survey struct {
	// class numbers the rows by their label or set of labels. It is −1 for a row without one.
	class   []int
	classes int
	// original gives, for each row, one row that stands for all its copies.
	original []int
	// length is each row's Euclidean length, or +Inf if its square overflows.
	length []float64
	// within and between give each column's mean absolute difference over a sample
	// of pairs of rows: from one class, and from anywhere.
	within, between []float32
	// coarse says that the features take few values, as binary codes do, so that
	// different images often have equal rows.
	coarse bool
	// labelColumns lists the columns that give the label away.
	labelColumns []int
}

// NewSurvey measures a data set. Pictures that have no features yet are compared
// by their bytes.
func NewSurvey(d *data.Dataset) *Survey {
	s := &Survey{original: linalg.Counting(0, d.Len())}
	s.numberClasses(d)
	switch {
	case d.X.Rows > 0 && d.X.Cols > 0:
		s.sampleColumns(d.X)
		s.findCopies(d.X)
		s.labelColumns = s.findLabelColumns(d.X)
	case d.Pictures != nil && !d.Synthetic:
		s.findCopiedPictures(d.Pictures)
	}
	return s
}

func (s *Survey) numberClasses(d *data.Dataset) {
	junk, byLabel, bySet := slices.Index(d.ClassNames, "-1"), map[int]int{}, map[string]int{}
	s.class = make([]int, d.Len())
	var set []byte
	for row, label := range d.Labels {
		switch {
		case label == junk || d.LabelSets != nil && len(d.LabelSets[row]) == 0:
			s.class[row] = -1
		case d.LabelSets == nil:
			s.class[row] = number(byLabel, label)
		default:
			set = set[:0]
			for _, member := range d.LabelSets[row] {
				set = binary.AppendVarint(set, int64(member))
			}
			s.class[row] = number(bySet, string(set))
		}
	}
	s.classes = len(byLabel) + len(bySet)
}

// number numbers keys by their first appearance.
func number[K comparable](numbers map[K]int, key K) int {
	n, known := numbers[key]
	if !known {
		n = len(numbers)
		numbers[key] = n
	}
	return n
}

func (s *Survey) sampleColumns(x data.Matrix) {
	const pairs, fewValues = 48, 16
	rng := seeded.Rand(0, 0, "audit sample")
	var classmates, strangers [][2]int
	waiting := map[int]int{} // a row of each class that has no partner yet
	for _, row := range rng.Perm(x.Rows) {
		if other, found := waiting[s.class[row]]; found {
			classmates = append(classmates, [2]int{row, other})
			delete(waiting, s.class[row])
		} else if s.class[row] >= 0 {
			waiting[s.class[row]] = row
		}
		if len(classmates) == pairs {
			break
		}
	}
	values := map[float32]bool{}
	for range pairs {
		row := rng.IntN(x.Rows)
		strangers = append(strangers, [2]int{row, rng.IntN(x.Rows)})
		for j := 0; j < x.Cols && len(values) <= fewValues; j++ {
			values[x.At(row, j)] = true
		}
	}
	s.within, s.between, s.coarse = meanGaps(x, classmates), meanGaps(x, strangers), len(values) <= fewValues
}

func meanGaps(x data.Matrix, pairs [][2]int) []float32 {
	gaps := make([]float32, x.Cols)
	for _, pair := range pairs {
		a, b, weight := x.Row(pair[0]), x.Row(pair[1]), 1/float32(len(pairs))
		for j := range gaps {
			gaps[j] += weight * abs(a[j]-b[j])
		}
	}
	return gaps
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// findCopies sorts the rows along a random direction, which brings copies next to
// each other, and compares each row with the few before it.
func (s *Survey) findCopies(x data.Matrix) {
	const window = 12
	direction := linalg.Gaussian[float32](1, x.Cols, seeded.Rand(0, 0, "audit direction")).Data
	widest := cmp.Or(slices.Max(s.between), 1)
	for j := range direction {
		direction[j] /= cmp.Or(s.between[j], widest) // so that no column outweighs the others
	}
	// A few columns of each row go along, which spares most comparisons a visit to the row.
	columns := linalg.Counting(0, x.Cols)
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(s.between[b], s.between[a]) })
	columns = columns[:min(len(glimpse{}.values), x.Cols)]
	glimpses, order := make([]glimpse, x.Rows), make([]uint64, x.Rows)
	s.length = make([]float64, x.Rows)
	linalg.EachRow(x, func(i int, row []float32) {
		order[i], s.length[i] = ordinal(linalg.Dot(row, direction))<<32|uint64(i), math.Sqrt(float64(linalg.Dot(row, row)))
		glimpses[i].row = int32(i)
		for k, j := range columns {
			glimpses[i].values[k] = row[j]
		}
	})
	order = sortedByUpperHalf(order)
	sorted := make([]glimpse, x.Rows)
	parallel.Chunks(x.Rows, 1<<16, func(from, to int) {
		for i := from; i < to; i++ {
			sorted[i] = glimpses[uint32(order[i])]
		}
	})
	originals := sorted[:0] // it never overtakes the loop
	for _, g := range sorted {
		recent := originals[max(0, len(originals)-window):]
	others:
		for i := range recent {
			for k, j := range columns {
				if !isRounding(g.values[k], recent[i].values[k], s.within[j]) {
					continue others
				}
			}
			if s.same(x.Row(int(g.row)), x.Row(int(recent[i].row))) {
				s.original[g.row] = int(recent[i].row)
				break
			}
		}
		if s.original[g.row] == int(g.row) {
			originals = append(originals, g)
		}
	}
}

// glimpse is a row's number and its values in the columns that vary most.
type glimpse struct {
	row    int32
	values [3]float32
}

// ordinal returns a 32-bit number that sorts as v does.
func ordinal(v float32) uint64 {
	if v < 0 {
		return uint64(^math.Float32bits(v))
	}
	return uint64(math.Float32bits(v) | 1<<31)
}

// sortedByUpperHalf is a stable radix sort, which may overwrite keys.
func sortedByUpperHalf(keys []uint64) []uint64 {
	const digit, mask = 11, 1<<11 - 1
	other := make([]uint64, len(keys))
	for shift := 32; shift < 64; shift += digit {
		var next [mask + 2]int
		for _, key := range keys {
			next[key>>shift&mask+1]++
		}
		for d := range mask {
			next[d+1] += next[d]
		}
		for _, key := range keys {
			other[next[key>>shift&mask]] = key
			next[key>>shift&mask]++
		}
		keys, other = other, keys
	}
	return keys
}

// FirstNonFinite returns the first row of the surveyed x that holds NaN or an infinity,
// or −1. It reads only the rows whose length is not finite.
func (s *Survey) FirstNonFinite(x data.Matrix) int {
	for row, length := range s.length {
		if length-length != 0 && linalg.FirstNonFinite(x.Slice(row, row+1)) == 0 {
			return row
		}
	}
	return -1
}

// same reports whether two rows are copies. They may differ by rounding, as when
// one was saved in half precision: by a fiftieth of what classmates differ by, in
// every column. With few columns that can happen by chance, so they must be equal.
func (s *Survey) same(a, b []float32) bool {
	const fewColumns = 8
	if len(a) < fewColumns {
		return slices.Equal(a, b)
	}
	for j, usual := range s.within {
		if !isRounding(a[j], b[j], usual) {
			return false
		}
	}
	return true
}

func isRounding(a, b, usual float32) bool {
	const rounding, halfPrecision = 0.02, 1e-3
	gap := abs(a - b)
	return gap == 0 || gap <= rounding*usual || usual == 0 && gap <= halfPrecision*abs(a)
}

func (s *Survey) findCopiedPictures(pictures data.Pictures) {
	digests := make([][32]byte, len(s.original))
	parallel.Each(len(digests), func(i int) {
		digests[i], _ = pictures.Digest(i) // a picture that cannot be read is reported when it is decoded
	})
	first := map[[32]byte]int{}
	for row, digest := range digests {
		if earlier, seen := first[digest]; seen && digest != [32]byte{} {
			s.original[row] = earlier
		} else {
			first[digest] = row
		}
	}
}

// repeated returns the share of the rows that have a copy among them.
func (s *Survey) repeated(rows []int) float64 {
	count, copies := make([]int32, len(s.original)), 0
	for _, row := range rows {
		count[s.original[row]]++
	}
	for _, row := range rows {
		if count[s.original[row]] > 1 {
			copies++
		}
	}
	return float64(copies) / float64(max(1, len(rows)))
}
