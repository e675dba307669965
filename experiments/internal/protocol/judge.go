package protocol

import (
	"ranklab/experiments/internal/metrics"
)

// Judge returns the main verdicts on a split's gallery for each of its queries.
// It looks up the items that count, so a verdict on the rest costs next to nothing.
func (p Protocol) Judge(s Split) metrics.Judge {
	if p.judge != nil {
		return p.judge(p, s, "")
	}
	d := p.Data
	labels := Pick(d.Labels, s.Gallery)
	sameLabel := sharingOne(Pick(d.Labels, s.Queries), labels)
	if sets := d.LabelSets; sets != nil {
		sameLabel = sharing(len(s.Queries), len(s.Gallery), func(i int) []int { return sets[s.Queries[i]] }, func(j int) []int { return sets[s.Gallery[j]] })
	}
	ignored := []lookUp{sharingOne(s.Queries, s.Gallery)}
	if p.Options.Bool("ignore_group") {
		ignored = append(ignored, sharingOne(Pick(d.Groups, s.Queries), Pick(d.Groups, s.Gallery)))
	}
	junk, classless := -1, unclassed(d)
	var cameras []int
	if p.IgnoresJunk {
		if junk = junkClass(d); p.usesCameras() {
			cameras = Pick(d.Cameras, s.Gallery)
		}
	}
	var junkPlaces []int32
	for j, label := range labels {
		if label == junk {
			junkPlaces = append(junkPlaces, int32(j))
		}
	}
	return func(query int, verdicts []metrics.Verdict) {
		clear(verdicts)
		if row := s.Queries[query]; !classless(row) {
			for _, places := range sameLabel(query) {
				for _, j := range places {
					if verdicts[j] = metrics.Relevant; cameras != nil && cameras[j] == d.Cameras[row] {
						verdicts[j] = metrics.Ignored
					}
				}
			}
		}
		ignore(verdicts, junkPlaces)
		for _, rule := range ignored {
			ignore(verdicts, rule(query)...)
		}
	}
}

func ignore(verdicts []metrics.Verdict, lists ...[]int32) {
	for _, places := range lists {
		for _, j := range places {
			verdicts[j] = metrics.Ignored
		}
	}
}

// lookUp gives, for each of a query's keys, the places of the gallery's items that have it too.
type lookUp func(query int) [][]int32

func sharing(queries, items int, ofQuery, ofItem func(i int) (keys []int)) lookUp {
	places := map[int][]int32{}
	for query := range queries {
		for _, key := range ofQuery(query) {
			places[key] = nil
		}
	}
	for j := range items {
		for _, key := range ofItem(j) {
			if list, asked := places[key]; asked {
				places[key] = append(list, int32(j))
			}
		}
	}
	return func(query int) (lists [][]int32) {
		for _, key := range ofQuery(query) {
			lists = append(lists, places[key])
		}
		return lists
	}
}

// sharingOne is sharing for one key each.
func sharingOne(queries, items []int) lookUp {
	return sharing(len(queries), len(items), func(i int) []int { return queries[i : i+1] }, func(j int) []int { return items[j : j+1] })
}
