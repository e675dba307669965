package experiments

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"ranklab/data"
	"ranklab/experiments/internal/settings"
	"ranklab/internal/atomicfile"
	"ranklab/internal/outside"
)

// specFormat 2 differs from 1 only in that a descriptor's plain name means its latest
// revision, and not its first.
const specFormat = 2

type specFile struct {
	Format int `toml:"format"`
	Spec
}

// NewerFormatError reports a file that a later release of ranklab wrote.
type NewerFormatError struct {
	Path             string
	Format, Readable int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("%s has format %d, and this ranklab reads up to format %d: update ranklab", e.Path, e.Format, e.Readable)
}

// ReadSpec reads a spec from a TOML file. A relative data path is taken from the
// file's folder, if it exists there, and an outside method's always is.
func ReadSpec(path string) (Spec, error) {
	var file specFile
	err := settings.ReadFile(path, &file)
	if file.Format > specFormat {
		err = &NewerFormatError{path, file.Format, specFormat}
	}
	if err != nil {
		return Spec{}, err
	}
	if file.Format == 1 {
		file.Features, file.fromFirstRelease = data.StoredFeatures(file.Features), file.Features == ""
	}
	file.Data, file.TrainData = settings.Beside(path, file.Data), settings.Beside(path, file.TrainData)
	file.GroundTruth = settings.Beside(path, file.GroundTruth)
	file.Method = outside.Absolute(file.Method, filepath.Dir(path))
	settings.Flatten(file.PostParams)
	return file.Spec, nil
}

// WriteSpec writes a spec as TOML, for ReadSpec and --spec.
func WriteSpec(path string, spec Spec) error { return atomicfile.Write(path, spec.encode) }

func (s Spec) encode(w io.Writer) error {
	s = s.Clone()
	settings.UseIntegers(s.Params, s.Options, s.PostParams)
	return toml.NewEncoder(w).Encode(specFile{specFormat, s})
}
