package dataset

import (
	"fmt"
	"hash"
	"path"
	"slices"
	"strings"
)

// GroundTruth mirrors data.GroundTruth.
type GroundTruth struct {
	Revisited        bool
	Queries          []int
	Easy, Hard, Junk [][]int
	Distractors      []int
	Region           string
}

// The values of GroundTruth.Region.
const (
	Cropped = "cropped"
	Whole   = "whole"
)

// Lists returns the lists of each grade.
func (g *GroundTruth) Lists() []*[][]int { return []*[][]int{&g.Easy, &g.Hard, &g.Junk} }

func (g *GroundTruth) hash(h hash.Hash) {
	fmt.Fprintf(h, " ground truth %t %q", g.Revisited, g.Region)
	HashInts(h, slices.Concat([][]int{g.Queries, g.Distractors}, g.Easy, g.Hard, g.Junk)...)
}

// SetGroundTruth gives a set of so many rows its ground truth, and the classes that
// screens show. Queries that share most of their matches are of one class, which is
// named after the first of them if its name is telling.
func (d *Set) SetGroundTruth(g GroundTruth, rows int) {
	labels, taken := make([][]string, rows), map[string]bool{}
	for i, query := range g.Queries {
		class, matches, shared := d.landmarkOf(query), slices.Concat(g.Easy[i], g.Hard[i]), map[string]int{}
		if class == "" || taken[class] {
			class = fmt.Sprint("query ", i+1)
		}
	search:
		for _, row := range matches {
			for _, other := range labels[row] {
				if shared[other]++; 2*shared[other] > len(matches) {
					class = other
					break search
				}
			}
		}
		taken[class] = true
		for _, row := range append(matches, query) {
			if !slices.Contains(labels[row], class) {
				labels[row] = append(labels[row], class)
			}
		}
	}
	d.LabelSets, d.GroundTruth, d.Protocol = nil, &g, "classic"
	if d.SetLabels(labels); g.Revisited {
		d.Protocol = "revisited"
	}
}

// landmarkOf returns all_souls for a row named jpg/all_souls_000013.jpg.
func (d *Set) landmarkOf(row int) string {
	if d.Names == nil {
		return ""
	}
	name := path.Base(d.Names[row])
	return strings.TrimRight(strings.TrimRight(strings.TrimSuffix(name, path.Ext(name)), "0123456789"), "_- ")
}
