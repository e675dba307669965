package all

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/kernels/kerneltest"
	"ranklab/internal/linalg"
)

// people returns histograms with more columns than rows, which take the paths
// through the Gram matrix and χ², cut into a training set and other rows.
func people(identities, cols int) (algos.Training, algos.Rows) {
	all, n := toy.Clusters(4*identities, cols, identities), 2*identities
	for i, v := range all.X.Data {
		all.X.Data[i] = max(v, 0)
	}
	set := algos.Training{Rows: algos.Rows{X: all.X.Slice(0, n), Cameras: all.Cameras[:n]}, Labels: all.Labels[:n]}
	return set, algos.Rows{X: all.X.Slice(n, 2*n), Cameras: all.Cameras[n:]}
}

func distancesAmong(t *testing.T, model algos.Model, rows algos.Rows) algos.Matrix {
	t.Helper()
	e, err := model.Encode(t.Context(), rows)
	toy.Must(t, err)
	queries, err := algos.EncodeQueries(t.Context(), model, rows)
	toy.Must(t, err)
	return toy.Distances(t, model, queries, e)
}

func saved(t *testing.T, model algos.Model) []byte {
	t.Helper()
	var out bytes.Buffer
	toy.Must(t, saveModel(&out, model))
	return out.Bytes()
}

func checkSavedModel(t *testing.T, stored []byte, rows algos.Rows, want algos.Matrix) {
	t.Helper()
	model, err := loadModel(bytes.NewReader(stored))
	toy.Must(t, err)
	if gap, size := toy.Gap(distancesAmong(t, model, rows), want), linalg.SumSquares(want.Data); !(gap < 1e-8*size) {
		t.Errorf("the loaded model's distances are off by %g in %g, squared", gap, size)
	}
}

func TestReIDMethodsOnWideHistograms(t *testing.T) {
	set, rows := people(70, 1100)
	for _, m := range algos.Methods() {
		if m.Task != algos.ReID {
			continue
		}
		t.Run(m.Name, func(t *testing.T) {
			var model algos.Model
			kerneltest.SameOnAnyThreads(t, func() any {
				model, _ = toy.Fit[algos.Model](t, m, set, quick(m))
				return distancesAmong(t, model, rows)
			})
			checkSavedModel(t, saved(t, model), rows, distancesAmong(t, model, rows))
			batch, err := model.Encode(t.Context(), rows)
			toy.Must(t, err)
			alone, err := model.Encode(t.Context(), algos.Rows{X: rows.X.Slice(99, 100), Cameras: rows.Cameras[99:100]})
			toy.Must(t, err)
			toy.Same(t, "a row alone", alone.Vectors, batch.Vectors.Slice(99, 100), 0)
		})
	}
}

// There is a file for each type of model that the re-id methods store, with the
// distances that it gave. The files stand for users' saved runs.
func TestStoredReIDModelsGiveTheirDistances(t *testing.T) {
	type stored struct {
		Model        []byte
		X, Distances algos.Matrix
		Cameras      []int
	}
	for _, name := range []string{"tprl", "tprl-plus", "tprl-plus.2", "klfda", "nfst", "kcca", "mirror-kmfa", "xcrc", "scsp", "ssm", "ol-mans", "ensemble"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name+".gob")
			if _, err := os.Stat(path); *addModels && errors.Is(err, fs.ErrNotExist) {
				method, _, _ := strings.Cut(name, ".") // a later type of model has its number
				m, err := algos.Lookup(method)
				toy.Must(t, err)
				set, rows := people(5, 12)
				model, _ := toy.Fit[algos.Model](t, m, set, nil)
				var file bytes.Buffer
				toy.Must(t, gob.NewEncoder(&file).Encode(stored{saved(t, model), rows.X, distancesAmong(t, model, rows), rows.Cameras}))
				toy.Must(t, os.WriteFile(path, file.Bytes(), 0o644))
			}
			file, err := os.ReadFile(path)
			toy.Must(t, err)
			var s stored
			toy.Must(t, gob.NewDecoder(bytes.NewReader(file)).Decode(&s))
			checkSavedModel(t, s.Model, algos.Rows{X: s.X, Cameras: s.Cameras}, s.Distances)
		})
	}
}

// Every set of people gets a ranking well above chance, or a refusal that names the cameras.
func TestReIDMethodsTakeManyShotsAndAnyCameras(t *testing.T) {
	const identities, shots = 12, 6
	for name, camera := range map[string]func(row int) int{
		"no cameras":          nil,
		"five cameras":        func(row int) int { return row % 5 },
		"a camera per person": func(row int) int { return row % 2 },
	} {
		set := toy.Clusters(identities*shots, 24, identities)
		if set.Cameras = nil; camera != nil {
			for row := range set.X.Rows {
				set.Cameras = append(set.Cameras, camera(row))
			}
		}
		for _, m := range algos.Methods() {
			if m.Group != algos.GroupReID {
				continue
			}
			model, _, err := m.Fit(t.Context(), set, quick(m), nil)
			if err != nil {
				if !m.Needs.Cameras || !strings.Contains(err.Error(), "cameras") {
					t.Errorf("%s with %s: %v", m.Name, name, err)
				}
				continue
			}
			distances, hits := toy.Among(t, model, set.Rows), 0
			for i := range identities {
				if linalg.ArgMin(distances.Row(i)[identities:2*identities]) == i {
					hits++
				}
			}
			if hits < identities/2 {
				t.Errorf("%s with %s finds %d of %d", m.Name, name, hits, identities)
			}
		}
	}
}
