package prepare

import (
	"cmp"
	"fmt"
	"slices"

	"ranklab/data"
)

// Vocabulary is the tags that a model was trained on, in the order that it saw
// them. It is stored with models, so its fields keep their names.
type Vocabulary struct {
	Columns []int    // of the training set's Tags
	Words   []string // nil if that set names none
}

// VocabularyOf returns the vocabulary of tags that were chosen from d.
func VocabularyOf(d *data.Dataset, tags Tags) Vocabulary {
	v := Vocabulary{Columns: tags.Columns}
	for _, column := range tags.Columns {
		if d.Vocabulary != nil {
			v.Words = append(v.Words, d.Vocabulary[column])
		}
	}
	return v
}

// In returns the vocabulary as it applies to another set's tags, matched by word.
// A word that the set lacks gets the column −1.
func (v Vocabulary) In(d *data.Dataset) (Vocabulary, error) {
	if v.Words == nil || d.Vocabulary == nil {
		return v, fmt.Errorf("the tags of %s are matched to the training set's by word, so both sets must name theirs", d.Name)
	}
	columns := make(map[string]int, len(d.Vocabulary))
	for column, word := range d.Vocabulary {
		columns[word] = column + 1
	}
	v.Columns = make([]int, len(v.Words))
	for i, word := range v.Words {
		v.Columns[i] = columns[word] - 1
	}
	return v, nil
}

// Select returns rows of a set's tags as the model sees them, without the tags
// that it does not know.
func (v Vocabulary) Select(tags data.Sparse, rows []int) data.Sparse {
	place := make(map[int32]int32, len(v.Columns))
	for i, column := range v.Columns {
		place[int32(column)] = int32(i)
	}
	selected := data.Sparse{Cols: len(v.Columns)}
	for _, row := range rows {
		columns, values := tags.Row(row)
		var known []int // places in columns and values
		for n, column := range columns {
			if _, ok := place[column]; ok {
				known = append(known, n)
			}
		}
		slices.SortFunc(known, func(a, b int) int { return cmp.Compare(place[columns[a]], place[columns[b]]) })
		index, counts := make([]int32, len(known)), make([]float32, len(known))
		for i, n := range known {
			index[i], counts[i] = place[columns[n]], values[n]
		}
		selected.AppendRow(index, counts)
	}
	return selected
}
