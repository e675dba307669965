//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/memory"
	"ranklab/internal/synthetic"
)

// cost is what a whole command took, and the score that it printed.
type cost struct {
	seconds float64
	bytes   int64
	score   float64
	output  []byte
}

// measure runs a command with an empty RANKLAB_HOME, and without the variables
// that hold OpenBLAS to an older processor's kernels.
func (b *bench) measure(name string, args ...string) (cost, error) {
	home := filepath.Join(b.scratch, "home")
	defer os.RemoveAll(home)
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	cmd.Env = slices.DeleteFunc(append(os.Environ(), "RANKLAB_HOME="+home, "PYTHONDONTWRITEBYTECODE=1"), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return cost{seconds: time.Since(start).Seconds(), bytes: cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10, output: output}, nil
}

func medianCost(costs []cost) cost {
	if len(costs) == 0 {
		return cost{}
	}
	var seconds, bytes []float64
	for _, c := range costs {
		seconds, bytes = append(seconds, c.seconds), append(bytes, float64(c.bytes))
	}
	return cost{seconds: median(seconds), bytes: int64(slices.Max(bytes)), score: costs[0].score}
}

// contest names a whole command, and the script that does the same, if any.
type contest struct {
	file, metric string
	flags        string // of ranklab run
	script       string // with its flags
}

// whole runs the two sides in turn, and returns each one's median time and
// largest peak of memory.
func (b *bench) whole(c contest) (ours, theirs cost, err error) {
	var ourRuns, theirRuns []cost
	for range b.repeats {
		var result experiments.Result
		if ours, err = b.measure(b.ranklab, append([]string{"run", "--json", "--data", c.file}, strings.Fields(c.flags)...)...); err == nil {
			err = json.Unmarshal(ours.output, &result)
		}
		if err != nil {
			return ours, theirs, err
		}
		ours.score = result.Metrics[c.metric].Mean
		ourRuns = append(ourRuns, ours)
		if c.script == "" || b.python == "" || b.reference == "" {
			continue
		}
		var scores map[string]any
		script := strings.Fields(c.script)
		if theirs, err = b.measure(b.python, append([]string{filepath.Join(b.reference, script[0]), c.file}, script[1:]...)...); err == nil {
			err = json.Unmarshal(theirs.output, &scores)
		}
		if err != nil {
			return ours, theirs, err
		}
		theirs.score, _ = scores[c.metric].(float64)
		theirRuns = append(theirRuns, theirs)
	}
	return medianCost(ourRuns), medianCost(theirRuns), nil
}

func (b *bench) againstReference(work, target string, c contest) ([]row, error) {
	ours, theirs, err := b.whole(c)
	r := race(work, ours.seconds, "NumPy", theirs.seconds, target)
	r.ours += fmt.Sprintf(", %s, %s %.3f", memory.Format(ours.bytes), c.metric, ours.score)
	if theirs.seconds > 0 {
		r.peer += fmt.Sprintf(", %s, %.3f", memory.Format(theirs.bytes), theirs.score)
	}
	return []row{r}, err
}

var generators = map[string]func() map[string]any{
	"paper-size": func() map[string]any { return synthetic.Landmarks(38460, 4096, 500, 101, 2) },
	"8000-rows":  func() map[string]any { return synthetic.Landmarks(8000, 1024, 500, 30, 2) },
	"80000-rows": func() map[string]any { return synthetic.Landmarks(80000, 1024, 500, 30, 2) },
	"cuhk03":     func() map[string]any { return synthetic.People(1400, 10, 2048, 0.6) },
	"market": func() map[string]any {
		// 12,936 training images, then 3,368 queries among 19,732 gallery images.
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
	},
}

func writeGenerated(name, path string) error {
	generate, known := generators[name]
	if !known {
		return fmt.Errorf("no generated set %q", name)
	}
	return data.WriteNPZ(path, generate())
}

// generated writes a set from another process, which keeps this one small.
func (b *bench) generated(name string) (string, error) {
	self, err := os.Executable()
	path := filepath.Join(b.scratch, "generated.npz")
	if err == nil {
		_, err = b.measure(self, "--generate", name, path)
	}
	return path, err
}

const (
	dhpeFlags  = "--method dhpe --set bits=64 --splits 1"
	dhpeScript = "dhpe.py --methods dhpe --bits 64 --splits 1"
)

func (b *bench) div150() ([]row, error) {
	if b.data == "" {
		return nil, nil
	}
	return b.againstReference("`dhpe` on div150, 64 bits, 1 split", "≥ 4×", contest{filepath.Join(b.data, "div150.npz"), "map@50", dhpeFlags, dhpeScript})
}

func (b *bench) paperSize() ([]row, error) {
	file, err := b.generated("paper-size")
	if err != nil {
		return nil, err
	}
	return b.againstReference("`dhpe` at 38,460 × 4,096 (synthetic)", "≥ 3×, ≤ 2 GB, within 0.02", contest{file, "map@50", dhpeFlags, dhpeScript})
}

func (b *bench) viper() ([]row, error) {
	if b.data == "" {
		return nil, nil
	}
	file := filepath.Join(b.scratch, "viper.npz")
	if _, err := b.measure(b.ranklab, "features", "--data", filepath.Join(b.data, "viper"), "--features", "lomo", "--out", file); err != nil {
		return nil, err
	}
	return b.againstReference("`tprl` on VIPeR's LOMO, 10 splits", "≥ 2×", contest{file, "rank1", "--method tprl --splits 10", "tprl.py --methods tprl --splits 10"})
}

// alone runs a command that has no peer on a generated set.
func (b *bench) alone(set, flags string) (cost, error) {
	file, err := b.generated(set)
	if err != nil {
		return cost{}, err
	}
	ours, _, err := b.whole(contest{file: file, flags: flags})
	return ours, err
}

func (c cost) String() string { return duration(c.seconds) + ", " + memory.Format(c.bytes) }

func (b *bench) scaling() ([]row, error) {
	small, err := b.alone("8000-rows", dhpeFlags+" --set K=2250")
	if err != nil {
		return nil, err
	}
	large, err := b.alone("80000-rows", dhpeFlags+" --set K=2250")
	return []row{{"`dhpe` at 80,000 × 1,024, K = 2,250 (synthetic)", large.String(), "itself at 8,000 rows, " + small.String(),
		fmt.Sprintf("%.1f× time, %.1f× memory", large.seconds/small.seconds, float64(large.bytes)/float64(small.bytes)), "≤ 12×"}}, err
}

func (b *bench) market() ([]row, error) {
	ours, err := b.alone("market", "--method euclidean --protocol market")
	return []row{{"scoring 3,368 × 19,732, 2,048 columns (synthetic)", ours.String(), "", memory.Format(ours.bytes), "≤ 2 GB"}}, err
}

func (b *bench) cuhk03() ([]row, error) {
	ours, err := b.alone("cuhk03", "--method tprl --splits 1 --set protocol.test_identities=100")
	return []row{{"`tprl` on 13,000 training rows × 2,048 (synthetic)", ours.String(), "", memory.Format(ours.bytes), "trains"}}, err
}
