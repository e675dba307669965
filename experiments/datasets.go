package experiments

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ranklab/data"
	"ranklab/internal/mapped"
	"ranklab/internal/parallel"
	"ranklab/internal/stages"
)

// datasetCache holds data sets for as long as the files behind them stay the same.
type datasetCache struct {
	held stages.Scope

	mu      sync.Mutex
	origins map[string]*origin
}

// origin is the state of the files that one data set was read from.
type origin struct {
	reading   int // how often the set has been found to be out of date
	paths     []string
	stamps    []stamp
	nextCheck time.Time
}

type stamp struct{ size, modified int64 }

// heldDataset lets the cache weigh a data set by its features alone, without
// walking through its pictures, which are in use elsewhere.
type heldDataset struct {
	features []float32 // none if they are mapped
	get      func() *data.Dataset
}

// get returns the set that read gave for this stage and key, or reads it.
func (c *datasetCache) get(ctx context.Context, stage, key string, read func() (*data.Dataset, error)) (*data.Dataset, error) {
	c.mu.Lock()
	o := c.origins[stage+key]
	if o == nil {
		o = new(origin)
		c.origins[stage+key] = o
	}
	reading := o.check()
	c.mu.Unlock()
	held, err := stages.Do(ctx, c.held, stage, fmt.Sprint(key, " ", reading), func() (heldDataset, error) {
		d, err := read()
		if err != nil {
			return heldDataset{}, err
		}
		paths := watchedPaths(d)
		stamps := stampsOf(paths)
		c.mu.Lock()
		defer c.mu.Unlock()
		o.paths, o.stamps = paths, stamps
		return heldDataset{d.X.Data[:mapped.Private(d.X.Data)/4], func() *data.Dataset { return d }}, mapped.Check(d.X.Data)
	})
	if err != nil {
		return nil, err
	}
	return held.get(), nil
}

// check counts another reading if a file has changed. Looking at a million pictures
// takes a while, so slow checks are spaced out to a tenth of the time.
func (o *origin) check() int {
	const slow = 50 * time.Millisecond
	if start := time.Now(); o.stamps != nil && !start.Before(o.nextCheck) {
		if !slices.Equal(o.stamps, stampsOf(o.paths)) {
			o.reading, o.stamps = o.reading+1, nil
		} else if took := time.Since(start); took > slow {
			o.nextCheck = start.Add(10 * took)
		}
	}
	return o.reading
}

// watchedPaths adds to a set's files the folders of its pictures, which change when
// a picture is added.
func watchedPaths(d *data.Dataset) []string {
	paths := slices.Clone(d.Files)
	if info, err := os.Stat(d.Source); err == nil && info.IsDir() {
		paths = append(paths, d.Source)
		for _, file := range d.Files {
			paths = append(paths, filepath.Dir(file))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func stampsOf(paths []string) []stamp {
	stamps := make([]stamp, len(paths))
	parallel.Each(len(paths), func(i int) {
		if info, err := os.Stat(paths[i]); err == nil {
			stamps[i] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	})
	return stamps
}

// files lists all that has been read.
func (c *datasetCache) files() (files []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range c.origins {
		files = append(files, o.paths...)
	}
	return files
}
