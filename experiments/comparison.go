package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// AllMethods stands for every method of the protocol that the data can feed.
const AllMethods = "all"

// optionPrefix marks a setting as the protocol's, as in protocol.database=encoded.
const optionPrefix = "protocol"

// Comparison asks for several methods on the same splits.
type Comparison struct {
	// Base gives what they share. Its Params apply to its Method and to that
	// method's variants.
	Base    Spec
	Methods []string
	// Bits lists code lengths. A method that has one runs at each.
	Bits []int
	// Set holds settings as --set takes them: name=value, method.name=value or
	// protocol.name=value. A bare name applies to every method that has it, and
	// is refused where it means different things to them.
	Set []string
}

// Expand returns a comparison's runs, method by method. It refuses a method that
// the data cannot feed, but leaves the limits of each setting to Run.
func (r *Runner) Expand(ctx context.Context, c Comparison) ([]Spec, error) {
	if err := c.Base.checkRequest(); err != nil {
		return nil, err
	}
	methods, all, err := lookupMethods(c.Methods)
	if err != nil {
		return nil, err
	}
	d, err := r.Open(ctx, c.Base.Data)
	if err != nil {
		return nil, err
	}
	base := c.Base.Clone()
	if base.Protocol == "" {
		if base.Protocol, err = commonProtocol(d, methods); err != nil {
			return nil, err
		}
	}
	for _, m := range methods {
		if err := Feeds(d, m, base.Protocol); err != nil {
			return nil, err
		}
	}
	if all {
		methods = appendSuited(methods, d, base.Protocol)
	}
	specs, err := configure(base, methods, c.Set)
	if err != nil {
		return nil, usage.Mark(err)
	}
	return atEachLength(specs, methods, c.Bits)
}

func hasMethod(methods []algos.Method, name string) bool {
	return slices.ContainsFunc(methods, func(m algos.Method) bool { return m.Name == name })
}

func lookupMethods(names []string) (methods []algos.Method, all bool, err error) {
	for _, name := range names {
		if strings.EqualFold(strings.TrimSpace(name), AllMethods) {
			all = true
			continue
		}
		m, err := lookupMethod(name)
		if err != nil {
			return nil, false, err
		}
		if !hasMethod(methods, m.Name) {
			methods = append(methods, m)
		}
	}
	if len(methods) == 0 && !all {
		_, err = lookupMethod("")
	}
	return methods, all, err
}

func lookupMethod(name string) (algos.Method, error) {
	if name == "" {
		return algos.Method{}, usage.Errorf("no method: name one, such as dhpe or tprl (`ranklab methods` lists them)")
	}
	return algos.Lookup(name)
}

// commonProtocol returns the default protocol of the methods that have one.
func commonProtocol(d *data.Dataset, methods []algos.Method) (string, error) {
	lead := algos.Method{Task: algos.AnyTask}
	for _, m := range methods {
		switch {
		case lead.Task == algos.AnyTask:
			lead = m
		case m.Task != algos.AnyTask && m.Task != lead.Task:
			return "", usage.Errorf("%s and %s are scored under different protocols, and a table never mixes them: "+
				"compare them apart, or give --protocol %s", lead.Name, m.Name, protocol.Default(d, algos.ReID))
		}
	}
	return DefaultProtocol(d, lead), nil
}

func appendSuited(methods []algos.Method, d *data.Dataset, protocolName string) []algos.Method {
	for _, m := range algos.Methods() {
		foreign := m.Task == algos.Hashing && protocolName != protocol.Landmark
		if !foreign && !hasMethod(methods, m.Name) && Feeds(d, m, protocolName) == nil {
			methods = append(methods, m)
		}
	}
	return methods
}

func family(m algos.Method) string {
	if m.VariantOf != "" {
		return m.VariantOf
	}
	return m.Name
}

