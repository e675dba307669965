package importer

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/tree"
)

var errNothingToRead = errors.New("it holds no pictures, and no file of a form that ranklab reads")

func readFolder(ctx context.Context, src *source, d *dataset.Set) error {
	if src.hasSamples() {
		return assemble(ctx, src, d)
	}
	t, err := tree.Folder(ctx, src.File)
	if err != nil {
		return err
	}
	set, unread := arrange(src, t)
	if src.Pattern != "" || set.AsPublished {
		return readPictures(ctx, src, d, t, set, unread)
	}
	if list := imageList(ctx, src.File, t); list != "" {
		return readInstead(ctx, src, d, list)
	}
	// Beside pictures that are in no folders of classes, files of features come first.
	if !layout.IsFlat(t.Pictures) && !slices.ContainsFunc(t.Data, isCUHK03Name) {
		return readPictures(ctx, src, d, t, set, unread)
	}
	mapping, before := src.Mapping, *d
	files := t
	files.Data = slices.Clone(t.Data)
	if err = readDataFiles(ctx, src, d, files); err == nil || ctx.Err() != nil || slices.ContainsFunc(t.Data, isCUHK03Name) {
		return err
	}
	src.Mapping, *d = mapping, before
	other := readPictures(ctx, src, d, t, set, unread)
	if errors.Is(other, layout.ErrUnknown) && !errors.Is(err, layout.ErrUnknown) {
		return err
	}
	return other
}

func openZip(src *source) (tree.Tree, error) {
	handle, size, err := disk.Open(src.File)
	if err != nil {
		return tree.Tree{}, err
	}
	src.closers = append(src.closers, func() { handle.Close() })
	src.Used(src.File)
	return tree.Zip(handle, size)
}

// readZip reads pictures where they are. Other data is unpacked into the cache first.
func readZip(ctx context.Context, src *source, d *dataset.Set) error {
	t, err := openZip(src)
	if err != nil {
		return err
	}
	set, unread := arrange(src, t)
	hasData := slices.ContainsFunc(t.Data, func(name string) bool { return disk.Ending(name) != ".txt" && disk.Ending(name) != ".zip" })
	switch archive := src.File; {
	case hasData && src.Pattern == "" && (!set.AsPublished || set.Layout == layout.CUHK03):
		err := readUnpacked(ctx, src, d, t)
		if question, ok := errors.AsType[*Question](err); ok && question.Pictures != nil {
			question.Guess.File = archive // a pattern is for the zip, not for its copy in the cache
		}
		return err
	case t.Pictures == nil:
		return errNothingToRead
	}
	if err = readPictures(ctx, src, d, t, set, unread); err == nil {
		src.closers = nil
	}
	return err
}

// readUnpacked reads a zip as a folder, by the dataset.toml inside if there is one.
func readUnpacked(ctx context.Context, src *source, d *dataset.Set, t tree.Tree) error {
	folder, err := t.Unpack(ctx, src.options)
	if err != nil {
		return err
	}
	src.File = folder
	if i := slices.IndexFunc(t.Data, func(name string) bool { return path.Base(name) == MappingFile }); i >= 0 {
		if src.Mapping, err = readMapping(filepath.Join(folder, t.Data[i])); err == nil {
			err = src.validate()
		}
		if err == nil && (disk.Ending(src.File) == ".zip" || !strings.HasPrefix(src.File, folder)) {
			err = errors.New("it names a file outside its archive")
		}
		if err != nil {
			return disk.InFile(t.Data[i], err)
		}
	} else if src.hasSamples() {
		src.folder = folder
	}
	src.main = &format.File{Path: src.File}
	return read(ctx, src, d)
}

// imageList returns the one table among the topmost files that lists pictures, or "".
func imageList(ctx context.Context, root string, t tree.Tree) string {
	lists := slices.DeleteFunc(tree.Topmost(t.Data), func(name string) bool {
		if t.Pictures == nil || disk.Ending(name) != ".csv" && disk.Ending(name) != ".tsv" {
			return true
		}
		trial := newSource(Mapping{File: filepath.Join(root, name)}, new(dataset.Log), dataset.Options{})
		defer trial.close()
		var err error
		trial.main, err = trial.open(ctx, trial.File)
		return err != nil || guessColumns(ctx, trial) != nil || trial.Paths == ""
	})
	if len(lists) != 1 {
		return ""
	}
	return lists[0]
}

// readInstead reads a file of the folder as if it had been named.
func readInstead(ctx context.Context, src *source, d *dataset.Set, name string) error {
	src.Note("reading %s", name)
	src.File = filepath.Join(src.File, name)
	return disk.InFile(name, read(ctx, src, d))
}
