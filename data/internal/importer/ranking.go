package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
	"ranklab/internal/linalg"
)

// Ranking mirrors data.Ranking.
type Ranking struct {
	Distances, Queries, Gallery linalg.Matrix
	Codes                       bool
	Split                       int
	QueryRows, GalleryRows      []int
	dataset.Log
}

// The names that only a file of results has, in lower case and without punctuation.
var (
	distanceName   = regexp.MustCompile(`^(distances?|dists?|distmat|dist(ance)?matrix|d)$`)
	similarityName = regexp.MustCompile(`^(similarit(y|ies)|sims?|simmat|sim(ilarity)?matrix|scores?)$`)
	indexName      = regexp.MustCompile(`^(indices|indexes|idx|neighbou?rs|i)$`)
	codeWord       = regexp.MustCompile(`(?i)(hash_?)?codes?|hash(es)?`)
	punctuation    = regexp.MustCompile(`^.*/|[^\pL\pN/]`)
)

// results holds the variables of a file of results. Any may be nil.
type results struct {
	matrix, indices  *array.Variable
	similarities     bool // the matrix ranks larger values first
	queries, gallery *array.Variable
	codes            bool
	// candidates has the other variables of those two sides, such as their labels.
	candidates []candidate
}

// findResults sorts a file's variables by their names. Whichever sides it has
// (test and database, query and test, …) become the queries and the gallery.
func findResults(variables []*array.Variable) (r results) {
	named := func(pattern *regexp.Regexp) *array.Variable {
		for _, v := range variables {
			if pattern.MatchString(strings.ToLower(punctuation.ReplaceAllString(v.Name, ""))) {
				return v
			}
		}
		return nil
	}
	if r.matrix, r.indices = named(distanceName), named(indexName); r.matrix == nil {
		r.matrix = named(similarityName)
		r.similarities = r.matrix != nil
	}
	all := meaningsOf(variables)
	for _, v := range variables {
		if meaning, ok := naming.Parse(codeWord.ReplaceAllString(v.Name, "features")); ok && codeWord.MatchString(v.Name) {
			meaning.Rank = -1 // codes go before features
			all = append(all, candidate{v, meaning})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.Rank, b.Rank) })
	first := func(parts ...naming.Part) naming.Part {
		has := func(part naming.Part) bool {
			return slices.ContainsFunc(all, func(c candidate) bool { return c.Part == part })
		}
		return parts[max(0, slices.IndexFunc(parts, has))]
	}
	queries, gallery := first(naming.Query, naming.Test), first(naming.Gallery, naming.Train)
	if queries == naming.Query {
		gallery = first(naming.Gallery, naming.Test, naming.Train)
	}
	for _, c := range all {
		samples := &r.gallery
		switch c.Part {
		case queries:
			c.Part, samples = naming.Query, &r.queries
		case gallery:
			c.Part = naming.Gallery
		default:
			continue
		}
		if c.Role != naming.Features || holdsText(c.Variable) {
			r.candidates = append(r.candidates, c)
		} else if *samples == nil {
			*samples, r.codes = c.Variable, r.codes || c.Rank < 0
		}
	}
	return r
}

// labels returns the variable that holds a side's labels, or nil.
func (r results) labels(part naming.Part) *array.Variable {
	for _, role := range []naming.Role{naming.Labels, naming.LabelsOrTags} {
		if i := slices.IndexFunc(r.candidates, func(c candidate) bool { return c.Role == role && c.Part == part }); i >= 0 {
			return r.candidates[i].Variable
		}
	}
	return nil
}

// count returns how many samples a side's labels are for. A matrix of labels has
// them in its rows, unless only its columns agree with the ranking's size.
func count(labels *array.Variable, ranked ...*array.Variable) int {
	possible := labels.Shape
	if labels.IsVector() {
		possible = []int{labels.Len(), 1}[:max(1, min(2, len(labels.Shape)))]
	}
	for _, n := range possible {
		if slices.ContainsFunc(ranked, func(v *array.Variable) bool { return v != nil && slices.Contains(v.Shape, n) }) {
			return n
		}
	}
	return possible[0]
}

