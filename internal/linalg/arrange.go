package linalg

// SideBySide returns the columns of each part in turn. The parts, of which there
// is at least one, have the same number of rows.
func SideBySide[T Float](parts ...Dense[T]) Dense[T] {
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	out := New[T](parts[0].Rows, cols)
	EachRow(out, func(i int, row []T) {
		for _, part := range parts {
			row = row[copy(row, part.Row(i)):]
		}
	})
	return out
}

// Counting returns n numbers, going up from first.
func Counting(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// Pick returns the listed values, as Gather does rows.
func Pick[T any](values []T, listed []int) []T {
	picked := make([]T, len(listed))
	for at, i := range listed {
		picked[at] = values[i]
	}
	return picked
}
