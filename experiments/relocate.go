package experiments

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"ranklab/data"
	"ranklab/internal/atomicfile"
)

// Location says where a run's inputs are now. An empty field keeps the run's own.
type Location struct{ Data, Features, TrainData, GroundTruth string }

func (s Spec) locations() Location { return Location{s.Data, s.Features, s.TrainData, s.GroundTruth} }

// Relocate points a stored run at inputs that have moved, without training, and
// returns its new spec. Their content must be what the run was made from.
func (r *Runner) Relocate(ctx context.Context, run Summary, to Location) (Spec, error) {
	spec := run.Spec
	spec.Data, spec.Features, spec.TrainData = cmp.Or(to.Data, spec.Data), cmp.Or(to.Features, spec.Features), cmp.Or(to.TrainData, spec.TrainData)
	if to.GroundTruth != "" {
		var err error
		if spec.GroundTruth, err = filepath.Abs(to.GroundTruth); err != nil {
			return run.Spec, err
		}
	}
	for ref, fingerprint := range map[*string]string{&spec.Data: run.Fingerprint, &spec.TrainData: run.TrainFingerprint} {
		if *ref == "" {
			continue
		}
		wanted := Spec{Data: *ref}
		if ref == &spec.Data {
			wanted = spec
		}
		d, err := r.OpenData(ctx, wanted)
		if err == nil {
			d, err = r.describe(ctx, d, spec.Features, nil)
		}
		if err != nil {
			return run.Spec, err
		}
		if d.Fingerprint != fingerprint {
			return run.Spec, fmt.Errorf("run %s was not made from %s: the content or the features differ", run.ID, *ref)
		}
		*ref, spec.Features = d.Source, d.Features
		r.inputs.add(fingerprint, append([]string{d.Source}, d.Files...)...)
	}
	return spec, r.store.relocate(run.ID, spec)
}

// relocate gives a stored run the paths of another spec.
func (s *Store) relocate(id string, to Spec) error {
	rec, err := s.record(id)
	if err != nil {
		return err
	}
	rec.Data, rec.Features, rec.TrainData, rec.GroundTruth, rec.Label = to.Data, to.Features, to.TrainData, to.GroundTruth, Label{}
	if err := atomicfile.Write(s.runs.Path(id, specName), rec.encode); err != nil {
		return err
	}
	return atomicfile.Write(s.runs.Path(id, recordFile), asJSON(rec))
}

// movedFlag returns the flag that stands for an input of the spec that is gone, or "".
func (s Spec) movedFlag() string {
	switch {
	case isGone(s.Data):
		return "--data PATH"
	case isGone(s.GroundTruth):
		return "--ground-truth PATH"
	case isGone(s.TrainData):
		return "--train-data PATH"
	}
	if _, err := data.Descriptors(s.Features); err != nil && s.Features != "" {
		return "--features SPEC"
	}
	return ""
}

// explainMoved adds the way out to the error of a run whose inputs are gone.
func explainMoved(run Summary, err error) error {
	if flag := run.movedFlag(); flag != "" {
		return fmt.Errorf("%w\nIf it has moved, point the run at it: ranklab runs relocate %s %s", err, run.ID, flag)
	}
	return err
}
