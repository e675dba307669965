package data

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// readArrayFiles reads a set that keeps each array in a file of its own. If one file
// was chosen, those that go with it are the ones whose names start as its does.
func (r *reading) readArrayFiles(ctx context.Context, folder, chosen string) error {
	names, err := r.arrayFiles(folder, chosen)
	if err != nil {
		return err
	}
	r.main = &file{path: folder}
	var candidates []candidate
	for _, name := range names {
		f, err := r.open(ctx, filepath.Join(folder, name))
		if _, _, meant := naming.Prefixed(stem(name)); err != nil && (name == chosen || meant && holdsOneArray(name) && !r.mapping.hasSamples()) {
			return err
		}
		if err != nil || len(f.variables) != 1 {
			continue
		}
		v := *f.variables[0]
		v.Name, r.main.variables = name, append(r.main.variables, &v)
		if r.unlabelled && name == chosen {
			candidates = append(candidates, candidate{Variable: &v})
		} else if meaning, ok := meaningBeside(name, chosen); ok {
			candidates = append(candidates, candidate{&v, meaning})
		}
	}
	if !r.mapping.hasSamples() {
		if err := r.guessVariables(ctx, candidates); err != nil {
			return err
		}
		used := slices.DeleteFunc(names, func(name string) bool { return !r.mapping.uses(name) })
		r.note("reading %s", array.Listed(used))
	}
	return r.assemble(ctx)
}

// arrayFiles lists a folder's files that may hold one array or list.
func (r *reading) arrayFiles(folder, chosen string) (names []string, err error) {
	if chosen != "" {
		if names = []string{chosen}; r.unlabelled {
			return names, nil
		}
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		meaning, _, meant := naming.Prefixed(stem(name))
		list := meant && meaning.Role != naming.Features && holdsVariables(name)
		unpacked := ending(name) == ".gz" && exists(filepath.Join(folder, strings.TrimSuffix(name, ".gz")))
		if name != chosen && !isLitter(name) && !unpacked && (holdsOneArray(name) || list) && len(names) < array.MaxVariables/16 {
			names = append(names, name)
		}
	}
	return names, err
}

// meaningBeside returns what a file is to the chosen one: "run1_labels" goes with
// "run1" and with "run1_features", and so, less surely, does "labels".
func meaningBeside(name, chosen string) (naming.Meaning, bool) {
	meaning, prefix, meant := naming.Prefixed(stem(name))
	if chosen == "" {
		return meaning, meant
	}
	own, ownPrefix, ownMeant := naming.Prefixed(stem(chosen))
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
