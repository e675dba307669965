package protocol

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/linalg"
)

// classes returns a set with classes of the given sizes, seen by two cameras in turn.
func classes(sizes ...int) *data.Dataset {
	d := &data.Dataset{Name: "toy"}
	for label, size := range sizes {
		d.ClassNames = append(d.ClassNames, fmt.Sprint(label))
		for i := range size {
			d.Labels, d.Cameras = append(d.Labels, label), append(d.Cameras, i%2)
		}
	}
	return d
}

func under(t *testing.T, name string, d *data.Dataset, options algos.Params) Protocol {
	t.Helper()
	complete, err := algos.Complete(Named(name).Params, options)
	if err != nil {
		t.Fatal(err)
	}
	return Protocol{Entry: Named(name), Options: complete, Data: d, Seed: 7}
}

func perClass(d *data.Dataset, rows []int) []int {
	counts := make([]int, len(d.ClassNames))
	for _, row := range rows {
		counts[d.Labels[row]]++
	}
	return counts
}

func TestLandmarkTakesTwentyQueriesOrAFifth(t *testing.T) {
	d := classes(200, 50, 4)
	p := under(t, landmark.Name, d, nil)
	s := p.Test(0)
	if got := perClass(d, s.Queries); !slices.Equal(got, []int{20, 10, 0}) {
		t.Errorf("queries per class: %v", got)
	}
	if all := slices.Sorted(slices.Values(slices.Concat(s.Queries, s.Gallery))); !slices.Equal(all, linalg.Counting(0, d.Len())) || !slices.Equal(s.Train, s.Gallery) {
		t.Error("the queries and the database do not divide the rows, or the database is not the training set")
	}
	if slices.IsSorted(Pick(d.Labels, s.Gallery)) {
		t.Error("the database is in class order, so ties would favour the first class")
	}
	if !reflect.DeepEqual(s, p.Test(0)) || reflect.DeepEqual(s, p.Test(1)) {
		t.Error("a split must depend on its number, and on nothing else")
	}
}

func TestUntaggedRows(t *testing.T) {
	d := classes(50, 50)
	d.Tags.Cols = 1
	for row := range d.Len() {
		if row%10 == 0 {
			d.Tags.AppendRow(nil, nil)
		} else {
			d.Tags.AppendRow([]int32{0}, []float32{1})
		}
	}
	untagged := func(row int) bool { return row%10 == 0 }
	drop := under(t, landmark.Name, d, nil)
	if s := drop.Test(0); len(s.Queries)+len(s.Gallery) != 90 || !strings.HasPrefix(drop.Notes()[0], "10 images") {
		t.Errorf("drop leaves %d rows and says %q", len(s.Queries)+len(s.Gallery), drop.Notes())
	}
	s := under(t, landmark.Name, d, algos.Params{"untagged": "keep"}).Test(0)
	if slices.ContainsFunc(s.Train, untagged) || !slices.ContainsFunc(s.Gallery, untagged) {
		t.Error("kept rows belong in the database and not in training")
	}
}

func TestPeopleAreSplitByIdentityAndCamera(t *testing.T) {
	d := classes(slices.Repeat([]int{4}, 11)...)
	for name, galleryEach := range map[string]int{singleShot.Name: 1, multiShot.Name: 2} {
		s := under(t, name, d, nil).Test(0)
		trained, probes, gallery := perClass(d, s.Train), perClass(d, s.Queries), perClass(d, s.Gallery)
		for person := range trained {
			if got := [3]int{trained[person], probes[person], gallery[person]}; got != [3]int{4, 0, 0} && got != [3]int{0, 2, galleryEach} {
				t.Errorf("%s: person %d has %v training, probe and gallery images", name, person, got)
			}
		}
		if len(s.Train) != 5*4 || slices.Max(Pick(d.Cameras, s.Queries)) != 0 || slices.Min(Pick(d.Cameras, s.Gallery)) != 1 {
			t.Errorf("%s: %+v", name, s)
		}
	}
	d.Cameras, d.TestIdentities = nil, 3
	if s := under(t, singleShot.Name, d, nil).Test(0); len(s.Gallery) != 3 || len(s.Queries) != 9 {
		t.Errorf("without cameras, three people give %d gallery images and %d probes", len(s.Gallery), len(s.Queries))
	}
}

