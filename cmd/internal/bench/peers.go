//go:build linux

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"time"
)

//go:embed peers.py
var peersScript string

// timed returns the median time of do after a warm-up, from at least repeats
// calls and at least half a second of them. The peers time themselves alike.
func (b *bench) timed(do func()) float64 {
	do()
	var times []float64
	for begin := time.Now(); len(times) < b.repeats || time.Since(begin) < time.Second/2; {
		start := time.Now()
		do()
		times = append(times, time.Since(start).Seconds())
	}
	return median(times)
}

// peer is who did the same work, and in how long. It is zero for an absent one.
type peer struct {
	Name    string
	Seconds float64
}

// timePeer runs one of the functions of peers.py.
func (b *bench) timePeer(python string, args ...any) (p peer, err error) {
	if python == "" {
		return p, nil
	}
	words := []string{"-c", peersScript, fmt.Sprint(b.repeats)}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	c, err := b.measure(python, words...)
	if err == nil {
		err = json.Unmarshal(c.output, &p)
	}
	return p, err
}

// againstPeer sets our time beside that of timePeer.
func (b *bench) againstPeer(python, work string, ours float64, args ...any) (row, error) {
	p, err := b.timePeer(python, args...)
	return race(work, ours, p.Name, p.Seconds), err
}
