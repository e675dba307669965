package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ranklab/data/internal/naming"
	"ranklab/internal/safetext"
	"ranklab/internal/suggest"
)

// mappingVersion is the version of dataset.toml that this release writes.
const mappingVersion = 1

// mappingFile is the name under which a folder's mapping is found.
const mappingFile = "dataset.toml"

// Roles says where a set, or one side of its split, keeps each thing. An entry is
// a variable or column of the mapping's File, another file that holds one array
// ("labels.npy"), or a variable of another file ("tags.mat:YAll"). In a table, "*"
// stands for all numeric columns that have no other role, and "f*" for those
// that start with f.
type Roles struct {
	Features string `toml:"features,omitempty"`
	Paths    string `toml:"paths,omitempty"` // of pictures, relative to the file that lists them
	Labels   string `toml:"labels,omitempty"`
	Tags     string `toml:"tags,omitempty"`
	Cameras  string `toml:"cameras,omitempty"`
	Groups   string `toml:"groups,omitempty"`
	Names    string `toml:"names,omitempty"`
}

// entries returns the fields in the order of the roles of package naming.
func (r *Roles) entries() []*string {
	return []*string{&r.Features, &r.Paths, &r.Labels, &r.Tags, &r.Cameras, &r.Groups, &r.Names}
}

// Mapping says how files make a data set. It is the content of a dataset.toml.
// Without features or paths, the names in File decide what is left open.
type Mapping struct {
	Name string `toml:"name,omitempty"`
	// File is the data's file or folder. The other files are relative to the folder
	// of the dataset.toml or, for a mapping that is not saved, to that of File.
	File string `toml:"file,omitempty"`
	Roles
	// Split holds train, test, query or gallery for each row.
	Split      string `toml:"split,omitempty"`
	Vocabulary string `toml:"vocabulary,omitempty"`
	ClassNames string `toml:"class_names,omitempty"`
	// Neighbours lists each query's true neighbours, and stands in for labels.
	Neighbours string `toml:"neighbours,omitempty"`
	// Samples is "rows" or "columns". If it is empty, the number of labels decides.
	Samples string `toml:"samples,omitempty"`
	// Ignore lists a table's columns that are not features.
	Ignore []string `toml:"ignore,omitempty"`
	// Decimal is a table's decimal mark, for where its numbers leave a doubt.
	Decimal string `toml:"decimal,omitempty"`

	Protocol       string `toml:"protocol,omitempty"`
	TestIdentities int    `toml:"test_identities,omitempty"`

	// The sides of a set that comes divided. Their rows follow one another in this order.
	Train   Roles `toml:"train,omitempty"`
	Test    Roles `toml:"test,omitempty"`
	Query   Roles `toml:"query,omitempty"`
	Gallery Roles `toml:"gallery,omitempty"`

	Splits SplitMapping  `toml:"splits,omitempty"`
	CUHK03 CUHK03Mapping `toml:"cuhk03,omitempty"`
}

// SplitMapping imports splits that are lists of numbers. An entry is a vector, or
// for several splits a matrix or cells, as in "parti/*/trnSet". File alone will do
// for the published splits of VIPeR and CUHK03.
type SplitMapping struct {
	File    string `toml:"file,omitempty"` // by default the mapping's
	Train   string `toml:"train,omitempty"`
	Test    string `toml:"test,omitempty"`
	Query   string `toml:"query,omitempty"`
	Gallery string `toml:"gallery,omitempty"`
	// Over is what the numbers count: "rows", the default, or "identities" in
	// sorted order.
	Over string `toml:"over,omitempty"`
	// First is the number of the first, 0 or 1, for where the numbers do not tell.
	First *int `toml:"first,omitempty"`
}

// CUHK03Mapping chooses among the forms of CUHK03.
type CUHK03Mapping struct {
	Images string `toml:"images,omitempty"` // "labeled", the default, or "detected"
	Split  string `toml:"split,omitempty"`  // "classic", the default: 20 splits of 100 people; or "767/700"
}

// sides returns the roles in the order of the parts of package naming.
func (m *Mapping) sides() []*Roles {
	return []*Roles{&m.Roles, &m.Train, &m.Test, &m.Query, &m.Gallery}
}

// entry returns the field for a role of a part, or nil if there is none.
func (m *Mapping) entry(role naming.Role, part naming.Part) *string {
	switch {
	case part == naming.Validation:
		return nil
	case role < naming.Split:
		return m.sides()[part].entries()[role]
	case role == naming.RowNumbers:
		return []*string{nil, &m.Splits.Train, &m.Splits.Test, &m.Splits.Query, &m.Splits.Gallery}[part]
	}
	return map[naming.Role]*string{naming.Split: &m.Split, naming.Vocabulary: &m.Vocabulary,
		naming.ClassNames: &m.ClassNames, naming.Neighbours: &m.Neighbours}[role]
}

// references returns every field that may name a variable.
func (m *Mapping) references() []*string {
	all := []*string{&m.Split, &m.Vocabulary, &m.ClassNames, &m.Neighbours, &m.Splits.Train, &m.Splits.Test, &m.Splits.Query, &m.Splits.Gallery}
	for _, side := range m.sides() {
		all = append(all, side.entries()...)
	}
	return all
}

func (m *Mapping) uses(name string) bool {
	return slices.ContainsFunc(m.references(), func(entry *string) bool { return *entry == name })
}

