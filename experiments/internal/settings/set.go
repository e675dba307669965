// Package settings reads what a user writes to set up a run: the values of --set,
// and spec files.
package settings

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/internal/suggest"
)

// Owner is a method, a protocol or a post-processing step, with its settings.
type Owner struct {
	Name     string // what --set writes before the dot
	Title    string // what messages call it
	Declared []algos.Param
	Values   algos.Params // Apply writes here
	// Family is set for a method, whose settings need no prefix. A name means the
	// same to all the variants in one family.
	Family string
	// Qualified says that the names in Declared and Values start with Name and a dot.
	Qualified bool
}

// Set gives one setting a value.
func (o Owner) Set(name string, value any) error {
	p, err := o.find(name)
	if err == nil {
		o.Values[p.Name], err = p.Parse(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o.Title, err)
	}
	return nil
}

func (o Owner) find(name string) (algos.Param, error) {
	if o.Qualified {
		name = o.Name + "." + name
	}
	return algos.FindParam(o.Declared, name)
}

// Apply carries out settings of the forms name=value and owner.name=value. One
// that names its owner wins over a bare one, in either order. Resolve turns what
// was typed before the dot into an owner's name.
func Apply(settings []string, owners []Owner, resolve func(typed string) (string, error)) error {
	for _, named := range []bool{false, true} {
		for _, setting := range settings {
			name, value, ok := strings.Cut(setting, "=")
			var err error
			switch {
			case !ok:
				err = fmt.Errorf("--set %s: write it as name=value", setting)
			case named && strings.Contains(name, "."):
				err = applyNamed(name, value, owners, resolve)
			case !named && !strings.Contains(name, "."):
				err = applyBare(name, value, owners)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func applyNamed(name, value string, owners []Owner, resolve func(string) (string, error)) error {
	dot := strings.LastIndex(name, ".")
	owner, err := resolve(name[:dot])
	if err != nil {
		return fmt.Errorf("--set %s=%s: %w", name, value, err)
	}
	for _, o := range owners {
		if o.Name == owner && err == nil {
			err = o.Set(name[dot+1:], value)
		}
	}
	return err
}

func applyBare(name, value string, owners []Owner) error {
	var first Owner
	var meaning algos.Param
	for _, o := range owners {
		p, err := o.find(name)
		if err != nil || o.Family == "" {
			continue
		}
		if first.Name == "" {
			first, meaning = o, p
		}
		if o.Family != first.Family && (!p.Common || !meaning.Common) {
			return fmt.Errorf("%s means different things to %s and %s: name the method, as in --set %s.%s=%s",
				name, first.Name, o.Name, first.Name, meaning.Name, value)
		}
		if err := o.Set(name, value); err != nil {
			return err
		}
	}
	if first.Name == "" {
		return unknown(name, owners)
	}
	return nil
}

// unknown explains a bare name that no method has.
func unknown(name string, owners []Owner) error {
	var known, methods []string
	for _, o := range owners {
		if _, err := o.find(name); err == nil {
			return fmt.Errorf("%s is an option of %s: write --set %s.%s=…", name, o.Title, o.Name, name)
		}
		if o.Family == "" {
			continue
		}
		methods = slices.Compact(append(methods, o.Name))
		for _, p := range o.Declared {
			if !slices.Contains(known, p.Name) {
				known = append(known, p.Name)
			}
		}
	}
	if len(methods) == 1 {
		return suggest.Unknown(methods[0]+" parameter", name, known)
	}
	return suggest.Unknown("parameter", name, known)
}
