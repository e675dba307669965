package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"ranklab/algos"
	"ranklab/experiments/internal/hosted"
	"ranklab/experiments/internal/store"
	"ranklab/internal/outside"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Code describes one version of an outside method: FILE.py, py:package.Class or
// exec:PROGRAM. With it a run can be shown when the method itself is gone.
type Code struct {
	// Digest covers the method's files and its packages' versions.
	Digest   string            `json:"digest"`
	Method   algos.Method      `json:"method"` // as it declared itself
	Packages map[string]string `json:"packages,omitempty"`

	// pinned is set in a Plan's spec, so that all the runs made from it, such as
	// the trials of a sweep, use one version even if the file is saved meanwhile.
	pinned *outside.Version
}

// SourceFile is one of the files that an outside method ran from.
type SourceFile struct {
	Name string `json:"name"` // relative to the method's folder, with forward slashes
	Text string `json:"text"`
}

// Consent asks the user whether an outside method's code may run.
type Consent interface {
	Agrees(ctx context.Context, method string) bool
}

// ConsentError reports an outside method that has not been allowed to run.
type ConsentError struct{ Method string }

func (e *ConsentError) Error() string {
	return fmt.Sprintf("this would run %s, which you have not named yourself, and which can do all that you can: read it, and agree with --yes", e.Method)
}

// Allow lets the runner start the code of these outside methods, and of their
// variants. Give it only what the user has typed or agreed to, never a name
// straight from a spec file or a stored run. It starts nothing itself.
func (r *Runner) Allow(methods ...string) {
	for _, method := range methods {
		r.host.Allow(method)
	}
}

// Allows reports whether a method is built in, or has been allowed.
func (r *Runner) Allows(method string) bool { return r.host.Allows(method) }

// Close ends the processes of outside methods. They start again when next needed.
func (r *Runner) Close() { r.host.Close() }

// Stamps returns, for each file of an allowed outside method, a text that
// changes when the file is saved.
func (r *Runner) Stamps(method string) map[string]string { return r.host.Stamps(method) }

// Resolve is algos.Lookup for a method that is about to run. An outside method
// must be allowed: it is started to learn its parameters, and Lookup knows it from
// then on. The Code is nil for a built-in method.
func (r *Runner) Resolve(ctx context.Context, method string) (algos.Method, *Code, error) {
	m, code, err := r.resolve(ctx, Spec{Method: method}, nil)
	return m, code.unpinned(), err
}

func (r *Runner) resolve(ctx context.Context, spec Spec, monitor *Monitor) (algos.Method, *Code, error) {
	name := outside.Absolute(spec.Method, "")
	if !r.Allows(name) && r.consent != nil && r.consent.Agrees(ctx, name) {
		r.Allow(name)
	}
	switch {
	case name == "":
		return algos.Method{}, nil, usage.Errorf("no method: name one, such as dhpe or tprl (`ranklab methods` lists them)")
	case !outside.Is(name):
		m, err := algos.Lookup(name)
		if spec.Elsewhere != "" || err != nil && len(r.store.computedElsewhere(name)) > 0 {
			return elsewhereMethod(name), nil, nil
		}
		return m, nil, err
	case !r.Allows(name):
		return algos.Method{}, nil, usage.Mark(&ConsentError{name})
	case spec.Code != nil && spec.Code.pinned != nil && spec.Code.Method.Name == name:
		return hosted.Trainable(spec.Code.Method, r.host, spec.Code.pinned), spec.Code, nil
	}
	monitor.stage("loading "+outside.Short(name), 0, 0)
	var family []algos.Method
	v, err := r.host.Load(ctx, name, outside.Listener{Quiet: func(text string) { monitor.stage(text, 0, 0) }})
	if err == nil {
		family, err = hosted.Declare(v)
	}
	if err != nil {
		return algos.Method{}, nil, fmt.Errorf("%s: %w", outside.Short(name), err)
	}
	algos.Declare(family...)
	var variants []string
	for _, m := range family {
		if m.Name == name {
			return hosted.Trainable(m, r.host, v), &Code{v.Digest, m, v.Packages, v}, nil
		}
		variants = append(variants, outside.Short(m.Name))
	}
	return algos.Method{}, nil, suggest.Unknown("variant", outside.Short(name), variants)
}

