package experiments

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"slices"
	"time"

	"ranklab/algos"
	"ranklab/experiments/internal/hosted"
	"ranklab/experiments/internal/prepare"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// A run with post-processing steps keeps each fit in the cache, under a name that
// leaves the steps out. So moving a step's parameter trains nothing again.

// keptFit is a trained model, with all that its training told the observer.
type keptFit struct {
	Transform  prepare.Transform
	Model      algos.Model
	Stop       algos.Stop
	Time       time.Duration
	Iterations []algos.Iteration
	Resolved   map[string]float64
	Notes      []string
}

// recorder passes training on to an observer, and writes it into a keptFit.
type recorder struct {
	algos.Observer
	kept *keptFit
}

func (r recorder) Iteration(it algos.Iteration) {
	r.Observer.Iteration(it)
	it.Snapshot, it.Terms, it.Stats = nil, slices.Clone(it.Terms), slices.Clone(it.Stats)
	r.kept.Iterations = append(r.kept.Iterations, it)
}

func (r recorder) Resolved(param string, value float64) {
	r.Observer.Resolved(param, value)
	r.kept.Resolved[param] = value
}

func (r recorder) Note(text string) {
	r.Observer.Note(text)
	r.kept.Notes = append(r.kept.Notes, text)
}

// Log implements hosted.Logger.
func (r recorder) Log(text string) {
	if logger, ok := r.Observer.(hosted.Logger); ok {
		logger.Log(text)
	}
}

func (k *keptFit) replay(observer algos.Observer) {
	for param, value := range k.Resolved {
		observer.Resolved(param, value)
	}
	for _, note := range k.Notes {
		observer.Note(note)
	}
	for _, it := range k.Iterations {
		observer.Iteration(it)
	}
}

// transcript stands in for an outside model, which cannot leave its process. It holds
// what that model made of a fold's three sets of rows, by the hash of their features.
type transcript struct {
	Kind      algos.DistanceKind
	Encodings map[[sha256.Size]byte]algos.Encoding
}

func init() { algos.RegisterModel("ranklab.transcript", transcript{}) }

func (t transcript) Distance() algos.Distance { return algos.Distance{Kind: t.Kind} }

func (t transcript) Encode(_ context.Context, rows algos.Rows) (algos.Encoding, error) {
	return t.Encodings[sha256.Sum256(linalg.Bytes(rows.X.Data))], nil
}

func (f *fold) transcribe(ctx context.Context) (_ transcript, err error) {
	defer f.release(ctx)
	t := transcript{Encodings: map[[sha256.Size]byte]algos.Encoding{}}
	for _, rows := range []algos.Rows{f.training, f.prepared(f.rows.Gallery), f.prepared(f.rows.Queries)} {
		if key := sha256.Sum256(linalg.Bytes(rows.X.Data)); rows.X.Rows > 0 && t.Encodings[key].Len() == 0 && err == nil {
			t.Encodings[key], err = algos.Encode(ctx, f.model, rows)
		}
	}
	t.Kind = f.model.Distance().Kind // an outside model knows it once it has encoded
	return t, err
}

// heldFit lets the cache weigh a fit by its file, without walking through the model.
type heldFit struct {
	file []byte
	get  func() *keptFit
}

// fitOnce is fit, unless the run may take a model that was trained earlier. It
// also returns what the training cost when it was done; elapsed times this fold.
func (f *fold) fitOnce(ctx context.Context, observer algos.Observer, elapsed func() time.Duration) (algos.Stop, time.Duration, error) {
	if f.fits == nil {
		stop, err := f.fit(ctx, observer)
		return stop, elapsed() + stages.Saved(f.scope), err
	}
	name, trained := digest(f.trainingID, f.name), false
	train := func() (heldFit, error) {
		kept := &keptFit{Resolved: map[string]float64{}}
		held := heldFit{get: func() *keptFit { return kept }}
		if held.file = f.fits.Read(name); !f.fresh && gob.NewDecoder(bytes.NewReader(held.file)).Decode(kept) == nil {
			return held, nil
		}
		var err error
		kept, trained = &keptFit{Resolved: map[string]float64{}}, true
		if kept.Stop, err = f.fit(ctx, recorder{observer, kept}); err != nil {
			return held, err
		}
		kept.Transform, kept.Model, kept.Time = f.transform, f.model, elapsed()+stages.Saved(f.scope)
		if f.Code != nil {
			if kept.Model, err = f.transcribe(ctx); err != nil {
				return held, err
			}
		}
		var file bytes.Buffer
		if gob.NewEncoder(&file).Encode(kept) == nil {
			held.file = file.Bytes()
			if !f.unsaved {
				f.fits.Write(name, held.file)
			}
		}
		return held, nil
	}
	scope := stages.NewScope(f.stages, name)
	if f.fresh {
		scope = stages.Scope{}
	}
	held, err := stages.Do(ctx, scope, "fit", "", train)
	if err != nil {
		return algos.Failed, 0, err
	}
	kept := held.get()
	if f.transform, f.model = kept.Transform, kept.Model; !trained {
		kept.replay(observer)
	}
	return kept.Stop, kept.Time, nil
}
