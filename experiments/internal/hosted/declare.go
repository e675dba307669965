// Package hosted presents a method that runs in another process as an algos.Method.
package hosted

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/internal/outside"
	"ranklab/internal/safetext"
	"ranklab/internal/suggest"
)

// none is how the lab writes Python's None, which is JSON's null.
const none = "None"

var (
	paramName   = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	variantName = regexp.MustCompile(`^[^@/\\",]+$`)
)

// Declare returns a version's method, and after it its variants. They cannot train.
func Declare(v *outside.Version) ([]algos.Method, error) {
	name := v.Name.String()
	full := algos.Method{
		Name: name, Title: safetext.Line(cmp.Or(v.Title, outside.Short(name))), Summary: safetext.Line(v.Summary),
		Task: algos.AnyTask, Group: algos.GroupOutside, Revision: 1,
		Needs: algos.Needs{Tags: slices.Contains(v.Needs, "tags"), Cameras: slices.Contains(v.Needs, "cameras"), Labels: slices.Contains(v.Needs, "labels")},
	}
	for _, need := range v.Needs {
		if known := []string{"labels", "tags", "cameras"}; !slices.Contains(known, need) {
			return nil, suggest.Unknown("need", need, known)
		}
	}
	for _, given := range v.Params {
		p, err := declare(given)
		if err != nil {
			return nil, fmt.Errorf("the parameter %q: %w", given.Name, err)
		}
		switch full.Params = append(full.Params, p); {
		case p.Name == algos.Bits().Name: // longer codes always win
		case given.Min != nil && given.Max != nil:
			full.Tune = append(full.Tune, algos.Tunable{Param: p.Name, Min: *given.Min, Max: *given.Max})
		case given.Tune && (p.Type == algos.Bool || len(p.Choices) > 1 && p.Type == algos.Choice):
			full.Tune = append(full.Tune, algos.Tunable{Param: p.Name})
		}
	}
	family := []algos.Method{full}
	for _, variant := range v.Variants {
		if !variantName.MatchString(variant.Name) || strings.TrimSpace(variant.Name) != variant.Name {
			return nil, fmt.Errorf(`rename the variant %q: it must hold none of @ / \ " and commas`, variant.Name)
		}
		family = append(family, declareVariant(full, v.Name, variant))
	}
	return family, nil
}

// declareVariant leaves out the parameters that the variant fixes, so that no
// setting of the full method can undo it.
func declareVariant(full algos.Method, name outside.Name, variant outside.Variant) algos.Method {
	m := full
	m.Name, m.VariantOf, m.Title = name.WithVariant(variant.Name).String(), full.Name, full.Title+", "+safetext.Line(variant.Name)
	m.Params = nil
	var settings []string
	for _, p := range full.Params {
		if value, fixed := variant.Params[p.Name]; fixed {
			settings = append(settings, p.Name+" = "+algos.FormatValue(inLab(value)))
		} else {
			m.Params = append(m.Params, p)
		}
	}
	m.Summary = safetext.Line("With " + cmp.Or(strings.Join(settings, ", "), "its own settings") + ".")
	m.Tune = slices.DeleteFunc(slices.Clone(m.Tune), func(t algos.Tunable) bool { _, fixed := variant.Params[t.Param]; return fixed })
	return m
}

func inLab(value any) any {
	if value == nil {
		return none
	}
	return value
}

func declare(given outside.Param) (algos.Param, error) {
	p := algos.Param{Name: given.Name, Type: algos.ParamType(given.Type), Default: inLab(given.Default), Log: given.Log, Open: given.Open,
		Help: safetext.Line(given.Help), Common: given.Name == algos.Bits().Name || given.Name == algos.Iterations(0).Name}
	for _, choice := range given.Choices {
		p.Choices = append(p.Choices, algos.FormatValue(inLab(choice)))
	}
	types := []string{string(algos.Int), string(algos.Float), string(algos.Bool), string(algos.Choice)}
	switch {
	case !paramName.MatchString(p.Name):
		return p, fmt.Errorf("a name has only letters, digits and _")
	case !slices.Contains(types, given.Type):
		return p, suggest.Unknown("type", given.Type, types)
	case p.Type == algos.Choice && !p.Open:
		p.Default = algos.FormatValue(p.Default)
		if !slices.Contains(p.Choices, p.Default.(string)) {
			p.Choices = append(p.Choices, p.Default.(string))
		}
	case p.Type == algos.Choice, p.Type == algos.Bool:
	case given.Min == nil && given.Max == nil:
		p.Open = true
		guessRange(&p)
	case given.Min == nil || given.Max == nil || *given.Min >= *given.Max || p.Log && *given.Min < 0:
		return p, fmt.Errorf("its range must run from a lower number to a higher, and on a log scale start at 0 or above")
	default:
		p.Min, p.Max = *given.Min, *given.Max
		if usual, isNumber := p.Default.(float64); isNumber {
			p.Min, p.Max = min(p.Min, usual), max(p.Max, usual)
		}
	}
	_, err := p.Parse(p.Default)
	return p, err
}

// guessRange gives sliders and searches something to go by, about the default.
func guessRange(p *algos.Param) {
	usual, isNumber := p.Default.(float64)
	switch {
	case usual < 0:
		p.Min, p.Max = 10*usual, -10*usual
	case p.Type == algos.Float:
		p.Min, p.Max, p.Log = 0, cmp.Or(1000*usual, 100), true
	case isNumber:
		p.Min, p.Max, p.Log = math.Min(usual, 1), max(32*usual, 100), true
	default:
		p.Min, p.Max, p.Log = 1, 256, true
	}
}

// arguments returns the parameters as the method's process takes them.
func arguments(v *outside.Version, variant string, params algos.Params) map[string]any {
	values := map[string]any{}
	for _, p := range v.Params {
		value, given := params[p.Name]
		if !given {
			continue
		}
		// The lab holds a choice as text, whatever it was.
		written := func(choice any) bool { return value == algos.FormatValue(inLab(choice)) }
		choices := slices.Concat(p.Choices, []any{p.Default, nil})
		if i := slices.IndexFunc(choices, written); i >= 0 {
			value = choices[i]
		}
		values[p.Name] = value
	}
	for _, other := range v.Variants {
		for name, value := range other.Params {
			if other.Name == variant {
				values[name] = value
			}
		}
	}
	return values
}
