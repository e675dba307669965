package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"path"
	"slices"

	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/packed"
)

// storage is the memory that tensors are views of.
type storage struct {
	class class
	bytes int64
	open  packed.Opener
}

// storages holds those of one file, by key.
type storages map[string]*storage

// lookUp resolves a persistent id: "storage", its class, its key, and more. Where
// its bytes are is filled in once the pickle has been read.
func (s storages) lookUp(id any) (any, error) {
	fields := itemsOf(id)
	if len(fields) < 5 || fields[0] != "storage" || len(fields) > 5 && fields[5] != nil {
		return class("torch.nn.Module"), nil
	}
	key, _ := fields[2].(string)
	if s[key] == nil {
		kind, _ := fields[1].(class)
		s[key] = &storage{class: kind}
	}
	return s[key], nil
}

// LoadFile returns the value of a pickle, or of a file that torch.save wrote in
// either of its forms. The first bytes tell which, since the endings are used freely.
func LoadFile(r io.ReaderAt, size int64) (any, error) {
	var start [32]byte
	n, _ := r.ReadAt(start[:], 0) // a shorter file is a plain pickle, or is refused as one
	load := loadStream
	switch {
	case bytes.HasPrefix(start[:n], []byte("PK")):
		load = loadArchive
	case !bytes.Contains(start[:n], streamMagic):
		return Load(io.NewSectionReader(r, 0, size), size)
	}
	root, err := load(r, size)
	if err != nil {
		return nil, err
	}
	return interpret(root, size)
}

// loadArchive reads the form of PyTorch 1.6 and later: a zip of data.pkl and data/KEY.
func loadArchive(r io.ReaderAt, size int64) (any, error) {
	archive, err := packed.OpenArchive(r, size, "PyTorch")
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "data.pkl" })
	if at < 0 {
		return nil, errors.New("it is a zip without the data.pkl that torch.save writes: give it the ending of its form")
	}
	index := archive.File[at]
	if err := packed.CheckUnpacked(int64(index.UncompressedSize64), size); err != nil {
		return nil, err
	}
	open, err := archive.Member(index)
	if err != nil {
		return nil, err
	}
	content, err := open(0)
	if err != nil {
		return nil, err
	}
	found := storages{}
	root, err := newStream(content, int64(index.UncompressedSize64)).load(found.lookUp)
	for _, member := range archive.File {
		if s := found[path.Base(member.Name)]; s != nil && err == nil && path.Dir(member.Name) == path.Join(path.Dir(index.Name), "data") {
			s.bytes = int64(member.UncompressedSize64)
			s.open, err = archive.Member(member)
		}
	}
	return root, err
}

// streamMagic is the number that the older form starts with, as a pickle holds it.
var streamMagic = []byte("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")

// loadStream reads the older form: pickles of a magic number, a version, the writer's
// machine, the value and the storages' keys, and then each storage after its length.
func loadStream(r io.ReaderAt, size int64) (any, error) {
	stream, found := newStream(io.NewSectionReader(r, 0, size), size), storages{}
	var parts [5]any
	for i := range parts {
		var err error
		if parts[i], err = stream.load(found.lookUp); err != nil {
			return nil, err
		}
	}
	if _, ok := parts[0].(*big.Int); !ok {
		return nil, errMalformed
	}
	at := size - stream.left
	for _, key := range itemsOf(parts[4]) {
		name, _ := key.(string)
		s, start := found[name], at+8
		var count int64
		if s == nil || binary.Read(io.NewSectionReader(r, at, 8), binary.LittleEndian, &count) != nil {
			return nil, array.ErrTruncated
		}
		element, known := torchElements[s.class]
		if !known {
			return nil, errors.New(s.class.problem())
		}
		if err := array.CheckHeld(count, (size-start)/int64(element.Size)); err != nil {
			return nil, err
		}
		s.bytes = count * int64(element.Size)
		s.open = func(offset int64) (io.Reader, error) {
			return io.NewSectionReader(r, start+offset, s.bytes-offset), nil
		}
		at = start + s.bytes
	}
	return parts[3], nil
}
