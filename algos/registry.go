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
	GroupDHPE       = "DHPE"
	GroupTPRL       = "TPRL"
	GroupHashing    = "Hashing"
	GroupCrossModal = "Cross-modal hashing"
	GroupReID       = "Re-identification"
	GroupYardstick  = "Exact search"
)

var groupOrder = []string{GroupDHPE, GroupHashing, GroupCrossModal, GroupTPRL, GroupReID, GroupYardstick}

var registry struct {
	sync.RWMutex
	methods []Method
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

// Lookup returns the method of that name or alias, in any case.
func Lookup(name string) (Method, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	registry.RLock()
	defer registry.RUnlock()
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
	var variants []Method
	for _, other := range Methods() {
		switch full {
		case other.Name:
			variants = slices.Insert(variants, 0, other)
		case other.VariantOf:
			variants = append(variants, other)
		}
	}
	return variants
}
