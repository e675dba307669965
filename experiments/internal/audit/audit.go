// Package audit holds the one list of checks that stands between data and a
// score. A finding either stops the run, when the score would mean nothing, or
// travels with the score as a warning. Sound data gets neither.
package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
)

// Stage says when a check is made, and so which fields of a Subject it may read.
type Stage int

// The stages, in the order of a run.
const (
	OnData   Stage = iota // once for a data set
	OnSplit               // for each split, before training
	OnScores              // once all splits are scored
)

// Check declares one thing that can be wrong.
type Check struct {
	Name  string // the kind of its findings in `data check --json`
	Finds string // for the manual
	Stage Stage
	// look returns nil if all is well.
	look func(Subject) *Finding
}

// Checks lists every check, in the order in which findings are given.
var Checks = []Check{
	{"one-class", "Fewer than two classes. It stops the run.", OnData, tooFewClasses},
	{"same-rows", "Many rows of different classes with the same features, as a failed extraction leaves. It stops the run if all are the same.", OnData, sameRows},
	{"label-column", "A feature column that follows the label, or counts the rows.", OnData, labelColumns},
	{"out-of-range", "Values whose squares overflow or vanish in single precision. It stops the run.", OnData, outOfRange},
	{"far-from-origin", "Features whose common offset drowns their differences. Unscaled rows are centred first.", OnData, farFromOrigin},

	{"no-training-side", "A method that learns from labels, on a set with only queries and a gallery. It stops the run.", OnSplit, noTrainingSide},
	{"own-gallery", "Queries that have a copy in their own gallery, which the protocol does not ignore.", OnSplit, queriesInGallery},
	{"overlap", "Queries that are training rows, or copies of them.", OnSplit, trainedQueries},
	{"trained-elsewhere", "With a separate training set, queries that have a copy in it.", OnSplit, copiesInSource},
	{"trained-gallery", "Gallery rows that are trained on, under a protocol that tests on unseen classes.", OnSplit, trainedGallery},
	{"shared-identities", "Test identities that are also trained on, under such a protocol.", OnSplit, sharedIdentities},
	{"sides-differ", "Sides of a fixed split whose rows differ several times over in length.", OnSplit, sidesDiffer},

	{"all-match", "Labels or sides under which nearly every gallery item matches. It stops the run if all do.", OnScores, allMatch},
	{"few-matches", "Most queries have no match in the gallery.", OnScores, fewMatches},
	{"all-tied", "Queries that are at one distance from the whole gallery.", OnScores, allTied},
	{"zero-distance", "In a file of distances, queries at distance zero from their first match.", OnScores, zeroDistances},
	{"misread", "Distances that score far better transposed, or as lists of gallery items.", OnScores, betterOtherwise},
	{"chance", "A ranking that is worse than chance, or no better.", OnScores, chance},
}

// Subject is what the checks look at.
type Subject struct {
	Data   *data.Dataset
	Survey *Survey // of Data
	// Source is the data that is trained on, if that is another set. Split.Train then lists its rows.
	Source *Subject
	Method algos.Method
	// Standardised says that columns are standardised before the method sees them.
	Standardised bool
	// Centred says that they are centred instead, because they lie far from the origin.
	Centred bool
	// UnseenClasses says that the protocol tests on classes that it does not train on.
	UnseenClasses bool

	// Split is set from OnSplit on.
	Split Split

	// Separation is set at OnScores.
	Separation metrics.Separation
	// Elsewhere is set at OnScores if the ranking was computed elsewhere.
	Elsewhere *Elsewhere
}

// Split is one division of the rows.
type Split struct {
	Train, Queries, Gallery []int
	// Fixed says that it came with the data, and was not drawn at random.
	Fixed bool
	Judge func(query int, verdicts []metrics.Verdict)
}

// Elsewhere describes a ranking that was computed elsewhere.
type Elsewhere struct {
	// Distances is empty if the ranking came as codes or features. Its columns
	// follow the Subject's Split.Gallery.
	Distances algos.Matrix
	// MAP is the score as it stands, and the functions work out what it would be
	// otherwise. Transposed is nil unless the matrix is square, and AsIndices unless
	// each row holds the numbers of all gallery items.
	MAP                             float64
	Reversed, Transposed, AsIndices func() float64
}

// Finding is one thing that is wrong. As an error it stops a run.
type Finding struct {
	Check string
	Stops bool
	// Text names the cause, the count and the way out.
	Text string
	// Indices lists the rows or columns at fault, from 0, where there are any.
	Indices []int
}

func (f *Finding) Error() string { return f.Text }

// Findings holds at most one finding for each check.
type Findings []*Finding

// Look makes the checks of a stage, but for those that have found something already.
func (found *Findings) Look(stage Stage, s Subject) {
	for _, check := range Checks {
		if check.Stage != stage || found.Has(check.Name) {
			continue
		}
		if finding := check.look(s); finding != nil {
			finding.Check = check.Name
			*found = append(*found, finding)
		}
	}
}

// About adds what look finds in another data set, under that set's name.
func (found *Findings) About(name string, look func(*Findings)) {
	var other Findings
	look(&other)
	for _, f := range other {
		f.Text = name + ": " + f.Text
	}
	*found = append(*found, other...)
}

// Has reports whether the named check found something.
func (found Findings) Has(check string) bool {
	return slices.ContainsFunc(found, func(f *Finding) bool { return f.Check == check })
}

// Stop returns the first finding that stops a run, or nil.
func (found Findings) Stop() error {
	if i := slices.IndexFunc(found, func(f *Finding) bool { return f.Stops }); i >= 0 {
		return found[i]
	}
	return nil
}

// Warnings returns the texts of the findings that travel with a score.
func (found Findings) Warnings() (texts []string) {
	for _, f := range found {
		if !f.Stops {
			texts = append(texts, f.Text)
		}
	}
	return texts
}

func warn(indices []int, format string, args ...any) *Finding {
	return &Finding{Text: fmt.Sprintf(format, args...), Indices: indices}
}

func stop(indices []int, format string, args ...any) *Finding {
	return &Finding{Stops: true, Text: fmt.Sprintf(format, args...), Indices: indices}
}

// outOf words a count, as in "all 30 queries" or "4 of the 30 queries".
func outOf(some, all int, nouns string) string {
	if some == all {
		return fmt.Sprintf("all %d %s", all, nouns)
	}
	return fmt.Sprintf("%d of the %d %s", some, all, nouns)
}

// places lists the first few indices, counting from 1, as in "rows 3, 7, …".
func places(noun string, indices []int) string {
	const shown = 4
	var numbers []string
	for _, i := range slices.Sorted(slices.Values(indices))[:min(shown, len(indices))] {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	if len(indices) > shown {
		numbers = append(numbers, "…")
	}
	if len(indices) > 1 {
		noun += "s"
	}
	return noun + " " + strings.Join(numbers, ", ")
}

func where[T any](values []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(v T) bool { return !holds(v) })
}
