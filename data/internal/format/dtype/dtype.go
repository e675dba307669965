// Package dtype interprets NumPy's types, which .npy files and pickles share.
package dtype

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"ranklab/data/internal/format/array"
)

// Set fills in what a dtype such as "f4" decides, and returns the size of an item,
// which is 0 if it cannot be read. The variable's Open gives the items.
func Set(v *array.Variable, class string, width int, bigEndian bool) int {
	switch class {
	case "b", "?":
		v.Kind, v.Type, v.Element = array.Numeric, "bool", array.Uint8
		return 1
	case "f", "i", "u":
		v.Element = array.Element{Class: class[0], Size: width, BigEndian: bigEndian}
		v.Type = v.Element.String()
		if v.Element.Valid() {
			v.Kind = array.Numeric
			return width
		}
		v.Problem = "the layout of " + v.Type + " depends on the machine: save it with .astype('float64')"
	case "U", "S":
		unit := array.Uint8
		if class == "U" {
			unit = array.Element{Class: 'u', Size: 4, BigEndian: bigEndian}
		}
		v.Kind, v.Type = array.Text, "text"
		v.Text = func() ([]string, error) { return readText(v, unit, width) }
		return width * unit.Size
	case "c":
		v.Type, v.Problem = "complex", array.ComplexProblem
	case "", "V":
		if width == 2 {
			v.Kind, v.Type, v.Element = array.Numeric, array.BFloat16.String(), array.BFloat16
			v.Assumed = "its items are two raw bytes, and are read as bfloat16, which NumPy saves so; saving float32 leaves no doubt"
			return width
		}
		v.Type, v.Problem = "record", "it holds records or raw bytes: save each field as an array of its own, and numbers as float32"
	default:
		v.Type, v.Problem = "other", fmt.Sprintf("its dtype %q is neither numbers nor text", class)
	}
	return 0
}

// readText reads strings of width units each, padded with zeros, in row-major order.
func readText(v *array.Variable, unit array.Element, width int) ([]string, error) {
	texts := make([]string, v.Len())
	if len(texts) == 0 {
		return texts, nil
	}
	if err := array.CheckMemory(int64(len(texts)+8) * int64(width)); err != nil {
		return nil, err
	}
	r, err := v.Open()
	if err != nil {
		return nil, err
	}
	r = bufio.NewReaderSize(r, 1<<16)
	raw, runes := make([]byte, width*unit.Size), make([]rune, width)
	rows, cols := v.Size(array.ByRows)
	for k := range texts {
		if _, err := io.ReadFull(r, raw); err != nil {
			return nil, err
		}
		i := k
		if v.ColumnMajor {
			i = k%rows*cols + k/rows
		}
		if unit.Size == 1 {
			texts[i] = strings.TrimRight(string(raw), "\x00")
			continue
		}
		array.Decode(runes, raw, unit)
		texts[i] = strings.TrimRight(string(runes), "\x00")
	}
	_, err = io.Copy(io.Discard, io.LimitReader(r, 1<<16)) // reaches the checksum
	return texts, err
}
