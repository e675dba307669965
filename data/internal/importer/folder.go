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
	set, err := layout.Recognise(t.Pictures, filepath.Base(src.File), src.variant())
	if list := imageList(ctx, src.File, t); list != "" && set.Layout == "" {
		return readInstead(ctx, src, d, list)
	}
	if errors.Is(err, layout.ErrUnknown) || err == nil && set.Layout == "" && slices.ContainsFunc(t.Data, isCUHK03Name) {
		return readDataFiles(ctx, src, d, t)
	}
	if err != nil {
		return err
	}
	return setLayout(ctx, src, d, set, t)
}

// readZip reads pictures where they are. Other data is unpacked into the cache first.
func readZip(ctx context.Context, src *source, d *dataset.Set) error {
	handle, size, err := disk.Open(src.File)
	if err != nil {
		return err
	}
	src.closers = append(src.closers, func() { handle.Close() })
	src.Used(src.File)
	t, err := tree.Zip(handle, size)
	if err != nil {
		return err
	}
	set, err := layout.Recognise(t.Pictures, "", src.variant())
	hasData := slices.ContainsFunc(t.Data, func(name string) bool { return disk.Ending(name) != ".txt" && disk.Ending(name) != ".zip" })
	switch {
	case hasData && (set.Layout == "" || set.Layout == layout.CUHK03):
		return readUnpacked(ctx, src, d, t)
	case t.Pictures == nil:
		return errNothingToRead
	case err != nil:
		return err
	}
	src.closers = nil
	return setLayout(ctx, src, d, set, t)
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

const fewPeople = "half of the people are tested, since the set is not whole"

// setLayout fills the set from what its pictures' paths say.
func setLayout(ctx context.Context, src *source, d *dataset.Set, set layout.Set, t tree.Tree) error {
	var (
		paths, classes, cameras []string
		rows                    dataset.Division
	)
	for i, p := range set.Pictures {
		paths, classes, rows[p.Part] = append(paths, p.Path), append(classes, p.Class), append(rows[p.Part], i)
		if d.Names = append(d.Names, strings.TrimPrefix(p.Path, set.Root)); p.Camera != "" {
			cameras = append(cameras, p.Camera)
		}
	}
	if d.Pictures == nil { // those of cuhk-03.mat are no files
		d.Pictures, paths = t.PicturesAt(paths)
		d.Used(paths...)
	}
	d.Labels, d.ClassNames = dataset.ByFirstAppearance(classes)
	d.NoteLookalikes("classes", d.ClassNames)
	d.Cameras, d.CameraNames = dataset.InSortedOrder(cameras)
	d.Layout, d.Notes = set.Layout, append(d.Notes, set.Notes...)
	if skipped := t.Others + len(t.Data); skipped > 0 {
		src.Note("files skipped because they are not pictures: %d", skipped)
	}
	if usual := set.UsualTest; usual > 0 {
		if d.Protocol = "single-shot"; len(d.ClassNames) >= 2*usual-1 {
			d.TestIdentities = usual
		} else {
			src.Note("%s: %d of %d, not the usual %d", fewPeople, len(d.ClassNames)/2, len(d.ClassNames), usual)
		}
	}
	if d.AddSplit(rows); d.Layout == layout.CUHK03 {
		return chooseCUHK03Split(ctx, src, d, t)
	}
	return nil
}
