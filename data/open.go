package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/array"
	"ranklab/data/internal/npy"
	"ranklab/internal/linalg"
)

// Open reads the data set that ref names. It computes no descriptors.
func Open(ctx context.Context, ref string, o Options) (*Dataset, error) {
	if slices.Contains(demoNames, ref) {
		return openDemo(ref)
	}
	path, err := filepath.Abs(ref)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Name: stem(path), Source: path}
	if _, statErr := os.Stat(filepath.Join(path, "cam_a")); statErr == nil {
		err = d.readVIPeR(path)
	} else {
		err = d.readVariables(ctx, path)
	}
	if err == nil {
		d.Fingerprint, err = fingerprint(ctx, d, o)
	}
	if err != nil {
		return nil, inFile(ref, err)
	}
	return d, nil
}

// ReadFeatures reads feature rows that need no labels, and their names if the
// file has any.
func ReadFeatures(path string) (Matrix, []string, error) {
	arrays, err := ReadArrays(path)
	if x, ok := arrays["X"]; ok || err != nil {
		return x.Matrix, arrays["names"].Strings, err
	}
	return Matrix{}, nil, inFile(path, errors.New("it has no variable X"))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func inFile(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

type file struct {
	variables []*array.Variable
	close     func() error
}

func openFile(ctx context.Context, path string, _ []string) (*file, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		return nil, err
	}
	variables, err := npy.ReadArchive(handle, info.Size())
	return &file{variables, handle.Close}, err
}

func byFirstAppearance(texts []string) (numbers []int, names []string) {
	known := map[string]int{}
	for _, text := range texts {
		if _, ok := known[text]; !ok {
			known[text], names = len(names), append(names, text)
		}
		numbers = append(numbers, known[text])
	}
	return numbers, names
}

func (d *Dataset) readVariables(ctx context.Context, path string) error {
	arrays, err := ReadArrays(path)
	if err != nil {
		return err
	}
	d.X, d.Names, d.Vocabulary = arrays["X"].Matrix, arrays["names"].Strings, arrays["vocabulary"].Strings
	d.Labels, d.ClassNames = byFirstAppearance(arrays["labels"].Strings)
	d.Cameras, d.CameraNames = byFirstAppearance(arrays["cameras"].Strings)
	d.Groups, _ = byFirstAppearance(arrays["groups"].Strings)
	if tags, ok := arrays["tags"]; ok {
		d.Tags = linalg.Sparsify(tags.Matrix)
	}
	if d.Len() == 0 || d.Len() != d.X.Rows {
		return fmt.Errorf("X has %d rows, and there are %d labels", d.X.Rows, d.Len())
	}
	return ctx.Err()
}

func (d *Dataset) readVIPeR(path string) error {
	d.Layout, d.Protocol, d.CameraNames = "viper", "single-shot", []string{"cam_a", "cam_b"}
	var people, paths []string
	for camera, folder := range d.CameraNames {
		entries, err := os.ReadDir(filepath.Join(path, folder))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			id, _, _ := strings.Cut(entry.Name(), "_")
			if n, err := strconv.Atoi(id); err == nil {
				people, d.Cameras = append(people, strconv.Itoa(n)), append(d.Cameras, camera)
				d.Names, paths = append(d.Names, folder+"/"+entry.Name()), append(paths, filepath.Join(path, folder, entry.Name()))
			}
		}
	}
	d.Labels, d.ClassNames = byFirstAppearance(people)
	d.Pictures = pictureFiles(paths, openOnDisk, "")
	return nil
}
