package algotest

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
	"ranklab/internal/linalg"
)

// outcome is all that a caller can see of a model: the training rows as a gallery,
// and the unseen rows and their text as queries.
type outcome struct {
	Gallery, Queries, Texts algos.Encoding
	Distances               algos.Matrix
	LearnedRows             []int
	LearnedCodes            algos.Codes
}

func (s suite) observe(t *testing.T, model algos.Model, gallery algos.Rows) (seen outcome) {
	t.Helper()
	var err error
	queries, texts := unseen()
	seen.Gallery, err = algos.Encode(t.Context(), model, gallery)
	toy.Must(t, err)
	seen.Queries, err = algos.EncodeQueries(t.Context(), model, queries)
	toy.Must(t, err)
	seen.Distances = toy.Distances(t, model, seen.Queries, seen.Gallery)
	if s.EncodesText {
		seen.Texts, err = algos.EncodeText(t.Context(), model, linalg.Sparsify(texts))
		toy.Must(t, err)
	}
	if learner, ok := model.(algos.CodeLearner); ok {
		seen.LearnedRows, seen.LearnedCodes = learner.LearnedCodes()
	}
	return seen
}

func (s suite) model(t *testing.T) {
	set, params := small(), s.quick()
	model, _ := toy.Fit[algos.Model](t, s.Method, set, params)
	seen := s.observe(t, model, set.Rows)
	if !reflect.DeepEqual(set, small()) || !reflect.DeepEqual(params, s.quick()) {
		t.Error("its inputs were modified")
	}
	s.checkCodes(t, seen)
	s.checkSaving(t, model, seen)
	s.checkRowsAlone(t, model, seen)
	for _, cols := range []int{0, width - 1, width + 1} {
		if _, err := model.Encode(t.Context(), algos.Rows{X: algos.NewMatrix(2, cols), Cameras: []int{0, 1}}); err == nil {
			t.Errorf("it encoded rows of %d columns, after training on %d", cols, width)
		}
		if _, err := algos.EncodeText(t.Context(), model, linalg.Sparsify(algos.NewMatrix(2, cols))); err == nil {
			t.Errorf("it encoded text of %d columns, after training on %d", cols, set.Tags.Cols)
		}
	}
	_, err := algos.Encode(t.Context(), model, algos.Rows{X: algos.NewMatrix(0, width), Cameras: []int{}})
	toy.Must(t, err)
}

func (s suite) checkCodes(t *testing.T, seen outcome) {
	params, _ := algos.Complete(s.Params, s.quick()) // training has accepted them
	bits := seen.Gallery.Codes.Bits
	if asked := params.Int("bits"); asked > 0 && bits != asked {
		t.Errorf("bits = %d gave codes of %d", asked, bits)
	}
	if rows := slices.Sorted(slices.Values(seen.LearnedRows)); len(rows) > 0 {
		inRange := rows[0] >= 0 && rows[len(rows)-1] < seen.Gallery.Len()
		if !inRange || len(slices.Compact(rows)) != seen.LearnedCodes.Rows || seen.LearnedCodes.Bits != bits {
			t.Error("the learned codes are not one for each of some training rows")
		}
	}
}

func (s suite) checkSaving(t *testing.T, model algos.Model, want outcome) {
	var stored bytes.Buffer
	var loaded algos.Model
	toy.Must(t, gob.NewEncoder(&stored).Encode(&model))
	toy.Must(t, gob.NewDecoder(&stored).Decode(&loaded))
	got := s.observe(t, loaded, small().Rows)
	// A model of vectors may store a product of its factors, which rounds otherwise.
	toy.Same(t, "the loaded model's distances", got.Distances, want.Distances, 1e-3)
	if want.Gallery.Codes.Rows > 0 && !reflect.DeepEqual(got, want) {
		t.Error("saving and loading changed the codes")
	}
}

func (s suite) checkRowsAlone(t *testing.T, model algos.Model, batch outcome) {
	queries, texts := unseen()
	checkAlone := func(what string, i int, alone, batch algos.Encoding, err error) {
		toy.Must(t, err)
		if !slices.Equal(alone.Codes.Row(0), batch.Codes.Row(i)) || !slices.Equal(alone.Vectors.Row(0), batch.Vectors.Row(i)) {
			t.Fatalf("%s %d is encoded otherwise alone than in a batch", what, i)
		}
	}
	for i := range queries.X.Rows {
		alone, err := algos.EncodeQueries(t.Context(), model, algos.Rows{X: queries.X.Slice(i, i+1), Cameras: queries.Cameras[i : i+1]})
		checkAlone("query", i, alone, batch.Queries, err)
		if i == 0 {
			toy.Same(t, "a lone query's distances", toy.Distances(t, model, alone, batch.Gallery), batch.Distances.Slice(0, 1), 1e-3)
		}
		if s.EncodesText {
			alone, err = algos.EncodeText(t.Context(), model, linalg.Sparsify(texts.Slice(i, i+1)))
			checkAlone("text", i, alone, batch.Texts, err)
		}
	}
	if set := small(); !s.SeesGallery {
		part := s.observe(t, model, algos.Rows{X: set.X.Slice(0, 30), Cameras: set.Cameras[:30]})
		toy.Same(t, "the distances to part of the gallery", part.Distances, linalg.Columns(batch.Distances, 0, 30), 1e-3)
	}
}

// By chance, one nearest row in twelve would be of the query's class.
func (s suite) easyData(t *testing.T) {
	set := small()
	model, _ := toy.Fit[algos.Model](t, s.Method, set, s.params(algos.Params{"bits": 8}))
	seen := s.observe(t, model, set.Rows)
	check := func(what string, distances algos.Matrix, least int) {
		hits := 0
		for i := range distances.Rows {
			if set.Labels[linalg.ArgMin(distances.Row(i))] == i%classes {
				hits++
			}
		}
		if hits < least {
			t.Errorf("the nearest row is of the right class for %d of %d %s", hits, distances.Rows, what)
		}
	}
	check("queries", seen.Distances, seen.Queries.Len()/3)
	if s.EncodesText {
		check("texts", toy.Distances(t, model, seen.Texts, seen.Gallery), seen.Texts.Len()/4)
	}
}
