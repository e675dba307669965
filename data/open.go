package data

import (
	"context"
	"image"
	"path/filepath"

	"ranklab/data/internal/catalog"
	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/importer"
	"ranklab/data/internal/picture"
	"ranklab/data/internal/tree"
)

// Open reads a data set. Ref is the name of a built-in or added set, or the path of
// a file or folder. It computes no descriptors: see Describe. If the data's names
// do not tell what is what, the error wraps a *MappingError.
func Open(ctx context.Context, ref string, o Options) (*Dataset, error) {
	return public(catalog.Open(ctx, ref, dataset.Options(o)))
}

// OpenMapping reads the data set that m describes. Its Source is empty: open the
// file that SaveMapping writes to get one that runs can refer to.
func OpenMapping(ctx context.Context, m Mapping, o Options) (d *Dataset, err error) {
	path := m.File
	if m.File, err = filepath.Abs(path); err == nil {
		d, err = public(importer.OpenMapping(ctx, mirror[importer.Mapping](m), dataset.Options(o)))
	}
	return d, disk.InFile(path, err)
}

// OpenCollection is Open for images that are to be searched, not scored, and so
// need no labels. Besides all that Open takes, it takes any folder of pictures and
// any file of feature rows. Their images then share one class, whose name is empty.
func OpenCollection(ctx context.Context, ref string, o Options) (*Dataset, error) {
	d, err := Open(ctx, ref, o)
	if err != nil && ctx.Err() == nil {
		if unlabelled, other := importer.Unlabelled(ctx, ref, dataset.Options(o)); other == nil {
			return public(unlabelled, nil)
		}
	}
	return d, err
}

// New makes a data set of matrices in memory. Fill in X and Labels (or LabelSets and
// ClassNames), and whichever other fields apply. Labels and cameras may be any whole
// numbers. The result is a copy that has been checked, numbered and fingerprinted as
// a file of the same arrays would be. Its Source is empty.
func New(ctx context.Context, d Dataset) (*Dataset, error) {
	return public(importer.FromMemory(ctx, mirror[dataset.Set](d)))
}

// CanOpen reports whether a file's name is of a form that Open takes. A file
// browser offers these, and folders.
func CanOpen(name string) bool { return tree.IsData(name) }

// ReadFeatures reads rows of features that need no labels, from a file in any form,
// and their names if it has any. Samples are rows unless labels or names say otherwise.
func ReadFeatures(path string) (Matrix, []string, error) {
	d, err := importer.Features(context.Background(), path, false, dataset.Options{})
	if err != nil {
		return Matrix{}, nil, publicError(err)
	}
	return d.X, d.Names, nil
}

// ReadPicture decodes a JPEG, PNG, BMP, PGM, PPM, TIFF, WebP or GIF file, upright
// and opaque.
func ReadPicture(path string) (*image.NRGBA, error) { return picture.OnDisk(path).Image(0) }
