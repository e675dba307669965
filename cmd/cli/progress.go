package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ranklab/internal/safetext"
)

// progress shows long steps on standard error: as a bar that is redrawn on a
// terminal, and as a line every few seconds in a log.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	width int // of the terminal; zero for a log
	last  time.Time
	drawn bool
}

func newProgress(cmd *cobra.Command) *progress {
	p := &progress{out: cmd.ErrOrStderr(), last: time.Now()}
	if file, ok := p.out.(*os.File); ok && term.IsTerminal(file.Fd()) {
		p.width, _, _ = term.GetSize(file.Fd())
	}
	return p
}

// update shows that done of total units of a step are finished; a total of zero
// shows the text alone. It may be called often, and from several goroutines.
func (p *progress) update(text string, done, total int) {
	const barWidth = 20
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := 80 * time.Millisecond
	if p.width == 0 {
		interval = 2 * time.Second
	}
	if time.Since(p.last) < interval {
		return
	}
	p.last, text = time.Now(), safetext.Line(text)
	if total > 0 {
		percent := 100 * min(done, total) / total
		text = fmt.Sprintf("%3d%% %s", percent, text)
		if filled := barWidth * percent / 100; p.width > 0 {
			text = strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " " + text
		}
	}
	if p.width == 0 {
		fmt.Fprintln(p.out, text)
		return
	}
	fmt.Fprint(p.out, "\r", ansi.EraseEntireLine, ansi.Truncate(text, p.width-1, "…"))
	p.drawn = true
}

// clear takes the bar off the screen. Call it before printing anything else.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, "\r", ansi.EraseEntireLine)
		p.drawn = false
	}
}
