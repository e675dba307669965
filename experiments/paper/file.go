// Package paper makes all of a paper's tables and figures from one file that lists them,
// and trains only the runs that the store lacks.
package paper

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/internal/settings"
	"ranklab/experiments/report"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

const (
	format        = 1
	defaultFolder = "generated"
	// indexName is that of the file which inputs all the others.
	indexName = "all"
)

// Paper is a paper's file, read and checked for what needs no data.
type Paper struct {
	path string
	file
}

type file struct {
	Format int    `toml:"format"`
	Out    string `toml:"out"`
	// The choices at the top hold for every item that does not make its own.
	choices
	Sets    map[string]dataSet `toml:"sets"`
	Tables  []item             `toml:"table"`
	Figures []item             `toml:"figure"`
}

// choices says which runs an item shows, and how. Its keys are compare's flags.
type choices struct {
	Data    []string `toml:"data"`
	Methods []string `toml:"methods"`
	Bits    []int    `toml:"bits"`
	Post    []string `toml:"post"`
	Tune    *int     `toml:"tune"`
	setup
	report.Style
}

// setup holds the choices that a data set can also make for itself.
type setup struct {
	Features    string   `toml:"features"`
	GroundTruth string   `toml:"ground_truth"`
	TrainData   string   `toml:"train_data"`
	Protocol    string   `toml:"protocol"`
	Splits      any      `toml:"splits"` // a number, or "auto"
	Seed        *uint64  `toml:"seed"`
	Side        string   `toml:"side"`
	Metrics     []string `toml:"metrics"`
	Set         []string `toml:"set"`
}

// dataSet gives a data set the name that the paper prints, and a setup of its own.
type dataSet struct {
	Path string `toml:"path"`
	setup
}

// item is a table or a figure.
type item struct {
	Name    string   `toml:"name"`
	Formats []string `toml:"formats"`
	choices
	drawing

	isFigure bool
}

// drawing holds the choices that only a figure has.
type drawing struct {
	Kind    string   `toml:"kind"`
	Against string   `toml:"against"`
	Values  []any    `toml:"values"`
	Queries []string `toml:"queries"`
	Count   int      `toml:"count"`
	Top     int      `toml:"top"`
	Split   int      `toml:"split"`
}

// Read reads a paper's file. Paths in it are taken from its folder.
func Read(path string) (*Paper, error) {
	p := &Paper{path: path}
	err := settings.ReadFile(path, &p.file)
	if p.Format > format {
		err = &experiments.NewerFormatError{Path: path, Format: p.Format, Readable: format}
	}
	if err != nil {
		return nil, err
	}
	for i := range p.Figures {
		p.Figures[i].isFigure = true
	}
	if err := p.check(); err != nil {
		return nil, usage.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (f file) items() []item { return slices.Concat(f.Tables, f.Figures) }

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (f file) check() error {
	switch {
	case len(f.items()) == 0:
		return errors.New("it lists no [[table]] and no [[figure]]")
	case f.Caption != "" || f.Label != "":
		return errors.New("a caption or a label belongs in a [[table]] or a [[figure]]")
	}
	taken := []string{indexName}
	for _, it := range f.items() {
		switch {
		case it.Name == "":
			return fmt.Errorf(`a %s has no name: give it one for its files, as in name = "main"`, it.kind())
		case !plainName.MatchString(it.Name):
			return fmt.Errorf("the name %q may hold only letters a to z, digits, - and _", it.Name)
		case slices.Contains(taken, strings.ToLower(it.Name)):
			return fmt.Errorf("the name %q is taken: each item has files of its own, and %s.tex lists them", it.Name, indexName)
		}
		if err := it.check(); err != nil {
			return it.failed(err)
		}
		taken = append(taken, strings.ToLower(it.Name))
	}
	return nil
}

func (it item) check() error {
	for _, ending := range it.Formats {
		if !slices.Contains(it.possibleFormats(), ending) {
			return suggest.Unknown("format", ending, it.possibleFormats())
		}
	}
	ranked := len(it.Queries) > 0 || it.Count != 0 || it.Top != 0 || it.Split != 0
	switch {
	case !it.isFigure && !reflect.ValueOf(it.drawing).IsZero():
		return errors.New("kind, against, values, queries, count, top and split belong to a [[figure]]")
	case ranked && it.Kind != string(report.Ranked):
		return errors.New(`queries, count, top and split belong to kind = "ranked"`)
	case it.Against == "" && len(it.Values) > 0:
		return errors.New("values are those of a setting: name it with against")
	case it.Against != "" && it.Against != bitsName && len(it.Values) == 0:
		return fmt.Errorf("give the values of %s, as in values = [1, 2, 5]", it.Against)
	}
	return nil
}

func (it item) kind() string {
	if it.isFigure {
		return "figure"
	}
	return "table"
}

func (it item) failed(err error) error { return fmt.Errorf("%s %s: %w", it.kind(), it.Name, err) }

// possibleFormats begins with the one that LaTeX reads.
func (it item) possibleFormats() []string {
	if it.isFigure {
		return []string{"pdf", "svg", "png"}
	}
	return []string{"tex", "md", "csv", "json", "html"}
}

// formats returns the one that LaTeX reads, and then the others that the item asks for.
func (it item) formats() []string {
	return slices.DeleteFunc(it.possibleFormats(), func(ending string) bool {
		return ending != it.possibleFormats()[0] && !slices.Contains(it.Formats, ending)
	})
}

// inherit gives each field that was left out its value in defaults. An empty list was not left out.
func inherit[T any](own *T, defaults T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if to := reflect.ValueOf(own).Elem().FieldByIndex(field.Index); !field.Anonymous && to.IsZero() {
			to.Set(reflect.ValueOf(defaults).FieldByIndex(field.Index))
		}
	}
}

// folder returns where the outputs go: as the paper's LaTeX finds it, and from here.
func (p *Paper) folder() (fromPaper, fromHere string) {
	if fromPaper = cmp.Or(p.Out, defaultFolder); filepath.IsAbs(fromPaper) {
		return fromPaper, fromPaper
	}
	return fromPaper, filepath.Join(filepath.Dir(p.path), fromPaper)
}
