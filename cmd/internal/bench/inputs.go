//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ranklab/data"
	"ranklab/internal/synthetic"
)

// generators writes each synthetic set, as a file or a folder at the given path.
var generators = map[string]func(path string) error{
	"paper-size.npz":       archive(func() map[string]any { return synthetic.Landmarks(38460, 4096, 500, 101, 2) }),
	"8000-rows.npz":        archive(func() map[string]any { return synthetic.Landmarks(8000, 1024, 500, 30, 2) }),
	"80000-rows.npz":       archive(func() map[string]any { return synthetic.Landmarks(80000, 1024, 500, 30, 2) }),
	"10000x128.npz":        withQueries(10_000, 100, 128, 500, 101),
	"100000x128.npz":       withQueries(100_000, 1000, 128, 500, 101),
	"1000000x128.npz":      withQueries(1_000_000, 1000, 128, 500, 101),
	"5000-queries.npz":     withQueries(1_000_000, 5000, 32, 40, 10),
	"4gb":                  fourGigabytes,
	"tagged-1.npz":         archive(func() map[string]any { return tenfoldTagged(1) }),
	"tagged-10.npz":        archive(func() map[string]any { return tenfoldTagged(10) }),
	"people-1.npz":         archive(func() map[string]any { return tenfoldPeople(1) }),
	"people-10.npz":        archive(func() map[string]any { return tenfoldPeople(10) }),
	"cuhk03.npz":           archive(func() map[string]any { return synthetic.People(1400, 10, 2048, 0.6) }),
	"market.npz":           archive(marketFeatures),
	"1300-people-rows.npz": archive(func() map[string]any { return synthetic.People(230, 10, 2048, 0.6) }),
	"market-pictures":      writeMarketPictures,
}

// archive returns the generator of an .npz file with these variables.
func archive(variables func() map[string]any) func(string) error {
	return func(path string) error { return data.WriteNPZ(path, variables()) }
}

// marketFeatures has 12,936 training images, then 3,368 queries among 19,732 gallery images.
func marketFeatures() map[string]any {
	arrays, split := synthetic.People(1287, 28, 2048, 0.6), slices.Repeat([]string{"train"}, 12936)
	for i := range 3368 + 19732 {
		side := "gallery"
		if (i+1)*3368/23100 > i*3368/23100 {
			side = "query"
		}
		split = append(split, side)
	}
	arrays["split"] = split
	return arrays
}

// writeGenerated writes a set under another name first, so that one which exists is whole.
func writeGenerated(name, path string) error {
	generate, known := generators[name]
	if !known {
		return fmt.Errorf("no generated set %q", name)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), "partial-"+name)
	defer os.RemoveAll(partial)
	if err := generate(partial); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// generated returns the path of a set. If it is not there yet, another process
// writes it, which keeps this one small.
func (b *bench) generated(name string) (string, error) {
	path := filepath.Join(b.inputs, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	self, err := os.Executable()
	if err == nil {
		_, err = b.measure(self, "--generate", name, path)
	}
	return path, err
}
