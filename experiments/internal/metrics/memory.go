package metrics

import "runtime"

// Memory estimates the bytes that Score needs: for each thread a block of distances and
// one query's ranking, and for each query its scores and curves.
func Memory(queries, gallery int) int64 {
	const itemBytes, queryBytes = 24, 1024
	block := max(int64(gallery), min(int64(queries)*int64(gallery), blockEntries))
	return int64(runtime.GOMAXPROCS(0))*(4*block+itemBytes*int64(gallery)) + queryBytes*int64(queries)
}
