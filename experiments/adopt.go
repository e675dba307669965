package experiments

import (
	"errors"
	"fmt"
)

// Adopt stores a finished run that was loaded from another store, with its label but
// without its model, which training can make again. It starts no method.
func (s *Store) Adopt(run *Result, from *Store) (err error) {
	if run.Status != Done && run.Status != Diverged {
		return fmt.Errorf("run %s is %s: only a finished run can be handed over", run.ID, run.Status)
	}
	if _, err := s.record(run.ID); errors.As(err, new(*NewerFormatError)) {
		return err
	}
	for _, q := range run.Queries {
		if len(q.AP) != len(q.Rows) || len(q.FirstMatch) != len(q.Rows) {
			return damaged(run.ID, errors.New("its queries and their scores differ in number"))
		}
	}
	own := *run
	if own.Label = (Label{}); run.Elsewhere != "" {
		if own.given, err = from.rankings(run.ID); err != nil {
			return err
		}
	}
	if err := s.write(&own, nil); err != nil || run.Label == (Label{}) {
		return err
	}
	return s.SetLabel(run.ID, run.Label)
}