// hasSamples reports whether features or pictures are mapped.
func (m *Mapping) hasSamples() bool {
	return slices.ContainsFunc(m.sides(), func(r *Roles) bool { return r.Features != "" || r.Paths != "" })
}

func (m *Mapping) validate() error {
	for _, setting := range []struct {
		name, value string
		allowed     []string
	}{
		{"samples", m.Samples, []string{"rows", "columns"}},
		{"decimal", m.Decimal, []string{".", ","}},
		{"protocol", m.Protocol, []string{"landmark", "single-shot", "multi-shot", "market"}},
		{"splits.over", m.Splits.Over, []string{"rows", "identities"}},
		{"cuhk03.images", m.CUHK03.Images, []string{"labeled", "labelled", "detected"}},
		{"cuhk03.split", m.CUHK03.Split, []string{"classic", newProtocol}},
	} {
		if setting.value != "" && !slices.Contains(setting.allowed, setting.value) {
			return fmt.Errorf("%s is %q: choose from %q", setting.name, setting.value, setting.allowed)
		}
	}
	if first := m.Splits.First; first != nil && *first != 0 && *first != 1 {
		return fmt.Errorf("splits.first is %d: it must be 0 or 1", *first)
	}
	if m.TestIdentities < 0 {
		return fmt.Errorf("test_identities is %d: it cannot be negative", m.TestIdentities)
	}
	return nil
}

// storedMapping is a dataset.toml.
type storedMapping struct {
	Version int `toml:"version"`
	// Folder, if set, is what files are relative to.
	Folder string `toml:"folder,omitempty"`
	Mapping
}

// TOML returns the mapping as a dataset.toml for the folder that holds File.
func (m Mapping) TOML() string { return m.stored("") }

func (m Mapping) stored(folder string) string {
	if m.File != "" {
		m.File, _ = filepath.Rel(folderOf(m.File), m.File) // a path is always relative to its folder
	}
	text, _ := toml.Marshal(storedMapping{mappingVersion, folder, m}) // strings and integers always encode
	return string(text)
}

// folderOf returns path if it is a folder, and else the folder that holds it.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// readMapping reads a dataset.toml, and returns the folder that its files are in.
func readMapping(path string) (m Mapping, folder string, err error) {
	handle, _, err := openRegular(path)
	if err != nil {
		return m, "", err
	}
	defer handle.Close()
	stored, err := decodeMapping(handle)
	folder = within(filepath.Dir(path), stored.Folder)
	stored.File = within(folder, stored.File)
	return stored.Mapping, folder, err
}

func decodeMapping(r io.Reader) (stored storedMapping, err error) {
	const largest = 1 << 16
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), largest+1))
	if err != nil {
		return stored, err
	}
	if len(text) > largest {
		return stored, fmt.Errorf("it is longer than the %d bytes that a mapping may have", largest)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&stored)
	if stored.Version > mappingVersion {
		return stored, fmt.Errorf("it has version %d, and this ranklab reads up to %d: update ranklab", stored.Version, mappingVersion)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		// The fault is the file's, so the error is not passed on as a wrong call.
		return stored, fmt.Errorf("line %d: %s", line, suggest.Unknown("key", key, tomlKeys(reflect.TypeFor[storedMapping](), "")).Error())
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if strings.Contains(err.Error(), "cannot decode") {
			return stored, fmt.Errorf("line %d: the value is of the wrong type: write numbers without quotes, text in quotes, and ignore as a [list]", line)
		}
		return stored, fmt.Errorf("line %d: %w", line, err)
	}
	return stored, err
}

func tomlKeys(t reflect.Type, prefix string) (keys []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case field.Anonymous:
			keys = append(keys, tomlKeys(field.Type, prefix)...)
		case field.Type.Kind() == reflect.Struct:
			keys = append(append(keys, name), tomlKeys(field.Type, name+".")...)
		default:
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

// within resolves a path that a user wrote, on any system, against a folder.
func within(folder, path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// MappingError is Open's error for data whose names do not tell enough. Mend Guess
// and pass it to OpenMapping.
type MappingError struct {
	Reason    string
	Variables []Variable // with the first few in each cell array
	Guess     Mapping
}

// Error lists the variables, and a dataset.toml to start from.
func (e *MappingError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nIt holds:\n", safetext.Line(e.Reason))
	sizes, types := 0, 0
	for _, v := range e.Variables {
		sizes, types = max(sizes, len([]rune(v.Size()))), max(types, len(v.Type))
	}
	for _, v := range e.Variables { // the name comes last, so that its width moves nothing
		fmt.Fprintf(&text, "  %*s  %-*s  %s\n", sizes, v.Size(), types, safetext.Line(v.Type), safetext.Line(v.Name))
	}
	fmt.Fprintf(&text, "\nCorrect this guess, save it as %s, and open that:\n\n", safetext.Line(filepath.Join(folderOf(e.Guess.File), mappingFile)))
	head, tables, divided := strings.Cut(e.Guess.TOML(), "\n\n")
	text.WriteString(strings.TrimSpace(head))
	for role, entry := range e.Guess.entries() {
		if name := tomlKeys(reflect.TypeFor[Roles](), "")[role]; *entry == "" && !divided {
			fmt.Fprintf(&text, "\n# %s = ''", name)
		}
	}
	return strings.TrimSpace(text.String() + "\n\n" + tables)
}
