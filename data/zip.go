package data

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

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/layout"
	"ranklab/internal/home"
	"ranklab/internal/memory"
)

// A zip may unpack to maxUnpacked bytes and, past a small size, to maxRatio times its own.
const (
	maxUnpacked   = 64e9
	maxRatio      = 200
	smallUnpacked = 1 << 26
)

// readZip reads pictures where they are. Other data is unpacked into the cache first.
func (r *reading) readZip(ctx context.Context) error {
	handle, size, err := openRegular(r.mapping.File)
	if err != nil {
		return err
	}
	r.files[r.mapping.File] = &file{closers: []func(){func() { handle.Close() }}}
	members, t, err := listZip(handle, size)
	if err != nil {
		return err
	}
	set, err := layout.Recognise(t.pictures, "", r.variant())
	describing := slices.ContainsFunc(t.data, func(name string) bool { return ending(name) != ".txt" && ending(name) != ".zip" })
	if describing && (set.Layout == "" || set.Layout == layout.CUHK03) {
		return r.readUnpacked(ctx, members, t)
	}
	if t.pictures == nil {
		return errors.New("it holds no pictures, and no file of a form that ranklab reads")
	}
	if err != nil {
		return err
	}
	paths := make([]string, len(set.Pictures))
	for i, p := range set.Pictures {
		paths[i] = p.Path
	}
	r.stayOpen = true
	r.Pictures = pictureFiles(paths, func(name string) (fs.File, error) {
		content, err := members[name].Open()
		return zipMember{content, members[name]}, err
	}, r.mapping.File+": ")
	return r.setLayout(ctx, set, t)
}

type zipMember struct {
	io.ReadCloser
	header *zip.File
}

func (m zipMember) Stat() (fs.FileInfo, error) { return m.header.FileInfo(), nil }

// listZip refuses an archive that would unpack past the limit or outside its folder.
func listZip(handle io.ReaderAt, size int64) (members map[string]*zip.File, t tree, err error) {
	archive, err := zip.NewReader(handle, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, t, fmt.Errorf("it is not a whole zip archive: %w", array.ErrTruncated)
	}
	if len(archive.File) > maxFiles {
		return nil, t, fmt.Errorf("it holds more than %d files", maxFiles)
	}
	members = map[string]*zip.File{}
	limit := uint64(min(maxUnpacked, smallUnpacked+maxRatio*size))
	left := limit
	for _, member := range archive.File {
		name := path.Clean(strings.ReplaceAll(member.Name, `\`, "/"))
		switch {
		case !filepath.IsLocal(filepath.FromSlash(name)):
			return nil, t, fmt.Errorf("its entry %q lies outside its folder: make the archive again from inside the set's folder", member.Name)
		case member.UncompressedSize64 > left:
			return nil, t, fmt.Errorf("it unpacks to more than %s, the limit for an archive of its size: if you trust it, unpack it and open the folder", memory.Format(int64(limit)))
		case member.Flags&1 != 0:
			return nil, t, errors.New("it is encrypted: unpack it and open the folder")
		case members[name] != nil:
			return nil, t, fmt.Errorf("it holds %q twice: make the archive again", name)
		case member.Mode().IsRegular() && !strings.HasSuffix(member.Name, `\`):
			members[name], left = member, left-member.UncompressedSize64
			t.add(name)
		}
	}
	t.sort()
	return members, t, nil
}

func (r *reading) readUnpacked(ctx context.Context, members map[string]*zip.File, t tree) error {
	dirs, err := home.Find(r.options.Home)
	if err != nil {
		return err
	}
	// Archives inside stay packed, so that one cannot unpack without end.
	names := slices.DeleteFunc(slices.Concat(t.data, t.pictures), func(name string) bool { return ending(name) == ".zip" })
	sum := sha256.New()
	for _, name := range names {
		fmt.Fprintf(sum, "%q %d %d\n", name, members[name].CRC32, members[name].UncompressedSize64)
	}
	folder := filepath.Join(dirs.Cache, "unpacked", fmt.Sprintf("%x", sum.Sum(nil)[:16]))
	if !exists(folder) {
		if err := r.unpack(ctx, members, names, folder); err != nil {
			return err
		}
	}
	r.mapping.File = folder
	if i := slices.IndexFunc(t.data, func(name string) bool { return path.Base(name) == mappingFile }); i >= 0 {
		if r.mapping, r.folder, err = readMapping(filepath.Join(folder, t.data[i])); err == nil {
			err = r.mapping.validate()
		}
		if err == nil && (ending(r.mapping.File) == ".zip" || !strings.HasPrefix(r.mapping.File, folder)) {
			err = errors.New("it names a file outside its archive")
		}
		if err != nil {
			return inFile(t.data[i], err)
		}
	} else if r.mapping.hasSamples() {
		r.folder = folder
	}
	r.main = &file{path: r.mapping.File}
	return r.read(ctx)
}

// unpack makes folder whole or not at all.
func (r *reading) unpack(ctx context.Context, members map[string]*zip.File, names []string, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return fmt.Errorf("cannot unpack it: %w", err)
	}
	temporary, err := os.MkdirTemp(filepath.Dir(folder), ".tmp-")
	if err != nil {
		return fmt.Errorf("cannot unpack it: %w", err)
	}
	defer os.RemoveAll(temporary)
	for i, name := range names {
		r.options.advance("unpacking", i, len(names))
		if err := unpackMember(ctx, members[name], filepath.Join(temporary, name)); err != nil {
			return inFile(name, array.Cause(err))
		}
	}
	if err := os.Rename(temporary, folder); err != nil && !exists(folder) { // another run may have been quicker
		return err
	}
	return nil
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
