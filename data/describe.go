package data

import (
	"context"
	"image"
	"slices"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/describe"
	"ranklab/data/internal/featurecache"
)

// Describe returns a copy of d with raw features: X, Blocks, Features and a new
// Fingerprint. features joins descriptors with "+", as in
// "lomo,size=160x60+onnx:net.onnx,layer=pool5+file:rows.npy". If it is empty,
// ready-made features stay as they are, people get lomo and other pictures chl.
//
// Pictures are described in parallel and cached by content, so an interrupted
// call resumes. If the cache cannot be written, a note says so.
func Describe(ctx context.Context, d *Dataset, features string, o Options) (*Dataset, error) {
	described := mirror[dataset.Set](d)
	described.Notes, described.Warnings = slices.Clone(d.Notes), slices.Clone(d.Warnings)
	return public(&described, describe.Describe(ctx, &described, features, dataset.Options(o)))
}

// UsualFeatures returns the features spec that Describe takes an empty one for:
// none if the set has ready-made features.
func (d *Dataset) UsualFeatures() string {
	if d.X.Rows > 0 {
		return ""
	}
	return describe.Usual(&dataset.Set{Cameras: d.Cameras, Protocol: d.Protocol})
}

// StoredFeatures returns what a features spec meant when it was stored. A revised
// descriptor is always spelt with its number, as in "lomo-v2", by Dataset.Features
// and Descriptor.Spec. So a plain "lomo" there is from before the revision, and
// becomes "lomo-v1".
func StoredFeatures(features string) string { return describe.FirstRevisions(features) }

// DescribePictures returns the raw features of pictures that belong to no set, a
// row each, exactly as Describe computes them. It uses no cache.
func DescribePictures(ctx context.Context, pictures []*image.NRGBA, features string) (Matrix, error) {
	return describe.Pictures(ctx, pictures, features)
}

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
	descriptors, err := describe.Descriptors(features)
	return mirror[[]Descriptor](descriptors), err
}

// Layer is a tensor of a network that "onnx:MODEL,layer=NAME" can take.
type Layer struct {
	Name     string `json:"name"`
	Operator string `json:"operator"` // that makes it, such as "Relu"
	// Output marks the network's own output, which is the default.
	Output bool `json:"output"`
	// LastHidden marks what the final weighted layer reads: a classifier's features.
	// It is also called "last-hidden".
	LastHidden bool `json:"last_hidden"`
	// LastMap marks what the network's own final pooling reads. It is also called "last-map".
	LastMap bool `json:"last_map"`
}

// Layers lists the tensors of an ONNX model that depend on the picture, in the
// network's order. It needs no onnxruntime.
func Layers(path string) ([]Layer, error) {
	layers, err := describe.Layers(path)
	return mirror[[]Layer](layers), err
}

// Norm is a way of scaling pixels for a network.
type Norm struct{ Name, Help string }

// Norms lists the values of the norm option that an ONNX model can take, its default
// first. The model's file does not say which is right.
func Norms(path string) ([]Norm, error) {
	norms, err := describe.Norms(path)
	return mirror[[]Norm](norms), err
}

// FeatureCache is where Describe keeps the rows that it has computed.
type FeatureCache struct {
	Folder string
	// Limit is the most bytes kept: RANKLAB_CACHE_LIMIT, in GB, or 4 GB. The least
	// recently used rows go first. Zero turns the cache off.
	Limit int64
}

// FindFeatureCache returns the cache that Describe uses with the same options.
func FindFeatureCache(o Options) (FeatureCache, error) {
	store, err := featurecache.Find(o.Home)
	return FeatureCache(store), err
}

// Size returns the bytes that the cache holds.
func (c FeatureCache) Size() int64 { return featurecache.Size(c.Folder) }

// Clear removes the cached rows and nothing else. It is safe while runs go on.
func (c FeatureCache) Clear() error { return featurecache.Trim(c.Folder, 0) }
