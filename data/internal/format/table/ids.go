package table

import (
	"iter"
	"regexp"
	"slices"

	"ranklab/data/internal/format/array"
)

var (
	idName      = regexp.MustCompile(`^(?i:id|idx|index|key|no\.?|nr\.?|#|row|rownum|level_0|(row|image|img|photo|item|sample|record)[ _.-]?(id|idx|index|no\.?|number)|.*[ _.-]id)$|[a-z]I[Dd]$`)
	pandasIndex = regexp.MustCompile(`^(Unnamed: 0|__index_level_\d+__$)`)
	labelName   = regexp.MustCompile(`(?i)label|class|categor|target|identity`)
)

// The fewest rows in which a counter, and a shuffled one, can be told by its values.
const fewestForID, fewestForShuffledID = 8, 24

// cells gives each row's number in a column.
func (t *Table) cells(j int) iter.Seq[float32] {
	return func(yield func(float32) bool) {
		for _, block := range t.blocks {
			for k := j; k < len(block); k += t.width {
				if !yield(block[k]) {
					return
				}
			}
		}
	}
}

func (t *Table) isWhole(j int) bool { return t.columns[j].count[whole] == t.rows }

// isCounter reports whether a column numbers the rows one by one, in any order.
func (t *Table) isCounter(j int) bool {
	if t.rows < fewestForID || !t.isWhole(j) {
		return false
	}
	first, seen := t.blocks[0][j], map[float32]bool{}
	low, high, inOrder := first, first, true
	for value := range t.cells(j) {
		inOrder = inOrder && value == first+float32(len(seen))
		low, high = min(low, value), max(high, value)
		if seen[value] || high-low >= float32(t.rows) {
			return false
		}
		seen[value] = true
	}
	return inOrder || t.rows >= fewestForShuffledID
}

// doubtIDs names the columns of distinct whole numbers, among those at the edges or,
// if whole numbers are the exception, anywhere. It warns if they are the exception;
// among counts, such a column is as likely one more.
func (t *Table) doubtIDs(f *Features, chosen []int) {
	suspects := slices.DeleteFunc(slices.Clone(chosen), func(j int) bool { return !t.isWhole(j) })
	exception := len(suspects) <= 2*edge && 2*len(suspects) < len(chosen)
	if len(suspects) > 2*edge {
		suspects = slices.Concat(suspects[:edge], suspects[len(suspects)-edge:])
	}
	suspects = slices.DeleteFunc(suspects, func(j int) bool {
		values := slices.Sorted(t.cells(j))
		// Long ids may have been rounded together.
		return t.rows < fewestForID || values[0] <= 1<<24 && len(slices.Compact(values)) < t.rows
	})
	if len(suspects) == 0 {
		return
	}
	doubt := "used as features, though whole and different in every row: " + array.Listed(t.names(suspects)) +
		"; if that is an id, name the column id or list it under ignore in a dataset.toml"
	if exception {
		f.Warnings = append(f.Warnings, doubt)
	} else {
		f.Notes = append(f.Notes, doubt)
	}
}

// withoutCopies sets aside the columns that give the label away: those with a value
// of their own for each class, and those that follow from the class and are named
// after it, such as label_3 or superclass.
func (t *Table) withoutCopies(chosen []int, labels []string) (kept, copies []int) {
	classes, labelled := map[string]bool{}, 0
	for _, label := range labels {
		if label != "" {
			classes[label], labelled = true, labelled+1
		}
	}
	// Where few rows repeat a class, sound features follow from it by chance.
	if len(labels) != t.rows || len(classes) < 2 || labelled-len(classes) < fewestForID {
		return chosen, nil
	}
	for _, j := range chosen {
		if n := t.valuesByClass(j, labels); n == len(classes) || n > 1 && labelName.MatchString(t.columns[j].name) {
			copies = append(copies, j)
		} else {
			kept = append(kept, j)
		}
	}
	if len(kept) <= len(copies) { // then the classes are simply far apart
		copies = slices.DeleteFunc(copies, func(j int) bool { return !labelName.MatchString(t.columns[j].name) })
		if kept = slices.DeleteFunc(slices.Clone(chosen), func(j int) bool { return slices.Contains(copies, j) }); len(kept) == 0 {
			return chosen, nil
		}
	}
	return kept, copies
}

// valuesByClass counts a column's distinct values, or returns 0 if it varies within a class.
func (t *Table) valuesByClass(j int, labels []string) int {
	ofClass, distinct, row := map[string]float32{}, map[float32]bool{}, -1
	for value := range t.cells(j) {
		if row++; labels[row] == "" {
			continue
		}
		if earlier, seen := ofClass[labels[row]]; seen && earlier != value {
			return 0
		}
		ofClass[labels[row]], distinct[value] = value, true
	}
	return len(distinct)
}
