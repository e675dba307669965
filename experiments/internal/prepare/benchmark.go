package prepare

// ForBenchmark returns the transform for a nearest-neighbour benchmark, whose ground
// truth would not survive any scaling of the columns. Under the cosine, rows get unit
// length, so that Euclidean distance ranks them alike.
func ForBenchmark(cols int, distance string) Transform {
	t := Transform{Cols: cols}
	if distance == "cosine" {
		t.Steps = []Step{{To: cols, Unit: true}}
	}
	return t
}
