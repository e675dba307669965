package outside

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// Listener follows a process. Any of its functions may be nil.
type Listener struct {
	// Report receives a point of the objective. An error ends the call.
	Report func(Point) error
	// Log receives what the method prints.
	Log func(text string)
	// Quiet receives a sentence about a method that has long been silent.
	Quiet func(text string)
}

// process is one running client of the protocol. It takes one call at a time.
type process struct {
	name    string // short, for messages
	dir     string // holds the log, the clients and workDir
	workDir string // the working folder, which holds the matrices of one call
	holds   string // the digest of the version that it last described

	requests *os.File
	lines    chan []byte // of standard output
	exited   chan struct{}
	ending   error // set before exited is closed
	log      *os.File
	tail     []byte // the end of what this call has printed
	stopping chan struct{}
	stop     func() // kills it and removes its folder; safe to call again
}

func startProcess(name Name) (_ *process, err error) {
	dir, err := os.MkdirTemp("", "ranklab-method-")
	if err != nil {
		return nil, err
	}
	p := &process{name: Short(name.String()), dir: absolute(dir, ""), lines: make(chan []byte), exited: make(chan struct{}), stopping: make(chan struct{})}
	p.workDir = filepath.Join(p.dir, "work")
	var files []*os.File // this side's ends
	release := func() {
		for _, file := range files {
			file.Close()
		}
		os.RemoveAll(p.dir)
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	args, err := name.command(filepath.Join(p.dir, "client"))
	if err != nil {
		return nil, err
	}
	// The log is a file, not a pipe, so that all that was printed is there when a reply comes.
	logPath := filepath.Join(p.dir, "log")
	stderr, createErr := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	log, openErr := os.Open(logPath)
	stdin, requests, inErr := os.Pipe()
	replies, stdout, outErr := os.Pipe()
	defer stderr.Close()
	defer stdin.Close()
	defer stdout.Close()
	p.log, p.requests, files = log, requests, []*os.File{log, requests, replies}
	if err := errors.Join(createErr, openErr, inErr, outErr, os.Mkdir(p.workDir, 0o700)); err != nil {
		return nil, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.workDir, environment(p.workDir), stdin, stdout, stderr
	kill, err := startGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("it cannot be started (a script needs a first line such as #!/bin/sh): %w", err)
	}
	kill = sync.OnceFunc(kill)
	p.stop = sync.OnceFunc(func() {
		close(p.stopping)
		kill()
		select {
		case <-p.exited:
		case <-time.After(500 * time.Millisecond): // stuck in the kernel
		}
		release()
	})
	go func() {
		p.ending = cmd.Wait()
		kill() // its children, which would keep the pipe open
		close(p.exited)
	}()
	go p.readLines(replies)
	return p, nil
}

func (p *process) readLines(replies io.Reader) {
	defer close(p.lines)
	for reader := bufio.NewReader(replies); ; {
		line, err := reader.ReadBytes('\n')
		select {
		case p.lines <- line:
		case <-p.stopping:
			return
		}
		if err != nil {
			return
		}
	}
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	case <-p.stopping:
		return false
	default:
		return true
	}
}

// call sends a request and decodes its result. After any error but a
// *MethodError, the process has been stopped.
func (p *process) call(ctx context.Context, r request, l Listener, result any) (err error) {
	defer func() {
		if err != nil && !errors.As(err, new(*MethodError)) {
			p.stop()
		}
	}()
	silence, err := newSilence(r.Op)
	if err != nil {
		return err
	}
	r.ID, p.tail = rand.Text(), nil
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// A process that never reads would block the write. One that has ended is noticed below.
	go func() { _, _ = p.requests.Write(append(line, '\n')) }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for lines := p.lines; ; {
		select {
		case <-ctx.Done():
			p.readLog(l)
			return ctx.Err()
		case <-tick.C:
			if p.readLog(l) {
				silence.end(l)
			}
			if lines == nil && !p.alive() {
				return p.crash(r.Op)
			}
			if err := silence.check(p.name, l); err != nil {
				return err
			}
		case line, open := <-lines:
			if !open {
				lines = nil
				continue
			}
			if done, err := p.receive(line, r, l, silence, result); done || err != nil {
				return err
			}
		}
	}
}

// receive handles a line of standard output, and reports whether it ends the call.
func (p *process) receive(line []byte, r request, l Listener, silence *silence, result any) (done bool, err error) {
	var m reply
	notJSON := json.Unmarshal(line, &m)
	switch {
	case m.ReplyTo == "" && len(bytes.TrimSpace(line)) > 0:
		p.printed(line, l)
	case m.ReplyTo != r.ID:
		return false, nil
	case notJSON != nil:
		return true, malformed(r.Op, notJSON)
	case m.At != "":
		silence.at = m.At
		return false, nil
	case m.Report != nil && l.Report != nil:
		err = l.Report(*m.Report)
	case m.Error != "":
		p.emptyLog(l)
		return true, &MethodError{m.Error, m.Files}
	case m.Report == nil:
		if p.emptyLog(l); result != nil {
			err = malformed(r.Op, json.Unmarshal(m.Result, result))
		}
		return true, err
	}
	silence.end(l)
	return false, err
}

func malformed(op string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("its reply to %s does not follow the protocol (%w): see docs/method-protocol.md", op, cause)
}

// readLog passes on what has been printed since the last time, and reports whether there was any.
func (p *process) readLog(l Listener) bool {
	text, _ := io.ReadAll(io.LimitReader(p.log, 16<<20)) // a lost log is no reason to lose a run
	p.printed(text, l)
	return len(text) > 0
}

// emptyLog ends a call's log, so that nothing printed about one split is there for the next.
func (p *process) emptyLog(l Listener) {
	if p.readLog(l); os.Truncate(p.log.Name(), 0) == nil {
		_, _ = p.log.Seek(0, io.SeekStart)
	}
}

func (p *process) printed(text []byte, l Listener) {
	const kept = 4096
	p.tail = append(p.tail, text[max(0, len(text)-kept):]...)
	p.tail = p.tail[max(0, len(p.tail)-kept):]
	if l.Log != nil && len(text) > 0 {
		l.Log(string(text))
	}
}
