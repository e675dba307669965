package settings

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ranklab/algos"
	"ranklab/internal/suggest"
)

// ReadFile reads TOML into a struct. It refuses a key that the struct lacks, but
// fills in the others even so.
func ReadFile[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s: line %d: %w", path, line, unknownKey(reflect.TypeFor[T](), unknown.Errors[0].Key()))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s: line %d: %w", path, line, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// unknownKey follows a path of keys into a type, and suggests another for the first that it lacks.
func unknownKey(t reflect.Type, path []string) error {
	if t.Kind() == reflect.Map && len(path) > 1 {
		t, path = t.Elem(), path[1:]
	} else if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	var keys []string
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key == path[0] && len(path) > 1 {
				return unknownKey(field.Type, path[1:])
			} else if key != "" {
				keys = append(keys, key)
			}
		}
	}
	return suggest.Unknown("key", strings.Join(path, "."), keys)
}

// Beside returns a relative path as seen from a file's folder, if it exists
// there, and otherwise as it is.
func Beside(file, path string) string {
	beside := filepath.Join(filepath.Dir(file), path)
	if _, err := os.Stat(beside); err == nil && path != "" && !filepath.IsAbs(path) {
		return beside
	}
	return path
}

// Flatten turns the tables among values, which TOML makes of aqe.k = 10, into
// names with a dot.
func Flatten(values algos.Params) {
	for owner, value := range values {
		if table, ok := value.(map[string]any); ok {
			delete(values, owner)
			for name, value := range table {
				values[owner+"."+name] = value
			}
		}
	}
}

// UseIntegers makes the whole numbers in tables integers, so that a file says
// 64 and not 64.0.
func UseIntegers(tables ...algos.Params) {
	for _, values := range tables {
		for name, value := range values {
			if number, ok := value.(float64); ok && number == math.Trunc(number) && math.Abs(number) < 1e15 {
				values[name] = int64(number)
			}
		}
	}
}
