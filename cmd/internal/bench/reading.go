//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"ranklab/data"
)

// reading times opening a data set, which includes hashing its content. The peer
// writes the files, so there is nothing to time without it.
func (b *bench) reading() (rows []row, err error) {
	if b.python == "" {
		return nil, nil
	}
	for _, file := range []struct{ ending, form string }{
		{".npy", "single"}, {".npy", "double"}, {".npz", "single"}, {".npz", "compressed"},
		{".mat", "single"}, {".mat", "compressed"},
		{".h5", "single"}, {".csv", "text"},
	} {
		quarter, _, err := b.read(file.ending, file.form, 125)
		if err != nil {
			return nil, err
		}
		ours, theirs, err := b.read(file.ending, file.form, 500)
		if err != nil {
			return nil, err
		}
		r := race(fmt.Sprintf("reading 500 MB of `%s`, %s", file.ending, file.form), ours, theirs.Name, theirs.Seconds)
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
	ours = b.timed(func() {
		debug.FreeOSMemory() // so that we pay for fresh pages each time, as the peer does
		if _, failure := data.Open(context.Background(), path, data.Options{Home: b.scratch}); failure != nil {
			err = failure
		}
	})
	return ours, theirs, err
}
