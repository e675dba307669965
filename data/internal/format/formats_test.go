package format

import (
	"fmt"
	"strings"
	"testing"

	"ranklab/data/internal/format/array"
	"ranklab/internal/testenv"
)

func TestTheDocsListEveryForm(t *testing.T) {
	var rows [][]string
	for _, e := range formats {
		endings := "`" + strings.Join(e.endings, "` `") + "`"
		if e.pattern != nil {
			endings = "such as `-idx3-ubyte`"
		} else if e.gzipped {
			endings += ", also with `.gz`"
		}
		if e.holds != Nothing {
			rows = append(rows, []string{e.name, endings, e.reads})
		}
	}
	testenv.InManual(t, "data.md", []string{"form", "ending", "what is read"}, rows)
}

func TestNestedListsAndDictionariesAreCellsAndStructs(t *testing.T) {
	f, err := Open(t.Context(), "../../testdata/containers/judgements.pkl", func(name string) bool { return name == "gnd" })
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for name, want := range map[string]string{"gnd/*/easy": "[[3 4] [1]]", "gnd/*/junk": "[[] [2]]", "gnd/*/bbx": "[[0.5 1] [2 3]]"} {
		v, err := array.Find(f.Variables, name)
		if v == nil {
			t.Fatal(name, err)
		}
		if lists, err := v.Lists(t.Context()); fmt.Sprint(lists) != want {
			t.Errorf("%s: got %v (%v), want %s", name, lists, err, want)
		}
	}
}
