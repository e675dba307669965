// Package usage marks errors that lie in the request itself, such as a mistyped
// name or a value out of range, rather than in the data or the machine. The
// command line exits with 2 for them.
package usage

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Mark returns err as a mistake in the request. It returns nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return mistake{err}
}

// Errorf is fmt.Errorf for a mistake in the request.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }

// Is reports whether err is, or wraps, a mistake in the request.
func Is(err error) bool {
	_, ok := errors.AsType[mistake](err)
	return ok
}
