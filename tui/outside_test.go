package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/internal/testenv"
)

const ownMethod = `
open(__file__ + ".ran", "w").close()
class Mine:
    def __init__(self, rate=0.5, k=None, kernel="rbf"): self.rate = rate
    def fit(self, X, report):
        print("rate is", self.rate)
        for i in range(4): report(10 - i * self.rate)
    def transform(self, X): return X
`

func startOwn(t *testing.T) *driver {
	testenv.Python(t)
	d := &driver{TB: t, config: workspace(t, "mine.py")}
	testenv.WriteFile(t, "mine.py", ownMethod)
	d.open()
	t.Cleanup(d.close)
	return d
}

// save writes a method, and waits until the app has read it or failed to.
func (d *driver) save(text string) {
	d.Helper()
	old := d.lab.Draft.Spec.Code
	testenv.WriteFile(d.TB, "mine.py", text)
	d.until(func() bool { return d.lab.Draft.Spec.Code != old || d.lab.Draft.Refusal != "" })
}

func TestSavingAMethodTrainsItOverTheLastCurve(t *testing.T) {
	d := startOwn(t)
	d.sees("mine.py", "rate", "None")
	d.press("a down right down right e")
	d.sees("any number or word")
	d.lacks("Something went wrong")
	d.press("esc O")
	d.sees("rate is 0.5")
	d.press("esc")
	first, k := d.lab.Runs.Current, d.lab.Draft.Spec.Params["k"]

	d.save(strings.Replace(ownMethod, "rate=0.5", "depth=3, rate=2.0", 1))
	d.settle()
	d.sees("depth", "version=")
	if now := d.lab.Runs.Current; now.Trace[1].Objective != 8 || now.Params["k"] != k || k == "None" || d.lab.Runs.Earlier[0].ID != first.ID {
		t.Errorf("the new default and the user's own value should both hold: %v, %v", now.Params, now.Trace[:2])
	}

	d.save(strings.Replace(ownMethod, "print(", "prnt(", 1))
	d.settle()
	d.sees("NameError", "line 6")
	d.save(ownMethod + "def (")
	d.sees("SyntaxError")
	testenv.WriteFile(t, "mine.py", ownMethod)
	d.until(func() bool { return d.lab.Draft.Refusal == "" && d.lab.Runs.Current.ID == first.ID })
}

func TestTheAppAsksBeforeItRunsCodeThatWasNotNamed(t *testing.T) {
	d := startOwn(t)
	d.press("enter")
	ran := func() bool { return os.Remove("mine.py.ran") == nil }
	ran()
	d.reopen()
	d.sees("mine.py", "rate")
	d.press("7 3 2")
	for _, key := range []string{"6", "2 F"} { // Inspect, and a fresh run
		d.hit(key)
		d.until(func() bool { return d.lab.Desk.Dialog() != nil })
		d.sees("Run this code?")
		if d.press("n"); ran() {
			t.Fatalf("%s ran the code without a yes", key)
		}
	}
	d.hit("F")
	d.until(func() bool { return d.lab.Desk.Dialog() != nil })
	if d.press("y"); !ran() || d.lab.Runs.Current.Reused || d.lab.Runs.Current.Status != experiments.Done {
		t.Errorf("after a yes:\n%s", d.screen())
	}
}

func TestThePickerTakesAMethodsFile(t *testing.T) {
	testenv.Python(t)
	d := start(t, "euclidean")
	if _, err := outside.WriteTemplate("new.py"); err != nil {
		t.Fatal(err)
	}
	d.press("m f i l e enter n e w enter")
	d.sees("new.py", "power")
	d.press("4 enter")
	d.sees("new.py@unwhitened")
	if results := d.screen(); strings.Contains(results, "failed") {
		t.Error(results)
	}
}

// BenchmarkSaveToFirstPoint times from saving the template to the first point of
// its new curve, on the demo data with auto-run on.
func BenchmarkSaveToFirstPoint(b *testing.B) {
	testenv.Python(b)
	d := &driver{TB: b, config: workspace(b, "mine.py")}
	d.config.Data = "demo-landmarks"
	_, err := outside.WriteTemplate("mine.py")
	text, _ := os.ReadFile("mine.py")
	if err != nil {
		b.Fatal(err)
	}
	d.open()
	defer d.close()
	d.press("a enter")
	for i := 0; b.Loop(); i++ {
		old := d.lab.Runs.Current.ID
		d.save(fmt.Sprintf("%s# %d\n", text, i))
		d.until(func() bool { return d.lab.Runs.Current.ID != old && len(d.lab.Runs.Current.Trace) > 0 })
		b.StopTimer()
		d.settle()
		b.StartTimer()
	}
}
