package experiments

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
)

const (
	leakClasses, leakTrainClasses, leakImagesEach = 16, 12, 22
	leakTrainRows, leakRows                       = leakTrainClasses * leakImagesEach, leakClasses * leakImagesEach
)

// leakSet has tags, two cameras and a fixed split, so that it feeds every method
// under every protocol. The rows from noiseFrom on get other features and tags for
// each seed, and the test rows among them other labels too.
func leakSet(noiseFrom int, seed uint64) *data.Dataset {
	const cols, tags = 32, 30
	steady, noise := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, seed))
	centres := linalg.Gaussian[float32](leakClasses, cols, steady)
	d := &data.Dataset{Name: "leak", Fingerprint: digest(noiseFrom, seed), X: algos.NewMatrix(leakRows, cols),
		CameraNames: []string{"a", "b"}, Splits: []data.Split{{}}}
	d.Tags.Cols = tags
	for row := range leakRows {
		label, rng, own := row/leakImagesEach, steady, &d.Splits[0]
		if row >= noiseFrom {
			rng = noise
		}
		switch {
		case row < leakTrainRows:
			own.Train = append(own.Train, row)
		case row%5 == 0:
			own.Query = append(own.Query, row)
		default:
			own.Gallery = append(own.Gallery, row)
		}
		if row >= leakTrainRows {
			label = leakTrainClasses + rng.IntN(leakClasses-leakTrainClasses)
		}
		for j := range cols {
			d.X.Set(row, j, 9+centres.At(label, j)+float32(rng.NormFloat64()))
		}
		d.Tags.AppendRow([]int32{int32(label), int32(leakClasses + rng.IntN(tags-leakClasses))}, []float32{1, 1})
		d.Labels, d.Cameras = append(d.Labels, label), append(d.Cameras, row%2)
	}
	for label := range leakClasses {
		d.ClassNames = append(d.ClassNames, fmt.Sprint("class ", label))
	}
	return d
}

// withGroundTruth lists each query's classmates as its matches, for the named protocol.
func withGroundTruth(labelled *data.Dataset, name string) *data.Dataset {
	d, own := *labelled, labelled.Splits[0]
	g := &data.GroundTruth{Revisited: name == "revisited", Queries: own.Query, Hard: make([][]int, len(own.Query)), Junk: make([][]int, len(own.Query))}
	for _, query := range own.Query {
		g.Easy = append(g.Easy, slices.DeleteFunc(slices.Clone(own.Gallery), func(row int) bool { return d.Labels[row] != d.Labels[query] }))
	}
	d.GroundTruth, d.Fingerprint = g, digest(d.Fingerprint, name)
	return &d
}

// fitted runs one split, and returns its scaling and model as they would be stored.
func fitted(t *testing.T, r *Runner, spec Spec, d *data.Dataset) *Pipeline {
	t.Helper()
	spec.Data, spec.Splits = r.Use(d), 1
	p, err := r.plan(t.Context(), spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, pipeline, err := execute(t.Context(), p, nil)
	if err != nil {
		t.Fatal(err)
	}
	var stored bytes.Buffer
	if err := pipeline.Save(&stored); err != nil {
		t.Fatal(err)
	}
	return must(LoadPipeline(&stored))
}

func briefly(m algos.Method) Spec {
	spec := Spec{Method: m.Name, Params: algos.Params{"bits": 8, "iterations": 2}}
	for name := range spec.Params {
		if !declares(m.Params, name) {
			delete(spec.Params, name)
		}
	}
	return spec
}

func TestNoTestRowOrLabelReachesAModel(t *testing.T) {
	r, one, other := newRunner(t), leakSet(leakTrainRows, 1), leakSet(leakTrainRows, 2)
	if slices.Equal(one.Labels, other.Labels) {
		t.Fatal("the two sets have the same test labels")
	}
	for _, m := range algos.Methods() {
		tried := 0
		for _, name := range Protocols() {
			one, other := one, other
			if protocol.Named(name).Listed {
				one, other = withGroundTruth(one, name), withGroundTruth(other, name)
			}
			if Feeds(one, m, name) != nil {
				continue
			}
			tried++
			t.Run(m.Name+"/"+name, func(t *testing.T) {
				spec := briefly(m).WithProtocol(name)
				if !reflect.DeepEqual(fitted(t, r, spec, one), fitted(t, r, spec, other)) {
					t.Error("other test rows and labels gave another model")
				}
			})
		}
		if tried == 0 {
			t.Errorf("the test's data feeds %s under no protocol", m.Name)
		}
	}
	spec := briefly(must(algos.Lookup("itq")))
	if reflect.DeepEqual(fitted(t, r, spec, leakSet(leakTrainRows-1, 1)), fitted(t, r, spec, leakSet(leakTrainRows-1, 2))) {
		t.Error("the comparison does not even notice another training row")
	}
}

// A random split follows the labels, so here only the features are replaced.
func TestNoHeldOutRowOfARandomSplitReachesAModel(t *testing.T) {
	r, d := newRunner(t), leakSet(leakRows, 1)
	d.Splits = nil
	for _, name := range Protocols() {
		spec := briefly(must(algos.Lookup("itq"))).WithProtocol(name)
		spec.Data = r.Use(d)
		p, err := r.plan(t.Context(), spec, nil)
		if err != nil {
			continue // it needs a split that comes with the data
		}
		noisy := *d
		noisy.X, noisy.Fingerprint = linalg.Gaussian[float32](d.X.Rows, d.X.Cols, rand.New(rand.NewPCG(3, 3))), digest(name)
		for _, row := range p.folds(0)[0].Train {
			copy(noisy.X.Row(row), d.X.Row(row))
		}
		if !reflect.DeepEqual(fitted(t, r, spec, d), fitted(t, r, spec, &noisy)) {
			t.Errorf("%s: rows that are not trained on changed the model", name)
		}
	}
}
