package all

import (
	"bytes"
	"encoding/gob"
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

var addModels = flag.Bool("add-models", false, "write the stored models that testdata lacks")

// saveModel and loadModel store a model as the run store and indexes do.
func saveModel(w io.Writer, model algos.Model) error { return gob.NewEncoder(w).Encode(&model) }

func loadModel(r io.Reader) (model algos.Model, err error) {
	err = gob.NewDecoder(r).Decode(&model)
	return model, err
}

// storedModel is a saved model, with rows and the codes that it gave them.
type storedModel struct {
	Model []byte
	X     algos.Matrix
	Codes algos.Codes
}

func writeStoredModel(t *testing.T, path, method string, params algos.Params) {
	m, err := algos.Lookup(method)
	toy.Must(t, err)
	model, _ := toy.Fit[algos.Model](t, m, toy.Clusters(40, 9, 4), with(params, "bits", 8))
	var saved, file bytes.Buffer
	toy.Must(t, saveModel(&saved, model))
	x := toy.Clusters(16, 9, 4).X
	toy.Must(t, gob.NewEncoder(&file).Encode(storedModel{saved.Bytes(), x, toy.Encode(t, model, x).Codes}))
	toy.Must(t, os.WriteFile(path, file.Bytes(), 0o644))
}

// There is a file for each type of model that the hashing methods store. The
// files are never written again: they stand for users' saved runs.
func TestStoredHashFunctionsGiveTheirCodes(t *testing.T) {
	for method, params := range map[string]algos.Params{
		"lsh": {"kernel": "gaussian"}, "agh": {"layers": 2, "anchors": 12, "nearest": 5}, "dsh": {}, "bp": {}, "selve": {"anchors": 12},
		"sp": {"density": 0.5}, "sgh": {"bases": 12}, "lcmh": {"anchors": 12}, "lssh": {"atoms": 12}, "cmfh": {},
		"dhpe": {}, "dhpe-plus": {}, "cvh": {"asymmetric": true},
	} {
		t.Run(method, func(t *testing.T) {
			path := filepath.Join("testdata", method+".gob")
			if _, err := os.Stat(path); *addModels && errors.Is(err, fs.ErrNotExist) {
				writeStoredModel(t, path, method, params)
			}
			file, err := os.ReadFile(path)
			toy.Must(t, err)
			var stored storedModel
			toy.Must(t, gob.NewDecoder(bytes.NewReader(file)).Decode(&stored))
			model, err := loadModel(bytes.NewReader(stored.Model))
			toy.Must(t, err)
			// Another processor may round a value that lies at its threshold the other way.
			if flipped := toy.Gap(toy.Encode(t, model, stored.X).Codes.Signs(), stored.Codes.Signs()) / 4; flipped > 1 {
				t.Errorf("%g of 128 bits changed", flipped)
			}
			_, err = algos.EncodeText(t.Context(), model, algos.Sparse{Cols: 12})
			if errors.Is(err, algos.ErrNoTextEncoder) != (method != "cvh") {
				t.Errorf("text gave the error %v, though only cvh was stored with a text encoder", err)
			}
		})
	}
}
