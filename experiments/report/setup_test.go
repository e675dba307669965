package report

import (
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/experiments"
)

func setUp(id string, spec experiments.Spec) *experiments.Result {
	spec.Data, spec.Protocol, spec.Splits = "target", landmark, 1
	return &experiments.Result{Summary: experiments.Summary{ID: id, Status: experiments.Done, Fingerprint: "f", Spec: spec}}
}

func TestStepsAndTheTrainingSetShowInARowsName(t *testing.T) {
	runs := []*experiments.Result{
		setUp("1", experiments.Spec{Method: "cosine"}),
		setUp("2", experiments.Spec{Method: "cosine", Post: "whiten+aqe"}),
		setUp("3", experiments.Spec{Method: "cosine", Post: "aqe", PostParams: algos.Params{"aqe.k": 9.0}}),
		setUp("4", experiments.Spec{Method: "cosine", TrainData: "/x/source"}),
	}
	want := []string{"cosine", "cosine + whiten + aqe aqe.k=5", "cosine + aqe aqe.k=9", "cosine trained on source"}
	if got := Labels(runs); !slices.Equal(got, want) || len(Tables(runs)) != 1 || len(Commands(runs)) != len(runs) {
		t.Errorf("labels %q, made by %q", got, Commands(runs))
	}
	if got := caption(runs[3:]); !strings.HasPrefix(got, "source → target") {
		t.Errorf("caption %q", got)
	}
}

func TestACaptionNamesTheOptionsThatCount(t *testing.T) {
	run := setUp("1", experiments.Spec{Method: "cmfh", Options: algos.Params{"direction": "text-image", "queries": 5.0}})
	run.IdleOptions = []string{"queries"}
	if got := caption([]*experiments.Result{run}); !strings.Contains(got, "landmark protocol (direction=text-image, database=learned)") {
		t.Errorf("caption %q", got)
	}
}

func TestMethodsWithOtherDefaultsShareATable(t *testing.T) {
	pair := func(supervised, other string) []*experiments.Result {
		teacher := &experiments.Code{Method: algos.Method{Name: "teacher", Needs: algos.Needs{Labels: true}}}
		return []*experiments.Result{
			setUp("1", experiments.Spec{Method: "teacher", Code: teacher, Options: algos.Params{"database": supervised}}),
			setUp("2", experiments.Spec{Method: "cosine", Options: algos.Params{"database": other}}),
		}
	}
	for _, c := range []struct{ supervised, other, flag string }{
		{"encoded", "learned", ""}, {"encoded", "encoded", "protocol.database=encoded"}, {"learned", "learned", "protocol.database=learned"},
	} {
		commands := Commands(pair(c.supervised, c.other))
		if len(commands) != 1 || !strings.Contains(commands[0], c.flag) || c.flag == "" && strings.Contains(commands[0], "database") {
			t.Errorf("%+v: %q", c, commands)
		}
	}
	if runs := pair("learned", "encoded"); Mismatch(runs[0], runs[1]) == "" {
		t.Error("two runs that chose different databases share a table")
	}
}
