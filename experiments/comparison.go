package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/internal/settings"
	"ranklab/internal/outside"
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
	// Data lists data sets in place of the base's. Each gets its own default protocol and
	// splits. If only some have pictures, the base's Features are for those.
	Data []string
	// Bits lists code lengths. A method that has one runs at each.
	Bits []int
	// Post lists post-processing to compare, such as "none" and "whiten+aqe", in
	// place of the base's. Every method runs with each.
	Post []string
	// Set holds settings as --set takes them: name=value, or OWNER.name=value where
	// the owner is a method, a step or "protocol". A bare name applies to every
	// method that has it, and is refused where it means different things to them.
	Set []string
	// AutoSplits takes as many splits as the table's tests need to be able to reach a
	// verdict, unless the base has more.
	AutoSplits bool
}

// Expand returns a comparison's runs, by data set and then by method. It refuses a method
// that the data cannot feed, but leaves the limits of each setting to Run.
func (r *Runner) Expand(ctx context.Context, c Comparison) (specs []Spec, err error) {
	if len(c.Data) == 1 {
		c.Base.Data = c.Data[0]
	}
	if len(c.Data) <= 1 {
		return r.expand(ctx, c)
	}
	sets, err := r.openDistinct(ctx, c)
	if err != nil {
		return nil, err
	}
	somePictures := slices.ContainsFunc(sets, func(d *data.Dataset) bool { return d.Pictures != nil })
	for i, d := range sets {
		one := c
		if one.Base.Data = c.Data[i]; somePictures && d.Pictures == nil {
			one.Base.Features = ""
		}
		own, err := r.expand(ctx, one)
		if err != nil {
			return nil, fmt.Errorf("on %s: %w", d.Name, err)
		}
		specs = append(specs, own...)
	}
	return specs, nil
}

// openDistinct opens a comparison's data sets, and refuses one that is there twice.
func (r *Runner) openDistinct(ctx context.Context, c Comparison) (sets []*data.Dataset, err error) {
	for _, c.Base.Data = range c.Data {
		if err := c.Base.checkRequest(); err != nil {
			return nil, err
		}
		d, err := r.OpenData(ctx, c.Base)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(sets, func(other *data.Dataset) bool { return other.Fingerprint == d.Fingerprint }); at >= 0 {
			return nil, usage.Errorf("%s and %s hold the same data: give it once", c.Data[at], c.Base.Data)
		}
		sets = append(sets, d)
	}
	return sets, nil
}

func (r *Runner) expand(ctx context.Context, c Comparison) ([]Spec, error) {
	if err := c.Base.checkRequest(); err != nil {
		return nil, err
	}
	methods, all, err := r.resolveAll(ctx, c.Methods)
	if err != nil {
		return nil, err
	}
	d, err := r.OpenData(ctx, c.Base)
	if err != nil {
		return nil, err
	}
	base := c.Base.Clone()
	if base.Protocol == "" {
		if base.Protocol, err = commonProtocol(d, methods); err != nil {
			return nil, err
		}
	}
	scored := d
	if base.TrainData != "" { // it is that set which must feed the methods
		if d, err = r.Open(ctx, base.TrainData); err != nil {
			return nil, err
		}
	}
	for _, m := range methods {
		if err := Feeds(d, m, base.Protocol); err != nil {
			return nil, err
		}
	}
	named := methods
	if all {
		methods = appendSuited(methods, d, base.Protocol)
	}
	specs, err := configure(base, methods, c.Post, c.Set)
	if err != nil {
		return nil, usage.Mark(err)
	}
	specs = slices.DeleteFunc(specs, func(s Spec) bool {
		m, _ := algos.Lookup(s.Method)
		return !hasMethod(named, m.Name) && s.Admits(m) != nil
	})
	if len(specs) == 0 {
		return nil, usage.Errorf("no method that %s can feed suits these steps and options", d.Name)
	}
	if c.AutoSplits {
		splits := max(base.Splits, enoughSplits(scored, specs))
		for i := range specs {
			specs[i].Splits = splits
		}
	}
	return atEachLength(specs, c.Bits)
}

func hasMethod(methods []algos.Method, name string) bool {
	return slices.ContainsFunc(methods, func(m algos.Method) bool { return m.Name == name })
}

