package array

import (
	"context"
	"strings"
	"unicode/utf16"
)

// AsChars turns a variable of character codes into MATLAB's text: a string for
// each row, without the spaces that pad it.
func (v *Variable) AsChars() {
	codes := *v
	rows, _ := v.Size(ByRows)
	if v.Len() == 0 {
		rows = min(rows, 1)
	}
	v.Kind, v.Type, v.Shape = Text, "char", []int{rows}
	v.Text = func() ([]string, error) {
		units, err := Values[int32](context.Background(), &codes)
		return CharRows(units, rows), err
	}
}

// CharRows cuts a column-major matrix of characters or UTF-16 units into rows.
func CharRows(units []rune, rows int) []string {
	texts := make([]string, rows)
	var row []uint16
	for i := range texts {
		row = row[:0]
		for k := i; k < len(units); k += rows {
			if utf16.IsSurrogate(units[k]) {
				row = append(row, uint16(units[k]))
			} else {
				row = utf16.AppendRune(row, units[k])
			}
		}
		texts[i] = strings.TrimRight(string(utf16.Decode(row)), " \x00")
	}
	return texts
}

// The reasons why some of MATLAB's values cannot be read.
const (
	ComplexProblem = "it holds complex numbers: save its real part or its magnitude"
	ObjectProblem  = "it is an object that only MATLAB can read: convert it with cellstr, double or table2array, and save it again"
)
