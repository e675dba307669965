package experiments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"ranklab/internal/atomicfile"
)

// The files of a run's folder. The record vouches for the others by checksum.
const (
	runFormat = 1

	recordFile  = "result.json"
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
	Resolved  map[string]float64 `json:"resolved"`
	Notes     []string           `json:"notes,omitempty"`
	Advice    string             `json:"advice,omitempty"`
	PerSplit  []SplitResult      `json:"per_split"`
	Checksums map[string]uint32  `json:"checksums"` // CRC-32, by file name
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

// save stores a result, and the model if there is one. It gives an unfinished
// result the ID that it is stored under, and a repeated one its earlier label.
func (s *Store) save(r *Result, model *Pipeline) error {
	finished := r.Status == Done || r.Status == Diverged
	if !finished {
		r.ID += unfinishedSuffix
	}
	scratch := s.scratchDir()
	defer os.RemoveAll(scratch)
	if err := writeRun(scratch, r, model); err != nil {
		if model == nil {
			return err
		}
		// The model is by far the largest file, and training can make it again.
		r.Notes = append(r.Notes, "the model was not stored, and will be trained again when needed: "+err.Error())
		return s.save(r, nil)
	}
	if err := s.publish(scratch, r.ID); err != nil {
		return err
	}
	r.Label = s.label(r.ID)
	if earlier := r.ID + unfinishedSuffix; finished && s.label(earlier) == (Label{}) {
		_ = s.remove(earlier) // there seldom is one
	}
	return nil
}

func writeRun(dir string, r *Result, model *Pipeline) error {
	asJSON := func(value any) func(io.Writer) error {
		return func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }
	}
	contents := map[string]func(io.Writer) error{
		queriesFile: asJSON(queriesContent{runFormat, r.Queries}),
		curvesFile:  asJSON(curvesContent{runFormat, r.Curves}),
		specName:    func(w io.Writer) error { return encodeSpec(w, r.Spec) },
		traceFile: func(w io.Writer) error {
			for _, point := range r.Trace {
				if err := asJSON(traceLine{runFormat, point})(w); err != nil {
					return err
				}
			}
			return nil
		},
	}
	if model != nil {
		contents[modelFile] = model.Save
	}
	rec := record{runFormat, r.Summary, r.Resolved, r.Notes, r.Advice, r.PerSplit, map[string]uint32{}}
	for name, fill := range contents {
		checksum := crc32.NewIEEE()
		err := atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { return fill(io.MultiWriter(w, checksum)) })
		if err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
		// The spec is a copy for people, who may edit it or point it at moved data.
		if name != specName {
			rec.Checksums[name] = checksum.Sum32()
		}
	}
	return atomicfile.Write(filepath.Join(dir, recordFile), asJSON(rec))
}

// publish renames a written folder into place. If the run is there already, its
// files are replaced one by one, the record last, so that it is never absent.
func (s *Store) publish(scratch, id string) error {
	target := filepath.Join(s.dir, id)
	if os.Rename(scratch, target) == nil {
		return nil
	}
	if _, err := s.record(id); errors.As(err, new(*NewerFormatError)) {
		return err
	}
	for _, name := range []string{modelFile, specName, traceFile, queriesFile, curvesFile, recordFile} {
		err := os.Rename(filepath.Join(scratch, name), filepath.Join(target, name))
		if err != nil && (name != modelFile || !errors.Is(err, os.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func damaged(id string, cause error) error {
	return fmt.Errorf("run %s is damaged (%w): run it again or delete it", id, cause)
}

func (s *Store) record(id string) (record, error) {
	var rec record
	path := filepath.Join(s.dir, id, recordFile)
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
	rec.Label = s.label(id)
	return rec, nil
}

func (s *Store) summary(id string) (Summary, error) {
	rec, err := s.record(id)
	return rec.Summary, err
}

// read returns one of a run's files, checked against its record.
func (s *Store) read(rec record, name string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(s.dir, rec.ID, name))
	if err == nil && crc32.ChecksumIEEE(content) != rec.Checksums[name] {
		err = fmt.Errorf("%s does not match its checksum", name)
	}
	return content, err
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
		content, err := s.read(rec, name)
		if err == nil {
			err = json.Unmarshal(content, into)
		}
		if err != nil {
			return nil, damaged(id, err)
		}
	}
	r := &Result{Summary: rec.Summary, Resolved: rec.Resolved, Notes: rec.Notes, Advice: rec.Advice,
		PerSplit: rec.PerSplit, Curves: curves.Curves, Trace: []TracePoint{}, Queries: queries.Splits}
	content, err := s.read(rec, traceFile)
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
	return r, nil
}

// Pipeline returns the stored model of a run's first split. Only finished runs
// on the test side have one; Runner.Restore gives any other.
func (s *Store) Pipeline(ref string) (*Pipeline, error) {
	id, err := s.Find(ref)
	if err != nil {
		return nil, err
	}
	rec, err := s.record(id)
	if err != nil {
		return nil, err
	}
	if _, stored := rec.Checksums[modelFile]; !stored {
		return nil, fmt.Errorf("run %s has no stored model", id)
	}
	content, err := s.read(rec, modelFile)
	if err != nil {
		return nil, damaged(id, err)
	}
	return LoadPipeline(bytes.NewReader(content))
}
