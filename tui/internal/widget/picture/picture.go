// Package picture draws a data set's pictures: in half blocks, in shades where
// there is no colour, and sharp where the terminal can show them.
package picture

import (
	"context"
	"slices"

	"ranklab/data"
	"ranklab/themes"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// keptPictures is how many drawings are kept for stepping back to.
const keptPictures = 256

// Shelf draws pictures in the background and keeps the latest. It belongs to the
// screen's goroutine.
type Shelf struct {
	pool     *task.Pool
	terminal *Terminal // nil unless pictures are sharp
	epoch    int
	pictures data.Pictures
	drawings map[request]*drawing
	frame    int
	hidden   bool
	turns    chan struct{} // bounds the pictures that are decoded at once
}

type request struct {
	row, width, height int
	darkInk            bool
}

type drawing struct {
	task  *task.Task
	block look.Block
	id    int // in the terminal
	err   error
	frame int // the last to show it
}

// NewShelf returns an empty shelf. The terminal may be nil.
func NewShelf(pool *task.Pool, terminal *Terminal) *Shelf {
	return &Shelf{pool: pool, terminal: terminal, drawings: map[request]*drawing{}, turns: make(chan struct{}, 4)}
}

// Use turns to another set's pictures.
func (h *Shelf) Use(pictures data.Pictures) {
	h.forget()
	h.pictures = pictures
}

// Hide deletes the pictures that the terminal holds, and draws no more until Show.
// The app draws one more frame after it has been told to quit.
func (h *Shelf) Hide() {
	h.forget()
	h.hidden = true
}

// Show undoes Hide.
func (h *Shelf) Show() { h.hidden = false }

func (h *Shelf) forget() {
	for _, d := range h.drawings {
		d.task.Cancel()
	}
	if clear(h.drawings); h.terminal != nil {
		h.epoch = h.terminal.clear()
	}
}

// Begin starts a frame. If there are too many drawings, those that the last frame
// did not show are dropped.
func (h *Shelf) Begin() {
	if h.frame++; len(h.drawings) <= keptPictures {
		return
	}
	dropped := map[int]bool{}
	for r, d := range h.drawings {
		if d.frame < h.frame-1 && !d.task.Running() {
			dropped[d.id] = true
			delete(h.drawings, r)
		}
	}
	if h.terminal != nil {
		h.terminal.free(func(id int) bool { return dropped[id] })
	}
}

// View returns a row's picture at exactly that size, or a blank while it is being drawn.
func (h *Shelf) View(s *look.Styles, row, width, height int) look.Block {
	if width < 1 || height < 1 || h.hidden {
		return look.Block{}.Fit(width, height)
	}
	r := request{row, width, height, s.Mono && themes.TextOn(s.Theme.Background) == 0}
	d := h.drawings[r]
	if d == nil {
		d = h.start(s, r)
		h.drawings[r] = d
	}
	switch d.frame = h.frame; {
	case d.err != nil:
		return s.Wrap(look.Warning, d.err.Error(), width).Fit(width, height)
	case d.block == nil:
		return look.Block{s.Muted("·")}.Center(width, height)
	}
	return slices.Clip(d.block)
}

func (h *Shelf) start(s *look.Styles, r request) *drawing {
	d, pictures, epoch := &drawing{}, h.pictures, h.epoch
	d.task = task.Fetch(h.pool, func(ctx context.Context) (made drawing, err error) {
		h.turns <- struct{}{}
		defer func() { <-h.turns }()
		if ctx.Err() != nil {
			return made, ctx.Err()
		}
		picture, err := pictures.Image(r.row)
		if err != nil {
			return made, err
		}
		switch columns, rows := within(picture, r.width, r.height); {
		case s.Mono:
			made.block = shaded(picture, columns, rows, r.darkInk)
		case h.terminal != nil:
			made.id, made.block, err = h.terminal.send(picture, columns, rows, epoch)
		default:
			made.block = halfBlocks(s, picture, columns, rows)
		}
		made.block = framed(made.block, r.width, r.height)
		return made, err
	}, func(made drawing, err error) { d.block, d.id, d.err = made.block, made.id, err })
	return d
}
