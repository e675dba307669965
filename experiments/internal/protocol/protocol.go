// Package protocol divides a data set into training rows, queries and gallery,
// and says which gallery items count for a query. Each protocol is one of Entries.
package protocol

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/seeded"
)

// Folds is the number of folds of cross-validation.
const Folds = 5

// Protocol is an entry applied to one data set.
type Protocol struct {
	Entry
	Options algos.Params // complete
	Data    *data.Dataset
	Seed    uint64
}

// Split lists rows of the data set. Train and Gallery are in a seeded random
// order, which breaks ties and hides any sorting of the file by class.
type Split struct {
	Train, Queries, Gallery []int
	lists                   []int // under a ground truth, which of its queries' lists each query has
}

func hasFixedGallery(d *data.Dataset) bool {
	return len(d.Splits) > 0 && len(d.Splits[0].Query) > 0 && len(d.Splits[0].Gallery) > 0
}

// Check reports why the protocol cannot be applied to the data, if so.
func (p Protocol) Check() error {
	switch err := p.Fits(p.Data); {
	case err != nil:
		return err
	case p.FixedSplit && !hasFixedGallery(p.Data):
		return fmt.Errorf("the %s protocol needs a fixed query and gallery, and %s has none: use single-shot or multi-shot", p.Name, p.Data.Name)
	case p.Options.Bool("ignore_group") && p.Data.Groups == nil:
		return fmt.Errorf("protocol.ignore_group needs a group for each image, and %s has none", p.Data.Name)
	case p.usesCameras() && slices.Min(p.Data.Cameras) == slices.Max(p.Data.Cameras):
		return fmt.Errorf("every image of %s is from one camera, and the camera rule counts only matches from another: "+
			"turn it off with --set protocol.camera_rule=false", p.Data.Name)
	case p.check != nil:
		return cmp.Or(p.check(p), p.checkClasses())
	}
	return p.checkClasses()
}

func (p Protocol) usesCameras() bool { return p.Options.Bool("camera_rule") && len(p.Data.Cameras) > 0 }

// OwnSplits returns the data's own splits, if the protocol uses them.
func (p Protocol) OwnSplits() []data.Split {
	if p.ownSplits != nil {
		if chosen := p.ownSplits(p); chosen != nil {
			return chosen
		}
	}
	if !p.UnseenClasses || p.FixedSplit || separatesClasses(p.Data) {
		return p.Data.Splits
	}
	return nil
}

// DefaultSplits returns how many splits to run when the user does not say.
func (p Protocol) DefaultSplits() int {
	if own := len(p.OwnSplits()); own > 0 && own <= 20 {
		return own
	}
	return p.Splits
}

func (p Protocol) rand(split int, stage string) *rand.Rand {
	return seeded.Rand(p.Seed, split, "protocol "+stage)
}

// Test returns the training and test sides of a split.
func (p Protocol) Test(split int) Split { return p.sampled(p.whole(split)) }

// whole is Test before the training rows are sampled.
func (p Protocol) whole(split int) Split {
	var own *data.Split
	if all := p.OwnSplits(); len(all) > 0 {
		own = &all[split%len(all)]
	}
	return p.splitter.test(p, own, p.rand(split, "test"))
}

// Validation cuts the training side of a split again by the protocol's own rule:
// once, or into Folds folds.
func (p Protocol) Validation(split int, crossValidate bool) []Split {
	train, rng := slices.Sorted(slices.Values(p.whole(split).Train)), p.rand(split, "validation")
	if !crossValidate {
		return []Split{p.sampled(p.splitter.validation(p, train, rng))}
	}
	folds := p.splitter.folds(p, train, rng)
	for i := range folds {
		folds[i] = p.sampled(folds[i])
	}
	return folds
}

// Notes says what the protocol leaves out of the data or decides about it.
func (p Protocol) Notes() (notes []string) {
	if p.notes != nil && p.Fits(p.Data) == nil {
		notes = p.notes(p)
	}
	if len(p.Data.Splits) > 0 && len(p.OwnSplits()) == 0 {
		notes = append(notes, "the data's own split has the same classes on both sides, so identities are split at random instead")
	}
	return append(notes, p.noteDistractors()...)
}

// Conditions words what a caption must say besides the protocol's name and options.
func (p Protocol) Conditions() []string {
	if p.conditions == nil || p.Fits(p.Data) != nil {
		return nil
	}
	return p.conditions(p)
}

// Task returns a split as a task to score, all but its distances.
func (p Protocol) Task(s Split) metrics.Task {
	task := metrics.Task{Queries: len(s.Queries), Gallery: len(s.Gallery), Judge: p.Judge(s), Judgements: map[string]metrics.Judge{}}
	if sets := p.Data.LabelSets; sets != nil && p.judge == nil {
		task.SharedLabels = func(query, item int) int {
			return len(filter(sets[s.Queries[query]], func(label int) bool { return slices.Contains(sets[s.Gallery[item]], label) }))
		}
	}
	for _, name := range p.Judgements {
		task.Judgements[name] = p.judge(p, s, name)
	}
	return task
}

// Pick returns values at the given rows, or nil if there are no values.
func Pick(values, rows []int) []int {
	if values == nil {
		return nil
	}
	picked := make([]int, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

func shuffled[T any](values []T, rng *rand.Rand) []T {
	values = slices.Clone(values)
	rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

func filter(rows []int, keep func(row int) bool) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !keep(row) })
}

// byClass groups rows by label, the classes in order of first appearance.
func byClass(d *data.Dataset, rows []int) (classes [][]int) {
	place := map[int]int{}
	for _, row := range rows {
		i, seen := place[d.Labels[row]]
		if !seen {
			i, place[d.Labels[row]] = len(classes), len(classes)
			classes = append(classes, nil)
		}
		classes[i] = append(classes[i], row)
	}
	return classes
}