// OpenRanking reads a file of results with its labels. They, and the cameras, go
// through the same steps as a data set's.
func OpenRanking(ctx context.Context, path string) (d *dataset.Set, ranking *Ranking, err error) {
	err = withResults(ctx, path, func(src *source, r results, into *Ranking) error {
		d, ranking = &dataset.Set{Name: path}, into
		queryLabels, galleryLabels := r.labels(naming.Query), r.labels(naming.Gallery)
		if queryLabels == nil || galleryLabels == nil {
			return fmt.Errorf("it has no query_labels and gallery_labels. Add them; or give --data, if it ranks a split that `ranklab splits` wrote; "+
				"or, if it is a data set, use `ranklab run --data %s --method euclidean`", path)
		}
		queries, gallery := count(queryLabels, r.matrix, r.indices, r.queries), count(galleryLabels, r.matrix, r.gallery)
		if r.indices != nil && galleryLabels.IsVector() {
			gallery = galleryLabels.Len()
		}
		if err := ranking.read(ctx, r, queries, gallery); err != nil {
			return err
		}
		d.Log, src.Log = ranking.Log, &d.Log
		return labelRanking(ctx, src, d, r, queries, gallery)
	})
	if err != nil {
		return nil, nil, err
	}
	if d.X = (linalg.Matrix{}); ranking.Distances.Rows == 0 {
		d.X = linalg.Stack(ranking.Queries, ranking.Gallery)
	}
	if split := &d.Splits[0]; ranking.comparesRowsWithThemselves() && sameLabels(d, split.Query, split.Gallery) {
		split.Gallery = split.Query
		d.Note("its %d queries are the gallery itself, so each is ranked against the others, without the diagonal", len(split.Query))
	}
	return d, ranking, nil
}

// labelRanking assembles a set of the queries and then the gallery, with a blank
// column standing in for the features.
func labelRanking(ctx context.Context, src *source, d *dataset.Set, r results, queries, gallery int) error {
	used := []*array.Variable{r.matrix, r.indices, r.queries, r.gallery}
	src.main.Variables = slices.DeleteFunc(slices.Clone(src.main.Variables), func(v *array.Variable) bool {
		return slices.Contains(used, v) || slices.Contains(splitVariables, v.Name)
	})
	for i, side := range []struct {
		name string
		part naming.Part
	}{{"the queries", naming.Query}, {"the gallery", naming.Gallery}} {
		blank := array.Of(side.name, linalg.New[float32]([]int{queries, gallery}[i], 1))
		blank.RowsAreSamples = true
		src.main.Variables = append(src.main.Variables, blank)
		r.candidates = append(r.candidates, candidate{blank, naming.Meaning{Role: naming.Features, Part: side.part}})
	}
	for i, c := range r.candidates {
		if c.Variable == r.labels(c.Part) {
			r.candidates[i].Role = naming.Labels
		}
	}
	r.candidates = slices.DeleteFunc(r.candidates, func(c candidate) bool { return c.Role == naming.Paths || c.Role == naming.RowNumbers })
	if err := guessVariables(ctx, src, r.candidates); err != nil {
		if question, asks := errors.AsType[*Question](err); asks { // no mapping can answer it
			return errors.New(question.Reason)
		}
		return err
	}
	if err := assemble(ctx, src, d); err != nil {
		return err
	}
	return finish(ctx, src, d)
}

// sameLabels reports whether two sides have the same labels.
// Some label must come twice: with one row of each, the diagonal holds the matches.
func sameLabels(d *dataset.Set, a, b []int) bool {
	return len(d.ClassNames) < len(a) && slices.EqualFunc(a, b, func(i, j int) bool { return d.Labels[i] == d.Labels[j] })
}

// splitVariables names what a file may carry over from `ranklab splits`.
var splitVariables = []string{"split", "train_rows", "query_rows", "gallery_rows"}

// ReadRanking reads a file of results that has no labels. Sizes returns the numbers
// of queries and gallery items in the split that the file names.
func ReadRanking(ctx context.Context, path string, sizes func(split int) (queries, gallery int, err error)) (ranking *Ranking, err error) {
	err = withResults(ctx, path, func(src *source, r results, into *Ranking) error {
		ranking = into
		var split []int
		for name, numbers := range map[string]*[]int{"split": &split, "query_rows": &into.QueryRows, "gallery_rows": &into.GalleryRows} {
			v, _ := array.Find(src.main.Variables, name) // they are optional
			if v == nil {
				continue
			}
			values, err := array.Values[float64](ctx, v)
			if err != nil {
				return err
			}
			for _, value := range values {
				*numbers = append(*numbers, int(value))
			}
		}
		if len(split) != 1 {
			return errors.New("it must hold split, the one number that `ranklab splits` wrote beside the rows")
		}
		into.Split = split[0]
		queries, gallery, err := sizes(into.Split)
		if err != nil {
			return err
		}
		return into.read(ctx, r, queries, gallery)
	})
	return ranking, err
}

func withResults(ctx context.Context, path string, read func(*source, results, *Ranking) error) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	ranking := new(Ranking)
	src := newSource(Mapping{File: absolute}, &ranking.Log, dataset.Options{})
	defer src.close()
	if src.main, err = src.open(ctx, absolute); err == nil {
		err = read(src, findResults(src.main.Variables), ranking)
	}
	return disk.InFile(path, err)
}
