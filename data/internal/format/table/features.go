package table

import (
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
}

// ErrNoNumbers reports that a selection holds no column of numbers.
var ErrNoNumbers = errors.New("no column of numbers is left to make features of")

var idName = regexp.MustCompile(`^(?i:id|idx|index|key|no\.?|nr\.?|#|row|rownum|level_0|(row|image|img|photo|item|sample|record)[ _.-]?(id|idx|index|no\.?|number)|.*[ _.-]id)$|[a-z]I[Dd]$`)

// Matches reports whether a column's name fits a pattern.
func Matches(pattern, name string) bool {
	matches, _ := path.Match(pattern, strings.ReplaceAll(name, "/", " ")) // a broken pattern fits nothing
	return matches
}

// Numbers returns the selected numeric columns as a matrix, and notes on the
// columns that it left out or doubts.
func (t *Table) Numbers(s Selection) (v *array.Variable, notes []string, err error) {
	var chosen []int
	var texts, ids []string
	for j := range t.columns {
		c := &t.columns[j]
		switch {
		case !Matches(s.Pattern, c.name) || s.Taken(c.name) || c.count[missing] == len(t.lines):
		case t.header != nil && (c.unnamed && j == 0 || strings.HasPrefix(t.header[j], "Unnamed: 0")): // pandas' index
		case idName.MatchString(c.name) || t.isCounter(j):
			ids = append(ids, c.name)
		case !c.isNumeric() && !c.looksGrouped():
			texts = append(texts, c.name)
		case c.count[text] > 0:
			return nil, nil, fmt.Errorf("line %d, column %q: %q is not a number: mend it, save numbers without thousands separators, or list the column under ignore in a dataset.toml",
				c.first[text].line, c.name, c.first[text].text)
		default:
			chosen = append(chosen, j)
		}
	}
	if len(chosen) == 0 {
		return nil, nil, ErrNoNumbers
	}
	if err := t.checkDecimalMark(chosen, s.Decimal); err != nil {
		return nil, nil, err
	}
	if ids != nil {
		notes = append(notes, "left out of the features, as ids: "+array.Listed(ids))
	}
	if texts != nil {
		notes = append(notes, "left out of the features, as text: "+array.Listed(texts))
	}
	if doubtful := t.possibleIDs(chosen); doubtful != nil {
		notes = append(notes, "used as features, though whole and different in every row: "+array.Listed(doubtful)+
			"; if that is an id, name the column id or list it under ignore in a dataset.toml")
	}
	return t.matrix(s.Pattern, chosen), notes, nil
}

var groupedNumber = regexp.MustCompile(`^[-+−(]?[$€£]?\d{1,3}([ \x{a0}\x{202f}'.,]\d{3})*([.,]\d+)?[ \x{a0}]?[%)$€£]?$`)

// looksGrouped reports whether a column's text is numbers dressed for display,
// which must not be dropped as if it were remarks.
func (c *column) looksGrouped() bool { return groupedNumber.MatchString(c.first[text].text) }

func (t *Table) values(j int) []float32 {
	values := make([]float32, 0, len(t.lines))
	for _, block := range t.blocks {
		for k := j; k < len(block); k += t.width {
			values = append(values, block[k])
		}
	}
	return values
}

// fewestForID is the fewest rows in which an id can be told by its values.
const fewestForID = 8

func (t *Table) isWhole(j int) bool { return t.columns[j].count[whole] == len(t.lines) }

// isCounter reports whether a column goes up by one in every row.
func (t *Table) isCounter(j int) bool {
	if len(t.lines) < fewestForID || !t.isWhole(j) {
		return false
	}
	next := t.blocks[0][j]
	for _, block := range t.blocks {
		for k := j; k < len(block); k, next = k+t.width, next+1 {
			if block[k] != next {
				return false
			}
		}
	}
	return true
}

// possibleIDs names the columns of distinct whole numbers, among those at the edges
// or, if whole numbers are the exception, anywhere.
func (t *Table) possibleIDs(chosen []int) (names []string) {
	suspects := slices.DeleteFunc(slices.Clone(chosen), func(j int) bool { return !t.isWhole(j) })
	if len(suspects) > 2*edge {
		suspects = slices.Concat(suspects[:edge], suspects[len(suspects)-edge:])
	}
	for _, j := range suspects {
		values := t.values(j)
		slices.Sort(values)
		// Long ids may have been rounded together.
		if len(values) >= fewestForID && (len(slices.Compact(values)) == len(t.lines) || values[0] > 1<<24) {
			names = append(names, t.columns[j].name)
		}
	}
	return names
}

// checkDecimalMark refuses numbers that can be read in two ways.
func (t *Table) checkDecimalMark(chosen []int, decimal string) error {
	var first [kinds]string
	for _, j := range chosen {
		for k, c := range t.columns[j].first[:missing] {
			if first[k] == "" && c.line > 0 {
				first[k] = fmt.Sprintf("%q (line %d, column %q)", c.text, c.line, t.columns[j].name)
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
	return &array.Variable{Name: name, Type: "numbers", Shape: []int{len(t.lines), len(chosen)}, Kind: array.Numeric,
		Element: array.Float32, RowsAreSamples: true, Lines: t.lines,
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
