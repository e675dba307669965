package algos

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"ranklab/internal/stages"
)

// canned returns one encoding, whatever it is given.
type canned struct {
	encoding Encoding
	distance Distance
}

func (c canned) Encode(context.Context, Rows) (Encoding, error) { return c.encoding, nil }
func (c canned) Distance() Distance                             { return c.distance }

func TestModelsOfTheWrongShapeAreRefused(t *testing.T) {
	x := NewMatrix(3, 2)
	vectors, codes := Encoding{Vectors: x}, Encoding{Codes: Pack(x)}
	for want, model := range map[string]canned{
		`"manhattan", which is none of hamming`:                                   {vectors, Distance{Kind: "manhattan"}},
		"3 vectors of 2 values for 3 rows, and its hamming distance needs a code": {vectors, Distance{Kind: Hamming}},
		"3 codes of 2 bits for 3 rows, and its cosine distance needs a vector":    {codes, Distance{Kind: Cosine}},
		"2 vectors of 2 values for 3 rows":                                        {Encoding{Vectors: x.Slice(0, 2)}, Distance{Kind: Euclidean}},
		"nothing for 3 rows":                                                      {Encoding{}, Distance{Kind: Own}},
		"M of 0×0 and B of 0×0, and its vectors need one or both of 2×2":          {vectors, Distance{Kind: Quadratic}},
		"M of 3×2":          {vectors, Distance{Kind: Quadratic, M: x}},
		"no Compare method": {vectors, Distance{Kind: Own}},
	} {
		e, err := EncodeQueries(t.Context(), model, Rows{X: x})
		if err == nil {
			_, err = Compare(t.Context(), model, e, e)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	if _, err := Compare(t.Context(), canned{}, vectors, Encoding{Vectors: NewMatrix(3, 5)}); err == nil {
		t.Error("vectors of 2 values were compared with those of 5")
	}
	if _, err := EncodeText(t.Context(), canned{}, Sparse{}); !errors.Is(err, ErrNoTextEncoder) {
		t.Errorf("text gave the error %v", err)
	}
}

// trained returns what a method's training is handed.
func trained(t *testing.T, m Method, set Training) (seen Training, err error) {
	m.Train = func(_ context.Context, set Training, _ Params, _ Observer) (Model, Stop, error) {
		seen = set
		return canned{}, Solved, nil
	}
	_, _, err = m.Fit(t.Context(), set, nil, nil)
	return seen, err
}

func TestOnlyAMethodThatAsksGetsLabels(t *testing.T) {
	set := Training{Rows: Rows{X: NewMatrix(3, 2)}, LabelSets: [][]int{{0, 2}, nil, {1}}}
	if seen, _ := trained(t, Method{Task: Hashing}, set); seen.Classes().Rows > 0 {
		t.Error("an unsupervised method saw labels")
	}
	supervised := Method{Task: Hashing, Needs: Needs{Labels: true}}
	if seen, err := trained(t, supervised, set); err != nil || !slices.Equal(seen.Classes().Dense().Data, []float32{1, 0, 1, 0, 0, 0, 0, 1, 0}) {
		t.Errorf("a supervised method saw %v (%v)", seen.Classes(), err)
	}
	set.LabelSets, set.Labels = nil, []int{0, 0, 0}
	if _, err := trained(t, supervised, set); err == nil {
		t.Error("one class was enough")
	}
}

func TestNonFiniteRowsAreRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		x := NewMatrix(3, 2)
		x.Set(1, 1, float32(bad))
		if _, err := trained(t, Method{}, Training{Rows: Rows{X: x}}); err == nil || !strings.Contains(err.Error(), "row 1") {
			t.Errorf("training on %v gave the error %v", bad, err)
		}
	}
}

func TestAStageBelongsToItsMethodUnlessShared(t *testing.T) {
	set := Training{Rows: Rows{X: NewMatrix(3, 2), Stages: stages.NewScope(stages.NewCache(1<<20), "rows")}}
	for _, name := range []string{"first", "second"} {
		seen, _ := trained(t, Method{Name: name}, set)
		compute := func() (string, error) { return name, nil }
		own, _ := Stage(t.Context(), seen.Rows, "step", "", compute)
		shared, _ := SharedStage(t.Context(), seen.Rows, "step", "", compute)
		if own != name || shared != "first" {
			t.Errorf("%s got the own stage of %s and the shared one of %s", name, own, shared)
		}
	}
}
