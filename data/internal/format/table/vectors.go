package table

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

var (
	// wrapping matches what Python prints around an array or a tensor.
	wrapping = regexp.MustCompile(`(?s)^[\w.]*\(\s*(\[.*\])[^\]]*\)$`)
	// scalarType matches the start of a number as NumPy 2 prints it in a list.
	scalarType = regexp.MustCompile(`np\.\w+\(`)
)

// elidedWidth stands for the unknown length of a vector printed with "..." in it.
// NumPy and PyTorch shorten those that are longer than this.
const elidedWidth = 1000

// ListItems cuts a cell such as "[0.5, 1]", "[0.5 1]" or "array([0.5, 1.])" into its
// items, and reports whether it had brackets.
func ListItems(cell string) (items []string, bracketed bool) {
	cell = strings.TrimSpace(cell)
	if strings.HasSuffix(cell, ")") {
		cell = wrapping.ReplaceAllString(cell, "$1")
	}
	if strings.Contains(cell, "np.") {
		cell = scalarType.ReplaceAllString(cell, "")
	}
	bracketed = len(cell) >= 2 && slices.Contains([]string{"[]", "()", "{}"}, cell[:1]+cell[len(cell)-1:])
	return strings.FieldsFunc(cell, func(c rune) bool { return strings.ContainsRune("[](){},;|", c) || unicode.IsSpace(c) }), bracketed
}

// vectorWidth returns the length of the vectors that a column holds, judged by the
// first, or 0 if it holds something else.
func (c *column) vectorWidth() int {
	if c.holdsLists() {
		v := c.source
		if v.Kind == array.Cell {
			cells, _ := v.Children() // what is wrong is said if the column is used
			if i := slices.IndexFunc(cells, func(cell *array.Variable) bool { return cell.Len() > 1 }); i >= 0 && cells[i].Kind == array.Numeric {
				return cells[i].Len()
			}
		}
		if v.Kind != array.Numeric {
			return 0
		}
		_, width := v.Size(array.ByRows)
		return width
	}
	if c.isNumeric() || c.looksGrouped() {
		return 0
	}
	items, bracketed := ListItems(c.first[text].text)
	switch words := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return kindOf(item) != text }); {
	case bracketed && slices.Equal(words, []string{"..."}):
		return elidedWidth
	case len(words) > 0 || !bracketed && len(items) < 3:
		return 0
	}
	return len(items)
}

// FewestFeatures is how many columns of numbers it takes to pass for features beside
// a column of pictures or of vectors. Fewer are sizes, dates and the like.
const FewestFeatures = 8

// chooseVectors returns the column of vectors that holds the features, or -1 if the
// columns of numbers do.
func (t *Table) chooseVectors(found sorting, forFeatures func(string) bool) (int, error) {
	var named, wider []int
	for _, j := range found.vectors {
		c := &t.columns[j]
		isWider := c.vectorWidth() > len(found.numbers)
		if forFeatures(c.name) && (isWider || len(found.numbers) < FewestFeatures) {
			named = append(named, j)
		} else if isWider {
			wider = append(wider, j)
		}
	}
	if named == nil {
		named = wider
	}
	if len(named) > 1 {
		return -1, fmt.Errorf("several columns hold a vector in each row (%s): name one under features in a dataset.toml", array.Listed(t.names(named)))
	}
	return append(named, -1)[0], nil
}

// Vectors returns a column that has a vector in each cell as a matrix, and any other
// variable as it is.
func (t *Table) Vectors(ctx context.Context, v *array.Variable) *array.Variable {
	j := slices.IndexFunc(t.columns, func(c column) bool { return c.name == v.Name })
	if v.Kind != array.Text || j < 0 || t.columns[j].vectorWidth() == 0 {
		return v
	}
	return t.vectors(ctx, j)
}

func (t *Table) vectors(ctx context.Context, j int) *array.Variable {
	c := &t.columns[j]
	if c.holdsLists() {
		return c.lists()
	}
	v := &array.Variable{Name: c.name, Type: "vectors", Shape: []int{t.rows, c.vectorWidth()}, Kind: array.Numeric,
		Element: array.Float32, RowsAreSamples: true, Column: true, Lines: t.lines}
	v.Open = func() (io.Reader, error) {
		cells, err := t.texts(ctx, j)
		if err != nil {
			return nil, err
		}
		m, err := array.NewMatrix(v.Size(array.ByRows))
		if err != nil {
			return nil, err
		}
		err = parallel.Try(ctx, m.Rows, func(i int) error {
			if err := parseVector(m.Row(i), cells[i]); err != nil {
				return fmt.Errorf("%s %w", v.Place(i), err)
			}
			return nil
		})
		return bytes.NewReader(linalg.Bytes(m.Data)), err
	}
	return v
}

func parseVector(dst []float32, cell string) error {
	items, _ := ListItems(cell)
	if slices.Contains(items, "...") {
		return fmt.Errorf("has %q in place of most of its numbers, as NumPy prints a long array: save the column with .tolist(), or the table as Parquet", "...")
	}
	if len(items) != len(dst) {
		return fmt.Errorf("has %d numbers where the first row has %d: give every row a whole vector", len(items), len(dst))
	}
	for k, item := range items {
		value, found := parse(item)
		if found == text {
			return fmt.Errorf("holds %.40q, which is not a number: mend it", item)
		}
		dst[k] = float32(value)
	}
	return nil
}
