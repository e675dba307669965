package pickle

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/nlpodyssey/gopickle/types"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/nested"
)

var (
	errMalformed = fmt.Errorf("an array in it is not as NumPy or PyTorch writes one: %w", array.ErrTruncated)
	errRepeats   = errors.New("it refers to its own parts so often that it unfolds past the limit: save the arrays by themselves")
)

// interpreter turns what the library loaded into the values of package nested. A
// pickle can refer to one list many times, or to a list from within itself; the
// budget ends the first, and the limit on depth the second.
type interpreter struct {
	budget int64 // values that may yet be made
	depth  int
	// leaves holds the arrays made so far, which may be large and shared.
	leaves   map[*call]*array.Variable
	storages map[*call]*storage
}

func interpret(root any, size int64) (value any, err error) {
	defer array.Recover(&err)
	in := &interpreter{budget: 1<<18 + 4*size, leaves: map[*call]*array.Variable{}, storages: map[*call]*storage{}}
	return in.value(root)
}

func (in *interpreter) value(loaded any) (any, error) {
	if in.budget--; in.budget < 0 {
		return nil, errRepeats
	}
	switch loaded := loaded.(type) {
	case nil, bool, float64, string:
		return loaded, nil
	case int:
		return int64(loaded), nil
	case *big.Int:
		return loaded.String(), nil
	case []byte, *types.ByteArray:
		raw := bytesOf(loaded)
		in.budget -= int64(len(raw) / 16) // each use makes a copy
		return string(raw), nil
	}
	if in.depth++; in.depth > array.MaxNesting+1 {
		return nil, fmt.Errorf("it holds itself, or %w", array.ErrNesting)
	}
	defer func() { in.depth-- }()
	switch loaded := loaded.(type) {
	case *types.List, *types.Tuple:
		return in.list(itemsOf(loaded))
	case *types.Set:
		return members(in, *loaded)
	case *types.FrozenSet:
		return members(in, *loaded)
	case *types.Dict:
		return in.dict(entriesOf(loaded))
	case *call:
		return in.result(loaded)
	case class:
		return loaded.unreadable(), nil
	}
	return class(fmt.Sprintf("%T", loaded)).unreadable(), nil
}

func (in *interpreter) result(c *call) (any, error) {
	if leaf := in.leaves[c]; leaf != nil {
		return leaf, nil
	}
	build := c.class.builder()
	if build == nil {
		return c.class.unreadable(), nil
	}
	value, err := build(in, c)
	if leaf, ok := value.(*array.Variable); ok {
		in.leaves[c] = leaf
	}
	if text, ok := value.(string); ok {
		in.budget -= int64(len(text) / 16)
	}
	return value, err
}

func (in *interpreter) list(loaded []any) (items []any, err error) {
	items = make([]any, len(loaded))
	for i := 0; i < len(loaded) && err == nil; i++ {
		items[i], err = in.value(loaded[i])
	}
	return items, err
}

// members returns a set as a list, sorted so that each reading gives the same.
func members[V any](in *interpreter, set map[any]V) (any, error) {
	items, err := in.list(slices.Collect(maps.Keys(set)))
	slices.SortFunc(items, func(a, b any) int { return strings.Compare(nested.Spell(a), nested.Spell(b)) })
	return items, err
}

func (in *interpreter) dict(keys, values []any) (d nested.Dict, err error) {
	if keys, err = in.list(keys); err != nil {
		return d, err
	}
	for i, key := range keys {
		name := nested.Spell(key)
		if name == "" && key != "" {
			name = fmt.Sprint("entry ", i+1)
		}
		d.Keys = append(d.Keys, name)
	}
	d.Values, err = in.list(values)
	return d, err
}

// mapping builds a dictionary of any of the usual classes. Python 2 passed its
// entries as an argument.
func (in *interpreter) mapping(c *call) (any, error) {
	keys, values := slices.Clone(c.keys), slices.Clone(c.values)
	for _, entry := range itemsOf(c.argument(0)) {
		if pair := itemsOf(entry); len(pair) == 2 {
			keys, values = append(keys, pair[0]), append(values, pair[1])
		}
	}
	return in.dict(keys, values)
}

func (in *interpreter) firstArgument(c *call) (any, error) { return in.value(c.argument(0)) }

// reconstructed builds an instance as protocols 0 and 1 spell it.
func (in *interpreter) reconstructed(c *call) (any, error) {
	instance := &call{state: c.state, keys: c.keys, values: c.values}
	if instance.class, _ = c.argument(0).(class); instance.class == "" || instance.class == c.class {
		return nil, errMalformed
	}
	if content, ok := c.argument(2).(*types.Dict); ok {
		instance.keys, instance.values = entriesOf(content)
	}
	return in.result(instance)
}

func (c *call) argument(i int) any {
	if i < len(c.args) {
		return c.args[i]
	}
	return nil
}

func itemsOf(loaded any) []any {
	switch loaded := loaded.(type) {
	case *types.List:
		return *loaded
	case *types.Tuple:
		return *loaded
	}
	return nil
}

func entriesOf(d *types.Dict) (keys, values []any) {
	for _, entry := range *d {
		keys, values = append(keys, entry.Key), append(values, entry.Value)
	}
	return keys, values
}

// wholeNumbers returns a tuple of integers.
func wholeNumbers(loaded any) (numbers []int, err error) {
	if _, ok := loaded.(*types.Tuple); !ok {
		return nil, errMalformed
	}
	for _, item := range itemsOf(loaded) {
		n, ok := item.(int)
		if !ok || n < 0 {
			return nil, errMalformed
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// bytesOf returns bytes however a protocol spells them. Up to protocol 2, Python 3
// writes them as text to be encoded in Latin-1.
func bytesOf(loaded any) (raw []byte) {
	switch loaded := loaded.(type) {
	case []byte:
		return loaded
	case *types.ByteArray:
		return *loaded
	case string:
		return []byte(loaded)
	case *call:
		if inner, ok := loaded.argument(0).(*call); ok {
			loaded = inner
		}
		text, ok := loaded.argument(0).(string)
		if !ok {
			raw, _ = loaded.argument(0).([]byte)
		}
		for _, c := range text {
			raw = append(raw, byte(c))
		}
	}
	return raw
}
