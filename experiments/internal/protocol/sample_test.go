package protocol

import (
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
)

func TestTrainSizeSamplesOnlyTheTrainingRows(t *testing.T) {
	for _, e := range Entries {
		if e.judge != nil { // it needs lists of its own
			continue
		}
		d := classes(slices.Repeat([]int{10}, 40)...)
		if rows := linalg.Counting(0, d.Len()); e.FixedSplit {
			d.Splits = []data.Split{{Train: rows[:200], Query: rows[200:400:400][:5], Gallery: rows[205:]}}
		}
		whole := under(t, e.Name, d, nil)
		small, large := under(t, e.Name, d, algos.Params{"train_size": 25}), under(t, e.Name, d, algos.Params{"train_size": 60})
		for side, of := range map[string]func(Protocol) Split{
			"test":       func(p Protocol) Split { return p.Test(1) },
			"validation": func(p Protocol) Split { return p.Validation(1, false)[0] },
			"last fold":  func(p Protocol) Split { return p.Validation(1, true)[Folds-1] },
		} {
			all, few, more := of(whole), of(small), of(large)
			if len(few.Train) != 25 || len(more.Train) != 60 || !slices.Equal(few.Queries, all.Queries) || !slices.Equal(few.Gallery, all.Gallery) {
				t.Errorf("%s, %s: %d and %d training rows, or other queries or gallery", e.Name, side, len(few.Train), len(more.Train))
			}
			within := func(part, of []int) bool {
				return !slices.ContainsFunc(part, func(row int) bool { return !slices.Contains(of, row) })
			}
			if !within(few.Train, more.Train) || !within(more.Train, all.Train) {
				t.Errorf("%s, %s: a sample is not part of the larger one", e.Name, side)
			}
			if seen := len(byClass(d, few.Train)); e.samplesIdentities != (seen == 3) {
				t.Errorf("%s, %s: 25 rows come from %d classes of 10 rows", e.Name, side, seen)
			}
		}
		ample := under(t, e.Name, d, algos.Params{"train_size": 400})
		if !reflect.DeepEqual(ample.Test(0), whole.Test(0)) || ample.Idle("train_size", false) == "" || small.Idle("train_size", false) != "" {
			t.Errorf("%s: a size beyond the training side must change nothing, and say so", e.Name)
		}
	}
}
