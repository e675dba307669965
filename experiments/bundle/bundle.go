// Package bundle hands runs to someone else in one zip: their scores, specs, the source
// of outside methods and the data's fingerprints, but neither data nor models. Nothing
// here ever starts a method.
package bundle

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
	"ranklab/internal/atomicfile"
	"ranklab/internal/usage"
	"ranklab/internal/version"
)

// A bundle is a small store, with a manifest.
const (
	format       = 1
	manifestName = "ranklab-bundle.json"
	sourceFolder = "imported-methods" // in a bundle and in a store
)

type manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	// Runs lists a sweep's winners before its tuned result.
	Runs []Entry `json:"runs"`
	// Files gives the SHA-256 of every other file.
	Files map[string]string `json:"files"`
}

// Entry describes one run of a bundle.
type Entry struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	Method      string `json:"method"`
	Data        string `json:"data"`
	Fingerprint string `json:"fingerprint"`
	Tuned       bool   `json:"tuned,omitempty"` // it is a sweep's result
	// Present is set by Import for a run that the store had already, and keeps as it was.
	Present bool `json:"present,omitempty"`
}

func entryOf(run *experiments.Result) Entry {
	return Entry{ID: run.ID, Name: run.Name, Method: run.Method, Data: run.DataName, Fingerprint: run.Fingerprint, Tuned: run.TunedBy != nil}
}

// Write writes finished runs of the runner's store to a zip, and lists what that holds.
// A tuned result brings its winners.
func Write(ctx context.Context, runner *experiments.Runner, path string, runs []*experiments.Result) (entries []Entry, err error) {
	if !strings.EqualFold(filepath.Ext(path), ".zip") {
		return nil, usage.Errorf("a bundle's name must end in .zip, and %s does not", path)
	}
	if len(runs) == 0 {
		return nil, usage.Errorf("there is no run to bundle")
	}
	var summaries []experiments.Summary
	for _, run := range runs {
		summaries = append(summaries, run.Summary)
	}
	err = runner.WriteOutput(ctx, path, summaries, func(path string) error {
		return withScratchStore(func(home string, scratch *experiments.Store) error {
			p := packing{from: runner.Store(), to: scratch, home: home}
			for _, run := range runs {
				if err := errors.Join(ctx.Err(), p.add(run.ID, run.TunedBy != nil)); err != nil {
					return err
				}
			}
			entries = p.entries
			return atomicfile.Write(path, p.zip)
		})
	})
	return entries, err
}

func withScratchStore(use func(home string, store *experiments.Store) error) error {
	home, err := os.MkdirTemp("", "ranklab-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	runner, err := experiments.NewRunner(experiments.Config{Home: home})
	if err != nil {
		return err
	}
	return use(home, runner.Store())
}

// packing copies runs to the store that becomes a bundle.
type packing struct {
	from, to *experiments.Store
	home     string
	entries  []Entry
}

func (p *packing) add(id string, tuned bool) error {
	if slices.ContainsFunc(p.entries, func(e Entry) bool { return e.ID == id }) {
		return nil
	}
	if tuned {
		return p.addSweep(id)
	}
	run, err := p.from.Load(id)
	if err != nil {
		return err
	}
	run.Pinned, p.entries = false, append(p.entries, entryOf(run))
	if _, err := writeSource(p.home, run); err != nil {
		return err
	}
	return p.to.Adopt(run, p.from)
}

func (p *packing) addSweep(id string) error {
	o, winners, err := sweep.Load(p.from, id)
	if err != nil {
		return err
	}
	for _, winner := range winners {
		if err := p.add(winner.ID, false); err != nil {
			return err
		}
	}
	p.entries = append(p.entries, entryOf(o.Tuned))
	_, err = sweep.Adopt(p.to, o)
	return err
}

func (p *packing) zip(w io.Writer) error {
	m, files, root := manifest{format, version.Number, p.entries, map[string]string{}}, map[string][]byte{}, os.DirFS(p.home)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(root, name)
			m.Files[name] = hashOf(files[name])
		}
		return err
	})
	if err != nil {
		return err
	}
	if files[manifestName], err = json.MarshalIndent(m, "", "  "); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
