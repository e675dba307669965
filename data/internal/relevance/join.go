package relevance

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
)

// Rows is a run of a set's rows, with their names if they have any.
type Rows struct {
	Numbers []int
	Names   []string
}

// Joined is a ground truth in terms of a set's rows.
type Joined struct {
	dataset.GroundTruth
	// Database has the benchmark's own rows, in rising order and without the distractors.
	Database []int
	// Pictured has those of them that show a query's picture.
	Pictured []int
}

// Join finds the queries among some rows, and the database among the same or others:
// by name or, for rows without names, by the benchmark's order. Further rows beside
// the database's are distractors.
func (l *Lists) Join(queries, database Rows, log *dataset.Log) (j Joined, err error) {
	places, err := l.findDatabase(database, log)
	if err != nil {
		return j, err
	}
	if j.Queries, err = l.findQueries(queries, slices.Equal(queries.Numbers, database.Numbers)); err != nil {
		return j, err
	}
	j.Revisited = l.Revisited
	listed, asked, own := setOf(places), setOf(j.Queries), indexOf(Rows{places, l.Names})
	for _, row := range database.Numbers {
		if listed[row] || !l.Ordered {
			j.Database = append(j.Database, row)
		} else if !asked[row] {
			j.Distractors = append(j.Distractors, row)
		}
	}
	if !l.Ordered {
		own = indexOf(database)
	}
	contradicted := 0
	for _, q := range l.Queries {
		var lists [3][]int
		seen := map[int]int{}
		for k, list := range slices.Backward(q.lists()) {
			for _, place := range *list {
				if grade, again := seen[place]; again && grade != k {
					contradicted++
				} else if seen[place] = k; !again && places[place] >= 0 {
					lists[k] = append(lists[k], places[place])
				}
			}
			slices.Sort(lists[k])
		}
		j.Easy, j.Hard, j.Junk = append(j.Easy, lists[0]), append(j.Hard, lists[1]), append(j.Junk, lists[2])
		j.Pictured = append(j.Pictured, own.find(q.Name)...)
	}
	if contradicted > 0 {
		log.Warn("the ground truth has %d pictures on two lists of one query, and junk is taken before hard and hard before easy: keep each on one", contradicted)
	}
	return j, nil
}

// findDatabase returns the row of each of Names, or −1 for one of the few that may be missing.
func (l *Lists) findDatabase(rows Rows, log *dataset.Log) (places []int, err error) {
	have, want := len(rows.Numbers), len(l.Names)
	switch {
	case rows.Names != nil:
	case !l.Ordered:
		return nil, errors.New("text lists go by name, and the rows have no names: add a variable called names")
	case have == want+len(l.Queries):
		return nil, fmt.Errorf("there are %d rows without names, so nothing tells its %d queries from its %d database pictures: "+
			"add a variable called names, or save the two apart as Q and X", have, len(l.Queries), want)
	case have < want:
		return nil, fmt.Errorf("its database has %d pictures, and there are only %d rows: it is the ground truth of another set", want, have)
	default:
		log.Note("the rows have no names, so they are taken to be in the order of the ground truth")
		return rows.Numbers[:want], nil
	}
	var missing []string
	index, taken := indexOf(rows), map[int]string{}
	for _, name := range l.Names {
		row, err := index.findOne(name)
		if err != nil {
			return nil, err
		}
		if other, again := taken[row]; again && row >= 0 && (l.Ordered || tidy(other) != tidy(name)) {
			return nil, fmt.Errorf("its pictures %q and %q would be the same row: give each its own name, with its folder", other, name)
		}
		if places, taken[row] = append(places, row), name; row < 0 {
			missing = append(missing, name)
		}
	}
	// A few pictures of some sets are damaged as they are handed out.
	if 100*len(missing) > want {
		return nil, fmt.Errorf("%d of its %d pictures, such as %q, are not among the %d rows, whose names are like %q: "+
			"it is the ground truth of another set, or rows are missing", len(missing), want, missing[0], have, rows.Names[0])
	}
	if missing != nil {
		log.Warn("%d of the ground truth's %d pictures, such as %q, are not among the rows, so the score is not quite the benchmark's: add them", len(missing), want, missing[0])
	}
	return places, nil
}

func (l *Lists) findQueries(rows Rows, amongDatabase bool) (found []int, err error) {
	index := indexOf(rows)
	switch n := len(l.Queries); {
	case rows.Names == nil && amongDatabase:
		index = indexOf(Rows{rows.Numbers[:len(l.Names)], l.Names})
	case rows.Names == nil && len(rows.Numbers) != n:
		return nil, fmt.Errorf("it has %d queries, and there are %d rows of queries: it is the ground truth of another set", n, len(rows.Numbers))
	case rows.Names == nil, len(rows.Names) == n && slices.EqualFunc(l.Queries, rows.Names, func(q Query, name string) bool { return baseOf(q.Name) == baseOf(name) }):
		return rows.Numbers, nil // one picture may give several queries
	}
	for _, q := range l.Queries {
		row, err := index.findOne(q.Name)
		if titled := index.find(q.Title); q.Title != "" && len(titled) == 1 && !amongDatabase {
			row, err = titled[0], nil
		}
		if row < 0 && err == nil {
			err = fmt.Errorf("its query %q is not among the rows: add it, or save the %d queries apart as Q", q.Name, len(l.Queries))
		}
		if err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, nil
}

func setOf(rows []int) map[int]bool {
	set := make(map[int]bool, len(rows))
	for _, row := range rows {
		set[row] = true
	}
	return set
}

// tidy spells a picture's name as a path without an ending.
func tidy(name string) string {
	if name = path.Clean("/" + strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")); picture.HasEnding(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	folder, base := path.Split(name)
	return folder + strings.TrimPrefix(base, "oxc1_") // which Oxford puts before a query's name
}

func baseOf(name string) string { return path.Base(tidy(name)) }

// index finds rows by their names. A name may have more leading folders than the row's, or fewer.
type index struct {
	Rows
	byBase map[string][]int
}

func indexOf(rows Rows) index {
	x := index{rows, make(map[string][]int, len(rows.Names))}
	for k, name := range rows.Names {
		x.byBase[baseOf(name)] = append(x.byBase[baseOf(name)], k)
	}
	return x
}

func (x index) find(name string) (rows []int) {
	name = tidy(name)
	alike := x.byBase[path.Base(name)]
	for _, k := range alike {
		if own := tidy(x.Names[k]); x.Numbers[k] >= 0 && (strings.HasSuffix(own, name) || strings.HasSuffix(name, own)) {
			rows = append(rows, x.Numbers[k])
		}
	}
	return rows
}

// findOne returns −1 if there is no such row.
func (x index) findOne(name string) (int, error) {
	switch rows := x.find(name); len(rows) {
	case 0:
		return -1, nil
	case 1:
		return rows[0], nil
	default:
		return -1, fmt.Errorf("rows %d and %d could both be its picture %q: remove one, or give each its own name", rows[0]+1, rows[1]+1, name)
	}
}

// Among returns the names that are also those of the ground truth's pictures.
func (l *Lists) Among(names []string) []string {
	own := indexOf(Rows{linalg.Counting(0, len(l.Names)), l.Names})
	if shared := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return own.find(name) == nil }); len(shared) > 0 {
		return shared
	}
	return nil
}
