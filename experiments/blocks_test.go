package experiments

import (
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/internal/mapped"
	"ranklab/internal/synthetic"
)

func lower[T any](t *testing.T, setting *T, to T) {
	usual := *setting
	*setting = to
	t.Cleanup(func() { *setting = usual })
}

func TestBlocksOfAMappedSetScoreAsTheWholeDoes(t *testing.T) {
	tagged, persons, sample := landmarks(t), people(t), algos.Params{"train_size": 150}
	specs := []Spec{
		{Data: tagged, Method: "itq", Params: algos.Params{"bits": 16}, Options: sample}, {Data: tagged, Method: "pq", Options: algos.Params{"train_size": 230}, Params: algos.Params{"centres": 16}},
		{Data: tagged, Method: "dhpe-plus", Options: sample}, {Data: tagged, Method: "cosine", Post: "aqe"},
		{Data: persons, Method: "xqda"}, {Data: persons, Method: "kcca"}, {Data: persons, Method: "ssm"},
	}
	all := func() (results []*Result, encodings []algos.Encoding) {
		r := newRunner(t)
		for _, spec := range specs {
			spec.Splits = 1
			result := run(t, r, spec)
			trained := must(r.Restore(t.Context(), result.Summary, 0, nil))
			results, encodings = append(results, result), append(encodings, must(trained.Pipeline.Encode(t.Context(), trained.Dataset.X, trained.Dataset.Cameras)))
		}
		return results, encodings
	}
	whole, wholeEncodings := all()
	lower(t, &wholeBytes, 1)
	lower(t, &blockBytes, 1)
	lower(t, &leastBlockRows, 13)
	if runtime.GOOS != "windows" { // which could not remove the files
		lower(t, &mapped.Least, 1)
	}
	blocks, encodings := all()
	for i, spec := range specs {
		if whole[i].ID != blocks[i].ID || !reflect.DeepEqual(whole[i].Metrics, blocks[i].Metrics) || !reflect.DeepEqual(wholeEncodings[i], encodings[i]) {
			t.Errorf("%s: another ID, other scores or other encodings", spec.Method)
		}
	}
}

// meddler calls act at the first iteration of training.
type meddler struct {
	algos.Observer
	act func()
}

func (m *meddler) Iteration(algos.Iteration) {
	if m.act != nil {
		m.act()
	}
	m.act = nil
}

func TestAMappedFileThatChangesDuringARunIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody change a mapped file")
	}
	lower(t, &mapped.Least, 1)
	for want, act := range map[string]func(path string) error{
		"was cut short": func(path string) error { return os.Truncate(path, 100) },
		"was removed":   os.Remove,
		"was changed": func(path string) error {
			return os.WriteFile(path, make([]byte, must(os.Stat(path)).Size()), 0o600)
		},
	} {
		r, path := newRunner(t), writeSet(t, synthetic.Landmarks(3000, 64, 30, 6, 1))
		done := run(t, r, Spec{Data: path, Method: "itq", Splits: 1, Params: algos.Params{"bits": 8}})
		_, err := r.Restore(t.Context(), done.Summary, 0, &meddler{algos.Discard, func() { must(0, act(path)) }})
		if wantError(t, err, path+" "+want); err != nil && strings.Contains(err.Error(), "internal") {
			t.Error(err)
		}
	}
}
