// Package insight works out what the Inspect screen shows of a model. It draws nothing.
package insight

// spread returns at most so many of the numbers below count, evenly spaced.
func spread(count, most int) []int {
	picked := make([]int, min(count, most))
	for i := range picked {
		picked[i] = i * count / len(picked)
	}
	return picked
}
