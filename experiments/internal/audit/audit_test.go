package audit

import (
	"testing"

	"ranklab/internal/testenv"
)

// The checks themselves are tested on whole runs, in package experiments.
func TestTheManualListsEveryCheck(t *testing.T) {
	var rows [][]string
	for _, check := range Checks {
		rows = append(rows, []string{"`" + check.Name + "`", [...]string{"data", "split", "scores"}[check.Stage], check.Finds})
	}
	testenv.InManual(t, "audit.md", []string{"check", "looks at", "finds"}, rows)
}
