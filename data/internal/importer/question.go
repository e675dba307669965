package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/internal/safetext"
)

// Question is the error for data whose names do not tell enough. It mirrors data.MappingError.
type Question struct {
	Reason    string
	Variables []Variable // with the first few in each cell array
	Guess     Mapping
	Pictures  []string
	cause     error
}

func (e *Question) Unwrap() error { return e.cause }

// Error lists the variables, and a dataset.toml to start from.
func (e *Question) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nIt holds:\n", safetext.Line(e.Reason))
	sizes, types := 0, 0
	for _, v := range e.Variables {
		sizes, types = max(sizes, len([]rune(array.ShapeText(v.Shape)))), max(types, len(v.Type))
	}
	for _, v := range e.Variables { // the name comes last, so that its width moves nothing
		fmt.Fprintf(&text, "  %*s  %-*s  %s\n", sizes, array.ShapeText(v.Shape), types, safetext.Line(v.Type), safetext.Line(v.Name))
	}
	for _, name := range spread(e.Pictures, 6) {
		fmt.Fprintf(&text, "  %s\n", safetext.Line(name))
	}
	fmt.Fprintf(&text, "\nCorrect this guess, save it as %s, and open that:\n\n", safetext.Line(filepath.Join(disk.FolderOf(e.Guess.File), MappingFile)))
	head, tables, divided := strings.Cut(e.Guess.TOML(), "\n\n")
	text.WriteString(strings.TrimSpace(head))
	if e.Pictures != nil {
		text.WriteString("\n# {label}, {camera} and {side} mark those parts of a path, and * is any other text")
	}
	for role, entry := range e.Guess.entries() {
		if name := tomlKeys(reflect.TypeFor[Roles](), "")[role]; *entry == "" && !divided && e.Pictures == nil {
			fmt.Fprintf(&text, "\n# %s = ''", name)
		}
	}
	if e.Guess.GroundTruth == "" && !divided {
		text.WriteString("\n# For Oxford, Paris and the like, ground_truth = 'gnd_roxford5k.pkl' or --ground-truth takes the place of labels")
	}
	return strings.TrimSpace(text.String() + "\n\n" + tables)
}

// reasonOf returns an error's text, without a Question's listing.
func reasonOf(err error) string {
	if question, ok := errors.AsType[*Question](err); ok {
		return question.Reason
	}
	return err.Error()
}

// maxShown is how many of a table's columns, and of the variables inside one cell
// array, a listing shows.
const maxShown = 40

// listing describes the variables, and the first few inside each cell array. Of a
// wide table it leaves out the columns in the middle, but for some that hold text.
func listing(variables []*array.Variable) (list []Variable) {
	for i, v := range variables {
		if v.Column && (v.Type == "numbers" || len(list) > 2*maxShown) && i >= maxShown/2 && i < len(variables)-maxShown/2 {
			continue
		}
		list = appendInside(list, v, len(list)+maxShown)
	}
	return list
}

func appendInside(list []Variable, v *array.Variable, limit int) []Variable {
	list = append(list, Variable{v.Name, v.Type, v.Shape})
	if v.Children == nil {
		return list
	}
	children, _ := v.Children() // what is wrong is said if the variable is used
	if v.Kind == array.Cell && len(children) > 8 {
		children = children[:2]
	}
	for _, child := range children {
		if len(list) < limit {
			list = appendInside(list, child, limit)
		}
	}
	return list
}

// Variable mirrors data.Variable.
type Variable struct {
	Name, Type string
	Shape      []int
}
