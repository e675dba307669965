package array

import (
	"errors"
	"fmt"

	"ranklab/internal/memory"
)

// The limits on what a file may hold. docs/data.md states them.
const (
	MaxValues    = 1 << 33 // in one variable
	MaxRows      = 1 << 24 // of a data set, and elements of a list of labels or names
	MaxAxes      = 32
	MaxNesting   = 16      // of cells and structs
	MaxCells     = 1 << 21 // in one variable
	MaxVariables = 1 << 14 // in one file, counting the fields of structs
	// MaxInflation is the most that deflate can multiply a size by.
	MaxInflation = 1032
)

// ErrTruncated is the cause when a file holds less than it says.
var ErrTruncated = errors.New("the file is cut short or damaged: copy or save it again")

// The errors for structure that is past the limits.
var (
	ErrNesting   = fmt.Errorf("its cells or structs nest more than %d deep: save the variables that are needed by themselves", MaxNesting)
	ErrVariables = fmt.Errorf("it has more than %d variables: save those that are needed by themselves", MaxVariables)
	ErrCells     = fmt.Errorf("it has more than %d cells: save it as a matrix", MaxCells)
)

// CheckShape refuses a shape that is negative or past the limits. After it,
// Variable.Len cannot overflow.
func CheckShape(shape []int) error {
	if len(shape) > MaxAxes {
		return fmt.Errorf("it has %d axes, and the limit is %d", len(shape), MaxAxes)
	}
	n := 1
	for _, size := range shape {
		if size < 0 || size > MaxValues/n {
			return fmt.Errorf("its header claims %s values, and the limit is %d: the file is damaged, or must be cut into smaller sets",
				ShapeText(shape), MaxValues)
		}
		n *= max(size, 1)
	}
	return nil
}

// CheckHeld refuses a header that claims more bytes than there are.
func CheckHeld(claimed, held int64) error {
	if claimed < 0 || claimed > held {
		return fmt.Errorf("its header claims %d bytes where there are at most %d: %w", claimed, max(held, 0), ErrTruncated)
	}
	return nil
}

// CheckMemory refuses an allocation that this machine cannot hold, since running
// out of memory would end the program.
func CheckMemory(bytes int64) error {
	const tiny, small = 1 << 20, 1 << 26
	if bytes < tiny {
		return nil
	}
	limit := memory.Limit()
	if bytes < small { // GOMEMLIMIT is not worth refusing this for, but the rest of the reading counts
		bytes, limit = bytes+small/2, memory.Installed()
	}
	if bytes > limit/10*9 {
		return fmt.Errorf("reading it needs %s of memory, and the program has %s in all: use fewer rows or columns, or a larger machine",
			memory.Format(bytes), memory.Format(limit))
	}
	return nil
}

// Recover is deferred to turn a library's panic at a damaged file into an error.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it cannot be decoded (%.120s): %w", fmt.Sprint(cause), ErrTruncated)
	}
}
