package report

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/sweep"
)

// tunedName stands in a list where a run's own name would.
const tunedName = "(tuned by a sweep)"

// List returns the stored runs and the sweeps' tuned results, newest first, and
// apart from them what cannot be opened.
func List(store *experiments.Store) ([]experiments.Summary, []experiments.Damage, error) {
	runs, damage, err := store.List()
	sweeps, sweepErr := sweep.List(store)
	if sweepErr != nil {
		damage = append(damage, experiments.Damage{ID: "sweeps", Err: sweepErr})
	}
	for _, o := range sweeps {
		if o.Tuned != nil {
			o.Tuned.Name = tunedName
			runs = append(runs, o.Tuned.Summary)
		}
	}
	slices.SortStableFunc(runs, func(a, b experiments.Summary) int { return b.Started.Compare(a.Started) })
	return runs, damage, err
}

// Load returns one of the results in List, by its name, its ID or the start of that.
func Load(store *experiments.Store, ref string) (*experiments.Result, error) {
	id, err := store.Find(ref)
	if err == nil {
		return store.Load(id)
	}
	sweeps, _ := sweep.List(store)
	for _, o := range sweeps {
		if o.Tuned != nil && len(o.Winners) > 0 && len(ref) >= 4 && strings.HasPrefix(o.ID, ref) {
			o.Tuned.Source, o.Tuned.Queries = ofWinners(store, o)
			return o.Tuned, nil
		}
	}
	return nil, err
}

// ofWinners returns what a tuned result has that only its winners' runs keep, as far as
// those are still stored.
func ofWinners(store *experiments.Store, o sweep.Outcome) (source []experiments.SourceFile, queries []experiments.QueryScores) {
	for _, winner := range o.Winners {
		run, err := store.Load(winner.RunID)
		if err != nil {
			return source, nil
		}
		source, queries = run.Source, append(queries, run.Queries...)
	}
	return source, queries
}

// Delete removes one of the results in List. A tuned result takes its sweep's record with
// it, and leaves its trials and winners, which are runs of their own.
func Delete(store *experiments.Store, ref string) error {
	if _, err := store.Find(ref); err != nil {
		if tuned, err := Load(store, ref); err == nil {
			return sweep.Delete(store, tuned.ID)
		}
	}
	return store.Delete(ref)
}

// Entry is a run as a list shows it.
type Entry struct {
	experiments.Summary
	// Setting words how the run departs from the defaults.
	Setting string
	// Descriptors names the features in brief, and is empty for a set's own.
	Descriptors string
	// Tuned marks a sweep's result, which has no one setting or model.
	Tuned bool

	words string
}

// NewEntry words a run.
func NewEntry(run experiments.Summary) Entry {
	var setting []string
	words := []string{run.ID, run.Name, run.DataName, run.TrainDataName, run.Features, run.Method, run.Protocol, string(run.Side), string(run.Status),
		run.Started.Local().Format("2006-01-02 15:04 2 Jan")}
	params, options := run.Changes()
	for _, step := range run.Steps() {
		setting = append(setting, "+", step)
	}
	for _, c := range slices.Concat(params, run.PostChanges(), options) {
		value := "=" + algos.FormatValue(c.Value)
		setting, words = append(setting, c.Param.Label()+value), append(words, c.Param.Name+value)
	}
	if run.Seed != 0 {
		setting = append(setting, fmt.Sprint("seed=", run.Seed))
	}
	if run.Splits == 1 {
		setting = append(setting, fmt.Sprint("split ", run.FirstSplit+1))
	}
	if run.Pinned {
		words = append(words, "pinned")
	}
	return Entry{run, strings.Join(setting, " "), shortFeatures(run.Features), run.Name == tunedName, strings.ToLower(strings.Join(append(words, setting...), " "))}
}

// Matches reports whether the run has every word of a filter, in any case. A
// parameter is found by its name or its symbol.
func (e Entry) Matches(filter string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(e.words, word) })
}
