package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
)

// revisited is the protocol of Radenović, Iscen, Tolias, Avrithis and Chum, CVPR 2018.
var revisited = listed(true, Entry{
	Name:       "revisited",
	Summary:    "Revisited Oxford and Paris: a ground truth lists each query's easy and hard matches and its junk",
	Metrics:    []string{"map-medium", "map-hard", "map-easy", "mp@10-medium", "mp@10-hard"},
	Judgements: []string{"easy", "medium", "hard"},
	alsoScored: []string{"mp@1-easy", "mp@5-easy", "mp@10-easy", "mp@1-medium", "mp@5-medium", "mp@1-hard", "mp@5-hard"},
})

// classic is the protocol of Philbin, Chum, Isard, Sivic and Zisserman, CVPR 2007.
var classic = listed(false, Entry{
	Name:    "classic",
	Summary: "classic Oxford and Paris: a ground truth lists each query's matches, its own picture among them, and its junk",
	Metrics: []string{"map"},
})

// UnitScale is the value of the option "scale" that gives rows unit length and no more.
const UnitScale = "unit"

// listed completes the entry of a protocol whose matches a ground truth lists.
func listed(graded bool, e Entry) Entry {
	fits := func(d *data.Dataset) bool { return d.GroundTruth != nil && d.GroundTruth.Revisited == graded }
	unit := algos.Param{Name: scale.Name, Type: algos.Choice, Choices: []string{UnitScale, "standard", "none"}, Default: UnitScale,
		Help: "Scale rows to unit length, as the benchmark's code does; standardise the columns first; or neither."}
	e.Params = slices.Concat([]algos.Param{unit, database, distractors, vocabulary}, metricOptions)
	e.Params[slices.IndexFunc(e.Params, func(p algos.Param) bool { return p.Name == "ap" })].Default = string(metrics.Trapezoid)
	e.Tasks, e.Splits, e.Percent, e.Curve, e.Listed = []algos.Task{algos.Hashing, algos.ReID}, 1, true, "precision-recall", true
	e.NoQueries = "some query needs two or more matches that can be trained on"
	e.splitter, e.judge, e.notes, e.conditions = byLists{}, judgeByLists, noteLists, conditionsOfLists
	e.claim = func(d *data.Dataset, _ algos.Task) claim { return claimIf(fits(d), byGroundTruth) }
	e.check = func(p Protocol) error {
		if p.Data.GroundTruth == nil {
			return fmt.Errorf("the %s protocol needs lists of each query's matches, and %s has none: give --ground-truth", p.Name, p.Data.Name)
		}
		return nil
	}
	return e
}

var distractors = algos.Param{Name: "distractors", Type: algos.Bool, Default: true,
	Help: "Also search the rows that the ground truth's database does not have."}

// Fits reports why a data set cannot be scored under the entry, where one or the
// other goes by a ground truth.
func (e Entry) Fits(d *data.Dataset) error {
	if d.GroundTruth != nil && (e.claim == nil || e.claim(d, algos.AnyTask) != byGroundTruth) {
		return fmt.Errorf("%s has a ground truth for the %s protocol, which the %s protocol cannot use: leave out --protocol", d.Name, Default(d, algos.AnyTask), e.Name)
	}
	if e.Listed {
		return e.check(Protocol{Entry: e, Data: d})
	}
	return nil
}

// judgeByLists counts the easy matches, the hard ones or, by default, both. Those
// that it does not count are ignored, as the junk is.
func judgeByLists(p Protocol, s Split, judgement string) metrics.Judge {
	g, places := p.Data.GroundTruth, slices.Repeat([]int32{-1}, p.Data.Len())
	for j, row := range s.Gallery {
		places[row] = int32(j)
	}
	counts := map[bool]metrics.Verdict{true: metrics.Relevant, false: metrics.Ignored}
	return func(query int, verdicts []metrics.Verdict) {
		clear(verdicts)
		mark := func(lists [][]int, verdict metrics.Verdict) {
			for _, row := range lists[s.lists[query]] {
				if places[row] >= 0 {
					verdicts[places[row]] = verdict
				}
			}
		}
		mark(g.Easy, counts[judgement != "hard"])
		mark(g.Hard, counts[judgement != "easy"])
		mark(g.Junk, metrics.Ignored)
	}
}

