package experiments

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/internal/synthetic"
)

// largeSpec asks for a model of 80 × 4,096 floats, which is 1.3 MB.
func largeSpec(t *testing.T) Spec {
	return Spec{Data: writeSet(t, synthetic.Landmarks(120, 80, 10, 4, 1)), Method: "lsh", Params: algos.Params{"bits": 4096}, Splits: 1}
}

func TestALargeModelFollowsItsRunsLabel(t *testing.T) {
	r := newRunner(t)
	s, result := r.Store(), run(t, r, largeSpec(t))
	codes := must(r.Restore(t.Context(), result.Summary, 0, nil)).GalleryEncoding
	expect := func(when string, inFolder, inCache bool) {
		t.Helper()
		_, missing := os.Stat(s.runs.Path(result.ID, modelFile))
		_, unusable := s.Pipeline(result.ID)
		if (missing == nil) != inFolder || (s.ModelCache().Bytes > 0) != inCache || (unusable == nil) != (inFolder || inCache) {
			t.Errorf("%s: in the folder: %v; the cache holds %d bytes; loading gives %v", when, missing == nil, s.ModelCache().Bytes, unusable)
		}
	}
	do := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	restore := func() {
		if !reflect.DeepEqual(must(r.Restore(t.Context(), result.Summary, 0, nil)).GalleryEncoding, codes) {
			t.Error("training again gave other codes")
		}
	}
	expect("after the run", false, true)
	do(s.SetLabel(result.ID, Label{Pinned: true}))
	do(s.ClearModelCache())
	expect("pinned", true, false)
	must(r.Run(t.Context(), result.Spec, RunOptions{Fresh: true}))
	expect("pinned and run afresh", true, false)
	do(s.SetLabel(result.ID, Label{}))
	expect("unpinned", false, true)
	do(os.WriteFile(s.models.Path(result.ID+".gob"), []byte("damaged"), 0o600))
	restore()
	expect("damaged, then needed", false, true)
	do(s.ClearModelCache())
	do(s.SetLabel(result.ID, Label{Name: "kept"}))
	expect("cleared, then named", false, false)
	restore()
	expect("named, then needed", true, false)
	do(s.SetLabel(result.ID, Label{}))
	do(s.Delete(result.ID))
	expect("deleted", false, false)
}

func TestALargeModelOfAnEarlierReleaseStays(t *testing.T) {
	r := newRunner(t)
	s, result := r.Store(), run(t, r, largeSpec(t))
	_ = s.SetLabel(result.ID, Label{Pinned: true})
	rec := must(s.record(result.ID))
	rec.LargeModel = false
	file := must(os.Create(s.runs.Path(result.ID, recordFile)))
	_, _ = asJSON(rec)(file), file.Close()
	_ = s.SetLabel(result.ID, Label{})
	must(r.Run(t.Context(), result.Spec, RunOptions{Fresh: true}))
	if _, err := s.Pipeline(result.ID); err != nil || s.ModelCache().Bytes > 0 {
		t.Errorf("the cache holds %d bytes; loading gives %v", s.ModelCache().Bytes, err)
	}
}

func TestTheModelCacheDropsWhatWasUsedLeastRecently(t *testing.T) {
	t.Setenv("RANKLAB_CACHE_LIMIT", "0.012") // 3 MB of models, so room for two
	r, spec := newRunner(t), largeSpec(t)
	var ids []string
	for spec.Seed = range 3 {
		ids = append(ids, run(t, r, spec).ID)
		must(r.Store().Pipeline(ids[0]))
	}
	gone := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { _, err := r.Store().Pipeline(id); return err == nil })
	if !slices.Equal(gone, ids[1:2]) {
		t.Errorf("of %v, the cache dropped %v", ids, gone)
	}
	revised := must(r.Store().Load(ids[1])).Summary
	revised.Seed++ // as after a revision, its spec no longer gives its ID
	_, err := r.Restore(t.Context(), revised, 0, nil)
	wantError(t, err, "left the cache", "run it again")
}

func TestARunContinuedWithoutItsModelGainsItWhenItIsNeeded(t *testing.T) {
	r, spec := newRunner(t), largeSpec(t)
	run(t, r, spec)
	_ = r.Store().ClearModelCache()
	spec.Splits++
	longer := run(t, r, spec)
	must(r.Restore(t.Context(), longer.Summary, 0, nil))
	if _, err := r.Store().Pipeline(longer.ID); err != nil || longer.ReusedSplits != 1 {
		t.Errorf("with %d splits reused, loading gives %v", longer.ReusedSplits, err)
	}
}
