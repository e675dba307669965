package importer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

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
		f, err := src.open(ctx, filepath.Join(folder, name))
		if _, _, meant := naming.Prefixed(format.Stem(name)); err != nil && (name == chosen || meant && format.Holds(name) == format.OneArray && !src.hasSamples()) {
			return err
		}
		if err != nil || len(f.Variables) != 1 {
			continue
		}
		v := *f.Variables[0]
		v.Name, src.main.Variables = name, append(src.main.Variables, &v)
		if src.featuresOnly && name == chosen {
			candidates = append(candidates, candidate{Variable: &v})
		} else if meaning, ok := meaningBeside(name, chosen); ok {
			candidates = append(candidates, candidate{&v, meaning})
		}
	}
	if !src.hasSamples() {
		if err := guessVariables(ctx, src, candidates); err != nil {
			return err
		}
		used := slices.DeleteFunc(names, func(name string) bool { return !src.uses(name) })
		src.Note("reading %s", array.Listed(used))
	}
	return assemble(ctx, src, d)
}

// arrayFiles lists a folder's files that may hold one array or list.
func arrayFiles(src *source, folder, chosen string) (names []string, err error) {
	if chosen != "" {
		if names = []string{chosen}; src.featuresOnly {
			return names, nil
		}
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		meaning, _, meant := naming.Prefixed(format.Stem(name))
		list := meant && meaning.Role != naming.Features && format.Holds(name) != format.Nothing
		unpacked := disk.Ending(name) == ".gz" && disk.Exists(filepath.Join(folder, strings.TrimSuffix(name, ".gz")))
		if name != chosen && !disk.IsLitter(name) && !unpacked && (format.Holds(name) == format.OneArray || list) && len(names) < array.MaxVariables/16 {
			names = append(names, name)
		}
	}
	return names, err
}

// meaningBeside returns the role of a file that lies beside the chosen one, if the two
// go together: "run1_labels" goes with "run1" and with "run1_features", and so, less
// surely, does "labels". Files for the whole set do not go with those for a side.
func meaningBeside(name, chosen string) (naming.Meaning, bool) {
	meaning, prefix, meant := naming.Prefixed(format.Stem(name))
	if chosen == "" {
		return meaning, meant
	}
	own, ownPrefix, ownMeant := naming.Prefixed(format.Stem(chosen))
	const lessSure = 100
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
