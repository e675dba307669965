package npy

import (
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/packed"
)

// ReadArchive describes the arrays of a .npz file.
func ReadArchive(r io.ReaderAt, size int64) ([]*array.Variable, error) {
	archive, err := packed.OpenArchive(r, size, ".npz")
	if err != nil {
		return nil, err
	}
	var variables []*array.Variable
	for _, member := range archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		v, err := describeMember(archive, member, name)
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
	}
	return variables, nil
}

func describeMember(archive *packed.Archive, member *zip.File, name string) (*array.Variable, error) {
	open, err := archive.Member(member)
	if err != nil {
		return nil, fmt.Errorf("variable %q: %w", name, err)
	}
	head, err := open(0)
	if err != nil {
		return nil, err
	}
	return describe(name, head, int64(member.UncompressedSize64), archive.Extent(member), open)
}
