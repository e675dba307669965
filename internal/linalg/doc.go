// Package linalg holds ranklab's matrices and every dense product and
// factorisation on them.
//
// Rows are samples and storage is row-major. Bulk data is float32; the small
// matrices that get factorised are float64. Results do not depend on the number
// of threads, and a row of A·B or A·Bᵀ does not depend on A's other rows.
// Mismatched shapes are programming errors and panic; a factorisation that
// fails returns an error.
package linalg
