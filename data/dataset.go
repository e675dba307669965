package data

import (
	"fmt"
	"image"
	"strings"

	"ranklab/internal/linalg"
)

// Matrix is a dense row-major float32 matrix, the same type as algos.Matrix.
type Matrix = linalg.Matrix

// Sparse is a compressed sparse row matrix, the same type as algos.Sparse.
type Sparse = linalg.Sparse

// Dataset is a collection of images, a row each. Treat it as read-only: runs
// share it. Every optional slice is nil or has an entry per row.
type Dataset struct {
	Name      string // for display
	Source    string // what Open takes to open it again, from any folder
	Layout    string // the published set it was recognised as, such as "viper", or ""
	Synthetic bool

	// X holds raw features. It is empty for pictures until Describe has run.
	X Matrix
	// Blocks gives the column ranges of X, one per descriptor or part of one.
	Blocks []Block
	// Features spells X's descriptors in full; it is "" for ready-made features.
	Features string

	// Labels numbers the classes by first appearance. ClassNames has the user's
	// name for each.
	Labels     []int
	ClassNames []string
	// LabelSets is set for multi-label data only, where Labels has each row's first.
	LabelSets [][]int

	// Cameras are numbered from 0 in the order of their names, numerically if they
	// are numbers.
	Cameras     []int
	CameraNames []string
	// Groups numbers the uploaders, or whatever else makes near duplicates.
	Groups []int

	// Tags has no rows if the data has no text. It covers every tag seen; each
	// split picks its vocabulary from its training rows.
	Tags       Sparse
	Vocabulary []string // a name per column of Tags, if known
	DenseText  bool     // Tags holds real vectors, such as topics, not counts

	Names    []string // file names or ids, if known
	Pictures Pictures // nil if there are none

	// Splits holds the set's own or imported splits.
	Splits []Split
	// GroundTruth is set for a benchmark that lists each query's matches. The labels
	// then serve only for display, and there is one split.
	GroundTruth *GroundTruth
	// Protocol is the set's usual protocol, or "" if it has none.
	Protocol string
	// Distance is set for a nearest-neighbour benchmark, whose ground truth holds for
	// the vectors as they are: "euclidean", "cosine" or "dot".
	Distance string
	// TestIdentities is how many people the set usually tests on; 0 means half.
	TestIdentities int

	// Notes says what was decided or skipped while reading.
	Notes []string
	// Warnings says what was found while reading that may spoil a score.
	Warnings []string
	// Files lists every file that the set and its features were read from, as sorted
	// absolute paths: the mapping, arrays, lists, splits, pictures and networks.
	Files []string
	// Fingerprint is a hash of the content that decides a score: the features (or
	// the pictures and, after Describe, each descriptor's settings and revision),
	// labels, tags, cameras, groups and splits. Paths play no part.
	Fingerprint string
}

// Len returns the number of images.
func (d *Dataset) Len() int { return len(d.Labels) }

// RowName returns an image's name, or else "row N", counting from 0.
func (d *Dataset) RowName(row int) string {
	if row < len(d.Names) {
		return d.Names[row]
	}
	return fmt.Sprint("row ", row)
}

// RowLabel returns the name of an image's class, or of all its classes.
func (d *Dataset) RowLabel(row int) string {
	if d.LabelSets == nil || len(d.LabelSets[row]) == 0 {
		return d.ClassNames[d.Labels[row]]
	}
	var names []string
	for _, label := range d.LabelSets[row] {
		names = append(names, d.ClassNames[label])
	}
	return strings.Join(names, ", ")
}

// Block is a range of feature columns. When a set has several descriptors, each
// split centres each one's columns and scales them to unit mean length, by its
// training rows.
type Block struct {
	// Name is the descriptor's. Neighbouring blocks of one name are its parts.
	Name     string
	From, To int
	// Normalize asks each split to first subtract the block's training mean and
	// scale it to unit length in every row, as GOG needs.
	Normalize bool
}

// Split is a division of the rows that came with the data. Either Query and
// Gallery are given, or Test is and the protocol divides it. Gallery may overlap
// Train.
type Split struct {
	Train, Query, Gallery, Test []int
	// NoTrainingSide is set if the data names no training rows. Train is then the
	// gallery, whose labels no method may learn from.
	NoTrainingSide bool
}

// GroundTruth lists the matches of each query, as Oxford and Paris do.
type GroundTruth struct {
	// Revisited says that matches are graded. In a classic benchmark all are Easy.
	Revisited bool
	// Queries has each query's row, in the benchmark's order.
	Queries []int
	// Easy, Hard and Junk have a list of gallery rows for each query. Junk is neither
	// right nor wrong, and any row that is not listed is wrong.
	Easy, Hard, Junk [][]int
	// Distractors lists the gallery's rows that the benchmark does not have.
	Distractors []int
	// Region says what the queries' rows show: "cropped" for their boxes, as these
	// benchmarks require, "whole" for whole pictures, or "" if it is not known.
	Region string
}

// Pictures gives access to a set's images. It is safe for concurrent use.
type Pictures interface {
	// Image decodes picture i, upright and opaque.
	Image(i int) (*image.NRGBA, error)
	// Digest returns a hash of picture i's content.
	Digest(i int) ([32]byte, error)
}

// Options holds the settings of Open and Describe. The zero value is ready to use.
type Options struct {
	// Home overrides RANKLAB_HOME, which holds added sets and cached descriptors.
	Home string
	// Progress, if set, follows long steps. It may be called from several goroutines.
	Progress func(stage string, done, total int)
	// GroundTruth is the path of a file or folder that takes the place of a Mapping's.
	GroundTruth string
	// Mapped leaves a large X in a file: its own, or one in the cache. It then takes no
	// private memory, and stays mapped until the program ends. Writing to it is a fault,
	// and so is reading it after its file has shrunk; see debug.SetPanicOnFault.
	Mapped bool
}
