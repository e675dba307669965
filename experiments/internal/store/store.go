// Package store keeps runs on disk, a folder of files each, whatever those files
// hold. Any number of processes may share a store: a folder appears whole or not
// at all, and needs no lock.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/internal/atomicfile"
)

// RecordFile is the file that describes a run, and holds the others' checksums.
const RecordFile = "result.json"

const scratchPrefix = ".tmp-"

// Runs is a folder of runs.
type Runs struct {
	Dir     string
	Listing string // a disposable file that speeds up List
}

// Path returns the path of one of a run's files.
func (s Runs) Path(id, name string) string { return filepath.Join(s.Dir, id, name) }

func (s Runs) ids() (ids []string, err error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Find returns the ID that ref stands for: an ID, a run's name, or the start of an ID.
func (s Runs) Find(ref string, nameOf func(id string) string) (string, error) {
	if ref != "" && filepath.IsLocal(ref) && filepath.Base(ref) == ref && ref[0] != '.' {
		if _, err := os.Stat(filepath.Join(s.Dir, ref)); err == nil {
			return ref, nil
		}
	}
	ids, err := s.ids()
	if err != nil {
		return "", err
	}
	found := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return ref == "" || nameOf(id) != ref })
	if len(found) == 0 {
		found = slices.DeleteFunc(ids, func(id string) bool { return ref == "" || !strings.HasPrefix(id, ref) })
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no run %q in %s (`ranklab runs` lists them)", ref, s.Dir)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%q fits %d runs, such as %s and %s: give more of the ID", ref, len(found), found[0], found[1])
}

// Remove moves a run's folder out of sight first, so that no one sees half a run.
func (s Runs) Remove(id string) error {
	hidden := s.scratchDir()
	if err := os.Rename(filepath.Join(s.Dir, id), hidden); err != nil {
		return err
	}
	return os.RemoveAll(hidden)
}

func (s Runs) scratchDir() string { return filepath.Join(s.Dir, scratchPrefix+rand.Text()) }

// Content writes one file.
type Content = func(io.Writer) error

// Checksums holds the CRC-32 of a run's files, by name.
type Checksums = map[string]uint32

// Write stores a run: its files, then the record that is made from their checksums.
// They are written aside and renamed into place. If the run is there already, its
// files are replaced one by one, the record last, so that it is never absent.
func (s Runs) Write(id string, files map[string]Content, record func(Checksums) Content) error {
	scratch, checksums := s.scratchDir(), Checksums{}
	defer os.RemoveAll(scratch)
	for name, fill := range files {
		checksum := crc32.NewIEEE()
		if err := atomicfile.Write(filepath.Join(scratch, name), func(w io.Writer) error { return fill(io.MultiWriter(w, checksum)) }); err != nil {
			return err
		}
		checksums[name] = checksum.Sum32()
	}
	if err := atomicfile.Write(filepath.Join(scratch, RecordFile), record(checksums)); err != nil {
		return err
	}
	if os.Rename(scratch, filepath.Join(s.Dir, id)) == nil {
		return nil
	}
	for _, name := range append(slices.Sorted(maps.Keys(files)), RecordFile) {
		if err := os.Rename(filepath.Join(scratch, name), s.Path(id, name)); err != nil {
			return err
		}
	}
	return nil
}

// Read returns one of a run's files, checked against its checksum.
func (s Runs) Read(id, name string, checksums Checksums) ([]byte, error) {
	content, err := os.ReadFile(s.Path(id, name))
	if err == nil && crc32.ChecksumIEEE(content) != checksums[name] {
		err = fmt.Errorf("%s does not match its checksum", name)
	}
	return content, err
}