func TestValidationStaysOnTheTrainingSide(t *testing.T) {
	d := classes(slices.Repeat([]int{10}, 20)...)
	for _, name := range []string{landmark.Name, singleShot.Name, multiShot.Name, leaveOneOut.Name} {
		p := under(t, name, d, nil)
		train := p.Test(3).Train
		var asked []int
		for i, fold := range slices.Concat(p.Validation(3, true), p.Validation(3, false)) {
			for _, row := range slices.Concat(fold.Train, fold.Queries, fold.Gallery) {
				if !slices.Contains(train, row) {
					t.Fatalf("%s: row %d is not a training row", name, row)
				}
			}
			if len(fold.Queries) == 0 || slices.ContainsFunc(fold.Queries, func(row int) bool { return slices.Contains(fold.Train, row) }) {
				t.Errorf("%s: fold %d has no queries, or trains on some", name, i)
			}
			if i < Folds {
				asked = append(asked, fold.Queries...)
			}
		}
		if slices.Sort(asked); len(slices.Compact(slices.Clone(asked))) != len(asked) {
			t.Errorf("%s: the folds share queries", name)
		}
	}
}

func TestOwnSplitsAreUsed(t *testing.T) {
	d := classes(2, 2, 2, 2)
	d.Splits = []data.Split{{Train: []int{0, 1, 2, 3}, Test: []int{4, 5, 6, 7}}}
	if s := under(t, singleShot.Name, d, nil).Test(0); !slices.Equal(s.Queries, []int{4, 6}) {
		t.Errorf("single-shot probes: %v", s.Queries)
	}
	if s := under(t, landmark.Name, d, nil).Test(0); !slices.Equal(s.Queries, []int{4, 5, 6, 7}) || !slices.Equal(s.Train, s.Gallery) {
		t.Errorf("landmark: %+v", s)
	}
	d.Splits = []data.Split{{Train: []int{0, 2, 4, 6}, Test: []int{1, 3, 5, 7}}}
	if p := under(t, singleShot.Name, d, nil); p.OwnSplits() != nil || len(p.Notes()) != 1 {
		t.Error("a split that trains on its test identities must be set aside, with a note")
	}
}

func verdicts(p Protocol, s Split) []metrics.Verdict {
	out := make([]metrics.Verdict, len(s.Gallery))
	p.Judge(s)(0, out)
	return out
}

func TestJudge(t *testing.T) {
	const no, yes, skip = metrics.Irrelevant, metrics.Relevant, metrics.Ignored
	s := Split{Queries: []int{0}, Gallery: []int{1, 2, 3, 4, 5}}
	d := &data.Dataset{ClassNames: []string{"1", "2", "-1", "0"}, Labels: []int{0, 0, 1, 2, 3, 0},
		Cameras: []int{0, 0, 0, 1, 1, 1}, Groups: []int{0, 1, 0, 1, 1, 0}}
	for _, c := range []struct {
		protocol string
		options  algos.Params
		want     []metrics.Verdict
	}{
		{market.Name, nil, []metrics.Verdict{skip, no, skip, no, yes}},
		{market.Name, algos.Params{"camera_rule": false}, []metrics.Verdict{yes, no, skip, no, yes}},
		{landmark.Name, nil, []metrics.Verdict{yes, no, no, no, yes}},
		{landmark.Name, algos.Params{"ignore_group": true}, []metrics.Verdict{yes, skip, no, no, skip}},
	} {
		if got := verdicts(under(t, c.protocol, d, c.options), s); !slices.Equal(got, c.want) {
			t.Errorf("%s %v: %v, want %v", c.protocol, c.options, got, c.want)
		}
	}
	d.LabelSets = [][]int{{0, 3}, {0}, {1}, {2, 1}, {3}, {0}}
	if got := verdicts(under(t, landmark.Name, d, nil), s); !slices.Equal(got, []metrics.Verdict{yes, no, no, yes, yes}) {
		t.Errorf("multi-label: %v", got)
	}
}

