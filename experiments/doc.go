// Package experiments runs retrieval experiments and keeps their results.
//
// There is one way through: a Spec names data, a method and a protocol; a Runner
// splits the data, trains a model on each split, ranks the gallery and scores the
// ranking; the Result goes into the Store. Methods are found by name in package
// algos, so a program imports ranklab/algos/all for the built-in ones.
package experiments
