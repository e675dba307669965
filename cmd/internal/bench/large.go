//go:build linux

package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
	"ranklab/internal/memory"
	"ranklab/internal/synthetic"
)

// fourGigabytes writes a folder with 1,000,000 × 1,024 features as .npy, and their labels and tags.
func fourGigabytes(folder string) error {
	const rows, cols, block = 1_000_000, 1024, 20_000
	const mapping = "version = 1\nfile = 'X.npy'\nfeatures = 'X.npy'\nlabels = 'others.npz:labels'\ntags = 'others.npz:tags'\n"
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(folder, "X.npy"))
	if err != nil {
		return err
	}
	x, others := synthetic.LandmarksInBlocks(rows, cols, 500, 50, 2)
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", rows, cols))
	_, err = file.Write(append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...))
	for from := 0; from < rows && err == nil; from += block {
		_, err = file.Write(linalg.Bytes(x(from, from+block).Data))
	}
	return errors.Join(err, file.Close(), data.WriteNPZ(filepath.Join(folder, "others.npz"), others),
		os.WriteFile(filepath.Join(folder, "dataset.toml"), []byte(mapping), 0o600))
}

// withinLimit returns the group that runs a method on that set, under a ulimit -d of so many bytes.
func withinLimit(method string, trainSize int, limit int64) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		folder, err := b.generated("4gb")
		if err != nil {
			return nil, err
		}
		flags := fmt.Sprintf("--method %s --set bits=64 --splits 1 --set protocol.train_size=%d", method, trainSize)
		costs, err := b.inTurn(b.runOf(b.ranklab, contest{file: folder, metric: "map@50", flags: flags, limit: limit}))
		return []row{{fmt.Sprintf("`%s`, 64 bits, a 4 GB `.npy` of 1,000,000 × 1,024 (synthetic), trained on %d,000 rows", method, trainSize/1000),
			fmt.Sprintf("%v, map@50 %.3f", costs[0], costs[0].score), "", "within a `ulimit -d` of " + memory.Format(limit)}}, err
	}
}

// tenfoldTagged has 4,000 rows, or so many times that. All but 400 of them are trained on.
func tenfoldTagged(times int) map[string]any { return synthetic.Landmarks(4000*times, 256, 300, 20, 2) }

// tenfoldPeople has 300 training rows and as many to test on, or so many times that.
func tenfoldPeople(times int) map[string]any { return synthetic.People(300*times, 2, 256, 0.6) }

// tenfold returns the group that runs each re-identification method, or each other one, at
// its defaults on a set and on one of ten times the rows. Each runs once.
func tenfold(people bool) func(*bench) ([]row, error) {
	return func(b *bench) (rows []row, err error) {
		set := "tagged"
		if people {
			set = "people"
		}
		for _, m := range algos.Methods() {
			if (m.Task == algos.ReID) != people {
				continue
			}
			flags := "--splits 1 --method " + m.Name
			small, err := b.once().alone(set+"-1.npz", flags)
			large, other := b.once().alone(set+"-10.npz", flags)
			if err = cmp.Or(err, other); err != nil { // the other methods' rows are still worth having
				log.Print(err)
				rows = append(rows, row{work: "`" + m.Name + "`", result: "failed"})
				continue
			}
			rows = append(rows, row{"`" + m.Name + "`", large.String(), small.String(), growth(small, large)})
		}
		return rows, nil
	}
}

func growth(small, large cost) string {
	return fmt.Sprintf("%.1f× time, %.1f× memory", large.seconds/small.seconds, float64(large.bytes)/float64(small.bytes))
}
