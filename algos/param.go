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
	// Open says that the method checks the value itself, as a Python class does. Any
	// number is then taken, and None, and the Choices; or without Choices any word, if
	// the default is one. Type and range only guide sliders and searches.
	Open bool `json:"open,omitempty"`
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
	switch {
	case p.takesAnyWord():
		return "any number or word"
	case p.Open:
		return strings.Join(append([]string{"any number", none}, p.Choices...), ", ")
	case p.Type == Bool:
		return "true or false"
	case p.Type == Choice:
		return strings.Join(p.Choices, ", ")
	}
	text := FormatValue(p.Min) + " to " + FormatValue(p.Max)
	if word, ok := p.Default.(string); ok {
		text += ", or " + word
	}
	return text
}

// none is the word for Python's None.
const none = "None"

func (p Param) takesAnyWord() bool {
	_, word := p.Default.(string)
	return p.Open && word && len(p.Choices) == 0
}

// word returns the choice that text spells, in its declared case. A number also
// takes the word that is its default, such as Auto.
func (p Param) word(text string) (string, bool) {
	words := slices.Clone(p.Choices)
	if usual, ok := p.Default.(string); ok && (p.Open || p.Type == Int || p.Type == Float) {
		words = append(words, usual)
	}
	if p.Open {
		words = append(words, none)
	}
	if slices.Contains(words, text) {
		return text, true
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
		return words[i], true
	}
	return "", false
}

func (p Param) parseOpen(text string) (any, error) {
	number, err := strconv.ParseFloat(text, 64)
	switch lower := strings.ToLower(text); {
	case err == nil && !math.IsNaN(number) && !math.IsInf(number, 0):
		return number, nil
	case !p.takesAnyWord():
		return nil, fmt.Errorf("%s takes %s; not %q", p.Name, p.Range(), text)
	case lower == "true" || lower == "false":
		return lower == "true", nil
	}
	return text, nil
}

// Parse checks a value, given as text or as a Go number, bool or string, and
// returns it in the form that its type calls for.
func (p Param) Parse(value any) (any, error) {
	written := strings.TrimSpace(fmt.Sprint(value))
	if word, ok := p.word(written); ok {
		return word, nil
	}
	text := strings.ToLower(written)
	switch {
	case p.Open && value == nil: // no value at all, rather than the word "<nil>"
		return nil, fmt.Errorf("%s has no value", p.Name)
	case p.Open:
		return p.parseOpen(written)
	case p.Type == Choice:
		return nil, suggest.Unknown("value of "+p.Name, text, p.Choices)
	case p.Type == Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%s must be true or false, not %q", p.Name, text)
		}
		return on, nil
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
	if i := slices.IndexFunc(declared, func(p Param) bool { return p.Name == name }); i >= 0 {
		return declared[i], nil // a Python class may have both k and K
	}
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
