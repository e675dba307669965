package describe

import (
	"context"
	"fmt"
	"image"

	"ranklab/data/internal/describe/chl"
	"ranklab/data/internal/describe/cues"
	"ranklab/data/internal/describe/gog"
	"ranklab/data/internal/describe/lomo"
	"ranklab/data/internal/describe/pixels"
	"ranklab/data/internal/describe/raster"
	"ranklab/internal/regions"
	"ranklab/internal/usage"
)

// kind declares a descriptor.
type kind struct {
	takesPath bool     // as in "onnx:net.onnx"
	options   []string // the keys that may follow its name
	resolve   func(term) (descriptor, error)
	revises   string // the descriptor's plain name, if it has several revisions
}

var kinds = revised(map[string]kind{
	"chl":       handCrafted(chl.New, chl.Revision, raster.Size{H: 128, W: 64}),
	"gog":       handCrafted(gog.New, gog.Revision, raster.Size{H: 128, W: 48}),
	"scsp-cues": handCrafted(cues.New, cues.Revision, raster.Size{H: 128, W: 48}),
	"pixels":    handCrafted(pixels.New, pixels.Revision, raster.Size{H: 32, W: 32}),
	"onnx":      {takesPath: true, options: []string{"layer", "norm", "size", "pool", "p", "scales", "side"}, resolve: network},
	"file":      {takesPath: true, resolve: featureFile},
}, "lomo", handCrafted(lomo.NewV1, 1, raster.Size{H: 128, W: 48}), handCrafted(lomo.New, lomo.Revision, raster.Size{H: 128, W: 48}))

// Descriptor mirrors data.Descriptor.
type Descriptor struct {
	Name, Spec, Settings string
	Revision             int
	Path, SHA256         string
}

// Descriptors checks a features spec and says what each of its terms depends on.
func Descriptors(features string) (descriptors []Descriptor, err error) {
	resolved, err := resolveAll(features)
	for _, desc := range resolved {
		descriptors = append(descriptors, desc.Descriptor)
	}
	return descriptors, err
}

// identity spells all that the values depend on. It is the key of cached rows.
func (d Descriptor) identity() string {
	return fmt.Sprintf("%s %d %q %s", d.Name, d.Revision, d.Settings, d.SHA256)
}

// descriptor is a term that has been checked.
type descriptor struct {
	Descriptor
	files []string                                 // a network and its weights
	start func(context.Context) (extractor, error) // nil for ready-made features
	// A descriptor that declares stripes has their columns, and the number of all.
	regions []regions.Region
	width   int
}

func resolveAll(features string) ([]descriptor, error) {
	terms, err := parseFeatures(features)
	if err != nil {
		return nil, usage.Mark(err)
	}
	descriptors := make([]descriptor, len(terms))
	for i, t := range terms {
		desc, err := kinds[t.name].resolve(t)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
		desc.Name, desc.Spec = t.plainName(), t.name
		if kinds[t.name].revises != "" {
			desc.Spec = numbered(desc.Name, desc.Revision)
		}
		if desc.Path != "" {
			desc.Spec += ":" + desc.Path
		}
		if desc.Settings != "" {
			desc.Spec += "," + desc.Settings
		}
		descriptors[i] = desc
	}
	return descriptors, nil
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

// handCrafted declares a descriptor whose only option is the size to which pictures are scaled.
func handCrafted[F pictureFunction](build func(raster.Size) (F, error), revision int, usual raster.Size) kind {
	return kind{options: []string{"size"}, resolve: func(t term) (descriptor, error) {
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
		e.extract = func(_ context.Context, batch []*image.NRGBA, rows [][]float32) error {
			function.Extract(raster.Resize(batch[0], size), rows[0])
			return nil
		}
		var stripes []regions.Region
		if striped, ok := any(function).(interface{ Regions() []regions.Region }); ok {
			stripes = striped.Regions()
		}
		return descriptor{
			Descriptor: Descriptor{Settings: "size=" + size.String(), Revision: revision},
			start:      func(context.Context) (extractor, error) { return e, nil },
			regions:    stripes,
			width:      function.Len(),
		}, nil
	}}
}
