package experiments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"ranklab/data"
	"ranklab/experiments/internal/store"
)

// The files of a run's folder. The record vouches for the others by checksum.
const (
	runFormat = 1

	recordFile  = store.RecordFile
	specName    = "spec.toml"
	traceFile   = "trace.jsonl"
	queriesFile = "queries.json"
	curvesFile  = "curves.json"
	modelFile   = "model.gob"
	labelFile   = "label.json"

	// unfinishedSuffix keeps a stopped or failed run from ever standing in for,
	// or replacing, the finished one.
	unfinishedSuffix = "-unfinished"
)

type record struct {
	Format int `json:"format"`
	Summary
	Resolved   map[string]float64 `json:"resolved"`
	Notes      []string           `json:"notes,omitempty"`
	Advice     string             `json:"advice,omitempty"`
	PerSplit   []SplitResult      `json:"per_split"`
	Audited    bool               `json:"audited,omitempty"`
	LargeModel bool               `json:"large_model,omitempty"` // so its file may lie in the cache, or nowhere
	Tally      *tally             `json:"tally,omitempty"`
	Checksums  store.Checksums    `json:"checksums"`
}

type traceLine struct {
	Format int `json:"format"`
	TracePoint
}

type queriesContent struct {
	Format int           `json:"format"`
	Splits []QueryScores `json:"splits"`
}

type curvesContent struct {
	Format int `json:"format"`
	Curves
}

type labelContent struct {
	Format int `json:"format"`
	Label
}

func asJSON(value any) store.Content {
	return func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }
}

// save stores a result, and the model if there is one. It gives an unfinished
// result the ID that it is stored under, and a repeated one its earlier label.
func (s *Store) save(r *Result, model *Pipeline) error {
	finished := r.Status == Done || r.Status == Diverged
	if !finished {
		r.ID += unfinishedSuffix
	}
	if _, err := s.record(r.ID); errors.As(err, new(*NewerFormatError)) {
		return err
	}
	if err := s.write(r, model); err != nil {
		if model == nil {
			return err
		}
		// The model is by far the largest file, and training can make it again.
		r.Notes = append(r.Notes, "the model was not stored, and will be trained again when needed: "+err.Error())
		if err = s.save(r, nil); err != nil {
			r.Notes = r.Notes[:len(r.Notes)-1] // nor was anything else
		}
		return err
	}
	r.Label = s.label(r.ID)
	if earlier := r.ID + unfinishedSuffix; finished && s.label(earlier) == (Label{}) {
		_ = s.runs.Remove(earlier) // there seldom is one
	}
	return nil
}

func (s *Store) write(r *Result, model *Pipeline) error {
	files := map[string]store.Content{
		queriesFile: asJSON(queriesContent{runFormat, r.Queries}),
		curvesFile:  asJSON(curvesContent{runFormat, r.Curves}),
		specName:    r.encode,
		traceFile: func(w io.Writer) error {
			for _, point := range r.Trace {
				if err := asJSON(traceLine{runFormat, point})(w); err != nil {
					return err
				}
			}
			return nil
		},
	}
	r.addOutsideFiles(files)
	r.given.addTo(files)
	large, modelChecksum := model != nil && s.isLarge(r.ID, model), uint32(0)
	if large {
		modelChecksum = s.putLargeModel(r.ID, model)
	} else if model != nil {
		files[modelFile] = model.Save
	}
	return s.runs.Write(r.ID, files, func(checksums store.Checksums) store.Content {
		delete(checksums, specName) // it is a copy for people, who may edit it or point it at moved data
		if large {
			checksums[modelFile] = modelChecksum
		}
		return asJSON(record{runFormat, r.Summary, r.Resolved, r.Notes, r.Advice, r.PerSplit, r.audited, large, r.tally, checksums})
	})
}

func damaged(id string, cause error) error {
	return fmt.Errorf("run %s is damaged (%w): run it again or delete it", id, cause)
}

func (s *Store) record(id string) (record, error) {
	var rec record
	path := s.runs.Path(id, recordFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return rec, damaged(id, err)
	}
	err = json.Unmarshal(text, &rec)
	switch {
	case rec.Format > runFormat:
		return rec, &NewerFormatError{path, rec.Format, runFormat}
	case err != nil:
		return rec, damaged(id, fmt.Errorf("%s: %w", recordFile, err))
	case rec.Format < 1 || rec.ID != id:
		return rec, damaged(id, fmt.Errorf("%s does not describe it", recordFile))
	}
	rec.Label, rec.Features = s.label(id), data.StoredFeatures(rec.Features)
	return rec, nil
}

func (s *Store) load(id string) (*Result, error) {
	rec, err := s.record(id)
	if err != nil {
		return nil, err
	}
	var (
		queries queriesContent
		curves  curvesContent
	)
	for name, into := range map[string]any{queriesFile: &queries, curvesFile: &curves} {
		content, err := s.runs.Read(id, name, rec.Checksums)
		if err == nil {
			err = json.Unmarshal(content, into)
		}
		if err != nil {
			return nil, damaged(id, err)
		}
	}
	r := &Result{Summary: rec.Summary, Resolved: rec.Resolved, Notes: rec.Notes, Advice: rec.Advice,
		PerSplit: rec.PerSplit, Curves: curves.Curves, Trace: []TracePoint{}, Queries: queries.Splits, audited: rec.Audited, tally: rec.Tally}
	content, err := s.runs.Read(id, traceFile, rec.Checksums)
	if err != nil {
		return nil, damaged(id, err)
	}
	for line := range bytes.Lines(content) {
		var point TracePoint
		if err := json.Unmarshal(line, &point); err != nil {
			return nil, damaged(id, err)
		}
		r.Trace = append(r.Trace, point)
	}
	if err := s.readOutsideFiles(r, rec.Checksums); err != nil {
		return nil, damaged(id, err)
	}
	return r, nil
}
