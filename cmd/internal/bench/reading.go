//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"ranklab/data"
)

// openNPY is the row of reading that matters most, by itself.
func (b *bench) openNPY() ([]row, error) { return b.readingOf(form{".npy", "single"}) }

func (b *bench) reading() ([]row, error) {
	return b.readingOf(form{".npy", "double"}, form{".npz", "single"}, form{".npz", "compressed"},
		form{".mat", "single"}, form{".mat", "compressed"}, form{".h5", "single"}, form{".csv", "text"})
}

// form is a kind of file that peers.py writes.
type form struct{ ending, form string }

// readingOf times opening a data set, which includes hashing its content. The peer
// writes the files, so there is nothing to time without it.
func (b *bench) readingOf(files ...form) (rows []row, err error) {
	if b.python == "" {
		return nil, nil
	}
	for _, file := range files {
		quarter, _, err := b.read(file.ending, file.form, 125)
		if err != nil {
			return nil, err
		}
		ours, theirs, err := b.read(file.ending, file.form, 500)
		if err != nil {
			return nil, err
		}
		r := race(fmt.Sprintf("opening 500 MB of `%s`, %s", file.ending, file.form), ours, theirs.Name, theirs.Seconds)
		r.ours += fmt.Sprintf(", %.1f× its time for 125 MB", ours/quarter)
		rows = append(rows, r)
	}
	return rows, nil
}

func (b *bench) read(ending, form string, megabytes int) (ours float64, theirs peer, err error) {
	path := filepath.Join(b.scratch, "reading"+ending)
	defer os.Remove(path)
	if theirs, err = b.timePeer(b.python, "reading", path, form, megabytes); err != nil {
		return 0, theirs, err
	}
	home := filepath.Join(b.scratch, "reading")
	defer os.RemoveAll(home)
	ours = b.timed(func() {
		// Each call pays for fresh pages, as the peer's does, and takes the file for a new one.
		debug.FreeOSMemory()
		err = cmp.Or(err, os.Chtimes(path, time.Time{}, time.Now()))
		_, failure := data.Open(context.Background(), path, data.Options{Home: home, Mapped: true})
		err = cmp.Or(err, failure)
	})
	return ours, theirs, err
}
