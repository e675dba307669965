package data

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"

	"ranklab/data/internal/catalog/demo"
	"ranklab/internal/suggest"
)

// demoNames lists the built-in sets.
var demoNames = []string{"demo-landmarks", "demo-people"}

// openDemo returns a built-in set. Its pictures are drawn when asked for.
func openDemo(name string) (*Dataset, error) {
	var set demo.Set
	d := &Dataset{Name: name, Source: name, Synthetic: true}
	switch name {
	case "demo-landmarks":
		set, d.Protocol = demo.Landmarks(), "landmark"
	case "demo-people":
		set, d.Protocol = demo.People(), "single-shot"
	default:
		return nil, suggest.Unknown("built-in set", name, demoNames)
	}
	d.Names, d.Labels, d.ClassNames = set.Names, set.Labels, set.ClassNames
	d.Cameras, d.CameraNames, d.Groups = set.Cameras, set.CameraNames, set.Groups
	d.Vocabulary, d.Tags = set.Vocabulary, Sparse{Cols: len(set.Vocabulary)}
	for _, tags := range set.Tags {
		d.Tags.AppendRow(tags, slices.Repeat([]float32{1}, len(tags)))
	}
	d.Pictures = demoPictures{fmt.Sprintf("%s seed %d revision %d", name, demo.Seed, demo.Revision), set.Draw}
	var err error
	d.Fingerprint, err = fingerprint(context.Background(), d, Options{})
	return d, err
}

type demoPictures struct {
	recipe string // decides every pixel
	draw   func(i int) *image.NRGBA
}

func (p demoPictures) Image(i int) (*image.NRGBA, error) { return p.draw(i), nil }

func (p demoPictures) Digest(i int) ([32]byte, error) {
	return sha256.Sum256(fmt.Appendf(nil, "%s picture %d", p.recipe, i)), nil
}
