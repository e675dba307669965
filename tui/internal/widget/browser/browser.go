// Package browser is a dialog for finding a file or folder.
package browser

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"ranklab/internal/memory"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/dialog"
)

type entry struct {
	name, size string
	folder     bool
}

// The entries that lead every list.
var here, parent = entry{name: ".", folder: true}, entry{name: "..", folder: true}

// Browser is the dialog. What is typed filters the folder, or is a path.
type Browser struct {
	dialog.Closer
	title  string
	pool   *task.Pool
	wanted func(name string) bool
	choose func(path string)

	dir, problem   string
	entries, shown []entry
	reading        *task.Task
	input          *dialog.Input

	cursor, top, height int
}

// New returns a browser that starts in a folder, and lists the files that are wanted.
func New(title, dir string, pool *task.Pool, wanted func(name string) bool, choose func(path string)) *Browser {
	b := &Browser{title: title, pool: pool, wanted: wanted, choose: choose, input: dialog.NewInput("")}
	b.visit(dir)
	return b
}

// visit shows a folder or chooses a file, without waiting for a slow disk.
func (b *Browser) visit(path string) {
	b.reading.Cancel()
	b.reading = task.Fetch(b.pool, func(context.Context) ([]entry, error) { return read(path, b.wanted) }, func(entries []entry, err error) {
		switch {
		case b.Closed():
		case err != nil:
			b.problem = err.Error()
		case entries == nil:
			b.accept(path)
		default:
			from := b.dir
			b.dir, b.problem, b.entries, b.shown, b.input = path, "", entries, entries, dialog.NewInput("")
			b.cursor = max(slices.IndexFunc(entries, func(e entry) bool { return e != parent && filepath.Join(path, e.name) == from }), 0)
		}
	})
}

// read lists a folder, its folders first. It returns nil for a file.
func read(path string, wanted func(string) bool) ([]entry, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, err
	}
	found, err := os.ReadDir(path)
	folders, files := []entry{here, parent}, []entry(nil)
	for _, item := range found {
		info, err := os.Stat(filepath.Join(path, item.Name())) // follows links
		switch {
		case err != nil || strings.HasPrefix(item.Name(), "."):
		case info.IsDir():
			folders = append(folders, entry{name: item.Name(), folder: true})
		case wanted(item.Name()):
			files = append(files, entry{name: item.Name(), size: memory.Format(info.Size())})
		}
	}
	return append(folders, files...), err
}

// Dir returns the folder on show.
func (b *Browser) Dir() string { return b.dir }

func (b *Browser) accept(path string) {
	b.Close()
	b.choose(path)
}

// Keys implements dialog.Dialog.
func (b *Browser) Keys() keys.Table {
	return slices.Concat(keys.Move(&b.cursor, len(b.shown), b.height, "move", ""), keys.Table{
		{Keys: "enter", Short: "open", Do: b.open},
		{Keys: "right", Off: b.input.Value() != "" || b.cursor < 2, Do: b.open},
		{Keys: "left backspace", Label: "←", Short: "up a folder", Off: b.input.Value() != "", Do: func() { b.visit(filepath.Dir(b.dir)) }},
		b.Cancel(),
		{Label: "a-z", Short: "filter, or a path", Typed: b.typed},
	})
}

func (b *Browser) typed(key tea.KeyMsg) {
	b.input.Type(key)
	wanted := strings.ToLower(b.input.Value())
	b.problem, b.cursor = "", 0
	b.shown = slices.DeleteFunc(slices.Clone(b.entries), func(e entry) bool {
		return !strings.Contains(strings.ToLower(e.name), wanted) || wanted != "" && (e == here || e == parent) && e.name != wanted
	})
}

func (b *Browser) open() {
	switch {
	case len(b.shown) == 0:
		b.visit(Resolve(b.dir, b.input.Value()))
	case b.shown[b.cursor] == here:
		b.accept(b.dir)
	default:
		b.visit(filepath.Join(b.dir, b.shown[b.cursor].name))
	}
}

// Resolve returns the path that a user means by typing one in a folder.
func Resolve(dir, typed string) string {
	typed = strings.TrimSpace(typed)
	if home, err := os.UserHomeDir(); err == nil && (typed == "~" || strings.HasPrefix(typed, "~/")) {
		return filepath.Join(home, typed[1:])
	}
	if filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(dir, typed)
}

// View implements dialog.Dialog.
func (b *Browser) View(s *look.Styles, width, height int) look.Block {
	width, height = min(width, 90), min(height, 30)
	inner := width - 4
	prompt := s.Muted("type to filter, or type or paste a path")
	if b.input.Value() != "" {
		prompt = b.input.View(s, inner-2)
	}
	content := look.Block{look.ClipStart(s.Strong(cmp.Or(b.dir, "…")), inner), s.Accent("› ") + prompt}
	content = append(content, s.Bullet(look.Bad, "✗", b.problem, inner)...)
	b.height = max(height-2-len(content), 1)
	b.top = look.Scroll(b.top, b.cursor, len(b.shown), b.height)
	for i := b.top; i < min(b.top+b.height, len(b.shown)); i++ {
		line := s.Row(b.shown[i].line(s, inner-2), i == b.cursor, inner)
		content = append(content, s.Clickable(line, func(int) { b.cursor = i; b.open() }))
	}
	if len(b.shown) == 0 && b.problem == "" && b.input.Value() != "" {
		content = append(content, "  "+s.Hint("enter", "opens this path"))
	}
	return s.Panel(look.Panel{Title: b.title, Floating: true, Foot: s.Position(b.top, b.height, len(b.shown))}, content, width, height)
}

func (e entry) line(s *look.Styles, width int) string {
	switch {
	case e == here:
		return s.Paint(look.Good, "use this folder")
	case e.folder:
		return s.Series(0, e.name+"/")
	}
	return look.Spread(s.Text(e.name), s.Muted(e.size), width)
}
