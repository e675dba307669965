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
			if winner, err := store.Load(o.Winners[0].RunID); err == nil {
				o.Tuned.Source = winner.Source
			}
			return o.Tuned, nil
		}
	}
	return nil, err
}

// Entry is a run as a list shows it.
type Entry struct {
	experiments.Summary
	// Setting words how the run departs from the defaults.
	Setting string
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
	return Entry{run, strings.Join(setting, " "), run.Name == tunedName, strings.ToLower(strings.Join(append(words, setting...), " "))}
}

// Matches reports whether the run has every word of a filter, in any case. A
// parameter is found by its name or its symbol.
func (e Entry) Matches(filter string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(e.words, word) })
}
