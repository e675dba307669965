package experiments

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments/internal/store"
	"ranklab/internal/linalg"
	"ranklab/internal/stages"
)

// A run that was computed elsewhere keeps its rankings where another keeps its
// model. Its name then stands for a method that ranks those splits and no others,
// so it is scored, compared, verified and inspected as any run is.

const rankingsFile = "rankings.gob"

// rankings holds what another program made of each split. It is stored with runs,
// so its fields keep their names.
type rankings struct {
	Format          int
	Splits          map[int]splitRanking
	Notes, Warnings []string // from reading the files
}

type splitRanking struct {
	Queries, Gallery []int // rows of the data set
	Ranking          *givenRanking
}

func elsewhereMethod(name string) algos.Method {
	return algos.Method{Name: name, Title: name, Task: algos.AnyTask, Origin: algos.Elsewhere, Revision: 1,
		Summary: "Computed elsewhere on ranklab's splits, and scored here."}
}

func (k *rankings) digest() string {
	hash := sha256.New()
	for _, split := range slices.Sorted(maps.Keys(k.Splits)) {
		g := k.Splits[split].Ranking
		fmt.Fprintln(hash, split, g.Queries.Codes, g.Gallery.Codes)
		for _, m := range []algos.Matrix{g.Distances, g.Queries.Vectors, g.Gallery.Vectors} {
			fmt.Fprintln(hash, m.Rows, m.Cols)
			hash.Write(linalg.Bytes(m.Data))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))[:16]
}

// covers reports whether it ranks the very rows of each of a plan's splits.
func (k *rankings) covers(p *plan) bool {
	for split := p.FirstSplit; split < p.FirstSplit+p.Splits; split++ {
		rows, given := p.folds(split)[0], k.Splits[split]
		if p.Side != Test || !slices.Equal(rows.Queries, given.Queries) || !slices.Equal(rows.Gallery, given.Gallery) {
			return false
		}
	}
	return true
}

// computedElsewhere returns the stored runs of that name, newest first.
func (s *Store) computedElsewhere(name string) []Summary {
	runs, _, _ := s.List() // a store that cannot be listed has none
	return slices.DeleteFunc(runs, func(run Summary) bool { return run.Elsewhere == "" || run.Method != name || run.Status != Done })
}

// findRankings gives a plan the rankings that its spec names, or else the newest
// that were stored under its method's name for these splits of this data.
func (r *Runner) findRankings(ctx context.Context, p *plan) error {
	if p.TrainData != "" {
		return fmt.Errorf("%s was computed elsewhere, so it cannot be trained on %s", p.Method, p.TrainData)
	}
	fingerprint := p.protocol.Data.Fingerprint
	if fresh, given := r.inMemory.Load(p.Elsewhere); given && fresh.(*rankings).covers(p) {
		p.given = fresh.(*rankings)
		return nil
	}
	var others []string
	for _, run := range r.store.computedElsewhere(p.Method) {
		if run.Fingerprint == fingerprint && cmp.Or(p.Elsewhere, run.Elsewhere) == run.Elsewhere {
			stored, err := stages.Do(ctx, stages.NewScope(r.stages, fingerprint), "rankings", run.Elsewhere, func() (*rankings, error) { return r.store.rankings(run.ID) })
			if err != nil {
				return err
			}
			if stored.covers(p) {
				p.given, p.Elsewhere = stored, run.Elsewhere
				return nil
			}
		}
		run.Method = ""
		others = append(others, strings.Join(run.Args(), " "))
	}
	if len(others) == 0 {
		return fmt.Errorf("%s was computed elsewhere, and its rankings are not in the store: give its files to `ranklab eval --data` again", p.Method)
	}
	return fmt.Errorf("%s was computed elsewhere, and not on these splits of this data: it has results for %s", p.Method, others[0])
}

func (s *Store) rankings(id string) (*rankings, error) {
	rec, err := s.record(id)
	if err != nil {
		return nil, err
	}
	var stored rankings
	content, err := s.runs.Read(id, rankingsFile, rec.Checksums)
	if err = errors.Join(err, gob.NewDecoder(bytes.NewReader(content)).Decode(&stored)); stored.Format > runFormat {
		return nil, &NewerFormatError{s.runs.Path(id, rankingsFile), stored.Format, runFormat}
	} else if err != nil {
		return nil, damaged(id, err)
	}
	return &stored, nil
}

func (k *rankings) addTo(files map[string]store.Content) {
	if k != nil {
		files[rankingsFile] = func(w io.Writer) error { return gob.NewEncoder(w).Encode(k) }
	}
}