// byLists takes the benchmark's own queries and database.
type byLists struct{}

func (byLists) test(p Protocol, own *data.Split, rng *rand.Rand) Split {
	g, gallery := p.Data.GroundTruth, own.Gallery
	if !p.Options.Bool(distractors.Name) {
		gallery = without(gallery, g.Distractors)
	}
	s := Split{Train: shuffled(p.tagged(own.Train), rng), Queries: g.Queries}
	if s.Gallery = s.Train; !slices.Equal(p.tagged(own.Train), gallery) {
		s.Gallery = shuffled(gallery, rng)
	}
	for i := range g.Queries {
		s.lists = append(s.lists, i)
	}
	return s
}

func (b byLists) validation(p Protocol, train []int, rng *rand.Rand) Split {
	return b.folds(p, train, rng)[0]
}

// folds lets a training row stand in for each test query: one of its matches, an easy
// one if possible, which borrows its lists. Each fold takes others, while there are any.
func (byLists) folds(p Protocol, train []int, rng *rand.Rand) []Split {
	g, folds := p.Data.GroundTruth, make([]Split, Folds)
	isTrained := func(row int) bool { _, found := slices.BinarySearch(train, row); return found }
	for i := range g.Queries {
		easy, hard := shuffled(filter(g.Easy[i], isTrained), rng), shuffled(filter(g.Hard[i], isTrained), rng)
		matches := slices.Concat(easy, hard)
		for f := range folds {
			// Queries of one landmark share their matches, and half of those must be left to find.
			if free := without(matches, folds[f].Queries); 2*(len(free)-1) >= len(matches) {
				folds[f].Queries, folds[f].lists = append(folds[f].Queries, free[f%len(free)]), append(folds[f].lists, i)
			}
		}
	}
	for f := range folds {
		folds[f].Train = shuffled(without(train, folds[f].Queries), rng)
		folds[f].Gallery = folds[f].Train
	}
	return folds
}

// NoteOfValidation says what a score on validation rows rests on, if that is unusual.
func (e Entry) NoteOfValidation() []string {
	if !e.Listed {
		return nil
	}
	return []string{"the benchmark has no validation queries, so database pictures stand in, with the lists of the test queries that they match: " +
		"papers tune on another set, which --train-data names"}
}

func without(rows, others []int) []int {
	others = slices.Sorted(slices.Values(others))
	return filter(rows, func(row int) bool { _, found := slices.BinarySearch(others, row); return !found })
}

func noteLists(p Protocol) (notes []string) {
	g := p.Data.GroundTruth
	for k, lists := range [][][]int{g.Easy, g.Hard} {
		if none := len(slices.DeleteFunc(slices.Clone(lists), func(rows []int) bool { return len(rows) > 0 })); g.Revisited && none > 0 {
			notes = append(notes, fmt.Sprintf("%d of the %d queries have no %s match, and are left out of the %[3]s scores", none, len(lists), []string{"easy", "hard"}[k]))
		}
	}
	if g.Region != "cropped" {
		notes = append(notes, map[string]string{
			"whole": "the queries count as whole pictures, while the benchmark's published scores are for their crops",
			"":      `the benchmark requires cropped queries: if these features were made from the crops, say queries = "cropped" in a dataset.toml`,
		}[g.Region])
	}
	return notes
}

func conditionsOfLists(p Protocol) []string {
	g := p.Data.GroundTruth
	conditions := []string{map[string]string{"cropped": "cropped queries", "whole": "whole-picture queries", "": "queries as given"}[g.Region]}
	if len(g.Distractors) > 0 && p.Options.Bool(distractors.Name) {
		conditions = append(conditions, fmt.Sprint(len(g.Distractors), " distractors"))
	}
	return conditions
}
