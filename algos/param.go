package algos

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ranklab/internal/suggest"
)

// ParamType is the type of a parameter's values.
type ParamType string

// The types. Int and Float values are float64, Bool bool, and Choice string.
const (
	Int    ParamType = "int"
	Float  ParamType = "float"
	Bool   ParamType = "bool"
	Choice ParamType = "choice"
)

// Auto is the value of a number that the method works out from the data. A
// parameter accepts it if it is its default.
const Auto = "auto"

// Param declares one parameter.
type Param struct {
	Name   string    `json:"name"`             // unique within a method, in any case
	Symbol string    `json:"symbol,omitempty"` // as the paper writes it, if that differs
	Type   ParamType `json:"type"`
	Min    float64   `json:"min"`
	Max    float64   `json:"max"` // inclusive, as Min is
	// Log says that the value is adjusted and searched by factors. Min may still
	// be zero, which then lies one step below a small positive value.
	Log     bool     `json:"log"`
	Choices []string `json:"choices,omitempty"`
	Default any      `json:"default"`
	Paper   any      `json:"paper,omitempty"` // the published value, if there is one
	Help    string   `json:"help"`
	// Common marks a parameter that means the same to every method that has it, so
	// that one setting may apply to unrelated methods.
	Common bool `json:"-"`
	// Added marks a parameter that came after its method's first release, and whose
	// default keeps the method as it was. It enters a run's ID only off that default,
	// so that stored runs stay valid.
	Added bool `json:"-"`
}

// Bits declares the code length, which every hashing method has.
func Bits() Param {
	return Param{Name: "bits", Type: Int, Min: 1, Max: 4096, Log: true, Default: 64, Common: true,
		Help: "Length of the binary codes."}
}

// Iterations declares the iteration limit, with its default.
func Iterations(limit int) Param {
	return Param{Name: "iterations", Type: Int, Min: 1, Max: 100000, Log: true, Default: limit, Common: true,
		Help: "The most iterations to train for."}
}

// Label returns the symbol, or the name if there is none.
func (p Param) Label() string {
	if p.Symbol != "" {
		return p.Symbol
	}
	return p.Name
}

// Range words the values that the parameter takes.
func (p Param) Range() string {
	switch p.Type {
	case Bool:
		return "true or false"
	case Choice:
		return strings.Join(p.Choices, ", ")
	}
	text := FormatValue(p.Min) + " to " + FormatValue(p.Max)
	if p.Default == Auto {
		text += ", or auto"
	}
	return text
}

// Parse checks a value, given as text or as a Go number, bool or string, and
// returns it in the form that its type calls for.
func (p Param) Parse(value any) (any, error) {
	text := strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
	switch {
	case p.Type == Choice:
		if !slices.Contains(p.Choices, text) {
			return nil, suggest.Unknown("value of "+p.Name, text, p.Choices)
		}
		return text, nil
	case p.Type == Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%s must be true or false, not %q", p.Name, text)
		}
		return on, nil
	case text == Auto && p.Default == Auto:
		return Auto, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(number):
		return nil, fmt.Errorf("%s must be a number (%s), not %q", p.Name, p.Range(), text)
	case number < p.Min || number > p.Max:
		return nil, fmt.Errorf("%s = %s is out of range: it takes %s", p.Name, text, p.Range())
	case p.Type == Int && number != math.Trunc(number):
		return nil, fmt.Errorf("%s must be a whole number, not %s", p.Name, text)
	}
	return number, nil
}

// FormatValue writes a value so that Parse reads it back exactly.
func FormatValue(value any) string {
	number, ok := value.(float64)
	if !ok {
		return fmt.Sprint(value)
	}
	if number == math.Trunc(number) && math.Abs(number) < 1e7 {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// FindParam returns the parameter of that name or symbol, in any case.
func FindParam(declared []Param, name string) (Param, error) {
	name = strings.ReplaceAll(strings.TrimSpace(name), "\u00b5", "μ") // keyboards type the micro sign
	var names []string
	for _, p := range declared {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names = append(names, p.Name)
	}
	for _, p := range declared {
		if p.Symbol != "" && strings.EqualFold(p.Symbol, name) {
			return p, nil
		}
	}
	return Param{}, suggest.Unknown("parameter", name, names)
}
