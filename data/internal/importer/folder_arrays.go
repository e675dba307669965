package importer

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/relevance"
	"ranklab/data/internal/tree"
)

// readDataFiles reads a folder that is not one of pictures.
func readDataFiles(ctx context.Context, src *source, d *dataset.Set, t tree.Tree) error {
	if i := slices.IndexFunc(t.Data, isCUHK03Name); i >= 0 {
		return readInstead(ctx, src, d, t.Data[i])
	}
	all := slices.DeleteFunc(t.Data, func(name string) bool { return disk.Ending(name) == ".toml" })
	names := tree.Topmost(slices.DeleteFunc(slices.Clone(all), format.IsGeneral))
	if len(names) == 0 || !slices.ContainsFunc(names, mayHoldFeatures) && arePair(tree.Topmost(all)) {
		if names = tree.Topmost(all); !arePair(names) {
			names = slices.DeleteFunc(names, func(name string) bool { return disk.Ending(name) == ".txt" || t.Pictures != nil })
		}
	}
	switch {
	case len(names) == 0 && t.Pictures == nil:
		return errNothingToRead
	case len(names) == 0:
		return layout.ErrUnknown
	case path.Dir(names[0]) != path.Dir(names[len(names)-1]):
	case len(names) == 1:
		return readInstead(ctx, src, d, names[0])
	case arePair(names) || slices.ContainsFunc(names, func(name string) bool { return format.Holds(name) == format.OneArray }):
		src.File = filepath.Join(src.File, path.Dir(names[0]))
		return readArrayFiles(ctx, src, d, src.File, "")
	}
	return fmt.Errorf("it holds several data files (%s): open one of them, or join them in a dataset.toml", array.Listed(names))
}

// roleOfFile returns what a file's name says that it holds.
func roleOfFile(name string) (role naming.Role, meant bool) {
	meaning, _, meant := naming.Prefixed(format.Stem(name))
	return meaning.Role, meant
}

func mayHoldFeatures(name string) bool {
	role, _ := roleOfFile(name)
	return role == naming.Features
}

func isNamedForFeatures(name string) bool {
	role, meant := roleOfFile(name)
	return meant && role == naming.Features
}

func isNamedForLabels(name string) bool {
	role, _ := roleOfFile(name)
	return role == naming.Labels || role == naming.LabelsOrTags
}

// arePair reports whether one of the files is named for features, and one for labels.
func arePair(names []string) bool {
	return slices.ContainsFunc(names, isNamedForFeatures) && slices.ContainsFunc(names, isNamedForLabels)
}

// holdsFeaturesAlone reports whether the main file is one matrix, whose labels are to
// be looked for beside it. A table is so only if none of its columns has a role, and
// there is a file of labels.
func holdsFeaturesAlone(src *source) bool {
	variables, folder, name := src.main.Variables, filepath.Dir(src.File), filepath.Base(src.File)
	if src.main.Table == nil {
		return len(variables) == 1 && variables[0].Name == name
	}
	if src.featuresOnly || src.Labels != "" || mappingFor(src.File, src.options) != "" || !mayHoldFeatures(name) ||
		slices.ContainsFunc(variables, func(v *array.Variable) bool {
			role, usual := naming.Column(v.Name)
			return usual && role != naming.Names || v.Type == "text" && !usual
		}) {
		return false
	}
	beside, _ := arrayFiles(src, folder, name) // a folder that cannot be listed has none
	return slices.ContainsFunc(beside, func(other string) bool {
		_, together := meaningBeside(other, name)
		return together && isNamedForLabels(other)
	})
}

// readArrayFiles reads a set that keeps each array in a file of its own. If one file
// was chosen, those that go with it are the ones whose names start as its does.
func readArrayFiles(ctx context.Context, src *source, d *dataset.Set, folder, chosen string) error {
	names, err := arrayFiles(src, folder, chosen)
	if err != nil {
		return err
	}
	src.main = &format.File{Path: folder}
	var candidates []candidate
	for _, name := range names {
		meaning, together := meaningBeside(name, chosen)
		if !together && format.Holds(name) != format.OneArray {
			continue
		}
		v, err := loneArray(ctx, src, filepath.Join(folder, name))
		_, meant := roleOfFile(name)
		switch {
		case err != nil && (name == chosen || meant && format.Holds(name) == format.OneArray && !src.hasSamples()):
			return err
		case err != nil && together && (decidesScore(meaning) || meaning.Role == naming.Features):
			v = &array.Variable{Name: name, Type: "unreadable", Problem: err.Error()}
			meaning.Rank += lessSure
		case err != nil:
			continue
		}
		if format.IsGeneral(name) && name != chosen {
			meaning.Rank += lessSure
		}
		if src.main.Variables = append(src.main.Variables, v); src.featuresOnly && src.truth == nil && name == chosen {
			candidates = append(candidates, candidate{Variable: v})
		} else if together {
			candidates = append(candidates, candidate{v, meaning})
		}
	}
	if !src.hasSamples() {
		if err := guessVariables(ctx, src, candidates); err != nil {
			return err
		}
		var used []string
		for _, v := range src.main.Variables {
			if src.uses(v.Name) {
				used = append(used, v.Name)
			}
		}
		src.Note("reading %s", array.Listed(used))
	}
	return assemble(ctx, src, d)
}

