// Package format turns the bytes of a file into named arrays, and knows nothing of
// what they are for. Each format is a package below this one, and an entry in formats.
package format

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/idx"
)

// Content says what the files of a format have room for.
type Content int

// The kinds of content.
const (
	Nothing  Content = iota // the format is not read
	OneArray                // which is named after its file
	Arrays                  // each with a name
	Columns                 // of a table
)

// entry declares a format. A file is known by one of the endings, or by the pattern.
type entry struct {
	endings []string
	pattern *regexp.Regexp
	holds   Content
	// gzipped says that ".gz" may follow the ending.
	gzipped bool
	// general marks a format that also holds settings, models and reports, so that such
	// a file in a folder is data only if nothing else is.
	general bool
	// name and reads make the format's row in docs/data.md.
	name, reads string
	// read fills in the file's Variables. Their values are read when they are asked for.
	read func(ctx context.Context, f *File) error
}

var formats = []entry{
	{name: "NumPy array", endings: []string{".npy"}, holds: OneArray, read: readNPY,
		reads: "any numeric type, order and byte order; text; object arrays of text, numbers or vectors"},
	{name: "NumPy archive", endings: []string{".npz"}, holds: Arrays, read: readNPZ,
		reads: "the same, compressed or not; SciPy's CSR, CSC and COO matrices"},
	{name: "MATLAB", endings: []string{".mat"}, holds: Arrays, read: hdf5Or(readMAT),
		reads: "versions 4 to 7, and 7.3 as HDF5; sparse, logical and char arrays, cells and structs"},
	{name: "HDF5", endings: []string{".h5", ".hdf5", ".hdf", ".he5"}, holds: Arrays, read: hdf5Or(refusal(errNoSignature)),
		reads: "chunks, gzip, references, sparse groups, links, virtual datasets; a data frame of pandas' `to_hdf`, as a table"},
	{name: "PyTorch", endings: []string{".pt", ".pth"}, holds: Arrays, general: true, read: readPickle,
		reads: "what `torch.save` writes of dense tensors (half, bfloat16 and views too) and of what a pickle may hold"},
	{name: "pickle", endings: []string{".pkl", ".pickle"}, holds: Arrays, gzipped: true, general: true, read: readPickle,
		reads: "arrays, tensors, sparse matrices, numbers, text, lists and dictionaries, in every protocol"},
	{name: "safetensors", endings: []string{".safetensors"}, holds: Arrays, general: true, read: readSafetensors,
		reads: "integers, and floats of 16 bits or more"},
	{name: "JSON", endings: []string{".json", ".jsonl", ".ndjson"}, holds: Arrays, gzipped: true, general: true, read: readJSON,
		reads: "named lists; records, JSON Lines and pandas' `to_json`, as a table"},
	{name: "CSV, TSV", endings: []string{".csv", ".tsv", ".tab"}, holds: Columns, gzipped: true, read: readText,
		reads: "a table"},
	{name: "plain text", endings: []string{".txt"}, holds: Columns, gzipped: true, general: true, read: readText,
		reads: "a table, or one matrix or list as `numpy.savetxt` writes it"},
	{name: "Parquet", endings: []string{".parquet", ".pq"}, holds: Columns, general: true, read: readParquet,
		reads: "a table, with columns of lists"},
	{name: "Excel", endings: []string{".xlsx", ".xlsm"}, holds: Columns, general: true, read: readWorkbook,
		reads: "a table: the first visible sheet that has a known column"},
	{name: "vecs", endings: []string{".fvecs", ".ivecs", ".bvecs"}, holds: OneArray, read: readVecs,
		reads: "one matrix, as nearest-neighbour benchmarks ship it"},
	{name: "IDX", pattern: idx.Ending, holds: OneArray, read: readIDX,
		reads: "one array, as MNIST ships it, gzipped or not"},
	{endings: []string{".xls", ".ods"}, read: refusal(errors.New("it is a workbook: save the sheet as CSV or .xlsx"))},
}

var errNoSignature = fmt.Errorf("it has no HDF5 signature: %w", array.ErrTruncated)

// readUnknown is for any other ending, under which an HDF5 file is still known by its signature.
func readUnknown(ctx context.Context, f *File) error {
	var known []string
	for _, e := range formats {
		if e.holds != Nothing {
			known = append(known, append(slices.Clip(e.endings), e.name)[0])
		}
	}
	return hdf5Or(refusal(fmt.Errorf("its form is not known: ranklab reads %s files, folders and zips of pictures, and dataset.toml", strings.Join(known, ", "))))(ctx, f)
}

// find returns a file's format, and its name without the folder and the ending.
func find(path string) (e entry, stem string) {
	name := filepath.Base(path)
	for _, e := range formats {
		if e.pattern != nil && e.pattern.MatchString(name) {
			return e, e.pattern.ReplaceAllString(name, "")
		}
		for _, ending := range e.endings {
			if e.gzipped && disk.Ending(name) == ".gz" {
				ending += ".gz"
			}
			if at := len(name) - len(ending); at >= 0 && strings.EqualFold(name[at:], ending) {
				return e, name[:at]
			}
		}
	}
	return entry{read: readUnknown}, strings.TrimSuffix(name, filepath.Ext(name))
}

// Holds says what a file of that name has room for.
func Holds(path string) Content {
	e, _ := find(path)
	return e.holds
}

// IsGeneral reports whether files of that name's format also serve other purposes
// than data, as JSON does.
func IsGeneral(path string) bool {
	e, _ := find(path)
	return e.general
}

// Stem returns a file's name without its folder and its ending.
func Stem(path string) string {
	_, stem := find(path)
	return stem
}
