package data

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ranklab/data/internal/describe/chl"
	"ranklab/data/internal/describe/gog"
	"ranklab/data/internal/describe/lomo"
	"ranklab/data/internal/describe/pixels"
	"ranklab/data/internal/describe/raster"
	"ranklab/internal/usage"
)

// Descriptor is one term of a features spec, with all that its values depend on.
// Two with the same Name, Settings, Revision and SHA256 give the same values.
type Descriptor struct {
	Name     string `json:"name"`               // such as "lomo" or "onnx"
	Spec     string `json:"spec"`               // the term in full, as Describe takes it
	Settings string `json:"settings,omitempty"` // its options, defaults included
	Revision int    `json:"revision"`           // raised when a release changes its values
	Path     string `json:"path,omitempty"`     // of its model or feature file, absolute
	SHA256   string `json:"sha256,omitempty"`   // of that file, in hexadecimal
}

// Descriptors checks a features spec and says what each of its terms depends on.
// It reads the files that the spec names, and needs no onnxruntime.
func Descriptors(features string) ([]Descriptor, error) {
	resolved, err := resolveAll(features)
	var descriptors []Descriptor
	for _, desc := range resolved {
		descriptors = append(descriptors, desc.Descriptor)
	}
	return descriptors, err
}

func (d Descriptor) identity() string {
	return fmt.Sprintf("%s %d %q %s", d.Name, d.Revision, d.Settings, d.SHA256)
}

type descriptor struct {
	Descriptor
	size  raster.Size
	start func(context.Context) (extractor, error) // nil for ready-made features
}

func resolveAll(features string) ([]descriptor, error) {
	terms, err := parseFeatures(features)
	if err != nil {
		return nil, usage.Mark(err)
	}
	descriptors := make([]descriptor, len(terms))
	for i, t := range terms {
		if descriptors[i], err = resolve(t); err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return descriptors, nil
}

func resolve(t term) (desc descriptor, err error) {
	switch t.name {
	case "lomo":
		desc, err = handCrafted(t, lomo.Revision, raster.Size{H: 128, W: 48}, lomo.New)
	case "chl":
		desc, err = handCrafted(t, chl.Revision, raster.Size{H: 128, W: 64}, chl.New)
	case "gog":
		desc, err = handCrafted(t, gog.Revision, raster.Size{H: 128, W: 48}, gog.New)
	case "pixels":
		desc, err = handCrafted(t, pixels.Revision, raster.Size{H: 32, W: 32}, pixels.New)
	case "onnx":
		desc, err = network(t)
	case "file":
		desc.Revision = 1
		desc.Path, desc.SHA256, err = hashFile(t.path)
	}
	desc.Name, desc.Spec = t.name, t.name
	if desc.Path != "" {
		desc.Spec += ":" + desc.Path
	}
	if desc.Settings != "" {
		desc.Spec += "," + desc.Settings
	}
	return desc, err
}

// size returns the term's size option, or the usual size.
func (t term) size(usual raster.Size) (raster.Size, error) {
	if text, given := t.options["size"]; given {
		return raster.ParseSize(text)
	}
	return usual, nil
}

// pictureFunction is a descriptor that is computed here, a picture at a time.
type pictureFunction interface {
	Len() int
	Extract(pixels []uint8, out []float32)
}

func handCrafted[F pictureFunction](t term, revision int, usual raster.Size, build func(raster.Size) (F, error)) (descriptor, error) {
	size, err := t.size(usual)
	if err != nil {
		return descriptor{}, usage.Mark(err)
	}
	function, err := build(size)
	if err != nil {
		return descriptor{}, usage.Mark(err)
	}
	e := extractor{parts: []int{function.Len()}, batch: 1, release: func() {}}
	if parted, ok := any(function).(interface{ NormalizedParts() []int }); ok {
		e.parts, e.normalize = parted.NormalizedParts(), true
	}
	e.extract = func(_ context.Context, batch [][]uint8, rows [][]float32) error {
		function.Extract(batch[0], rows[0])
		return nil
	}
	return descriptor{
		Descriptor: Descriptor{Settings: "size=" + size.String(), Revision: revision},
		size:       size,
		start:      func(context.Context) (extractor, error) { return e, nil },
	}, nil
}

// locateFile returns a file's absolute path and its size. A leading "~" is the
// user's home, which a shell does not expand in the middle of a spec.
func locateFile(path string) (absolute string, size int64, err error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if folder, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(folder, rest)
		}
	}
	if absolute, err = filepath.Abs(path); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return "", 0, inFile(absolute, err)
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%s is not a file", absolute)
	}
	return absolute, info.Size(), nil
}

// hashFile returns a file's absolute path and the hash of its content.
func hashFile(path string) (absolute, sum string, err error) {
	if absolute, _, err = locateFile(path); err != nil {
		return "", "", err
	}
	file, err := os.Open(absolute)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return absolute, hex.EncodeToString(hash.Sum(nil)), err
}
