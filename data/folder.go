package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/picture"
)

// The limits on a folder or a zip.
const (
	maxFiles = 1 << 22
	maxDepth = 8
)

// tree is the files of a folder or a zip, as sorted paths with slashes.
type tree struct {
	pictures []string
	data     []string // those that CanOpen takes
	others   int
}

func (t *tree) add(name string) {
	switch {
	case slices.ContainsFunc(strings.Split(name, "/"), isLitter):
		t.others++
	case picture.HasEnding(name):
		t.pictures = append(t.pictures, name)
	case CanOpen(name):
		t.data = append(t.data, name)
	default:
		t.others++
	}
}

func (t *tree) sort() {
	slices.Sort(t.pictures)
	slices.Sort(t.data)
}

// walk adds a folder's files. It follows links, but not back into a folder above.
func (t *tree) walk(ctx context.Context, root, below string, above []fs.FileInfo) error {
	folder := filepath.Join(root, below)
	info, err := os.Stat(folder)
	if err != nil || len(above) > maxDepth || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return err
	}
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		entry := entries[i]
		name, inner := path.Join(below, entry.Name()), filepath.Join(folder, entry.Name())
		if (entry.IsDir() || entry.Type() == fs.ModeSymlink && folderOf(inner) == inner) && !isLitter(entry.Name()) {
			err = t.walk(ctx, root, name, append(above, info))
		} else {
			t.add(name)
		}
	}
	if len(t.pictures)+len(t.data)+t.others > maxFiles {
		return fmt.Errorf("it holds more than %d files: open the set's own folder", maxFiles)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && below != "" {
		return fmt.Errorf("%s: %w", below, cause.Err)
	}
	return cmp.Or(err, ctx.Err())
}

func (r *reading) readFolder(ctx context.Context) error {
	root := r.mapping.File
	if r.mapping.hasSamples() {
		return r.assemble(ctx)
	}
	var t tree
	if err := t.walk(ctx, root, "", nil); err != nil {
		return err
	}
	t.sort()
	set, err := layout.Recognise(t.pictures, filepath.Base(root), r.variant())
	if list := imageList(ctx, root, t); list != "" && set.Layout == "" {
		return r.readInstead(ctx, list)
	}
	if errors.Is(err, layout.ErrUnknown) || err == nil && set.Layout == "" && slices.ContainsFunc(t.data, isCUHK03Name) {
		return r.readDataFiles(ctx, t)
	}
	if err != nil {
		return err
	}
	paths := make([]string, len(set.Pictures))
	for i, p := range set.Pictures {
		paths[i] = filepath.Join(root, p.Path)
	}
	r.Pictures = pictureFiles(paths, openOnDisk, "")
	return r.setLayout(ctx, set, t)
}

// imageList returns the one table among the topmost files that lists pictures, or "".
func imageList(ctx context.Context, root string, t tree) string {
	var lists []string
	for _, name := range topmost(t.data) {
		if t.pictures == nil || !slices.Contains(tableEndings[:2], ending(name)) {
			continue
		}
		if f, err := openFile(ctx, filepath.Join(root, name), nil); err == nil {
			r := newReading(Mapping{File: f.path}, root, Options{})
			if r.main = f; r.guessColumns(ctx) == nil && r.mapping.Paths != "" {
				lists = append(lists, name)
			}
			f.close()
		}
	}
	if len(lists) != 1 {
		return ""
	}
	return lists[0]
}

// topmost returns the files that lie least deep.
func topmost(names []string) []string {
	depth := maxDepth + 1
	for _, name := range names {
		depth = min(depth, strings.Count(name, "/"))
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Count(name, "/") > depth })
}

// readInstead reads a file of the folder as if it had been named.
func (r *reading) readInstead(ctx context.Context, name string) error {
	r.note("reading %s", name)
	r.mapping.File = filepath.Join(r.mapping.File, name)
	return inFile(name, r.read(ctx))
}

// readDataFiles reads a folder that is not one of pictures.
func (r *reading) readDataFiles(ctx context.Context, t tree) error {
	if i := slices.IndexFunc(t.data, isCUHK03Name); i >= 0 {
		return r.readInstead(ctx, t.data[i])
	}
	names := topmost(slices.DeleteFunc(t.data, func(name string) bool { return slices.Contains([]string{".txt", ".toml"}, ending(name)) }))
	switch {
	case len(names) == 0 && t.pictures == nil:
		return errors.New("it holds no pictures, and no file of a form that ranklab reads")
	case len(names) == 0:
		return layout.ErrUnknown
	case path.Dir(names[0]) != path.Dir(names[len(names)-1]):
	case len(names) == 1:
		return r.readInstead(ctx, names[0])
	case slices.ContainsFunc(names, holdsOneArray):
		r.mapping.File = filepath.Join(r.mapping.File, path.Dir(names[0]))
		return r.readArrayFiles(ctx, r.mapping.File, "")
	}
	return fmt.Errorf("it holds several data files (%s): open one of them, or join them in a dataset.toml", array.Listed(names))
}

// usualTestSizes is how many people each published set tests on.
var usualTestSizes = map[string]int{layout.VIPeR: 316, layout.ThreeDPS: 92, layout.CUHK01: 486, layout.CUHK03: 100}

const fewPeople = "half of the people are tested, since the set is not whole"

// setLayout fills the set from what its pictures' paths say.
func (r *reading) setLayout(ctx context.Context, set layout.Set, t tree) error {
	var (
		classes, cameras []string
		rows             division
	)
	for i, p := range set.Pictures {
		classes, rows[p.Part] = append(classes, p.Class), append(rows[p.Part], i)
		if r.Names = append(r.Names, strings.TrimPrefix(p.Path, set.Root)); p.Camera != "" {
			cameras = append(cameras, p.Camera)
		}
	}
	r.Labels, r.ClassNames = byFirstAppearance(classes)
	r.noteLookalikes("classes", r.ClassNames)
	r.Cameras, r.CameraNames = inSortedOrder(cameras)
	r.Layout, r.Notes = set.Layout, append(r.Notes, set.Notes...)
	if skipped := t.others + len(t.data); skipped > 0 {
		r.note("files skipped because they are not pictures: %d", skipped)
	}
	if usual, ok := usualTestSizes[r.Layout]; ok {
		if r.Protocol = "single-shot"; len(r.ClassNames) >= 2*usual-1 {
			r.TestIdentities = usual
		} else {
			r.note("%s: %d of %d, not the usual %d", fewPeople, len(r.ClassNames)/2, len(r.ClassNames), usual)
		}
	}
	if r.addSplit(rows); r.Layout == layout.CUHK03 {
		return r.chooseCUHK03Split(ctx, t)
	}
	return nil
}
