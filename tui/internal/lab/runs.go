package lab

import (
	"slices"

	"ranklab/experiments"
	"ranklab/tui/internal/look"
)

// keptRuns bounds Earlier.
const keptRuns = 12

// Runs holds the runs on show. Results never change: a newer state is a new pointer.
type Runs struct {
	// Current is the latest run, which may be in flight, and Pinned the one that
	// others are measured against. Either may be nil.
	Current, Pinned *experiments.Result
	// Earlier holds the runs before Current, the latest first.
	Earlier []*experiments.Result
	// PeersShown is how many runs the table of scores last had room for.
	PeersShown int

	desk *Desk
	work *Work
}

func (r *Runs) advance(run *experiments.Result) {
	if old := r.Current; old != nil && old.ID != run.ID && old.Status == experiments.Done {
		r.Earlier = slices.Insert(r.Earlier, 0, old)
	}
	r.Earlier = slices.DeleteFunc(r.Earlier, func(other *experiments.Result) bool { return other.ID == run.ID })
	r.Current, r.Earlier = run, r.Earlier[:min(len(r.Earlier), keptRuns)]
}

// IsPinned reports whether the run of that ID is the pinned one.
func (r *Runs) IsPinned(id string) bool { return r.Pinned != nil && r.Pinned.ID == id }

// TogglePin pins a finished run in place of the pinned one, or unpins it.
func (r *Runs) TogglePin(run *experiments.Result) {
	if run == nil || run.Status != experiments.Done {
		r.desk.Say(look.Warning, "Only a finished run can be pinned.")
		return
	}
	old := r.Pinned
	if old != nil {
		r.Relabel(old.ID, func(label *experiments.Label) { label.Pinned = false })
	}
	if r.IsPinned(run.ID) {
		r.Pinned = nil
		r.desk.Say(look.Muted, "Unpinned.")
		return
	}
	r.Pinned = run
	r.Relabel(run.ID, func(label *experiments.Label) { label.Pinned = true })
	r.desk.Say(look.Good, "Pinned. Other runs are now measured against this one.")
}

// Relabel changes a stored run's label. A run that is gone is left at that.
func (r *Runs) Relabel(id string, change func(*experiments.Label)) {
	store := r.work.Runner.Store()
	var label experiments.Label
	r.work.Queue(func() error {
		if !store.Has(id) {
			return nil
		}
		run, err := store.Load(id)
		if err != nil {
			return err
		}
		label = run.Label
		change(&label)
		return store.SetLabel(id, label)
	}, func(err error) {
		if r.work.StoreChanges++; !r.desk.Fail("The label was not kept", err) {
			r.replace(id, func(run experiments.Result) *experiments.Result { run.Label = label; return &run })
		}
	})
}

// Forget drops a run that has been deleted from the store.
func (r *Runs) Forget(id string) {
	r.work.StoreChanges++
	r.replace(id, func(experiments.Result) *experiments.Result { return nil })
	r.Earlier = slices.DeleteFunc(r.Earlier, func(run *experiments.Result) bool { return run == nil })
}

func (r *Runs) replace(id string, with func(experiments.Result) *experiments.Result) {
	places := []**experiments.Result{&r.Current, &r.Pinned}
	for i := range r.Earlier {
		places = append(places, &r.Earlier[i])
	}
	for _, place := range places {
		if *place != nil && (*place).ID == id {
			*place = with(**place)
		}
	}
}
