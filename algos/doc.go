// Package algos is the contract between retrieval methods and the lab: how a
// method declares itself and its parameters, trains, reports its objective and
// encodes images. It knows matrices, not files or screens.
//
// Rows are samples. Each method lives in a package of its own, and importing
// ranklab/algos/all registers them all.
package algos
