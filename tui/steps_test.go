package tui

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"testing"

	"ranklab/algos"
	"ranklab/data"
)

// fitsOfCounted counts how often the method "counted" has been trained.
var fitsOfCounted atomic.Int32

func init() {
	algos.Register(algos.Method{Name: "counted", Task: algos.AnyTask, Group: "Tests", Revision: 1,
		Train: func(ctx context.Context, set algos.Training, _ algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
			fitsOfCounted.Add(1)
			cosine, _ := algos.Lookup("cosine")
			return cosine.Fit(ctx, set, nil, observer)
		}})
}

func TestAStepIsAdjustedAndSweptWithoutTraining(t *testing.T) {
	d := start(t, "counted")
	d.press("enter p")
	d.press("A aqe enter")
	d.sees("counted + aqe", "aqe.k", "changed: enter runs it")
	d.press("enter")
	usual, fits := d.lab.Runs.Current, fitsOfCounted.Load()
	d.press("e 2 enter enter")
	if run := d.lab.Runs.Current; run.PostParams["aqe.k"] != 2.0 || run.Metrics["map"].Mean == usual.Metrics["map"].Mean || fitsOfCounted.Load() != fits {
		t.Fatalf("%v gave a mAP of %v after %d more fits", run.PostParams, run.Metrics["map"].Mean, fitsOfCounted.Load()-fits)
	}
	d.sees("this run · + aqe")
	d.lacks("changed:")
	d.visit("Sweep")
	d.press("enter")
	d.sees("aqe.k", "Tuned")
	if more := int(fitsOfCounted.Load() - fits); more != 2*usual.Splits { // on the validation side: once for all trials, once for the pinned run
		t.Errorf("the sweep trained %d models on %d splits", more, usual.Splits)
	}
	d.visit("Train")
	d.press("m itq enter")
	d.sees("The steps are off")
	if spec := d.lab.Draft.Spec; spec.Post != "" || len(spec.PostParams) > 0 {
		t.Errorf("itq kept %q with %v", spec.Post, spec.PostParams)
	}
}

func TestMetricsAndTrainingSetAreChosen(t *testing.T) {
	d := start(t, "euclidean")
	d.press("enter % ctrl+u mnip enter")
	d.sees("did you mean")
	d.press("ctrl+u minp,ndcg@3,hamming-precision@2 enter enter")
	d.sees("mINP", "NDCG@3")
	d.visit("Results")
	d.press("left left") // the splits, which have no Hamming radius
	d.sees("queries", "–")
	d.visit("Train")
	x, _, labels, cameras := tinyArrays()
	other := filepath.Join(d.config.Dir, "other.npz")
	if err := data.WriteNPZ(other, map[string]any{"X": x, "labels": labels, "cameras": cameras}); err != nil {
		t.Fatal(err)
	}
	if err := data.Add("other", other, d.lab.Work.DataOptions()); err != nil {
		t.Fatal(err)
	}
	d.press("T other enter enter")
	if d.sees("other → tiny"); d.lab.Runs.Current.TrainData != other {
		t.Fatalf("it trained on %q", d.lab.Runs.Current.TrainData)
	}
	d.lacks("changed:")
}
