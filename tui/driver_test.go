package tui

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	_ "ranklab/algos/all"
	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/shell"
)

// patience bounds a wait that should end at once, so that a fault fails and does not hang.
const patience = 2 * time.Minute

// driver plays a user. It stands in for bubbletea's loop, so that a test decides
// when background news arrives.
type driver struct {
	testing.TB
	config lab.Config
	lab    *lab.Lab
	model  *shell.Model
	stop   context.CancelFunc
}

// tinyArrays returns 12 classes of 8 images, with tags that tell the class, and two cameras.
func tinyArrays() (x, tags data.Matrix, labels, cameras []int) {
	const classes, each, columns = 12, 8, 20
	random := rand.New(rand.NewPCG(1, 2))
	x, tags = linalg.New[float32](classes*each, columns), linalg.New[float32](classes*each, 2*classes)
	for i := range x.Rows {
		class := i / each
		for j := range columns {
			x.Set(i, j, float32(random.NormFloat64()))
		}
		x.Row(i)[class] += 3
		tags.Set(i, class, 1)
		tags.Set(i, random.IntN(tags.Cols), 1)
		labels, cameras = append(labels, class), append(cameras, i%2)
	}
	return x, tags, labels, cameras
}

// workspace returns a lab's settings within temporary folders. They hold tiny.npz,
// and unclear.npz, whose names tell nothing. No program can be found from there,
// so nothing is submitted to a cluster.
func workspace(t testing.TB, method string) lab.Config {
	dir := filepath.Join(t.TempDir(), "work")
	x, tags, labels, cameras := tinyArrays()
	for name, arrays := range map[string]map[string]any{
		"tiny.npz":    {"X": x, "tags": tags, "labels": labels, "cameras": cameras},
		"unclear.npz": {"Aa": x, "Bb": cameras, "Cc": labels},
	} {
		if err := data.WriteNPZ(filepath.Join(dir, name), arrays); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	t.Setenv("PATH", t.TempDir())
	return lab.Config{Home: t.TempDir(), Dir: dir, Data: filepath.Join(dir, "tiny.npz"), Method: method, Profile: termenv.TrueColor}
}

func start(t testing.TB, method string) *driver {
	d := &driver{TB: t, config: workspace(t, method)}
	d.open()
	t.Cleanup(d.close)
	return d
}

// open starts the app, and waits for it to read its data.
func (d *driver) open() {
	d.launch()
	d.settle()
}

func (d *driver) launch() {
	ctx, stop := context.WithCancel(context.Background())
	l, err := lab.New(ctx, d.config)
	if err != nil {
		d.Fatal(err)
	}
	d.lab, d.model, d.stop = l, shell.New(ctx, l, screens(l)), stop
}

func (d *driver) close() {
	d.stop()
	if err := d.lab.Memory.Close(); err != nil {
		d.Error(err)
	}
	d.lab.Work.Tasks.Wait()
}

// reopen quits, and starts again without flags.
func (d *driver) reopen() {
	d.close()
	d.config.Data, d.config.Method = "", ""
	d.open()
}

// send gives the app a message and draws a frame, as bubbletea does.
func (d *driver) send(msg tea.Msg) string {
	d.model.Update(msg)
	return d.model.View()
}

// until takes news until a condition holds.
func (d *driver) until(holds func() bool) {
	d.Helper()
	for d.model.View(); !holds(); {
		select {
		case <-d.lab.Work.Tasks.News():
			d.send(shell.News{})
		case <-time.After(patience):
			d.Fatalf("no more news; the screen is\n%s", d.screen())
		}
	}
}

func (d *driver) settle() { d.Helper(); d.until(d.lab.Work.Tasks.Idle) }

// hit presses keys, separated by spaces, without waiting for what they start.
func (d *driver) hit(keys string) {
	for key := range strings.FieldsSeq(keys) {
		d.send(looktest.Key(key))
	}
}

// press presses keys, and waits after each for all that it starts.
func (d *driver) press(keys string) {
	d.Helper()
	for key := range strings.FieldsSeq(keys) {
		d.hit(key)
		d.settle()
	}
}

// visit turns to a screen with the tab key.
func (d *driver) visit(name string) {
	d.Helper()
	for range 7 { // the tabs
		if d.lab.Desk.Screen != name {
			d.press("tab")
		}
	}
}

func (d *driver) click(text string) {
	d.Helper()
	x, y, found := looktest.Find(d.screen(), text)
	if !found {
		d.Fatalf("no %q to click in\n%s", text, d.screen())
	}
	d.send(tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	d.settle()
}

func (d *driver) screen() string { return ansi.Strip(d.model.View()) }

func (d *driver) sees(texts ...string) { d.Helper(); looktest.Shows(d.TB, d.screen(), texts...) }

func (d *driver) lacks(text string) {
	d.Helper()
	if strings.Contains(d.screen(), text) {
		d.Fatalf("%q should not be in\n%s", text, d.screen())
	}
}
