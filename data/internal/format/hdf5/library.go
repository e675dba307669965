package hdf5

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"ranklab/internal/dynlib"
)

// handle is the library's hid_t, which is negative after a failure.
type handle = int64

// library holds the C functions, each under its own name.
//
//nolint:revive,staticcheck // the names are looked up in the library
type library struct {
	H5open        func() int32
	H5free_memory func(p unsafe.Pointer) int32
	H5Eset_auto2  func(stack handle, report, data uintptr) int32
	H5Idec_ref    func(h handle) int32
	H5Iget_type   func(h handle) int32

	H5Fopen            func(path string, flags uint32, access handle) handle
	H5Fget_name        func(object handle, name *byte, size uint64) int64
	H5Lget_val         func(group handle, name string, value *byte, size uint64, access handle) int32
	H5Oopen            func(parent handle, name string, access handle) handle
	H5Gget_info        func(group handle, info *groupInfo) int32
	H5Lget_name_by_idx func(group handle, in string, index, order int32, n uint64, name *byte, size uint64, access handle) int64
	H5Rdereference2    func(file, access handle, kind int32, reference *uint64) handle

	H5Aexists    func(object handle, name string) int32
	H5Aopen      func(object handle, name string, access handle) handle
	H5Aget_type  func(attribute handle) handle
	H5Aget_space func(attribute handle) handle
	H5Aread      func(attribute, kind handle, into unsafe.Pointer) int32

	H5Dget_type         func(dataset handle) handle
	H5Dget_space        func(dataset handle) handle
	H5Dget_create_plist func(dataset handle) handle
	H5Dget_offset       func(dataset handle) int64
	H5Dget_storage_size func(dataset handle) int64
	H5Dread             func(dataset, kind, memory, selection, transfer handle, into unsafe.Pointer) int32

	H5Pget_chunk            func(list handle, axes int32, sizes *uint64) int32
	H5Pget_external_count   func(list handle) int32
	H5Pget_external         func(list handle, i uint32, size uint64, name *byte, offset *int64, length *uint64) int32
	H5Pget_layout           func(list handle) int32
	H5Pget_virtual_count    func(list handle, count *uint64) int32
	H5Pget_virtual_filename func(list handle, i uint64, name *byte, size uint64) int64
	H5Pget_virtual_dsetname func(list handle, i uint64, name *byte, size uint64) int64
	H5Pget_virtual_vspace   func(list handle, i uint64) handle
	H5Pall_filters_avail    func(list handle) int32

	H5Screate_simple           func(axes int32, sizes, largest *uint64) handle
	H5Sget_simple_extent_type  func(space handle) int32
	H5Sget_simple_extent_ndims func(space handle) int32
	H5Sget_simple_extent_dims  func(space handle, sizes, largest *uint64) int32
	H5Sget_select_npoints      func(space handle) int64
	H5Sselect_hyperslab        func(space handle, operation int32, start, stride, count, block *uint64) int32

	H5Tget_class       func(kind handle) int32
	H5Tget_size        func(kind handle) uint64
	H5Tget_sign        func(kind handle) int32
	H5Tget_order       func(kind handle) int32
	H5Tget_ebias       func(kind handle) uint64
	H5Tget_precision   func(kind handle) uint64
	H5Tis_variable_str func(kind handle) int32
}

type groupInfo struct {
	_     int32
	links uint64
	_     [2]int64
}

// ErrNoLibrary is the cause when libhdf5 cannot be loaded.
var ErrNoLibrary = errors.New("it is an HDF5 file, as MATLAB 7.3 writes too, and those are read with libhdf5")

const advice = `install it (apt install libhdf5-dev, dnf install hdf5, brew install hdf5 or conda install hdf5), ` +
	`name its file in RANKLAB_HDF5, or save the data again with MATLAB's save -v7 or with numpy.savez`

// lib is guarded by libMu, since most builds of the library are not thread-safe.
var (
	libMu sync.Mutex
	lib   *library
)

func load() (*library, error) {
	if !userChoosesLocking {
		if err := os.Setenv(lockingVariable, "FALSE"); err != nil {
			return nil, err
		}
	}
	found, err := dynlib.Open(dynlib.Search{Env: "RANKLAB_HDF5", Names: []string{"hdf5", "hdf5_serial"}})
	if err != nil {
		return nil, err
	}
	l := new(library)
	functions := reflect.ValueOf(l).Elem()
	for i := range functions.NumField() {
		if err := found.Bind(functions.Field(i).Addr().Interface(), functions.Type().Field(i).Name); err != nil {
			return nil, fmt.Errorf("%w, so it is not version 1.10 or later", err)
		}
	}
	if l.H5open() < 0 {
		return nil, fmt.Errorf("%s does not start", found.Path)
	}
	return l, nil
}

// session is one turn at the library. It closes the handles it was given to keep.
type session struct {
	*library
	kept []handle
}

func (s *session) keep(h handle) handle {
	if h > 0 {
		s.kept = append(s.kept, h)
	}
	return h
}

func (s *session) release() {
	for _, h := range s.kept {
		s.H5Idec_ref(h)
	}
}

// use runs do with the library to itself, loading it first if need be.
func use(do func(s *session) error) (err error) {
	libMu.Lock()
	defer libMu.Unlock()
	runtime.LockOSThread() // the library's error printing is switched off by thread
	defer runtime.UnlockOSThread()
	if lib == nil {
		if lib, err = load(); err != nil {
			return fmt.Errorf("%w, but %w: %s", ErrNoLibrary, err, advice)
		}
	}
	lib.H5Eset_auto2(0, 0, 0)
	s := &session{library: lib}
	defer s.release()
	return do(s)
}