func TestOneCameraNamesTheRule(t *testing.T) {
	d := classes(2, 2, 2, 2)
	clear(d.Cameras)
	if err := under(t, singleShot.Name, d, nil).Check(); err == nil || !strings.Contains(err.Error(), "protocol.camera_rule=false") {
		t.Errorf("got %v", err)
	}
	off := under(t, singleShot.Name, d, algos.Params{"camera_rule": false})
	if err := off.Check(); err != nil || len(off.Test(0).Queries) != 2 {
		t.Errorf("with the rule off: %v, %+v", err, off.Test(0))
	}
}

func TestRowsWithoutAClassAreOnlyEverDistractors(t *testing.T) {
	unlabelled, strangers := classes(10, 10, 10, 10, 10), classes(10, 10, 10, 10, 10)
	unlabelled.Cameras, unlabelled.ClassNames[0], strangers.Layout = nil, "-1", "market1501"
	for _, d := range []*data.Dataset{unlabelled, strangers} {
		for _, e := range Entries {
			p := under(t, e.Name, d, nil)
			if p.Check() != nil {
				continue
			}
			s := p.Test(0)
			for _, fold := range append(p.Validation(0, true), p.Validation(0, false)[0], s) {
				if perClass(d, fold.Queries)[0] > 0 {
					t.Errorf("%s: a row without a class is a query", e.Name)
				}
			}
			if perClass(d, s.Gallery)[0] != 10 || !p.Corrected(false) || !strings.Contains(strings.Join(p.Notes(), ""), "10 rows") {
				t.Errorf("%s: the gallery has %v, with the notes %q", e.Name, perClass(d, s.Gallery), p.Notes())
			}
		}
	}
	if slices.Contains(verdicts(under(t, landmark.Name, unlabelled, nil), Split{Queries: []int{0}, Gallery: []int{1, 20}}), metrics.Relevant) {
		t.Error("two rows without a label match")
	}
	// The fixed test of Market-1501 never took its strangers for a person.
	strangers.Splits = []data.Split{{Train: []int{10, 11}, Query: []int{20}, Gallery: []int{0, 1, 21}}}
	if under(t, market.Name, strangers, nil).Corrected(false) || !under(t, singleShot.Name, strangers, nil).Corrected(false) {
		t.Error("only a run whose numbers change may get another ID")
	}
}

func TestTheLastHalfOfTheClassesGoesByTheirNumbers(t *testing.T) {
	d := classes(2, 2, 2, 2)
	d.ClassNames = []string{"10.Wren", "9.Jay", "100.Tern", "002.Gull"}
	d.Splits = []data.Split{{Train: []int{0, 2, 4, 6}, Test: []int{1, 3, 5, 7}}}
	p := under(t, leaveOneOut.Name, d, algos.Params{"tested": "last-half"})
	s := p.Test(0)
	if !slices.Equal(perClass(d, s.Queries), []int{2, 0, 2, 0}) || !slices.Equal(perClass(d, s.Train), []int{0, 2, 0, 2}) || p.DefaultSplits() != 1 {
		t.Errorf("%+v", s)
	}
}

func TestASupervisedMethodsDatabaseIsEncodedByDefault(t *testing.T) {
	for want, m := range map[string]algos.Method{"learned": {}, "encoded": {Needs: algos.Needs{Labels: true}}} {
		if options, _ := algos.Complete(landmark.OptionsFor(m), nil); options["database"] != want {
			t.Errorf("got %v, want %s", options["database"], want)
		}
	}
}
