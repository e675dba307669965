package algos

import (
	"fmt"
	"maps"
	"slices"
)

// Params holds parameter values by name. Its getters expect the result of
// Complete, and give the zero value for a name that is absent or Auto.
type Params map[string]any

// Complete checks the given values against their declarations, and returns them
// under their declared names, with defaults for the rest.
func Complete(declared []Param, given Params) (Params, error) {
	complete := make(Params, len(declared))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		p, err := FindParam(declared, name)
		if err != nil {
			return nil, err
		}
		if _, twice := complete[p.Name]; twice {
			return nil, fmt.Errorf("%s is given twice", p.Name)
		}
		if complete[p.Name], err = p.Parse(given[name]); err != nil {
			return nil, err
		}
	}
	for _, p := range declared {
		if _, set := complete[p.Name]; set {
			continue
		}
		value, err := p.Parse(p.Default)
		if err != nil {
			return nil, fmt.Errorf("bad default: %w", err)
		}
		complete[p.Name] = value
	}
	return complete, nil
}

// Float returns a number.
func (p Params) Float(name string) float64 {
	value, _ := p[name].(float64)
	return value
}

// Int returns a whole number.
func (p Params) Int(name string) int { return int(p.Float(name)) }

// Bool returns a switch.
func (p Params) Bool(name string) bool {
	value, _ := p[name].(bool)
	return value
}

// Choice returns the name of a choice.
func (p Params) Choice(name string) string {
	value, _ := p[name].(string)
	return value
}

// IsAuto reports whether a number is left to the method.
func (p Params) IsAuto(name string) bool { return p[name] == Auto }

// Resolve returns a number, or auto if it is left to the method, in which case
// the observer is told.
func (p Params) Resolve(name string, auto float64, observer Observer) float64 {
	if !p.IsAuto(name) {
		return p.Float(name)
	}
	observer.Resolved(name, auto)
	return auto
}
