// Package stages remembers intermediate results in memory, so that a change of
// one parameter recomputes only what depends on it.
package stages

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// Cache holds stage results up to a bound on their size. When full, it drops
// first what is cheapest to make again per byte, aged by use (GreedyDual-Size).
type Cache struct {
	mu          sync.Mutex
	most        int64 // what the limit may be at most
	limit, used int64
	age         float64
	entries     map[string]*entry
	computed    map[string]int
}

type entry struct {
	ready    chan struct{}
	done     bool
	value    any
	bytes    int64
	cost     time.Duration // including the stages it used
	priority float64
}

// NewCache returns a cache that holds at most limit bytes.
func NewCache(limit int64) *Cache {
	return &Cache{most: limit, limit: limit, entries: map[string]*entry{}, computed: map[string]int{}}
}

// KeepWithin makes the cache hold at most so many bytes from now on, and never more
// than it was made for.
func (c *Cache) KeepWithin(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.limit = max(0, min(c.most, bytes)); c.used > c.limit; {
		c.evict()
	}
}

// Computed returns how many times each stage has been computed, by name.
func (c *Cache) Computed() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.computed)
}

// Bytes returns the size of what the cache holds.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}

// Scope is the part of a cache that belongs to one set of rows. The zero Scope
// remembers nothing.
type Scope struct {
	cache *Cache
	name  string
	saved *atomic.Int64
	owner string
}

// NewScope returns the scope of that name, which must identify the rows' content.
func NewScope(cache *Cache, name string) Scope { return Scope{cache, name, new(atomic.Int64), ""} }

// OwnedBy returns s with the name of the method that works in it, which that
// method's own stages add to their keys.
func OwnedBy(s Scope, method string) Scope {
	s.owner = method
	return s
}

// Within returns the scope of a part of s's rows, which the name must identify among them.
func Within(s Scope, name string) Scope {
	s.name += "\x00" + name
	return s
}

// Room returns the most bytes that the scope's cache holds.
func Room(s Scope) int64 {
	if s.cache == nil {
		return 0
	}
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	return s.cache.limit
}

// Owner returns the name that OwnedBy gave.
func Owner(s Scope) string { return s.owner }

// Saved returns the time that the results reused through s first took. Adding
// it to a measured time gives what the work costs with nothing cached.
func Saved(s Scope) time.Duration {
	if s.saved == nil {
		return 0
	}
	return time.Duration(s.saved.Load())
}

// Do returns the result of the named stage, computing it unless it is held or
// another goroutine is computing it. The key must cover every input besides the
// scope's rows. The result is shared and must not be modified.
func Do[T any](ctx context.Context, s Scope, stage, key string, compute func() (T, error)) (T, error) {
	if s.cache == nil {
		return compute()
	}
	id := s.name + "\x00" + stage + "\x00" + key
	for {
		e, mine := s.cache.claim(id)
		if mine {
			return fill(s, id, stage, e, compute)
		}
		waitingSince := time.Now()
		select {
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		case <-e.ready:
		}
		if e.done { // otherwise its owner failed or was cancelled, and it is ours to try
			s.saved.Add(int64(max(0, e.cost-time.Since(waitingSince))))
			return e.value.(T), nil
		}
	}
}

func fill[T any](s Scope, id, stage string, e *entry, compute func() (T, error)) (T, error) {
	var finished entry
	defer func() { s.cache.settle(id, stage, e, finished) }()
	start, savedBefore := time.Now(), Saved(s)
	value, err := compute()
	if err == nil {
		finished = entry{done: true, value: value, bytes: SizeOf(value), cost: time.Since(start) + Saved(s) - savedBefore}
	}
	return value, err
}

func (c *Cache) claim(id string) (e *entry, mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e = c.entries[id]; e != nil {
		c.touch(e)
		return e, false
	}
	e = &entry{ready: make(chan struct{})}
	c.entries[id] = e
	return e, true
}

func (c *Cache) touch(e *entry) { e.priority = c.age + float64(e.cost)/float64(e.bytes+1) }

func (c *Cache) settle(id, stage string, e *entry, finished entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.ready)
	e.done, e.value, e.bytes, e.cost = finished.done, finished.value, finished.bytes, finished.cost
	if e.done {
		c.computed[stage]++
	}
	if !e.done || e.bytes > c.limit {
		delete(c.entries, id)
		return
	}
	c.touch(e)
	for c.used += e.bytes; c.used > c.limit; {
		c.evict()
	}
}

func (c *Cache) evict() {
	var victim *entry
	var victimID string
	for id, e := range c.entries {
		if e.done && (victim == nil || e.priority < victim.priority) {
			victim, victimID = e, id
		}
	}
	c.age = victim.priority
	c.used -= victim.bytes
	delete(c.entries, victimID)
}
