package importer

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/naming"
	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/suggest"
)

// mappingVersion is the version of dataset.toml that this release writes.
const mappingVersion = 1

// MappingFile is the name under which a folder's mapping is found.
const MappingFile = "dataset.toml"

// storedMapping is a dataset.toml.
type storedMapping struct {
	Version int `toml:"version"`
	// Folder, if set, is what files are relative to.
	Folder string `toml:"folder,omitempty"`
	Mapping
}

// TOML returns the mapping as a dataset.toml for the folder that holds File.
func (m Mapping) TOML() string { return m.stored("") }

func (m Mapping) stored(folder string) string {
	if beside, err := filepath.Rel(disk.FolderOf(m.File), m.GroundTruth); err == nil && filepath.IsAbs(m.GroundTruth) {
		m.GroundTruth = filepath.ToSlash(beside)
	}
	if m.File != "" {
		m.File, _ = filepath.Rel(disk.FolderOf(m.File), m.File) // a path is always relative to its folder
	}
	text, _ := toml.Marshal(storedMapping{mappingVersion, folder, m}) // strings and integers always encode
	return string(text)
}

// readMapping reads a dataset.toml.
func readMapping(path string) (Mapping, error) {
	handle, _, err := disk.Open(path)
	if err != nil {
		return Mapping{}, err
	}
	defer handle.Close()
	stored, err := decodeMapping(handle)
	stored.folder = disk.Within(filepath.Dir(path), stored.Folder)
	stored.File = disk.Within(stored.folder, stored.File)
	return stored.Mapping, err
}

func decodeMapping(r io.Reader) (stored storedMapping, err error) {
	const largest = 1 << 16
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), largest+1))
	if err != nil {
		return stored, err
	}
	if len(text) > largest {
		return stored, fmt.Errorf("it is longer than the %d bytes that a mapping may have", largest)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&stored)
	if stored.Version > mappingVersion {
		return stored, fmt.Errorf("it has version %d, and this ranklab reads up to %d: update ranklab", stored.Version, mappingVersion)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		// The fault is the file's, so the error is not passed on as a wrong call.
		return stored, fmt.Errorf("line %d: %s", line, suggest.Unknown("key", key, tomlKeys(reflect.TypeFor[storedMapping](), "")).Error())
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if strings.Contains(err.Error(), "cannot decode") {
			return stored, fmt.Errorf("line %d: the value is of the wrong type: write numbers without quotes, text in quotes, and ignore as a [list]", line)
		}
		return stored, fmt.Errorf("line %d: %w", line, err)
	}
	return stored, err
}

func tomlKeys(t reflect.Type, prefix string) (keys []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case field.Anonymous:
			keys = append(keys, tomlKeys(field.Type, prefix)...)
		case field.Type.Kind() == reflect.Struct:
			keys = append(append(keys, name), tomlKeys(field.Type, name+".")...)
		default:
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

// mappingPlaces lists where the mapping of a file or folder is saved, the first
// choice first.
func mappingPlaces(path string) []string {
	return []string{filepath.Join(disk.FolderOf(path), MappingFile), filepath.Join(disk.FolderOf(path), filepath.Base(path)+"."+MappingFile)}
}

// mappingFor returns the mapping that was saved for a file, or "".
func mappingFor(path string, o dataset.Options) string {
	atHome, _ := mappingAtHome(path, o) // without a home nothing is found there
	for _, place := range append(mappingPlaces(path), atHome) {
		if m, err := readMapping(place); err == nil && m.File == path {
			return place
		}
	}
	return ""
}

// SaveMapping writes m to the first of its places that is free, or that holds the
// earlier mapping of the same file, and else to the home folder.
func SaveMapping(m Mapping, o dataset.Options) (path string, err error) {
	if err := m.validate(); err != nil {
		return "", err
	}
	if m.File, err = filepath.Abs(m.File); err != nil {
		return "", err
	}
	if _, err := os.Stat(m.File); err != nil {
		return "", disk.InFile(m.File, err)
	}
	earlier := mappingFor(m.File, o)
	for _, place := range mappingPlaces(m.File) {
		if place == earlier || earlier == "" && !disk.Exists(place) {
			if atomicfile.WriteBytes(place, []byte(m.TOML())) == nil {
				return place, nil
			}
		}
	}
	if path, err = mappingAtHome(m.File, o); err != nil {
		return "", err
	}
	return path, atomicfile.WriteBytes(path, []byte(m.stored(disk.FolderOf(m.File))))
}

func mappingAtHome(path string, o dataset.Options) (string, error) {
	dirs, err := home.Find(o.Home)
	return filepath.Join(dirs.Data, "mappings", fmt.Sprintf("%s-%.4x", naming.Slug(format.Stem(path)), sha256.Sum256([]byte(path))), MappingFile), err
}
