package outside

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MethodError is a failure that the method itself reported, such as an exception.
type MethodError struct {
	// Text has a first line that stands alone, and then perhaps a traceback.
	Text  string
	files []string // those that it had read by then
}

func (e *MethodError) Error() string { return e.Text }

// crash explains a process that has ended in the middle of a call.
func (p *process) crash(op string) error {
	select {
	case <-p.exited:
	default:
		return errors.New("its process was stopped")
	}
	how, advice := "exit status 0", "a method must return, not exit"
	if p.ending != nil {
		how = p.ending.Error()
	}
	switch {
	case strings.Contains(how, "killed"):
		advice = "it may have run out of memory, so try fewer rows or smaller features"
	case strings.Contains(how, "signal"):
		advice = "compiled code has crashed, so check what that call is given, or reinstall its package"
	case op == opDescribe:
		advice = "check that it starts by itself, that RANKLAB_PYTHON (if set) is Python 3.9 or later, or that it follows docs/method-protocol.md"
	}
	text := fmt.Sprintf("its process ended during %s (%s): %s", op, how, advice)
	lines := slices.DeleteFunc(strings.Split(string(p.tail), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.Contains(line, p.dir) || strings.HasPrefix(line, "Extension modules:")
	})
	for _, line := range lines[max(0, len(lines)-12):] {
		text += "\n  " + line
	}
	return errors.New(text)
}

const (
	timeoutVariable = "RANKLAB_METHOD_TIMEOUT"
	// startLimit bounds describing a method. Training has no bound unless the user
	// sets one, since a sound method may be silent for hours.
	startLimit = time.Minute
)

// quietAfter is how long a method may be silent before the user is told.
const quietAfter = 5 * time.Second

// silence times how long a call has neither reported nor printed.
type silence struct {
	op    string
	limit time.Duration // zero for none
	since time.Time
	at    string // where the method last said it was
	told  int    // the seconds in the last sentence
}

func newSilence(op string) (*silence, error) {
	s := &silence{op: op, since: time.Now()}
	if op == opDescribe || op == opForget {
		s.limit = startLimit
	}
	if text := os.Getenv(timeoutVariable); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds >= 0 && seconds < 1e9) {
			return nil, fmt.Errorf("%s must be a number of seconds, or 0 for no limit, not %q", timeoutVariable, text)
		}
		s.limit = time.Duration(seconds * float64(time.Second))
	}
	return s, nil
}

func (s *silence) end(l Listener) {
	if s.told > 0 {
		l.Quiet("running")
	}
	s.since, s.told = time.Now(), 0
}

func (s *silence) check(name string, l Listener) error {
	length, where := time.Since(s.since), "in "+s.op
	if s.at != "" {
		where = "at " + s.at
	}
	if s.limit > 0 && length > s.limit {
		return fmt.Errorf("it was silent for %s %s, and was stopped: if it is only slow, have it report or print as it goes, or raise %s (seconds)",
			s.limit, where, timeoutVariable)
	}
	if seconds := int(length.Seconds()); length > quietAfter && seconds != s.told && l.Quiet != nil {
		if s.told = seconds; s.at == "" {
			where += " of " + name
		}
		l.Quiet(fmt.Sprintf("silent for %d s %s; if it hangs, Esc or Ctrl-C stops it", seconds, where))
	}
	return nil
}
