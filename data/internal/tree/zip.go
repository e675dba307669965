package tree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/internal/home"
	"ranklab/internal/memory"
)

// A zip may unpack to maxUnpacked bytes and, past a small size, to maxRatio times its own.
const (
	maxUnpacked   = 64e9
	maxRatio      = 200
	smallUnpacked = 1 << 26
)

// Zip lists an open archive. It refuses one that would unpack past the limit or
// outside its folder.
func Zip(handle *os.File, size int64) (Tree, error) {
	t := Tree{root: handle.Name(), members: map[string]*zip.File{}}
	archive, err := zip.NewReader(handle, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return t, fmt.Errorf("it is not a whole zip archive: %w", array.ErrTruncated)
	}
	if len(archive.File) > maxFiles {
		return t, fmt.Errorf("it holds more than %d files", maxFiles)
	}
	limit := uint64(min(maxUnpacked, smallUnpacked+maxRatio*size))
	left := limit
	for _, member := range archive.File {
		name := path.Clean(strings.ReplaceAll(member.Name, `\`, "/"))
		switch {
		case !filepath.IsLocal(filepath.FromSlash(name)):
			return t, fmt.Errorf("its entry %q lies outside its folder: make the archive again from inside the set's folder", member.Name)
		case member.UncompressedSize64 > left:
			return t, fmt.Errorf("it unpacks to more than %s, the limit for an archive of its size: if you trust it, unpack it and open the folder", memory.Format(int64(limit)))
		case member.Flags&1 != 0:
			return t, errors.New("it is encrypted: unpack it and open the folder")
		case t.members[name] != nil:
			return t, fmt.Errorf("it holds %q twice: make the archive again", name)
		case member.Mode().IsRegular() && !strings.HasSuffix(member.Name, `\`):
			t.members[name], left = member, left-member.UncompressedSize64
			t.add(name)
		}
	}
	t.sort()
	return t, nil
}

type zipMember struct {
	io.ReadCloser
	header *zip.File
}

func (m zipMember) Stat() (fs.FileInfo, error) { return m.header.FileInfo(), nil }

func (t *Tree) openMember(name string) (fs.File, error) {
	content, err := t.members[name].Open()
	return zipMember{content, t.members[name]}, err
}

// Unpack returns a folder in the cache that holds a zip's files. It makes that
// folder whole or not at all.
func (t *Tree) Unpack(ctx context.Context, o dataset.Options) (folder string, err error) {
	dirs, err := home.Find(o.Home)
	if err != nil {
		return "", err
	}
	// Archives inside stay packed, so that one cannot unpack without end.
	names := slices.DeleteFunc(slices.Concat(t.Data, t.Pictures), func(name string) bool { return disk.Ending(name) == ".zip" })
	sum := sha256.New()
	for _, name := range names {
		fmt.Fprintf(sum, "%q %d %d\n", name, t.members[name].CRC32, t.members[name].UncompressedSize64)
	}
	if folder = filepath.Join(dirs.Cache, "unpacked", fmt.Sprintf("%x", sum.Sum(nil)[:16])); disk.Exists(folder) {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return "", fmt.Errorf("cannot unpack it: %w", err)
	}
	temporary, err := os.MkdirTemp(filepath.Dir(folder), ".tmp-")
	if err != nil {
		return "", fmt.Errorf("cannot unpack it: %w", err)
	}
	defer os.RemoveAll(temporary)
	for i, name := range names {
		o.Advance("unpacking", i, len(names))
		if err := unpackMember(ctx, t.members[name], filepath.Join(temporary, name)); err != nil {
			return "", disk.InFile(name, array.Cause(err))
		}
	}
	if err := os.Rename(temporary, folder); err != nil && !disk.Exists(folder) { // another run may have been quicker
		return "", err
	}
	return folder, nil
}

func unpackMember(ctx context.Context, member *zip.File, target string) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(out, content, 1<<22)
		}
	}
	if closeErr := out.Close(); errors.Is(err, io.EOF) {
		return closeErr
	}
	return err
}
