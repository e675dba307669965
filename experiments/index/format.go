package index

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/linalg"
	"ranklab/internal/memory"
	"ranklab/internal/output"
)

// A file is a preamble, its sections one after another, and the CRC-32C of all
// that. Numbers are little-endian. Every later format starts with the same magic
// and its own number.
const (
	magic        = "ranklab index\r\n\x00"
	format       = 1
	checksumSize = 4
)

// The sections, in order. Only a model with its own distance fills both codes and vectors.
const (
	infoSection     = iota // JSON
	pipelineSection        // as Pipeline.Save writes it
	codesSection           // uint64
	vectorsSection         // float32
	nameEndsSection        // int32
	namesSection
	labelEndsSection // int32
	labelsSection
	sections
)

type preamble struct {
	Magic  [len(magic)]byte
	Format uint32
	Sizes  [sections]uint64 // in bytes
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// storage returns the memory behind each section, to be written or filled as it is.
func (ix *Index) storage(info, pipeline []byte) [sections][]byte {
	return [...][]byte{info, pipeline, linalg.Bytes(ix.items.Codes.Words), linalg.Bytes(ix.items.Vectors.Data),
		linalg.Bytes(ix.names.ends), ix.names.text, linalg.Bytes(ix.labels.ends), ix.labels.text}
}

// Save writes the index to a file, which appears whole or not at all. It refuses
// to replace a file that Build read.
func (ix *Index) Save(path string) error {
	return output.Writer{Reads: func() []string { return ix.inputs }}.Write(path, ix.write)
}

func (ix *Index) write(w io.Writer) error {
	var pipeline bytes.Buffer
	info, err := json.Marshal(ix.info)
	if err := errors.Join(err, ix.pipeline.Save(&pipeline)); err != nil {
		return err
	}
	head, parts := preamble{Magic: [len(magic)]byte([]byte(magic)), Format: format}, ix.storage(info, pipeline.Bytes())
	for i, part := range parts {
		head.Sizes[i] = uint64(len(part))
	}
	checksum := crc32.New(castagnoli)
	summed := io.MultiWriter(w, checksum)
	err = binary.Write(summed, binary.LittleEndian, head)
	for i := 0; i < sections && err == nil; i++ {
		_, err = summed.Write(parts[i])
	}
	if err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, checksum.Sum32())
}

// Open reads a file that Save wrote. One from a later release is refused with an
// *experiments.NewerFormatError.
func Open(path string) (*Index, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !stat.Mode().IsRegular() {
		return nil, notAnIndex(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(file, stat.Size(), path)
}

func notAnIndex(path string) error {
	return fmt.Errorf("%s is not a ranklab index: `ranklab index` makes one", path)
}

func read(r io.Reader, size int64, path string) (*Index, error) {
	damaged := func(cause error) error {
		return fmt.Errorf("%s is damaged (%w): copy it again, or make it anew with `ranklab index`", path, cause)
	}
	checksum := crc32.New(castagnoli)
	summed := io.TeeReader(r, checksum)
	var head preamble
	start := make([]byte, binary.Size(head))
	_, shortErr := io.ReadFull(summed, start)
	_, _ = binary.Decode(start, binary.LittleEndian, &head) // start has the size that it needs
	switch {
	case string(head.Magic[:]) != magic:
		return nil, notAnIndex(path)
	case head.Format > format:
		return nil, &experiments.NewerFormatError{Path: path, Format: int(head.Format), Readable: format}
	case shortErr != nil || !head.describes(size):
		return nil, damaged(fmt.Errorf("its %d bytes are not as many as it declares", size))
	case size > memory.Limit():
		return nil, fmt.Errorf("%s needs %s of memory, and there is %s", path, memory.Format(size), memory.Format(memory.Limit()))
	}
	ix := allocate(head.Sizes)
	info, pipeline := make([]byte, head.Sizes[infoSection]), make([]byte, head.Sizes[pipelineSection])
	for _, part := range ix.storage(info, pipeline) {
		if _, err := io.ReadFull(summed, part); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
	}
	var stored uint32
	if err := binary.Read(r, binary.LittleEndian, &stored); err != nil || stored != checksum.Sum32() {
		return nil, damaged(errors.New("it does not match its checksum"))
	}
	if err := json.Unmarshal(info, &ix.info); err != nil {
		return nil, damaged(err)
	}
	var err error
	if ix.pipeline, err = experiments.LoadPipeline(bytes.NewReader(pipeline)); err != nil {
		return nil, fmt.Errorf("%s holds a %s model that this program does not know: %w", path, ix.info.Method, err)
	}
	if !ix.shape() {
		return nil, damaged(errors.New("its parts do not fit together"))
	}
	return ix, nil
}

// describes reports whether the sections fill a file of that size exactly, so
// that nothing larger than the file is ever allocated.
func (p preamble) describes(size int64) bool {
	left := size - int64(binary.Size(p)) - checksumSize
	for _, section := range p.Sizes {
		if left < 0 || section > uint64(left) {
			return false
		}
		left -= int64(section)
	}
	return left == 0
}

func allocate(sizes [sections]uint64) *Index {
	return &Index{
		items: algos.Encoding{Codes: algos.Codes{Words: make([]uint64, sizes[codesSection]/8)},
			Vectors: algos.Matrix{Data: make([]float32, sizes[vectorsSection]/4)}},
		names:  column{make([]int32, sizes[nameEndsSection]/4), make([]byte, sizes[namesSection])},
		labels: column{make([]int32, sizes[labelEndsSection]/4), make([]byte, sizes[labelsSection])},
	}
}

// shape gives the items their dimensions, and reports whether all parts agree on them.
func (ix *Index) shape() (agree bool) {
	defer func() { agree = recover() == nil && agree }() // a model with parts missing may panic
	items, length, distance := ix.info.Items, ix.info.Length, ix.pipeline.Model().Distance()
	if items < 1 || length < 1 || length > 1<<30 || !ix.names.holds(items) || !ix.labels.holds(items) || distance.Kind != ix.info.Distance {
		return false
	}
	codes, vectors := &ix.items.Codes, &ix.items.Vectors
	if distance.Kind == algos.Hamming || distance.Kind == algos.Own && len(codes.Words) > 0 {
		codes.Rows, codes.Bits = items, length
		if len(vectors.Data) > 0 {
			vectors.Rows, vectors.Cols = items, len(vectors.Data)/items
		}
		return len(codes.Words) == items*((length+63)/64) && spareBitsAreZero(*codes)
	}
	square := func(m algos.Matrix) bool { return m.Rows == 0 || m.Rows == length && m.Cols == length }
	vectors.Rows, vectors.Cols = items, length
	return len(vectors.Data) == items*length && square(distance.M) && square(distance.B)
}

func spareBitsAreZero(codes algos.Codes) bool {
	width, used := (codes.Bits+63)/64, codes.Bits%64
	for last := width - 1; used > 0 && last < len(codes.Words); last += width {
		if codes.Words[last]>>used != 0 {
			return false
		}
	}
	return true
}