func (r *Runner) resolveAll(ctx context.Context, names []string) (methods []algos.Method, all bool, err error) {
	for _, name := range names {
		if strings.EqualFold(strings.TrimSpace(name), AllMethods) {
			all = true
			continue
		}
		m, _, err := r.Resolve(ctx, name)
		if err != nil {
			return nil, false, err
		}
		if !hasMethod(methods, m.Name) {
			methods = append(methods, m)
		}
	}
	if len(methods) == 0 && !all {
		_, _, err = r.Resolve(ctx, "")
	}
	return methods, all, err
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
		if Suits(protocolName, m.Task) && !hasMethod(methods, m.Name) && Feeds(d, m, protocolName) == nil {
			methods = append(methods, m)
		}
	}
	return methods
}

func family(m algos.Method) string { return cmp.Or(m.VariantOf, m.Name) }

// configure returns a spec per method and chain of steps, with the settings applied.
func configure(base Spec, methods []algos.Method, chains, set []string) (specs []Spec, err error) {
	base.Method = outside.Absolute(base.Method, "")
	baseMethod, unknown := algos.Lookup(base.Method)                // the base need not name one
	if base.Code = nil; unknown != nil && outside.Is(base.Method) { // it is not among the methods, so it was not started
		base.Params = nil
	}
	if base.Params, err = algos.Complete(baseMethod.Params, base.Params); err != nil {
		return nil, fmt.Errorf("%s: %w", base.Method, err)
	}
	var owners []settings.Owner
	for _, m := range methods {
		spec := base.WithMethod(m.Name)
		if spec.Options, err = algos.Complete(spec.DeclaredOptions(), spec.Options); err != nil {
			return nil, fmt.Errorf("the %s protocol: %w", base.Protocol, err)
		}
		if len(chains) == 0 {
			specs, owners = append(specs, spec), append(owners, spec.owners(m)...)
		}
		for _, chain := range chains {
			with, err := spec.WithPost(chain)
			if err != nil {
				return nil, err
			}
			specs, owners = append(specs, with), append(owners, with.owners(m)...)
		}
	}
	return specs, settings.Apply(set, owners, func(typed string) (string, error) {
		if name := strings.ToLower(typed); slices.ContainsFunc(owners, func(o settings.Owner) bool { return o.Name == name }) {
			return name, nil
		} else if slices.Contains(post.Names(post.Entries), name) {
			return "", fmt.Errorf("%s is not among the steps: add --post %[1]s", name)
		}
		if name, err := outsideOwner(typed, methods); name != "" || err != nil {
			return name, err
		}
		m, err := algos.Lookup(typed)
		if err == nil && !hasMethod(methods, m.Name) {
			err = fmt.Errorf("%s is not among the methods being run", m.Name)
		}
		return m.Name, err
	})
}

// outsideOwner returns the outside method that --set means by a name, or "".
func outsideOwner(typed string, methods []algos.Method) (name string, err error) {
	for _, m := range methods {
		switch {
		case !outside.Answers(m.Name, typed):
		case m.Name == outside.Absolute(typed, ""):
			return m.Name, nil
		case name != "":
			err = fmt.Errorf("%s could be %s or %s: write the whole name", typed, name, m.Name)
		default:
			name = m.Name
		}
	}
	return name, err
}

// owners lists what has settings in a spec: its method, its protocol and its steps.
func (s Spec) owners(m algos.Method) []settings.Owner {
	owners := []settings.Owner{
		{Name: m.Name, Title: outside.Short(m.Name), Declared: m.Params, Values: s.Params, Family: family(m)},
		{Name: optionPrefix, Title: "the " + s.Protocol + " protocol", Declared: ProtocolOptions(s.Protocol), Values: s.Options},
	}
	steps, _ := post.Parse(s.Post)
	for _, e := range steps {
		owners = append(owners, settings.Owner{Name: e.Name, Title: "the step " + e.Name, Declared: post.Params(e), Values: s.PostParams, Qualified: true})
	}
	return owners
}

func atEachLength(specs []Spec, lengths []int) (runs []Spec, err error) {
	unused := len(lengths) > 0
	for _, spec := range specs {
		m, _ := algos.Lookup(spec.Method)
		if !declares(m.Params, "bits") || len(lengths) == 0 {
			runs = append(runs, spec.Clone())
			continue
		}
		unused = false
		for k, bits := range lengths {
			if slices.Contains(lengths[:k], bits) {
				continue
			}
			run := spec.Clone()
			if err := run.owners(m)[0].Set("bits", bits); err != nil {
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
