package index

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ranklab/data"
)

// pictureFeatures returns the features spec that describes pictures exactly as
// the run did, or says why there is none. Networks lists moved ONNX files.
func (info Info) pictureFeatures(networks []string) (string, error) {
	if len(info.Descriptors) == 0 || slices.ContainsFunc(info.Descriptors, func(d data.Descriptor) bool { return d.Name == "file" }) {
		return "", fmt.Errorf("the model was trained on ready-made features, so it takes rows of %d values and no pictures", info.Features)
	}
	var specs []string
	for _, stored := range info.Descriptors {
		current, err := locate(stored, networks)
		if err != nil {
			return "", err
		}
		if current.Revision != stored.Revision {
			return "", fmt.Errorf("the index was made with revision %d of %s, which this ranklab lacks: "+
				"update ranklab, or search with feature rows", stored.Revision, stored.Name)
		}
		specs = append(specs, current.Spec)
	}
	return strings.Join(specs, "+"), nil
}

// locate returns a stored descriptor, in the revision that it had. A network is known by its
// hash, among the moved files or at its old place.
func locate(stored data.Descriptor, networks []string) (data.Descriptor, error) {
	spec := data.StoredFeatures(stored.Spec)
	if stored.Path == "" {
		return resolve(spec)
	}
	name, _, _ := strings.Cut(spec, ":")
	var causes []error
	for _, path := range append(slices.Clip(networks), stored.Path) {
		current, err := resolve(name + ":" + path + "," + stored.Settings)
		if err == nil && current.SHA256 == stored.SHA256 {
			return current, nil
		}
		if err == nil {
			err = fmt.Errorf("%s is another network, with the hash %.12s", path, current.SHA256)
		}
		causes = append(causes, err)
	}
	return stored, fmt.Errorf("the index needs the network with the hash %.12s: if it has moved, name its file with --onnx\n%w",
		stored.SHA256, errors.Join(causes...))
}

func resolve(spec string) (data.Descriptor, error) {
	found, err := data.Descriptors(spec)
	if err != nil {
		return data.Descriptor{}, err
	}
	return found[0], nil
}
