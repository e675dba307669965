package data

import (
	"ranklab/data/internal/dataset"
	"ranklab/data/internal/importer"
	"ranklab/data/internal/layout"
)

// Roles says where a set, or one side of its split, keeps each thing. An entry is
// a variable or column of the mapping's File, another file that holds one array
// ("labels.npy"), or a variable of another file ("tags.mat:YAll"). In a table, "*"
// stands for all numeric columns that have no other role, and "f*" for those
// that start with f.
type Roles struct {
	Features string `toml:"features,omitempty"`
	Paths    string `toml:"paths,omitempty"` // of pictures, relative to the file that lists them
	Labels   string `toml:"labels,omitempty"`
	Tags     string `toml:"tags,omitempty"`
	Cameras  string `toml:"cameras,omitempty"`
	Groups   string `toml:"groups,omitempty"`
	Names    string `toml:"names,omitempty"`
}

// Mapping says how files make a data set. It is the content of a dataset.toml.
// Without features or paths, the names in File decide what is left open.
type Mapping struct {
	Name string `toml:"name,omitempty"`
	// File is the data's file or folder. The other files are relative to the folder
	// of the dataset.toml or, for a mapping that is not saved, to that of File.
	File string `toml:"file,omitempty"`
	Roles
	// Split holds train, test, query or gallery for each row.
	Split      string `toml:"split,omitempty"`
	Vocabulary string `toml:"vocabulary,omitempty"`
	ClassNames string `toml:"class_names,omitempty"`
	// Neighbours lists each query's true neighbours, and stands in for labels.
	Neighbours string `toml:"neighbours,omitempty"`
	// Samples is "rows" or "columns". If it is empty, the number of labels decides.
	Samples string `toml:"samples,omitempty"`
	// Ignore lists a table's columns that are not features.
	Ignore []string `toml:"ignore,omitempty"`
	// Decimal is a table's decimal mark, for where its numbers leave a doubt.
	Decimal string `toml:"decimal,omitempty"`
	// Pattern says how the paths of the pictures in a folder or zip end, as in
	// "c{camera}_{label}_*.jpg". See docs/layouts.md.
	Pattern string `toml:"pattern,omitempty"`

	// GroundTruth is a file or folder of lists as Oxford and Paris have them, which
	// stand in for labels. See docs/benchmarks.md.
	GroundTruth string `toml:"ground_truth,omitempty"`
	// Distractors is a file of features, or a folder of pictures, to add to its database.
	Distractors string `toml:"distractors,omitempty"`
	// Queries says whether its queries' features show the "cropped" or the "whole" pictures.
	Queries string `toml:"queries,omitempty"`

	Protocol       string `toml:"protocol,omitempty"`
	TestIdentities int    `toml:"test_identities,omitempty"`

	// The sides of a set that comes divided. Their rows follow one another in this order.
	Train   Roles `toml:"train,omitempty"`
	Test    Roles `toml:"test,omitempty"`
	Query   Roles `toml:"query,omitempty"`
	Gallery Roles `toml:"gallery,omitempty"`

	Splits SplitMapping  `toml:"splits,omitempty"`
	CUHK03 CUHK03Mapping `toml:"cuhk03,omitempty"`
}

// SplitMapping imports splits that are lists of numbers. An entry is a vector, or
// for several splits a matrix or cells, as in "parti/*/trnSet". File alone will do
// for the published splits of VIPeR and CUHK03.
type SplitMapping struct {
	File    string `toml:"file,omitempty"` // by default the mapping's
	Train   string `toml:"train,omitempty"`
	Test    string `toml:"test,omitempty"`
	Query   string `toml:"query,omitempty"`
	Gallery string `toml:"gallery,omitempty"`
	// Over is what the numbers count: "rows", the default, or "identities" in
	// sorted order.
	Over string `toml:"over,omitempty"`
	// First is the number of the first, 0 or 1, for where the numbers do not tell.
	First *int `toml:"first,omitempty"`
}

// CUHK03Mapping chooses among the forms of CUHK03.
type CUHK03Mapping struct {
	Images string `toml:"images,omitempty"` // "labeled", the default, or "detected"
	Split  string `toml:"split,omitempty"`  // "classic", the default: 20 splits of 100 people; or "767/700"
}

// TOML returns the mapping as a dataset.toml for the folder that holds File.
func (m Mapping) TOML() string { return mirror[importer.Mapping](m).TOML() }

// SaveMapping writes m as a dataset.toml beside its data, and returns the path, for
// Open and Add. It replaces an earlier mapping of the same File only: if another
// has that name, the file's own name goes before it. If the data's folder cannot be
// written to, the mapping goes in ranklab's home folder.
func SaveMapping(m Mapping, o Options) (path string, err error) {
	return importer.SaveMapping(mirror[importer.Mapping](m), dataset.Options(o))
}

// MappingError is Open's error for data whose names do not tell enough. Mend Guess
// and pass it to OpenMapping.
type MappingError struct {
	Reason    string
	Variables []Variable // with the first few in each cell array
	Guess     Mapping
	// Pictures is set in place of Variables for pictures that need a Pattern. It holds
	// some of their paths, for MatchPattern.
	Pictures []string
}

// Error lists the variables, and a dataset.toml to start from.
func (e *MappingError) Error() string { return new(mirror[importer.Question](e)).Error() }

// PathMatch is what a pattern reads from a picture's path.
type PathMatch struct{ Path, Label, Camera, Side string }

// MatchPattern shows what a Mapping's Pattern makes of some sorted paths, without
// reading a file. Paths that would be left out have no match.
func MatchPattern(pattern string, paths []string) (matches []PathMatch, err error) {
	set, err := layout.ByPattern(paths, pattern)
	for _, p := range set.Pictures {
		matches = append(matches, PathMatch{p.Path, p.Class, p.Camera, p.Side()})
	}
	return matches, err
}
