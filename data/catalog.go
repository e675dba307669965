package data

import (
	"context"

	"ranklab/data/internal/catalog"
	"ranklab/data/internal/dataset"
	"ranklab/data/internal/naming"
)

// Kind says where a listed set comes from.
type Kind string

// The kinds of set. Open takes the names of the first two.
const (
	BuiltIn   Kind = catalog.BuiltIn
	Added     Kind = catalog.Added
	Published Kind = catalog.Published // to be fetched or asked for: see Publications
)

// Entry is a set that List knows.
type Entry struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// About describes the set; for an added one it is its path.
	About string `json:"about"`
}

// List returns the built-in sets, the added ones, and the published ones that have
// not been added. With an error it still returns what it could read.
func List(o Options) ([]Entry, error) {
	entries, err := catalog.List(dataset.Options(o))
	return mirror[[]Entry](entries), err
}

// NameFor turns any text, such as a set's Name, into a name that Add takes.
func NameFor(text string) string { return naming.Slug(text) }

// Add remembers the file or folder at path under a name, which Open then takes. The
// data is not copied. A name that stands for other data is refused.
func Add(name, path string, o Options) error { return catalog.Add(name, path, dataset.Options(o)) }

// Remove forgets an added set. Its files stay.
func Remove(name string, o Options) error { return catalog.Remove(name, dataset.Options(o)) }

// Publication is a set that the papers use, and how to get it.
type Publication struct {
	Name  string
	About string
	// Terms must be shown to the user before Fetch.
	Terms string
	// URL is the address of its zip archive. If it is empty, Ask says where to turn.
	URL string
	Ask string
	// MD5 is the archive's checksum, if one is known.
	MD5 string
}

// Publications returns the papers' sets.
func Publications() []Publication { return mirror[[]Publication](catalog.Publications) }

// Fetch downloads a set into ranklab's home folder, verifies it, adds it under its
// name and opens it. A download that was interrupted resumes.
func Fetch(ctx context.Context, p Publication, o Options) (*Dataset, error) {
	return public(catalog.Fetch(ctx, catalog.Publication(p), dataset.Options(o)))
}
