package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// kind is what a cell looks like. Those before missing are numbers.
type kind uint8

const (
	whole        kind = iota
	point             // 1.5
	comma             // 1,5
	pointOrGroup      // 1.234, which may also be a thousand and more
	commaOrGroup      // 1,234
	missing
	text
	kinds
)

func kindOf(cell string) kind {
	_, k := parse(cell)
	return k
}

// parse returns a cell's value, which is NaN unless it is a number.
func parse(cell string) (float64, kind) {
	cell = strings.TrimSpace(cell)
	k, mark := whole, strings.IndexByte(cell, '.')
	if mark >= 0 {
		k = point
	} else if mark = strings.IndexByte(cell, ','); mark >= 0 {
		k, cell = comma, cell[:mark]+"."+cell[mark+1:]
	}
	value, err := strconv.ParseFloat(cell, 64)
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange):
		return math.NaN(), wordKind(cell)
	case strings.IndexByte(cell, '_') >= 0: // Go would read the name 1_001 as a number
		return math.NaN(), text
	case math.IsNaN(value):
		return value, missing
	case mark >= 0 && len(cell)-mark == 4 && math.Abs(value) >= 1 && math.Abs(value) < 1000 && !strings.ContainsAny(cell, "eE"):
		return value, k + pointOrGroup - point
	}
	return value, k
}

func wordKind(cell string) kind {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "null":
		return missing
	}
	return text
}

// tidy trims a cell, and spells a whole number as one however it was written.
func tidy(cell string) string {
	cell = strings.TrimSpace(cell)
	if value, k := parse(cell); k != whole && k < missing && value == math.Trunc(value) && math.Abs(value) < 1<<53 {
		return strconv.FormatInt(int64(value), 10)
	}
	return strings.Clone(cell)
}
