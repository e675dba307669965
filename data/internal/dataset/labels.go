package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ranklab/internal/linalg"

	"golang.org/x/text/unicode/norm"
)

// JunkClass names the class of the rows without a label, which the market protocol ignores.
const JunkClass = "-1"

// noClass names the class of the rows that multi-label data leaves without a label.
const noClass = "(none)"

// ByFirstAppearance numbers the distinct texts in the order in which they come.
func ByFirstAppearance(texts []string) (numbers []int, names []string) {
	known := map[string]int{}
	for _, text := range texts {
		n, ok := known[text]
		if !ok {
			n = len(names)
			known[text], names = n, append(names, text)
		}
		numbers = append(numbers, n)
	}
	return numbers, names
}

// InSortedOrder numbers texts by their order, which is numeric if all are numbers.
func InSortedOrder(texts []string) (numbers []int, names []string) {
	numbers, seen := ByFirstAppearance(texts)
	order, rank := SortedOrder(seen), make([]int, len(seen))
	for position, k := range order {
		rank[k], names = position, append(names, seen[k])
	}
	for i, k := range numbers {
		numbers[i] = rank[k]
	}
	return numbers, names
}

// SortedOrder returns the indices of names in their sorted order.
func SortedOrder(names []string) []int {
	order, values := linalg.Counting(0, len(names)), make([]float64, len(names))
	for i, name := range names {
		var err error
		if values[i], err = strconv.ParseFloat(name, 64); err != nil {
			clear(values)
			break
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(names[a], names[b])) })
	return order
}

// Gathered returns the value at each of the indices.
func Gathered[T any](indices []int, at func(i int) T) []T {
	values := make([]T, len(indices))
	for k, i := range indices {
		values[k] = at(i)
	}
	return values
}

// SetLabels numbers the classes. Only if some row has no label, or several, does it
// make LabelSets.
func (d *Set) SetLabels(lists [][]string) {
	all, unlabelled := make([]string, 0, len(lists)), 0
	for _, list := range lists {
		if all = append(all, list...); len(list) == 0 {
			all, unlabelled = append(all, noClass), unlabelled+1
		}
	}
	d.Labels, d.ClassNames = ByFirstAppearance(all)
	if len(all) == len(lists) && unlabelled == 0 {
		return
	}
	numbers := d.Labels
	d.Labels, d.LabelSets = make([]int, len(lists)), make([][]int, len(lists))
	for i, list := range lists {
		own := numbers[:max(1, len(list))]
		numbers = numbers[len(own):]
		slices.Sort(own)
		d.Labels[i], d.LabelSets[i] = own[0], slices.Clip(slices.Compact(own[:len(list)]))
	}
}

// NoteLookalikes warns of two names that may be one, typed in two ways.
func (d *Set) NoteLookalikes(kind string, names []string) {
	seen := map[string]string{}
	for _, name := range names {
		key := likeness(name)
		if other, ok := seen[key]; ok && len(name)+len(other) > 2 { // the letters a and A may well be two
			d.Warn("%+q and %+q are different %s, though they look alike: if they are one, spell them the same", other, name, kind)
			return
		}
		seen[key] = name
	}
}

// likeness drops the case, spacing and last full stop in which a name's spellings differ.
func likeness(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Cf) || c == '_'
	})
	return strings.TrimRight(strings.Join(words, " "), ".")
}

func (d *Set) classesOf(row int) []int {
	if d.LabelSets != nil {
		return d.LabelSets[row]
	}
	return d.Labels[row : row+1]
}
