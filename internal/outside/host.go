package outside

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Host starts the methods that it is allowed to, and keeps a warm process for
// each. The zero value allows none. It is safe for concurrent use.
type Host struct {
	mu      sync.Mutex
	methods map[Name]*hosted // by code
	running map[*process]bool
}

type hosted struct {
	latest *Version
	files  []string // all that it has been seen to use, even while it failed to load
	idle   *process
}

// code returns what a name runs, which its variants share.
func code(method string) (Name, bool) {
	name, ok := Parse(Absolute(method, ""))
	return name.WithVariant(""), ok
}

// Allow lets a method's code run. Other names are passed over.
func (h *Host) Allow(method string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.methods == nil {
		h.methods, h.running = map[Name]*hosted{}, map[*process]bool{}
	}
	if name, ok := code(method); ok && h.methods[name] == nil {
		h.methods[name] = &hosted{files: name.namedFiles()}
	}
}

// Allows reports whether a method may run, as any built-in one may.
func (h *Host) Allows(method string) bool {
	name, ok := code(method)
	h.mu.Lock()
	defer h.mu.Unlock()
	return !ok || h.methods[name] != nil
}

// Load returns the present version of an allowed method. It runs the method's
// code to learn it, unless none of its files has changed since the last time.
func (h *Host) Load(ctx context.Context, method string, l Listener) (*Version, error) {
	name, _ := code(method)
	h.mu.Lock()
	m := h.methods[name]
	if m == nil {
		h.mu.Unlock()
		return nil, errors.New("it has not been allowed to run")
	}
	latest := m.latest
	h.mu.Unlock()
	if latest != nil && latest.edited(true) == "" {
		return latest, nil
	}
	// Only Python sources can be loaded again within a process.
	p, err := h.take(name, latest == nil && name.Kind == Program || latest != nil && latest.edited(false) != "")
	if err != nil {
		return nil, err
	}
	defer h.giveBack(name, p)
	v, err := p.describe(ctx, name, nil, l)
	h.mu.Lock()
	defer h.mu.Unlock()
	if failure, ok := errors.AsType[*MethodError](err); ok {
		m.files = append(m.files, failure.files...)
	}
	if err == nil {
		m.latest = v
		for _, f := range v.Code {
			m.files = append(m.files, f.Path)
		}
	}
	m.files = slices.Compact(slices.Sorted(slices.Values(m.files)))
	return v, err
}

func (p *process) describe(ctx context.Context, name Name, sources map[string][]byte, l Listener) (*Version, error) {
	var d Description
	p.holds = ""
	if err := p.call(ctx, request{Op: opDescribe, Protocol: protocolVersion, Python: name.pythonTarget(sources)}, l, &d); err != nil {
		return nil, err
	}
	v, err := newVersion(name, d)
	if err == nil {
		p.holds = v.Digest
	}
	return v, err
}

// Stamps returns, for each file of a method, a text that changes when the file
// is saved. It starts nothing.
func (h *Host) Stamps(method string) map[string]string {
	name, _ := code(method)
	var files []string
	h.mu.Lock()
	if m := h.methods[name]; m != nil {
		files = slices.Clone(m.files)
	}
	h.mu.Unlock()
	stamps := map[string]string{}
	for _, path := range files {
		stamps[path] = stamp(path)
	}
	return stamps
}

// take returns the method's warm process, or a new one if that is busy or stale.
func (h *Host) take(name Name, stale bool) (*process, error) {
	h.mu.Lock()
	p := h.methods[name].idle
	h.methods[name].idle = nil
	h.mu.Unlock()
	if p != nil && p.alive() && !stale {
		return p, nil
	}
	if p != nil {
		h.discard(p)
	}
	p, err := startProcess(name)
	if err == nil {
		h.mu.Lock()
		h.running[p] = true
		h.mu.Unlock()
	}
	return p, err
}

// giveBack keeps a process warm, in place of any other.
func (h *Host) giveBack(name Name, p *process) {
	if p.alive() && (p.holds != "" || name.Kind != Program) {
		h.mu.Lock()
		p, h.methods[name].idle = h.methods[name].idle, p
		h.mu.Unlock()
	}
	if p != nil {
		h.discard(p)
	}
}

func (h *Host) discard(p *process) {
	p.stop()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.running, p)
}

// Close ends every process. A later call starts them again.
func (h *Host) Close() {
	var stopping sync.WaitGroup
	h.mu.Lock()
	for p := range h.running {
		stopping.Go(func() { h.discard(p) })
	}
	h.mu.Unlock()
	stopping.Wait()
}

// holding returns a process that has exactly this version loaded.
func (h *Host) holding(ctx context.Context, v *Version, l Listener) (*process, error) {
	if path := v.edited(false); path != "" {
		return nil, fmt.Errorf("%s was changed in the middle of the run: run it again", path)
	}
	p, err := h.take(v.Name, false)
	if err != nil || p.holds == v.Digest {
		return p, err
	}
	now, err := p.describe(ctx, v.Name, v.Sources, l)
	if err == nil && now.Digest != v.Digest {
		h.mu.Lock()
		h.methods[v.Name].latest = nil
		h.mu.Unlock()
		err = fmt.Errorf("its packages or files changed after it was loaded (it now has %s): run it again",
			strings.TrimPrefix(fmt.Sprint(now.Packages), "map"))
	}
	if err != nil {
		h.discard(p)
		return nil, err
	}
	return p, nil
}
