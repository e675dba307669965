package runs

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments/bundle"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
)

func (r *screen) askBundle() {
	isZip := func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }
	r.desk.Open(browser.New("Import a bundle", r.desk.Dir, r.work.Tasks, isZip, r.importBundle))
}

func (r *screen) importBundle(path string) {
	var receipt bundle.Receipt
	store := r.work.Runner.Store()
	r.work.Start(&lab.Job{Title: "importing " + filepath.Base(path)}, func(ctx context.Context, _ *task.Task) (err error) {
		receipt, err = bundle.Import(ctx, store, path)
		return err
	}, func(err error) {
		if r.desk.Fail("Nothing was imported", err) {
			return
		}
		r.work.StoreChanges++
		all := len(receipt.Runs)
		added := len(slices.DeleteFunc(receipt.Runs, func(e bundle.Entry) bool { return e.Present }))
		text, tone := "Imported "+look.Count(added, "run")+".", look.Good
		if added < all {
			text += fmt.Sprintf(" The store had %d already.", all-added)
		}
		if receipt.Notes != nil {
			text, tone = text+" Note: "+strings.Join(receipt.Notes, "; "), look.Warning
		}
		r.desk.Say(tone, text)
	})
}
