// Package dataset holds a data set while it is being made, and the rules that hold
// whatever it is made from: how classes are numbered, what the sides of a split are
// for, and what its fingerprint covers.
package dataset

import (
	"fmt"
	"image"
	"slices"
	"sync"

	"ranklab/internal/linalg"
)

// Set mirrors data.Dataset, where the fields are explained.
type Set struct {
	Name, Source, Layout, Features, Protocol, Distance, Fingerprint string
	Synthetic, DenseText                                            bool

	X                                          linalg.Matrix
	Blocks                                     []Block
	Tags                                       linalg.Sparse
	Labels, Cameras, Groups                    []int
	LabelSets                                  [][]int
	ClassNames, CameraNames, Vocabulary, Names []string
	Pictures                                   Pictures
	Splits                                     []Split
	TestIdentities                             int
	GroundTruth                                *GroundTruth
	Log
}

// Len returns the number of rows.
func (d *Set) Len() int { return len(d.Labels) }

// Block mirrors data.Block.
type Block struct {
	Name      string
	From, To  int
	Normalize bool
}

// Pictures mirrors data.Pictures.
type Pictures interface {
	Image(i int) (*image.NRGBA, error)
	Digest(i int) ([32]byte, error)
}

// Log is what a reading has to tell beside the data.
type Log struct{ Notes, Warnings, Files []string }

// Note records a decision, once.
func (l *Log) Note(format string, args ...any) { addOnce(&l.Notes, format, args) }

// Warn records, once, something that may spoil a score. It should name the cause,
// the count and the way out.
func (l *Log) Warn(format string, args ...any) { addOnce(&l.Warnings, format, args) }

func addOnce(texts *[]string, format string, args []any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*texts, text) {
		*texts = append(*texts, text)
	}
}

// Used records the absolute paths of files that were read.
func (l *Log) Used(paths ...string) {
	l.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Files, paths))))
}

// Options mirrors data.Options.
type Options struct {
	Home        string
	Progress    func(stage string, done, total int)
	GroundTruth string
	Mapped      bool
}

// Advance reports progress, if anyone listens.
func (o Options) Advance(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}

// Counter returns a function with which several goroutines add to a stage's
// progress. The counts that it reports never fall.
func (o Options) Counter(stage string, done, total int) func(more int) {
	var mu sync.Mutex
	return func(more int) {
		mu.Lock()
		defer mu.Unlock()
		done += more
		o.Advance(stage, done, total)
	}
}
