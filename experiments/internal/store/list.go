package store

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ranklab/internal/atomicfile"
	"ranklab/internal/parallel"
	"ranklab/internal/version"
)

// listed is a run's summary, with the state of the files that it was read from.
type listed[S any] struct {
	ID      string
	Stamp   stamp
	Summary S
}

// stamp changes when a run's record is altered, or any of its files replaced.
type stamp struct{ Folder, Record, Size int64 }

type listing[S any] struct {
	Version string
	Runs    []listed[S]
}

// List returns the summary of every run. It calls read only for the runs that
// changed since the last call, and damaged for each that read fails on.
func List[S any](s Runs, read func(id string) (S, error), damaged func(id string, err error)) ([]S, error) {
	ids, err := s.ids()
	if err != nil {
		return nil, err
	}
	known := readListing[S](s.Listing)
	runs, failures, reread := make([]listed[S], len(ids)), make([]error, len(ids)), make([]bool, len(ids))
	parallel.Each(len(ids), func(i int) {
		runs[i].ID, runs[i].Stamp = ids[i], s.stamp(ids[i])
		if earlier, ok := known[ids[i]]; ok && earlier.Stamp == runs[i].Stamp && earlier.Stamp != (stamp{}) {
			runs[i] = *earlier
			return
		}
		runs[i].Summary, failures[i] = read(ids[i])
		reread[i] = failures[i] == nil && runs[i].Stamp != (stamp{})
	})
	summaries, sound := make([]S, 0, len(ids)), runs[:0]
	for i, run := range runs {
		if failures[i] != nil {
			damaged(ids[i], failures[i])
			continue
		}
		summaries, sound = append(summaries, run.Summary), append(sound, run)
	}
	if slices.Contains(reread, true) {
		s.sweepScratch()
		// If the listing cannot be written, the next call is merely slower.
		_ = atomicfile.Write(s.Listing, func(w io.Writer) error { return gob.NewEncoder(w).Encode(listing[S]{version.Number, sound}) })
	}
	return summaries, nil
}

// stamp returns zero, which matches nothing, for a run that changed in the last
// moments: file systems keep time coarsely, so a further change might not show.
func (s Runs) stamp(id string) stamp {
	const settled = 2 * time.Second
	folder, err := os.Stat(filepath.Join(s.Dir, id))
	if err != nil || time.Since(folder.ModTime()) < settled {
		return stamp{}
	}
	record, err := os.Stat(s.Path(id, RecordFile))
	if err != nil {
		return stamp{}
	}
	return stamp{folder.ModTime().UnixNano(), record.ModTime().UnixNano(), record.Size()}
}

func readListing[S any](path string) map[string]*listed[S] {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var stored listing[S]
	if gob.NewDecoder(bufio.NewReader(file)).Decode(&stored) != nil || stored.Version != version.Number {
		return nil
	}
	known := make(map[string]*listed[S], len(stored.Runs))
	for i, run := range stored.Runs {
		known[run.ID] = &stored.Runs[i]
	}
	return known
}

// sweepScratch removes what killed processes left half written long ago.
func (s Runs) sweepScratch() {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(s.Dir, entry.Name()))
		}
	}
}
