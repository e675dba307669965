package lab

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
)

// consent asks, for any piece of background work, whether code that the user has
// not named may run. That work waits for the answer.
type consent struct {
	desk  *Desk
	tasks *task.Pool
}

func (c consent) Agrees(ctx context.Context, method string) bool {
	answer := make(chan bool, 1)
	question := &dialog.Confirm{Title: "Run this code?", Verb: "run it",
		Question: method + "\n\nYou have not named it since the app started, and it can do all that you can.",
		Yes:      func() { answer <- true }, No: func() { answer <- false }}
	c.tasks.Post(func() { c.desk.Open(question) })
	select {
	case agreed := <-answer:
		return agreed
	case <-ctx.Done():
		c.tasks.Post(question.Close)
		return false
	}
}

// ownMethod follows the draft's method while that is an outside one.
type ownMethod struct {
	name    atomic.Value      // for the watcher
	loaded  *experiments.Code // the last that was read from the files, rather than from a stored spec
	loading *Job
	then    func()
}

// load makes an outside method the draft's, reads its parameters, and calls then.
// Values that the user has changed are kept, and the others follow the file.
func (dr *Draft) load(name string, then func()) {
	dr.own.loading.Cancel()
	if spec := dr.Spec; spec.Method != name {
		spec.Method, spec.Params = name, dr.settings[Family(name)]
		dr.adopt(spec)
	}
	var code *experiments.Code
	runner := dr.work.Runner
	dr.own.loaded, dr.own.then = nil, then
	dr.own.loading = dr.work.Start(&Job{Title: "loading " + outside.Short(name)}, func(ctx context.Context, _ *task.Task) (err error) {
		_, code, err = runner.Resolve(ctx, name)
		return err
	}, func(err error) {
		switch spec := dr.Spec; {
		case spec.Method != name:
		case !runner.Allows(name):
			dr.desk.Say(look.Muted, "Nothing was run.")
		case err != nil:
			if dr.Refusal = err.Error(); dr.desk.Screen != TrainScreen {
				dr.desk.Fail("This method cannot be loaded", err)
			}
		default:
			spec.Code, spec.Params, dr.own.loaded = code, dr.settings[Family(name)], code
			dr.adopt(spec)
			dr.own.then()
		}
	})
}

// deferred puts off an action until the draft's outside method has been read, and
// reports whether it had to.
func (dr *Draft) deferred(action func()) bool {
	switch {
	case !outside.Is(dr.Spec.Method) || dr.own.loaded != nil && dr.own.loaded == dr.Spec.Code:
		return false
	case dr.own.loading.Running():
		dr.own.then = action
	default:
		dr.load(dr.Spec.Method, action)
	}
	return true
}

// watch loads the draft's outside method again whenever one of its files is
// saved. It waits for a look that finds no further change, since an editor may
// empty a file before it writes it.
func (dr *Draft) watch(ctx context.Context) {
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	var before map[string]string
	for unsettled := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		name, _ := dr.own.name.Load().(string)
		now, changed := dr.work.Runner.Stamps(name), false
		for path, stamp := range now {
			changed = changed || before[path] != "" && before[path] != stamp
		}
		if before = now; changed {
			unsettled = name
		} else if unsettled == name && name != "" {
			unsettled = ""
			dr.work.Tasks.Post(func() { dr.saved(name) })
		}
	}
}

func (dr *Draft) saved(name string) {
	if dr.Spec.Method == name {
		dr.load(name, func() {
			dr.desk.Say(look.Muted, outside.Short(name)+" was saved, and has been read again.")
			dr.edited()
		})
	}
}

// The entries of the method picker that are not methods.
const browseMethod, typedMethod = "file…", "type…"

// ownMethods lists the outside methods that have been in the editor, with their variants.
func (dr *Draft) ownMethods() (methods []algos.Method) {
	for _, name := range slices.Sorted(maps.Keys(dr.settings)) {
		if !outside.Is(name) {
			continue
		}
		family := algos.Variants(algos.Method{Name: name})
		if len(family) == 0 {
			family = []algos.Method{{Name: name, Group: algos.GroupOutside, Task: algos.AnyTask}}
		}
		for _, m := range family {
			m.Citation = m.Name
			methods = append(methods, m)
		}
	}
	return methods
}

// PickMethod asks for a method.
func (dr *Draft) PickMethod() {
	items := append(dr.MethodItems(""),
		picker.Item{Name: browseMethod, Group: algos.GroupOutside, Summary: "a Python class or a MATLAB function, from a file",
			Detail: "`ranklab new method mine.py` writes one to start from. It is read again whenever you save it."},
		picker.Item{Name: typedMethod, Group: algos.GroupOutside, Summary: "py:package.Class, exec:PROGRAM or FILE.py"})
	dr.desk.Open(picker.One("Method", items, dr.Spec.Method, func(name string) {
		switch {
		case name == browseMethod:
			wanted := func(file string) bool { return filepath.Ext(file) == ".py" || filepath.Ext(file) == ".m" }
			dr.desk.Open(browser.New("Choose a method's file", dr.desk.Dir, dr.work.Tasks, wanted, func(path string) {
				if strings.HasSuffix(path, ".m") {
					path = string(outside.Program) + path
				}
				dr.desk.Fail("This is no method", dr.useNamed(path))
			}))
		case name == typedMethod:
			dr.desk.Open(dialog.Ask("Method", "A method to run, such as py:sklearn.decomposition.PCA, mine.py or exec:mine.m.", "", dr.useNamed))
		case outside.Is(name):
			dr.load(name, dr.edited)
		default:
			dr.desk.Fail("This is no method", dr.useNamed(name))
		}
	}))
}

// useNamed takes a method that the user has named, and so agreed to.
func (dr *Draft) useNamed(name string) error {
	if name = outside.Absolute(name, dr.desk.Dir); outside.Is(name) {
		dr.work.Runner.Allow(name)
		dr.load(name, dr.edited)
		return nil
	}
	method, err := algos.Lookup(name)
	if err == nil {
		dr.UseMethod(method)
	}
	return err
}
