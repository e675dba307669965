package catalog

import (
	"context"
	"fmt"
	"image"
	"slices"

	"ranklab/data/internal/catalog/demo"
	"ranklab/data/internal/dataset"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
)

// builtIn declares a set that is drawn on demand.
type builtIn struct {
	about, protocol string
	generate        func() demo.Set
}

var demos = map[string]builtIn{
	"demo-landmarks": {"drawn landmarks with noisy tags (synthetic)", "landmark", demo.Landmarks},
	"demo-people":    {"drawn figures seen by two cameras (synthetic)", "single-shot", demo.People},
}

func (b builtIn) open(ctx context.Context, name string) (*dataset.Set, error) {
	set := b.generate()
	d := &dataset.Set{Name: name, Source: name, Synthetic: true, Protocol: b.protocol,
		Names: set.Names, Labels: set.Labels, ClassNames: set.ClassNames, Cameras: set.Cameras, CameraNames: set.CameraNames,
		Groups: set.Groups, Vocabulary: set.Vocabulary, Tags: linalg.Sparse{Cols: len(set.Vocabulary)}}
	for _, tags := range set.Tags {
		d.Tags.AppendRow(tags, slices.Repeat([]float32{1}, len(tags)))
	}
	d.Pictures = picture.NewSet(d.Len(), func(i int) (*image.NRGBA, error) { return set.Draw(i), nil }, func(i int) ([]byte, error) {
		return fmt.Appendf(nil, "%s seed %d revision %d picture %d", name, demo.Seed, demo.Revision, i), nil
	})
	return d, d.SetFingerprint(context.WithoutCancel(ctx), dataset.Options{})
}