// configure returns a spec per method, with the settings applied.
func configure(base Spec, methods []algos.Method, settings []string) ([]Spec, error) {
	options, err := algos.Complete(protocol.Options(base.Protocol), base.Options)
	if err != nil {
		return nil, fmt.Errorf("the %s protocol: %w", base.Protocol, err)
	}
	baseMethod, _ := algos.Lookup(base.Method) // the base need not name one
	if base.Params, err = algos.Complete(baseMethod.Params, base.Params); err != nil {
		return nil, fmt.Errorf("%s: %w", base.Method, err)
	}
	specs := make([]Spec, len(methods))
	for i, m := range methods {
		specs[i] = base.WithMethod(m.Name)
		specs[i].Options = options
	}
	// A setting that names its method wins over a bare one, in either order.
	for _, named := range []bool{false, true} {
		for _, setting := range settings {
			if name, _, _ := strings.Cut(setting, "="); strings.Contains(name, ".") == named {
				if err := apply(setting, specs, methods); err != nil {
					return nil, err
				}
			}
		}
	}
	return specs, nil
}

func apply(setting string, specs []Spec, methods []algos.Method) error {
	name, value, ok := strings.Cut(setting, "=")
	if !ok {
		return fmt.Errorf("--set %s: write it as name=value", setting)
	}
	owner, bare, named := strings.Cut(name, ".")
	if !named {
		return applyBare(name, value, specs, methods)
	}
	if strings.EqualFold(owner, optionPrefix) { // the specs share their options
		return assign("the "+specs[0].Protocol+" protocol", protocol.Options(specs[0].Protocol), specs[0].Options, bare, value)
	}
	m, err := algos.Lookup(owner)
	if err != nil {
		return fmt.Errorf("--set %s: %w", setting, err)
	}
	for _, spec := range specs {
		if spec.Method == m.Name {
			return assign(m.Name, m.Params, spec.Params, bare, value)
		}
	}
	return fmt.Errorf("--set %s: %s is not among the methods being run", setting, m.Name)
}

func assign(owner string, declared []algos.Param, values algos.Params, name string, value any) error {
	p, err := algos.FindParam(declared, name)
	if err == nil {
		values[p.Name], err = p.Parse(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", owner, err)
	}
	return nil
}

func applyBare(name, value string, specs []Spec, methods []algos.Method) error {
	var first algos.Method
	var meaning algos.Param
	for i, m := range methods {
		p, err := algos.FindParam(m.Params, name)
		if err != nil {
			continue
		}
		if first.Name == "" {
			first, meaning = m, p
		}
		if family(m) != family(first) && (!p.Common || !meaning.Common) {
			return fmt.Errorf("%s means different things to %s and %s: name the method, as in --set %s.%s=%s",
				name, first.Name, m.Name, first.Name, meaning.Name, value)
		}
		if err := assign(m.Name, m.Params, specs[i].Params, name, value); err != nil {
			return err
		}
	}
	if first.Name == "" {
		return unknownSetting(name, specs[0].Protocol, methods)
	}
	return nil
}

func unknownSetting(name, protocolName string, methods []algos.Method) error {
	if p, err := algos.FindParam(protocol.Options(protocolName), name); err == nil {
		return fmt.Errorf("%s is an option of the protocol: write --set %s.%s=…", name, optionPrefix, p.Name)
	}
	var known []string
	for _, m := range methods {
		for _, p := range m.Params {
			if !slices.Contains(known, p.Name) {
				known = append(known, p.Name)
			}
		}
	}
	if len(methods) == 1 {
		return suggest.Unknown(methods[0].Name+" parameter", name, known)
	}
	return suggest.Unknown("parameter", name, known)
}

func atEachLength(specs []Spec, methods []algos.Method, lengths []int) (runs []Spec, err error) {
	unused := len(lengths) > 0
	for i, spec := range specs {
		if _, err := algos.FindParam(methods[i].Params, "bits"); err != nil || len(lengths) == 0 {
			runs = append(runs, spec.Clone())
			continue
		}
		unused = false
		for k, bits := range lengths {
			if slices.Contains(lengths[:k], bits) {
				continue
			}
			run := spec.Clone()
			if err := assign(spec.Method, methods[i].Params, run.Params, "bits", bits); err != nil {
				return nil, usage.Mark(err)
			}
			runs = append(runs, run)
		}
	}
	if unused {
		return nil, usage.Errorf("--bits is for hashing methods, and none of these has a code length")
	}
	return runs, nil
}
