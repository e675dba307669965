package experiments

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"ranklab/experiments/internal/settings"
	"ranklab/internal/atomicfile"
	"ranklab/internal/outside"
)

const specFormat = 1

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
	file.Data, file.TrainData = settings.Beside(path, file.Data), settings.Beside(path, file.TrainData)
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
