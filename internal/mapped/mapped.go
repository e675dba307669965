// Package mapped lets matrices stay in their files. The system reads pages as they are
// used and drops them when memory is short, so a mapped matrix may be larger than memory.
//
// The collector cannot tell when the last slice of a mapping is gone, so mappings last as
// long as the process. Reading past the end of a file that has shrunk is a fault, which
// panics in a goroutine that has called debug.SetPanicOnFault, and ends the program in any other.
package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// Least is the size in bytes from which a matrix is worth mapping. Tests lower it.
var Least int64 = 64 << 20

type mapping struct {
	content []byte
	path    string
	state   fs.FileInfo // nil if the file may be removed
}

var all struct {
	sync.Mutex
	mappings []mapping
}

// Input maps, for reading, a file that someone else may change. Check tells if they have.
// One that is mapped already, and still the same, is not mapped again. Nor is one
// for whose size there is no room.
func Input(file *os.File, room func(bytes int64) bool) ([]byte, error) {
	state, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if m, found := find(func(m mapping) bool { return m.path == file.Name() && m.isOf(state) }); found {
		return m.content, nil
	}
	if !room(state.Size()) {
		return nil, errors.New("there is no address space for it")
	}
	return add(file, state)
}

// Own maps, for reading, a file that is never changed. Removing it does no harm.
func Own(file *os.File) ([]byte, error) { return add(file, nil) }

func add(file *os.File, state fs.FileInfo) ([]byte, error) {
	content, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	all.Lock()
	defer all.Unlock()
	all.mappings = append(all.mappings, mapping{content, file.Name(), state})
	return content, nil
}

// Edit lends out the whole of a file, for writing.
func Edit(file *os.File, edit func(content []byte) error) (err error) {
	content, err := mmap.Map(file, mmap.RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Unmap()) }()
	return edit(content)
}

func (m mapping) isOf(state fs.FileInfo) bool {
	return m.state != nil && os.SameFile(m.state, state) && m.state.Size() == state.Size() && m.state.ModTime().Equal(state.ModTime())
}

func find(matches func(mapping) bool) (mapping, bool) {
	all.Lock()
	defer all.Unlock()
	if i := slices.IndexFunc(all.mappings, matches); i >= 0 {
		return all.mappings[i], true
	}
	return mapping{}, false
}

func addressOf[T any](values []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(values))) }

func at(address uintptr) (mapping, bool) {
	return find(func(m mapping) bool { return address-addressOf(m.content) < uintptr(len(m.content)) })
}

// Floats returns content as the numbers that it holds. They need not be aligned on any
// supported processor, and in a zip they seldom are.
func Floats(content []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(content))), len(content)/4)
}

// Private returns the bytes of memory that values take: none if they are mapped.
func Private(values []float32) int64 {
	if _, found := at(addressOf(values)); found {
		return 0
	}
	return 4 * int64(len(values))
}

// Bytes returns the address space that all mappings take.
func Bytes() (total int64) {
	all.Lock()
	defer all.Unlock()
	for _, m := range all.mappings {
		total += int64(len(m.content))
	}
	return total
}

// Check returns an error if values lie in an Input that is no longer as it was mapped.
// Whatever was worked out from them may then be of two versions of the file.
func Check(values []float32) error {
	m, _ := at(addressOf(values))
	return m.check()
}

func (m mapping) check() error {
	if m.state == nil {
		return nil
	}
	happened := "changed"
	switch state, err := os.Stat(m.path); {
	case err != nil:
		happened = "removed or moved"
	case m.isOf(state):
		return nil
	case state.Size() < m.state.Size():
		happened = "cut short"
	}
	return fmt.Errorf("%s was %s while it was in use: a large file is read in place, so leave it as it is until the run ends", m.path, happened)
}

// Explain returns the error for a recovered panic: which file failed, if it is a fault
// in a mapping, and else an internal error.
func Explain(cause any) error {
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		if m, found := at(fault.Addr()); found {
			if err := m.check(); err != nil {
				return err
			}
			return fmt.Errorf("%s could no longer be read: check its disk, and try again", m.path)
		}
	}
	return fmt.Errorf("internal error: %v", cause)
}
