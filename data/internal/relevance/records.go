package relevance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"ranklab/data/internal/disk"
	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
)

// records is a file with imlist, qimlist or qidx, and in gnd a record for each query.
type records struct {
	variables []*array.Variable
	err       error // the first that reading met
}

func readRecords(ctx context.Context, path string) (*Lists, error) {
	f, err := format.Open(ctx, path, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := records{variables: f.Variables}
	easy, ok := r.field(ctx, "easy"), r.field(ctx, "ok")
	if easy == nil && ok == nil && r.err == nil {
		return nil, ErrOtherFile
	}
	l := &Lists{Names: r.names(ctx, "imlist"), Ordered: true, Revisited: easy != nil, Files: []string{path}}
	fields := map[string][][]float64{"easy": easy, "junk": r.field(ctx, "junk")}
	if l.Revisited {
		fields["hard"] = r.field(ctx, "hard")
	} else if fields["easy"] = ok; r.field(ctx, "good") != nil {
		fields["hard"] = r.field(ctx, "good")
	}
	names, places, boxes := r.names(ctx, "qimlist"), r.numbers(ctx, r.find("qidx")), r.field(ctx, "bbx")
	n := len(fields["easy"])
	switch {
	case r.err != nil:
		return nil, r.err
	case len(l.Names) == 0:
		return nil, errors.New("it has no imlist, the names of the database's pictures")
	case len(fields["junk"]) != n || l.Revisited && len(fields["hard"]) != n:
		return nil, errors.New("each record of gnd needs the lists easy, hard and junk, or else ok and junk")
	case len(names) != n && (names != nil || len(places) != n):
		return nil, fmt.Errorf("gnd has %d records, and qimlist or qidx names %d queries", n, max(len(names), len(places)))
	}
	if names != nil {
		places = nil
	}
	first, err := l.firstPlace(slices.Concat(slices.Concat(fields["easy"], fields["hard"], fields["junk"], [][]float64{places})...), disk.Ending(path) == ".mat")
	if err != nil {
		return nil, err
	}
	l.Queries = make([]Query, n)
	for i := range l.Queries {
		q := &l.Queries[i]
		if names != nil {
			q.Name = names[i]
		} else {
			q.Name, q.place = l.Names[int(places[i])-first], int(places[i])-first+1
		}
		for k, name := range []string{"easy", "hard", "junk"} {
			for j := 0; i < len(fields[name]) && j < len(fields[name][i]); j++ {
				*q.lists()[k] = append(*q.lists()[k], int(fields[name][i][j])-first)
			}
		}
		if !l.Revisited {
			q.Easy, q.Hard = append(q.Easy, q.Hard...), nil
		}
		if len(boxes) == n {
			if q.Box, err = boxOf(boxes[i]); err != nil {
				return nil, fmt.Errorf("query %q: %w", q.Name, err)
			}
		}
	}
	return l, nil
}

// firstPlace tells whether places count from 0, as in Python, or from 1, as in MATLAB.
// The form of the file decides unless the numbers show that it was converted as it stood.
func (l *Lists) firstPlace(places []float64, fromMATLAB bool) (first int, err error) {
	if i := slices.IndexFunc(places, func(p float64) bool { return p != math.Trunc(p) }); i >= 0 {
		return 0, fmt.Errorf("its lists hold %v, which is no place in imlist", places[i])
	}
	if fromMATLAB {
		first = 1
	}
	if len(places) == 0 {
		return first, nil
	}
	low, high := slices.Min(places), slices.Max(places)
	fits := func(first int) bool { return low >= float64(first) && high < float64(first+len(l.Names)) }
	switch {
	case fits(0) && fits(1):
		l.shift = 2*first - 1
	case fits(first):
	case fits(1 - first):
		first = 1 - first
		l.Notes = append(l.Notes, countedFrom(first))
	default:
		err = fmt.Errorf("its lists hold places from %v to %v, and imlist has %d names", low, high, len(l.Names))
	}
	return first, err
}

func (r *records) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *records) find(name string) *array.Variable {
	v, err := array.Find(r.variables, name)
	r.keep(err)
	return v
}

func (r *records) names(ctx context.Context, name string) []string {
	v := r.find(name)
	if v == nil {
		return nil
	}
	texts, err := v.Strings(ctx)
	r.keep(err)
	names := make([]string, len(texts))
	for i, text := range texts {
		names[i] = strings.TrimSpace(text) // a matrix of characters pads them
	}
	return names
}

// numbers reads a list, which is empty if it is missing or None.
func (r *records) numbers(ctx context.Context, v *array.Variable) []float64 {
	if v == nil || v.Len() == 0 && v.Kind != array.Unreadable {
		return nil
	}
	values, err := array.Values[float64](ctx, v)
	r.keep(err)
	return values
}

// field returns one list of each record, or nil if the records lack it.
func (r *records) field(ctx context.Context, name string) (lists [][]float64) {
	v := r.find("gnd/*/" + name)
	if v == nil {
		v = r.find("gnd/" + name)
	}
	if v == nil {
		return nil
	}
	if v.Kind == array.Numeric && v.IsVector() { // of a lone record
		return [][]float64{r.numbers(ctx, v)}
	}
	if v.Kind != array.Cell {
		r.keep(v.Errorf("gnd must be a list with a record for each query"))
		return nil
	}
	cells, err := v.Children()
	r.keep(err)
	for _, cell := range cells {
		lists = append(lists, r.numbers(ctx, cell))
	}
	return lists
}
