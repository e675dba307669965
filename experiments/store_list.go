package experiments

import (
	"bufio"
	"cmp"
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

// Damage names a run that cannot be opened.
type Damage struct {
	ID  string
	Err error
}

// listed is a summary, with the state of the files that it was read from.
type listed struct {
	Stamp   stamp
	Summary Summary
}

// stamp changes when a run's record is altered, or any of its files replaced.
type stamp struct{ Folder, Record, Size int64 }

type listing struct {
	Version string
	Runs    []listed
}

// List returns the stored runs, newest first, and apart from them those that
// cannot be opened. It reads only the records that changed since the last call.
func (s *Store) List() ([]Summary, []Damage, error) {
	ids, err := s.ids()
	if err != nil {
		return nil, nil, err
	}
	known := s.readListing()
	runs, failures, reread := make([]listed, len(ids)), make([]error, len(ids)), make([]bool, len(ids))
	parallel.Each(len(ids), func(i int) {
		runs[i].Stamp = s.stamp(ids[i])
		if earlier, ok := known[ids[i]]; ok && earlier.Stamp == runs[i].Stamp && earlier.Stamp != (stamp{}) {
			runs[i] = *earlier
			return
		}
		runs[i].Summary, failures[i] = s.summary(ids[i])
		reread[i] = failures[i] == nil && runs[i].Stamp != (stamp{})
	})
	var damage []Damage
	summaries, sound := make([]Summary, 0, len(ids)), runs[:0]
	for i, run := range runs {
		if failures[i] != nil {
			damage = append(damage, Damage{ids[i], failures[i]})
			continue
		}
		summaries, sound = append(summaries, run.Summary), append(sound, run)
	}
	if slices.Contains(reread, true) {
		s.sweepScratch()
		// Without the listing the next call is slower, and no less right.
		_ = atomicfile.Write(s.listing, func(w io.Writer) error { return gob.NewEncoder(w).Encode(listing{version.Number, sound}) })
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return cmp.Or(b.Started.Compare(a.Started), strings.Compare(a.ID, b.ID)) })
	return summaries, damage, nil
}

// stamp is zero for files so new that a further change might not move their
// time, since file systems keep it coarsely.
func (s *Store) stamp(id string) stamp {
	const settled = 2 * time.Second
	folder, err := os.Stat(filepath.Join(s.dir, id))
	if err != nil || time.Since(folder.ModTime()) < settled {
		return stamp{}
	}
	record, err := os.Stat(filepath.Join(s.dir, id, recordFile))
	if err != nil {
		return stamp{}
	}
	return stamp{folder.ModTime().UnixNano(), record.ModTime().UnixNano(), record.Size()}
}

func (s *Store) readListing() map[string]*listed {
	file, err := os.Open(s.listing)
	if err != nil {
		return nil
	}
	defer file.Close()
	var stored listing
	if gob.NewDecoder(bufio.NewReader(file)).Decode(&stored) != nil || stored.Version != version.Number {
		return nil
	}
	known := make(map[string]*listed, len(stored.Runs))
	for i := range stored.Runs {
		known[stored.Runs[i].Summary.ID] = &stored.Runs[i]
	}
	return known
}

// sweepScratch removes what killed processes left half written long ago.
func (s *Store) sweepScratch() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
		}
	}
}