func (c *Code) unpinned() *Code {
	if c == nil {
		return nil
	}
	return &Code{Digest: c.Digest, Method: c.Method, Packages: c.Packages}
}

// Declared returns the declaration of the spec's method, and starts nothing. For
// an outside method it is that of the version in Code. An unknown method declares nothing.
func (s Spec) Declared() algos.Method {
	if s.Code != nil && s.Code.Method.Name == s.Method {
		return s.Code.Method
	}
	if s.Elsewhere != "" {
		return elsewhereMethod(s.Method)
	}
	method, _ := algos.Lookup(s.Method)
	return method
}

// methodIdentity is what stands for the method in a run's ID. An outside one is
// known by its content, wherever its file lies.
func (p *plan) methodIdentity() string {
	if p.given != nil {
		return p.Method + "@" + p.Elsewhere
	} else if p.Code == nil {
		return p.Method
	}
	name, _ := outside.Parse(p.Method)
	return p.Code.Digest + "@" + name.Variant
}

// offerTags gives the data's tags to an outside method that can do without them.
func (p *plan) offerTags() {
	if p.Code != nil && slices.Contains(p.Code.pinned.Takes, "tags") && len(p.source.Data.Tags.Index) > 0 {
		p.method.Needs.Tags = true
	}
}

// sourceFiles returns the texts among the method's files.
func (c *Code) sourceFiles() (files []SourceFile) {
	if c == nil || c.pinned == nil {
		return nil
	}
	for _, f := range c.pinned.Code {
		if f.Content != nil {
			files = append(files, SourceFile{f.Name, string(f.Content)})
		}
	}
	return files
}

// release frees the process of an outside model for the next split.
func (f *fold) release(ctx context.Context) {
	if model, ok := f.model.(*hosted.Model); ok {
		model.Release(ctx)
	}
}

// checkCode refuses to stand in for a run with another version of its method.
func (p *plan) checkCode(run Summary) error {
	if p.Code != nil && run.Code != nil && p.Code.Digest != run.Code.Digest {
		return fmt.Errorf("%s or its packages have changed since run %s: run it again (`ranklab show %[2]s --source` prints the code that it ran)",
			outside.Short(p.Method), run.ID)
	}
	return nil
}

// Log implements hosted.Logger. It keeps the end of a long log.
func (s *splitRun) Log(text string) {
	const most, cut = 256 << 10, "(the start is left out)\n"
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.logged && s.Splits > 1 {
		text = fmt.Sprintf("── split %d of %d\n", s.index+1, s.Splits) + text
	}
	if s.logged, s.result.Log = true, s.result.Log+text; len(s.result.Log) > most {
		s.result.Log = cut + s.result.Log[len(s.result.Log)-most/2:]
	}
	s.monitor.update(func(p *Progress) { p.Result = s.snapshot() })
}

// The further files of an outside method's run.
const (
	sourceFile = "source.json"
	logFile    = "log.txt"
)

type sourceContent struct {
	Format int          `json:"format"`
	Files  []SourceFile `json:"files"`
}

func (r *Result) addOutsideFiles(files map[string]store.Content) {
	if r.Code != nil {
		files[sourceFile] = asJSON(sourceContent{runFormat, r.Source})
		files[logFile] = func(w io.Writer) error { _, err := io.WriteString(w, r.Log); return err }
	}
}

func (s *Store) readOutsideFiles(r *Result, checksums store.Checksums) error {
	if _, stored := checksums[sourceFile]; !stored {
		return nil
	}
	var source sourceContent
	text, sourceErr := s.runs.Read(r.ID, sourceFile, checksums)
	log, logErr := s.runs.Read(r.ID, logFile, checksums)
	err := cmp.Or(sourceErr, logErr, json.Unmarshal(text, &source))
	r.Source, r.Log = source.Files, string(log)
	return err
}
