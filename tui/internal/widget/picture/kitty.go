package picture

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/disintegration/imaging"

	"ranklab/tui/internal/look"
)

const (
	// cellPixels is the most pixels that are sent per column.
	cellPixels = 16
	// mostCells is the longest side that a placeholder's marks can number.
	mostCells = 290
	silent    = 2 // asks for no reply, which would arrive as keys
)

// Terminal holds pictures in a terminal that speaks the Kitty graphics protocol.
// They are sent beside the frames, and frames show them through placeholder
// characters, which can be laid out like any text.
type Terminal struct {
	out  io.Writer
	wrap func(sequence string) string

	mu    sync.Mutex
	held  map[int]bool
	last  int // the latest image number
	epoch int // counts calls of clear, so that a picture begun before one is not sent after it
}

// Sharp returns the terminal behind out if it can show sharp pictures, and nil
// otherwise. RANKLAB_PICTURES, "kitty" or "blocks", overrides what TERM says.
func Sharp(out io.Writer, getenv func(string) string) *Terminal {
	term, wanted := getenv("TERM"), getenv("RANKLAB_PICTURES")
	if out == nil || wanted == "blocks" || wanted != "kitty" && term != "xterm-kitty" && term != "xterm-ghostty" {
		return nil
	}
	// Image numbers are shared by all programs in a terminal, so each starts elsewhere.
	t := &Terminal{out: out, wrap: func(sequence string) string { return sequence }, held: map[int]bool{}, last: rand.IntN(1 << 23)}
	if getenv("TMUX") != "" {
		t.wrap = ansi.TmuxPassthrough
	}
	return t
}

// send gives the terminal a picture, and returns its number and its placeholders.
func (t *Terminal) send(picture image.Image, columns, rows, epoch int) (int, look.Block, error) {
	columns, rows = min(columns, mostCells), min(rows, mostCells)
	t.mu.Lock()
	t.last = t.last%(1<<24-1) + 1
	id := t.last
	t.mu.Unlock()

	var message bytes.Buffer
	err := kitty.EncodeGraphics(&message, imaging.Fit(picture, columns*cellPixels, 2*rows*cellPixels, imaging.CatmullRom), &kitty.Options{
		Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG, ID: id, Quite: silent,
		VirtualPlacement: true, Columns: columns, Rows: rows, Chunk: true, ChunkFormatter: t.wrap,
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && epoch == t.epoch {
		t.held[id] = true
		_, err = t.out.Write(message.Bytes()) // in one piece, so that no frame cuts into it
	}
	return id, placeholders(id, columns, rows), err
}

// placeholders names an image by its colour, and each cell's place by two marks.
func placeholders(id, columns, rows int) look.Block {
	block := make(look.Block, rows)
	for y := range block {
		var line strings.Builder
		fmt.Fprintf(&line, "\x1b[38;2;%d;%d;%dm", id>>16, id>>8&255, id&255)
		for x := range columns {
			line.WriteString(string([]rune{kitty.Placeholder, kitty.Diacritic(y), kitty.Diacritic(x)}))
		}
		block[y] = line.String() + "\x1b[0m"
	}
	return block
}

// free deletes the pictures that are no longer wanted.
func (t *Terminal) free(unwanted func(id int) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var message strings.Builder
	for id := range t.held {
		if unwanted(id) {
			options := kitty.Options{Action: kitty.Delete, Delete: kitty.DeleteID, DeleteResources: true, ID: id, Quite: silent}
			message.WriteString(t.wrap(ansi.KittyGraphics(nil, options.Options()...)))
			delete(t.held, id)
		}
	}
	if message.Len() > 0 {
		_, _ = io.WriteString(t.out, message.String()) // a terminal that is gone holds no pictures
	}
}

// clear deletes every picture, those on their way included, and returns the new epoch.
func (t *Terminal) clear() int {
	t.mu.Lock()
	t.epoch++
	epoch := t.epoch
	t.mu.Unlock()
	t.free(func(int) bool { return true })
	return epoch
}
