package data

import (
	"errors"
	"reflect"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/importer"
)

// The public types are declared here and mirrored in the internal packages, which
// cannot import this one. Aliases would spare that, but they would hide the fields
// from go doc, and apidiff reports a type that becomes an alias as a broken promise.

// mirror copies a value to the type that has the same exported fields under the same
// names. Slices of numbers and strings are shared, not copied.
func mirror[To any](from any) (to To) {
	copyValue(reflect.ValueOf(&to).Elem(), reflect.Indirect(reflect.ValueOf(from)))
	return to
}

func copyValue(to, from reflect.Value) {
	switch {
	case from.IsZero():
	case from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
	case to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			copyValue(to.Index(i), from.Index(i))
		}
	default:
		for _, field := range reflect.VisibleFields(to.Type()) {
			if field.IsExported() && !field.Anonymous {
				copyValue(to.FieldByIndex(field.Index), from.FieldByName(field.Name))
			}
		}
	}
}

// public returns the result of a reading in the public types.
func public(d *dataset.Set, err error) (*Dataset, error) {
	if err != nil {
		return nil, publicError(err)
	}
	return new(mirror[Dataset](d)), nil
}

// publicError lets errors.As find a MappingError where the importer asks a question.
func publicError(err error) error {
	if question, ok := errors.AsType[*importer.Question](err); ok {
		return asking{err, new(mirror[MappingError](question))}
	}
	return err
}

// asking has the text of an error, which names the file, and a MappingError as its cause.
type asking struct {
	error
	cause *MappingError
}

func (a asking) Unwrap() error { return a.cause }
