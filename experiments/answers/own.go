package answers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
)

// TakesPictures reports whether a run described its pictures itself, and so can describe another.
func TakesPictures(t *experiments.Trained) bool {
	return t.Dataset.Features != "" && !strings.Contains("+"+t.Dataset.Features, "+file:")
}

// ForPicture ranks a split's whole gallery for a new picture, of no known camera.
// Nothing is known of its class, so no match is marked as relevant.
func ForPicture(ctx context.Context, t *experiments.Trained, picture *image.NRGBA) ([]experiments.Match, error) {
	if !TakesPictures(t) {
		return nil, errors.New("the run was given ready-made features, so it cannot describe a new picture")
	}
	rows, err := data.DescribePictures(ctx, []*image.NRGBA{picture}, t.Dataset.Features)
	if err != nil {
		return nil, err
	}
	query, err := t.Pipeline.EncodeQueries(ctx, rows, nil)
	if err != nil {
		return nil, err
	}
	return rank(ctx, t, query)
}

// ForWords is ForPicture for a list of tags, which Pipeline.SplitWords can make.
func ForWords(ctx context.Context, t *experiments.Trained, words []string) ([]experiments.Match, error) {
	query, err := t.Pipeline.EncodeWords(ctx, [][]string{words})
	if err != nil {
		return nil, err
	}
	return rank(ctx, t, query)
}

func rank(ctx context.Context, t *experiments.Trained, query algos.Encoding) ([]experiments.Match, error) {
	score, err := t.Pipeline.Compare(ctx, query, t.GalleryEncoding)
	if err != nil {
		return nil, err
	}
	distances, matches := algos.NewMatrix(1, len(t.Gallery)), make([]experiments.Match, len(t.Gallery))
	score(0, distances)
	for j, row := range t.Gallery {
		matches[j] = experiments.Match{Row: row, Distance: distances.Data[j]}
	}
	slices.SortStableFunc(matches, func(a, b experiments.Match) int { return cmp.Compare(a.Distance, b.Distance) })
	return matches, nil
}

// Texts reports which side of a run's search is made of texts, if any.
func Texts(spec experiments.Spec) (queries, gallery bool) {
	direction := spec.Options.Choice("direction")
	return direction == protocol.TextImage, direction == protocol.ImageText
}

// ClassOf names a row's class. A bare number could be anything, so it is called a class.
func ClassOf(d *data.Dataset, row int) string {
	name := d.RowLabel(row)
	if _, err := strconv.Atoi(name); err == nil {
		return "class " + name
	}
	return name
}

// Tag names a column of a set's tags.
func Tag(d *data.Dataset, column int) string {
	if column < len(d.Vocabulary) {
		return d.Vocabulary[column]
	}
	return fmt.Sprint("#", column)
}

// Text lists a row's tags. Dense text has none to name.
func Text(d *data.Dataset, row int) string {
	if d.Tags.Rows == 0 || d.DenseText {
		return ""
	}
	var names []string
	columns, _ := d.Tags.Row(row)
	for _, column := range columns {
		names = append(names, Tag(d, int(column)))
	}
	return strings.Join(names, " ")
}
