package algos

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"ranklab/internal/suggest"
)

// The groups that the built-in methods are listed under, in order.
const (
	GroupDHPE         = "DHPE"
	GroupTPRL         = "TPRL"
	GroupHashing      = "Hashing"
	GroupCrossModal   = "Cross-modal hashing"
	GroupSupervised   = "Supervised hashing"
	GroupQuantisation = "Product quantisation"
	GroupReID         = "Re-identification"
	GroupYardstick    = "Exact search"
)

// GroupOutside is the group of methods that run in a process of their own.
const GroupOutside = "Your own"

var groupOrder = []string{GroupDHPE, GroupHashing, GroupCrossModal, GroupSupervised, GroupQuantisation, GroupTPRL, GroupReID, GroupYardstick}

var registry struct {
	sync.RWMutex
	methods []Method
	outside []Method // declared, not registered
}

// Register makes methods available by name. It panics if a name is taken or a
// declaration is invalid, so call it from an init function.
func Register(methods ...Method) {
	for _, m := range methods {
		if _, err := Lookup(m.Name); err == nil {
			panic(fmt.Sprintf("algos: %s is registered twice", m.Name))
		}
		if _, err := Complete(m.Params, nil); err != nil {
			panic(fmt.Sprintf("algos: %s: %v", m.Name, err))
		}
		for _, tunable := range m.Tune {
			if _, err := FindParam(m.Params, tunable.Param); err != nil {
				panic(fmt.Sprintf("algos: %s: Tune: %v", m.Name, err))
			}
		}
		registry.Lock()
		registry.methods = append(registry.methods, m)
		slices.SortStableFunc(registry.methods, func(a, b Method) int { return groupPlace(a) - groupPlace(b) })
		registry.Unlock()
	}
}

// Declare lets Lookup and Variants know an outside method and its variants, the
// full method first, in place of an earlier version. Methods does not list them.
// experiments.Runner.Resolve calls it, with declarations that cannot train.
func Declare(family ...Method) {
	registry.Lock()
	defer registry.Unlock()
	registry.outside = append(slices.DeleteFunc(registry.outside, func(m Method) bool {
		return len(family) > 0 && (m.Name == family[0].Name || m.VariantOf == family[0].Name)
	}), family...)
}

// Methods returns every registered method, by group and then as registered.
func Methods() []Method {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.methods)
}

func groupPlace(m Method) int {
	if i := slices.Index(groupOrder, m.Group); i >= 0 {
		return i
	}
	return len(groupOrder)
}

// Lookup returns the method of that name or alias, in any case. It never starts
// an outside method, and knows one only by the exact name that was declared.
func Lookup(name string) (Method, error) {
	registry.RLock()
	defer registry.RUnlock()
	if i := slices.IndexFunc(registry.outside, func(m Method) bool { return m.Name == name }); i >= 0 {
		return registry.outside[i], nil
	}
	name = strings.ToLower(strings.TrimSpace(name))
	for i := range registry.methods {
		if m := &registry.methods[i]; m.Name == name || slices.Contains(m.Aliases, name) {
			return *m, nil
		}
	}
	var names []string
	for _, m := range registry.methods {
		names = append(names, m.Name)
	}
	return Method{}, suggest.Unknown("method", name, names)
}

// Variants returns the ablation that a method belongs to, the full method first.
func Variants(m Method) []Method {
	full := m.Name
	if m.VariantOf != "" {
		full = m.VariantOf
	}
	registry.RLock()
	defer registry.RUnlock()
	var variants []Method
	for _, other := range slices.Concat(registry.methods, registry.outside) {
		switch full {
		case other.Name:
			variants = slices.Insert(variants, 0, other)
		case other.VariantOf:
			variants = append(variants, other)
		}
	}
	return variants
}
