// Package hdf5 reads HDF5 files, and MATLAB 7.3 files among them, through libhdf5,
// which it loads when the first such file is opened.
package hdf5

import (
	"fmt"
	"io"
	"path"
	"runtime"
	"strings"
	"sync"

	"ranklab/data/internal/format/array"
)

const signature = "\x89HDF\r\n\x1a\n"

// The kinds of object.
const (
	objectGroup   = 2
	objectDataset = 5
)

var errDamaged = fmt.Errorf("libhdf5 cannot read it: a newer version of the library wrote it, or %w", array.ErrTruncated)

// Is reports whether a file has the HDF5 signature, which stands at its start or
// after a block of 512 bytes, 1024, 2048 and so on.
func Is(r io.ReaderAt, size int64) bool {
	var found [len(signature)]byte
	for offset := int64(0); offset < size; offset = max(512, 2*offset) {
		if n, _ := r.ReadAt(found[:], offset); n == len(found) && string(found[:]) == signature {
			return true
		}
	}
	return false
}

// File is an open file. One that is not closed is released with its last variable.
type File struct {
	Variables []*array.Variable
	*content
	release func()
}

// content is what variables need of their file.
type content struct {
	id   handle
	path string
	// linked lists the other files that links and virtual datasets lead to, under libMu.
	linked []string
	raw    io.ReaderAt
	size   int64
	// listed counts the groups read, under libMu. Links can make them countless.
	listed int
}

// Open opens the file at path, whose bytes r also gives.
func Open(path string, r io.ReaderAt, size int64) (*File, error) {
	c := &content{path: path, raw: r, size: size}
	err := use(func(s *session) (err error) {
		c.id, err = s.openFile(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	id := c.id
	f := &File{content: c, release: sync.OnceFunc(func() {
		_ = use(func(s *session) error { s.keep(id); return nil }) // the library is loaded, so this cannot fail
	})}
	runtime.AddCleanup(c, func(release func()) { release() }, f.release)
	root := object{c, 0, func(s *session) handle { return s.keep(s.H5Oopen(id, "/", 0)) }}
	if f.Variables, err = root.members(""); err != nil {
		f.Close()
		return nil, err
	}
	// Nearest-neighbour benchmarks name their distance in an attribute of the file.
	return f, root.use(func(s *session, h handle) error {
		for _, name := range []string{"distance", "metric"} {
			if text := s.textAttribute(h, name); text != "" && memberCalled(f.Variables, name) == nil {
				f.Variables = append(f.Variables, array.OfStrings(name, []string{text}))
			}
		}
		return nil
	})
}

// Close releases the file.
func (f *File) Close() { f.release() }

// object is a group or a dataset. It is opened anew for each use, so that a file
// of many thousands holds no handles.
type object struct {
	*content
	depth int
	open  func(s *session) handle
}

func (o object) use(do func(s *session, h handle) error) error {
	defer runtime.KeepAlive(o.content)
	return use(func(s *session) error {
		h := o.open(s)
		if h < 0 {
			return errDamaged
		}
		return do(s, h)
	})
}

// members describes what a group holds, without MATLAB's own bookkeeping.
func (o object) members(prefix string) ([]*array.Variable, error) {
	var (
		names  []string
		broken = map[string]error{}
	)
	err := o.use(func(s *session, group handle) error {
		var info groupInfo
		if s.H5Gget_info(group, &info) < 0 {
			return errDamaged
		}
		if o.listed++; info.links > array.MaxVariables || o.listed > 8*array.MaxVariables {
			return array.ErrVariables
		}
		buffer := make([]byte, 1024)
		for i := range info.links {
			n := s.H5Lget_name_by_idx(group, ".", 0, 0, i, &buffer[0], uint64(len(buffer)), 0)
			if n < 0 || n >= int64(len(buffer)) {
				return errDamaged
			}
			if name := string(buffer[:n]); name != "#refs#" && name != "#subsystem#" {
				names, broken[name] = append(names, name), o.checkLink(s, group, prefix, name)
			}
		}
		return nil
	})
	members := make([]*array.Variable, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		if problem := broken[names[i]]; problem != nil {
			members[i] = &array.Variable{Name: prefix + names[i], Type: "link", Problem: problem.Error()}
			continue
		}
		members[i], err = o.member(names[i]).describe(prefix + names[i])
	}
	return members, err
}

func (o object) member(name string) object {
	return object{o.content, o.depth + 1, func(s *session) handle { return s.keep(s.H5Oopen(o.open(s), name, 0)) }}
}

// describe returns the object as a variable. One that cannot be opened, such as a
// link to nothing, does not keep the others from being read.
func (o object) describe(name string) (*array.Variable, error) {
	v := &array.Variable{Name: name}
	if o.depth > array.MaxNesting+1 {
		return nil, v.Errorf("%w", array.ErrNesting)
	}
	var (
		kind  int32
		marks attributes
	)
	err := o.use(func(s *session, h handle) error {
		kind, marks = s.H5Iget_type(h), s.attributes(h)
		if kind == objectDataset {
			return o.setDataset(s, h, v)
		}
		return nil
	})
	switch {
	case err != nil:
		return &array.Variable{Name: name, Type: "unreadable", Problem: err.Error()}, nil //nolint:nilerr // told when the variable is used
	case kind == objectGroup:
		return v, o.setGroup(v, marks)
	case marks.time:
		v.Kind, v.Type, v.Problem = array.Unreadable, "time", "it holds times: convert them to numbers or text"
	case kind != objectDataset:
		v.Type, v.Problem = "type", "it is a type, not data"
	case marks.class != "" || v.Kind == array.Cell && isMATLAB(o.raw):
		asMATLAB(v, marks)
	}
	return v, nil
}

// isMATLAB is for the fields of an array of structs, which carry no class.
func isMATLAB(r io.ReaderAt) bool {
	var start [6]byte
	n, _ := r.ReadAt(start[:], 0)
	return string(start[:n]) == "MATLAB"
}

func (o object) setGroup(v *array.Variable, marks attributes) error {
	v.Kind, v.Type = array.Struct, "group"
	v.Children = sync.OnceValues(func() ([]*array.Variable, error) {
		members, err := o.members(v.Name + "/")
		if err == nil && len(marks.shape) == 2*8 { // a sparse matrix, as anndata and h5sparse write them
			members = append(members, array.OfBytes(v.Name+"/shape", array.Element{Class: 'i', Size: 8}, []int{2}, marks.shape))
			if marks.format != "" {
				members = append(members, array.OfStrings(v.Name+"/format", []string{strings.TrimSuffix(marks.format, "_matrix")}))
			}
		}
		return members, err
	})
	if marks.pandas != "" {
		v.Type = pandasType + marks.pandas
	}
	if marks.class == "" {
		return nil
	}
	members, err := v.Children()
	switch {
	case err != nil:
		return err
	case marks.sparse:
		return setSparse(v, marks.sparseRows, members)
	case marks.class != "struct":
		v.Kind, v.Type, v.Problem = array.Unreadable, marks.class, array.ObjectProblem
	default:
		setStruct(v, members)
	}
	return nil
}

func memberCalled(members []*array.Variable, name string) *array.Variable {
	for _, member := range members {
		if path.Base(member.Name) == name {
			return member
		}
	}
	return nil
}
