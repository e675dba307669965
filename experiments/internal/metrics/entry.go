package metrics

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Entry declares a metric: a figure for one query, which is averaged over queries.
type Entry struct {
	Name  string // as typed; each of the capitals K and N stands for a whole number
	Title string // as papers print it, with the same capitals
	Help  string
	Needs Need
	// Beside, if set, names a metric without which this one misleads.
	Beside string
	of     func(q *query, m Metric) float64
}

// Need is what a metric takes besides the ranks of the relevant items.
type Need int

// The needs. A task that cannot meet one gets no score for that metric.
const (
	Codes      Need = iota + 1 // Hamming distances, which Task.Levels stands for
	Neighbours                 // Task.Exact; every query counts, even one with no relevant item
)

// StandardScope is the k of the map@k and precision@k that every run reports.
const StandardScope = 50

// Standard names the scores that every run reports, with those at a further scope.
func Standard(scope int) []string {
	names := []string{"map", "map@50", "precision@50"}
	if scope != 0 && scope != StandardScope {
		names = append(names, fmt.Sprint("map@", scope), fmt.Sprint("precision@", scope))
	}
	return append(names, "rank1", "rank5", "rank10", "rank20", "rank30")
}

// Metric is an entry with its numbers filled in, such as map@50 or map-hard.
type Metric struct {
	Entry
	n, k      int
	judgement string // a key of Task.Judgements, or "" for Task.Judge
}

var numbers = regexp.MustCompile(`[0-9]+`)

// Parse returns the metric of that name, which may end in a hyphen and one of
// the given judgements.
func Parse(name string, judgements []string) (Metric, error) {
	m, bare := Metric{}, name
	if at := strings.LastIndex(name, "-"); at >= 0 && slices.Contains(judgements, name[at+1:]) {
		bare, m.judgement = name[:at], name[at+1:]
	}
	// A name that is not found is compared with the entries at its own numbers.
	given := append([]string{"10", "10"}, numbers.FindAllString(bare, -1)...)
	k, n := given[len(given)-1], given[min(2, len(given)-1)]
	fill, known := strings.NewReplacer("K", k, "N", n), []string{}
	for _, e := range Entries {
		if m.Entry = e; fill.Replace(e.Name) != bare {
			known = append(known, fill.Replace(e.Name))
			continue
		}
		m.k, _ = strconv.Atoi(k)
		m.n, _ = strconv.Atoi(n)
		if m.n < 1 || m.k < m.n || m.k > 1e9 || k[0] == '0' || n[0] == '0' {
			return m, usage.Errorf("%s: in %s the numbers run from 1 to a billion, and none exceeds the last", name, e.Name)
		}
		if e.Beside != "" {
			m.Beside = fill.Replace(e.Beside) + name[len(bare):]
		}
		m.Name, m.Title = name, strings.TrimSpace(strings.NewReplacer("K", k, "N-", n+"-").Replace(e.Title)+" "+m.judgement)
		return m, nil
	}
	return m, suggest.Unknown("metric", name, known)
}

// Columns checks the names of metrics, and returns them in lower case without
// repeats, each followed by any that must stand beside it.
func Columns(names, judgements []string) (columns []string, err error) {
	for _, name := range names {
		m, err := Parse(strings.ToLower(strings.TrimSpace(name)), judgements)
		if err != nil {
			return nil, err
		}
		for _, name := range []string{m.Name, m.Beside} {
			if name != "" && !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns, nil
}

// Title returns a metric's name as papers print it, such as "rank-1".
func Title(name string) string {
	if m, err := Parse(name, []string{name[strings.LastIndex(name, "-")+1:]}); err == nil {
		return m.Title
	}
	if m, err := Parse(name, nil); err == nil {
		return m.Title
	}
	return name
}
