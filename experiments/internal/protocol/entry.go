package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
)

// Entries declares the protocols. Code outside an entry asks it what it does,
// never what it is called.
var Entries = []Entry{landmark, singleShot, multiShot, market, leaveOneOut, revisited, classic}

// Entry declares a protocol. The fields marked optional may be left out.
type Entry struct {
	Name, Summary string
	// Tasks lists the kinds of method that --methods all runs. A protocol that does
	// not list ReID refuses such methods, since it tests on the classes it trains on.
	Tasks  []algos.Task
	Params []algos.Param // its options
	Splits int           // how many to run, unless the user or the data says

	// Metrics, Percent and Curve give what its papers print: the scores with the main
	// one first, their unit, and a kind of report.Figure.
	Metrics []string
	Percent bool
	Curve   string

	// UnseenClasses promises that no test class is trained on. The data's own
	// splits are set aside if they break that promise, unless FixedSplit is set.
	UnseenClasses bool
	// FixedSplit says that it only runs on a query and a gallery that come with the data.
	FixedSplit bool
	// IgnoresJunk leaves the class −1 out of rankings and, under the camera rule,
	// the matches from a query's own camera.
	IgnoresJunk bool
	// Listed says that a ground truth lists each query's matches, and labels play no part.
	// A query's own row is then searched like any other.
	Listed bool
	// NoQueries tells a user whose data gives no queries what it takes.
	NoQueries string

	// Judgements (optional) names its settings of relevance, such as easy and hard.
	// Every metric can be asked for under each, as in map-hard.
	Judgements []string
	// judge (optional) takes the place of "relevant means sharing a label". It is
	// called with each of Judgements, and with "" for the main one.
	judge func(p Protocol, s Split, judgement string) metrics.Judge

	// samplesIdentities makes train_size take all the images of one person after another.
	samplesIdentities bool

	splitter splitter
	claim    func(d *data.Dataset, task algos.Task) claim // optional
	check    func(Protocol) error                         // optional: why it cannot run on the data
	notes    func(Protocol) []string                      // optional: what it leaves out or decides
	// conditions (optional) words, for a caption, what sets the score apart from others on the same benchmark.
	conditions func(Protocol) []string
	alsoScored []string // optional: metrics that every run has, besides the standard ones and Metrics
	// ownSplits (optional) returns splits that its options fix, in place of the data's.
	ownSplits func(Protocol) []data.Split
	// metricsFor (optional) returns the scores to show, where Metrics does not suit the data.
	metricsFor func(Protocol) []string
}

// splitter is a protocol's rule for dividing rows.
type splitter interface {
	// test divides the data, starting from one of its own splits if that is not nil.
	test(p Protocol, own *data.Split, rng *rand.Rand) Split
	// validation and folds divide the training rows again: once, and Folds times.
	validation(p Protocol, train []int, rng *rand.Rand) Split
	folds(p Protocol, train []int, rng *rand.Rand) []Split
}

// claim is how strongly a protocol asks to be the default. The strongest wins.
type claim int

const (
	unclaimed     claim = iota
	byTask              // it is the usual one for this kind of method
	byData              // the data is divided as it expects
	byName              // the data names it
	byGroundTruth       // no other can score the data
)

// claimIf returns c if the condition holds.
func claimIf(condition bool, c claim) claim {
	if condition {
		return c
	}
	return unclaimed
}

// Default returns the name of the protocol for a task on a data set.
func Default(d *data.Dataset, task algos.Task) (name string) {
	strongest := unclaimed
	for _, e := range Entries {
		// Any data can be searched by class, so naming such a protocol says little.
		c := claimIf(d.Protocol == e.Name && e.Suits(task) && e.UnseenClasses, byName)
		if e.claim != nil {
			c = max(c, e.claim(d, task))
		}
		if c > strongest {
			name, strongest = e.Name, c
		}
	}
	return name
}

// Suits reports whether the protocol is made for methods of that task.
func (e Entry) Suits(task algos.Task) bool {
	return slices.Contains(e.Tasks, task) || task != algos.Hashing && task != algos.ReID
}

// Names lists the protocols.
func Names() (names []string) {
	for _, e := range Entries {
		names = append(names, e.Name)
	}
	return names
}

// Named returns a protocol's entry. An unknown name, as of a run that a later
// release stored, gets that of single-shot, whose scores every run has.
func Named(name string) Entry {
	for _, e := range Entries {
		if e.Name == name {
			return e
		}
	}
	return singleShot
}