// loneArray returns the one array or list that a file holds, named as a mapping would
// name it. Of a table, that is the column with the file's own role, or else its numbers.
func loneArray(ctx context.Context, src *source, path string) (*array.Variable, error) {
	f, err := src.open(ctx, path)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	role, _ := roleOfFile(name)
	if role == naming.LabelsOrTags {
		role = naming.Labels
	}
	own := slices.IndexFunc(f.Variables, func(v *array.Variable) bool {
		named, usual := naming.Column(v.Name)
		return usual && named == role
	})
	switch {
	case f.Table != nil && own >= 0 && len(f.Variables) > 1:
		return f.Variables[own].Renamed(name + ":" + f.Variables[own].Name), nil
	case f.Table != nil && (role == naming.Features || role == naming.Labels && len(f.Variables) > 1):
		v, err := numbersOf(ctx, src, f, "*")
		if err != nil {
			return nil, src.about(path, err)
		}
		v.Name, v.Column, v.RowsAreSamples = name, false, f.Table.HasHeader()
		return v, nil
	case len(f.Variables) == 1:
		return f.Variables[0].Renamed(name), nil
	}
	return nil, fmt.Errorf("it holds several variables: name one in a dataset.toml, as in %q", name+":"+f.Variables[0].Name)
}

// arrayFiles lists a folder's files that may hold one array or list. Where a format
// for one array holds features, no other format is searched for more.
func arrayFiles(src *source, folder, chosen string) (names []string, err error) {
	if chosen != "" {
		if names = []string{chosen}; src.featuresOnly && src.truth == nil {
			return names, nil
		}
	}
	entries, err := os.ReadDir(folder)
	plain := slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return format.Holds(e.Name()) == format.OneArray && isNamedForFeatures(e.Name())
	})
	for _, entry := range entries {
		name := entry.Name()
		role, wanted := roleOfFile(name)
		switch {
		case format.Holds(name) == format.OneArray:
			wanted = true
		case format.Holds(name) == format.Nothing:
			wanted = false
		case role == naming.Features:
			wanted = wanted && (chosen == "" && !plain || disk.Ending(name) == disk.Ending(chosen))
		case format.IsGeneral(name) && disk.Ending(name) != ".txt" && disk.Ending(name) != disk.Ending(chosen) && plain:
			wanted = wanted && decidesScore(naming.Meaning{Role: role})
		}
		unpacked := disk.Ending(name) == ".gz" && disk.Exists(filepath.Join(folder, strings.TrimSuffix(name, ".gz")))
		if wanted && name != chosen && (src.truth == nil || !relevance.IsNamed(name)) && !disk.IsLitter(name) && !unpacked && len(names) < array.MaxVariables/16 {
			names = append(names, name)
		}
	}
	return names, err
}

// lessSure is added to the rank of a file that gives way to any other with its role.
const lessSure = 100

// meaningBeside returns the role of a file that lies beside the chosen one, if the two
// go together: "run1_labels" goes with "run1" and with "run1_features", and so, less
// surely, does "labels". Files for the whole set do not go with those for a side.
func meaningBeside(name, chosen string) (naming.Meaning, bool) {
	meaning, prefix, meant := naming.Prefixed(format.Stem(name))
	if chosen == "" {
		return meaning, meant
	}
	own, ownPrefix, ownMeant := naming.Prefixed(format.Stem(chosen))
	switch {
	case name == chosen:
		own.Rank = -1
		return own, true // with no other meaning, it is features
	case !meant || own.Role == naming.Features && (own.Part == naming.Whole) != (meaning.Part == naming.Whole) && meaning.Role < naming.Split,
		!ownMeant && meaning.Role == naming.Features:
		return meaning, false
	case prefix != ownPrefix:
		meaning.Rank += lessSure
		return meaning, prefix == "" && meaning.Role != naming.Features
	}
	return meaning, true
}
