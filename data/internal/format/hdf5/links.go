package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"ranklab/data/internal/format/array"
)

// lockingVariable tells libhdf5 whether to lock files. Some network file systems refuse
// locks, and a virtual dataset whose source cannot be locked is read as zeros. So unless
// the user has set it, load switches the library's locks off, and hasWriter stands in.
const lockingVariable = "HDF5_USE_FILE_LOCKING"

var userChoosesLocking = os.Getenv(lockingVariable) != ""

// hasWriter reports whether another program holds a file's lock. Tests replace it.
var hasWriter = func(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (s *session) openFile(path string) (handle, error) {
	if !userChoosesLocking && hasWriter(path) {
		return 0, errors.New("another program is writing it: close it there first")
	}
	if id := s.H5Fopen(path, 0, 0); id >= 0 {
		return id, nil
	}
	if userChoosesLocking {
		return 0, fmt.Errorf("libhdf5 cannot open it: it gets no lock (then unset %s), or %w", lockingVariable, array.ErrTruncated)
	}
	return 0, fmt.Errorf("libhdf5 cannot open it: another program is writing it, or %w", array.ErrTruncated)
}

// Linked returns the other files that the variables described so far are kept in.
func (f *File) Linked() []string {
	libMu.Lock()
	defer libMu.Unlock()
	return slices.Clone(f.linked)
}

const longestName = 4096

// readName returns the text that a function of the library stores, or "".
func readName(read func(into *byte, size uint64) int64) string {
	buffer := make([]byte, longestName)
	if read(&buffer[0], longestName) < 0 {
		return ""
	}
	name, _, _ := bytes.Cut(buffer, []byte{0})
	return string(name)
}

// fileOf returns the path of the file that an object is in, which after a link is not
// the one that was opened.
func (s *session) fileOf(h handle) string {
	return readName(func(into *byte, size uint64) int64 { return s.H5Fget_name(h, into, size) })
}

// locate finds a file that another names, where the library looks for it.
func (c *content) locate(from, name string) (string, error) {
	places := []string{filepath.Join(filepath.Dir(from), name), name}
	if filepath.IsAbs(name) {
		places = []string{name, filepath.Join(filepath.Dir(from), filepath.Base(name))}
	}
	for _, place := range places {
		if info, err := os.Stat(place); err != nil {
			continue
		} else if !info.Mode().IsRegular() {
			return "", fmt.Errorf("%q, which is not an ordinary file", name)
		}
		if !slices.Contains(c.linked, place) {
			c.linked = append(c.linked, place)
		}
		return place, nil
	}
	return "", fmt.Errorf("%q, which is missing: put that file beside this one", name)
}

// checkLink says why a member of a group is a link that cannot be followed, if it is one.
func (c *content) checkLink(s *session, group handle, prefix, name string) error {
	value := make([]byte, 2*longestName)
	if s.H5Lget_val(group, name, &value[0], uint64(len(value)-2), 0) < 0 {
		return nil // an ordinary member
	}
	// A soft link holds a path. An external one holds a zero, a file's name and a path.
	fields := strings.SplitN(string(value), "\x00", 4)
	target := fmt.Sprintf("%q", fields[0])
	if fields[0] == "" {
		target = fmt.Sprintf("%q in %q", fields[2], fields[1])
		path, err := c.locate(s.fileOf(group), fields[1])
		if err != nil {
			return fmt.Errorf("it is a link into %w", err)
		}
		id, err := s.openFile(path)
		if s.keep(id); err != nil {
			return fmt.Errorf("it is a link into %q: %w", fields[1], err)
		}
	} else if strings.HasPrefix("/"+prefix, strings.TrimSuffix(fields[0], "/")+"/") || fields[0] == "." {
		return fmt.Errorf("it is a link to %s, a group that it is in", target)
	}
	if s.keep(s.H5Oopen(group, name, 0)) < 0 {
		return fmt.Errorf("it is a link to %s, which is not there or cannot be opened: mend the link, or copy the values into this file", target)
	}
	return nil
}

// source is a dataset that a virtual one draws on.
type source struct{ file, name string }

// checkStored refuses a dataset whose values are not all stored somewhere. The library
// would read the missing parts of a virtual one as zeros, without a word. Checked has
// the number of values in each source that has passed.
func (c *content) checkStored(s *session, h handle, checked map[source]int, depth int) error {
	const layoutVirtual = 3
	list, file := s.keep(s.H5Dget_create_plist(h)), s.fileOf(h)
	values := s.H5Sget_select_npoints(s.keep(s.H5Dget_space(h)))
	if s.H5Pget_layout(list) != layoutVirtual {
		size := c.size
		if file != c.path {
			info, err := os.Stat(file)
			if err != nil {
				return err
			}
			size = info.Size()
		}
		return array.CheckHeld(values*int64(s.H5Tget_size(s.keep(s.H5Dget_type(h)))), unwritten+min(s.H5Dget_storage_size(h), size)*array.MaxInflation)
	}
	var parts uint64
	if depth > array.MaxNesting || s.H5Pget_virtual_count(list, &parts) < 0 {
		return errors.New("it is a virtual dataset that is made of itself: save its values in a plain dataset")
	}
	covered := int64(0)
	for i := range parts {
		from := source{
			readName(func(into *byte, size uint64) int64 { return s.H5Pget_virtual_filename(list, i, into, size) }),
			readName(func(into *byte, size uint64) int64 { return s.H5Pget_virtual_dsetname(list, i, into, size) }),
		}
		wanted := s.H5Sget_select_npoints(s.keep(s.H5Pget_virtual_vspace(list, i)))
		if wanted < 0 || strings.Contains(from.file+from.name, "%b") {
			return errors.New("it is a virtual dataset without a fixed size: save its values in a plain dataset")
		}
		held, err := c.checkSource(s, file, from, checked, depth)
		if err != nil {
			return err
		}
		if int64(held) < wanted {
			return fmt.Errorf("it is a virtual dataset that takes %d values from %q in %q, which holds %d: make it again from today's files", wanted, from.name, from.file, held)
		}
		covered += wanted
	}
	if covered < values {
		return fmt.Errorf("it is a virtual dataset, and %d of its %d values come from no file: give every row a source", values-covered, values)
	}
	return nil
}

// checkSource returns how many values a source of a virtual dataset in file holds.
func (c *content) checkSource(s *session, file string, from source, checked map[source]int, depth int) (held int, err error) {
	path := file
	if from.file != "." {
		if path, err = c.locate(file, strings.ReplaceAll(from.file, "%%", "%")); err != nil {
			return 0, fmt.Errorf("it is a virtual dataset with values in %w", err)
		}
	}
	if held, ok := checked[source{path, from.name}]; ok {
		return held, nil
	}
	own := &session{library: s.library} // so that thousands of sources are not open at once
	defer own.release()
	id, err := own.openFile(path)
	if err != nil {
		return 0, fmt.Errorf("it is a virtual dataset with values in %q: %w", from.file, err)
	}
	h := own.keep(own.H5Oopen(own.keep(id), from.name, 0))
	if h < 0 || own.H5Iget_type(h) != objectDataset {
		return 0, fmt.Errorf("it is a virtual dataset with values in %q of %q, which has no such dataset: make it again from today's files", from.name, from.file)
	}
	held = int(own.H5Sget_select_npoints(own.keep(own.H5Dget_space(h))))
	if err := c.checkStored(own, h, checked, depth+1); err != nil {
		return 0, err
	}
	checked[source{path, from.name}] = held
	return held, nil
}
