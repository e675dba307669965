package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// Selection says which columns make a matrix.
type Selection struct {
	// Pattern matches their names, with * for any text.
	Pattern string
	// Taken tells the columns that have another use.
	Taken func(name string) bool
	// Decimal is the decimal mark, or "" to tell it from the numbers.
	Decimal string
	// ForFeatures tells the names that suit a column with all the features in each cell.
	ForFeatures func(name string) bool
	// Labels has each row's label, or "" for none. Columns that copy it are left out.
	Labels []string
}

// ErrNoNumbers reports that a selection holds no column of numbers.
var ErrNoNumbers = errors.New("no column of numbers is left to make features of")

// Matches reports whether a column's name fits a pattern.
func Matches(pattern, name string) bool {
	matches, _ := path.Match(pattern, strings.ReplaceAll(name, "/", " ")) // a broken pattern fits nothing
	return matches
}

// Features is a matrix made of a table's columns.
type Features struct {
	*array.Variable
	// Notes names the columns that were left out, and Warnings those that may spoil a score.
	Notes, Warnings []string
}

func (f *Features) leftOut(why string, names []string) {
	if names != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("left out of the features, as %s: %s", why, array.Listed(names)))
	}
}

// sorting holds the selected columns by what they hold.
type sorting struct {
	numbers, vectors []int
	texts, ids       []string
}

func (t *Table) sortColumns(s Selection) (found sorting) {
	for j := range t.columns {
		c := &t.columns[j]
		switch {
		case !Matches(s.Pattern, c.name) || s.Taken(c.name) || c.count[missing] == t.rows:
		case t.header != nil && (c.unnamed && j == 0 || pandasIndex.MatchString(t.header[j])):
		case idName.MatchString(c.name) || t.isCounter(j):
			found.ids = append(found.ids, c.name)
		case c.vectorWidth() > 0:
			found.vectors = append(found.vectors, j)
		case !c.isNumeric() && !c.looksGrouped():
			found.texts = append(found.texts, c.name)
		default:
			found.numbers = append(found.numbers, j)
		}
	}
	return found
}

// Numbers returns the selected columns of numbers as a matrix, or else the one that
// holds a vector in each cell.
func (t *Table) Numbers(ctx context.Context, s Selection) (f Features, err error) {
	found := t.sortColumns(s)
	f.leftOut("ids", found.ids)
	f.leftOut("text", found.texts)
	chosen, err := t.chooseVectors(found, s.ForFeatures)
	if err != nil {
		return Features{}, err
	}
	f.leftOut("lists", t.names(slices.DeleteFunc(found.vectors, func(j int) bool { return j == chosen })))
	if chosen >= 0 {
		f.leftOut(fmt.Sprintf("%q holds them", t.columns[chosen].name), t.names(found.numbers))
		f.Variable = t.vectors(ctx, chosen)
		return f, nil
	}
	for j := range t.columns {
		c := &t.columns[j]
		if packed := c.holdsLists() || strings.HasPrefix(c.first[text].text, "["); packed && slices.Contains(found.texts, c.name) && s.ForFeatures(c.name) {
			f.Warnings = append(f.Warnings, fmt.Sprintf("column %q is not used, though named like features, since its cells are not lists of numbers: save them so, or list it under ignore in a dataset.toml", c.name))
		}
	}
	if len(found.numbers) == 0 {
		return Features{}, ErrNoNumbers
	}
	for _, j := range found.numbers {
		if c := &t.columns[j]; c.count[text] > 0 {
			return Features{}, fmt.Errorf("%s: %q is not a number: mend it, save numbers without thousands separators, or list the column under ignore in a dataset.toml",
				t.place(c.first[text], c), c.first[text].text)
		}
	}
	if err := t.checkDecimalMark(found.numbers, s.Decimal); err != nil {
		return Features{}, err
	}
	kept, copies := t.withoutCopies(found.numbers, s.Labels)
	if copies != nil {
		f.Warnings = append(f.Warnings, "left out of the features, since the label can be read off them: "+array.Listed(t.names(copies))+
			"; list them under ignore in a dataset.toml, or remove them")
	}
	t.doubtIDs(&f, kept)
	f.Variable = t.matrix(s.Pattern, kept)
	return f, nil
}

func (t *Table) names(columns []int) (names []string) {
	for _, j := range columns {
		names = append(names, t.columns[j].name)
	}
	return names
}

var groupedNumber = regexp.MustCompile(`^[-+−(]?[$€£]?\d{1,3}([ \x{a0}\x{202f}'.,]\d{3})*([.,]\d+)?[ \x{a0}]?[%)$€£]?$`)

// looksGrouped reports whether a column's text is numbers dressed for display,
// which must not be dropped as if it were remarks.
func (c *column) looksGrouped() bool { return groupedNumber.MatchString(c.first[text].text) }

// checkDecimalMark refuses numbers that can be read in two ways.
func (t *Table) checkDecimalMark(chosen []int, decimal string) error {
	var first [kinds]string
	for _, j := range chosen {
		for k, c := range t.columns[j].first[:missing] {
			if first[k] == "" && c.line > 0 {
				first[k] = fmt.Sprintf("%q (%s)", c.text, t.place(c, &t.columns[j]))
			}
		}
	}
	either := func(a, b kind) string {
		if first[a] != "" {
			return first[a]
		}
		return first[b]
	}
	points, commas := either(point, pointOrGroup), either(comma, commaOrGroup)
	const doubt = `%s may have a decimal mark or a thousands separator: save numbers without thousands separators, or set decimal = %q in a dataset.toml`
	switch {
	case points != "" && commas != "":
		return fmt.Errorf("%s has a point and %s a comma: use one decimal mark, and no thousands separators", points, commas)
	case decimal == "." && commas != "", decimal == "," && points != "":
		return fmt.Errorf("%s does not have the decimal mark %q: save numbers without thousands separators", points+commas, decimal)
	case decimal != "":
	case commas != "" && first[comma] == "" && t.separator != ';':
		return fmt.Errorf(doubt, commas, ",")
	case points != "" && first[point] == "" && t.separator == ';':
		return fmt.Errorf(doubt, points, ".")
	}
	return nil
}

func (t *Table) matrix(name string, chosen []int) *array.Variable {
	return &array.Variable{Name: name, Type: "numbers", Shape: []int{t.rows, len(chosen)}, Kind: array.Numeric,
		Element: array.Float32, RowsAreSamples: true, Column: true, Lines: t.lines,
		Open: func() (io.Reader, error) {
			var gathered []float32
			blocks := t.blocks
			return array.Blocks(func() ([]byte, error) {
				if len(blocks) == 0 {
					return nil, io.EOF
				}
				gathered = gathered[:0]
				for row := range slices.Chunk(blocks[0], t.width) {
					for _, j := range chosen {
						gathered = append(gathered, row[j])
					}
				}
				blocks = blocks[1:]
				return linalg.Bytes(gathered), nil
			}), nil
		}}
}
