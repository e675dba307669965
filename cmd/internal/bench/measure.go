//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ranklab/experiments"
	"ranklab/internal/memory"
)

// cost is what a whole command took, and the score that it printed.
type cost struct {
	seconds, cpuSeconds float64
	bytes               int64 // the peak of private memory; mapped files do not count
	score               float64
	output              []byte
}

func (c cost) String() string { return duration(c.seconds) + ", " + memory.Format(c.bytes) }

// measure runs a command with an empty RANKLAB_HOME, and without the variables
// that hold OpenBLAS to an older processor's kernels. OpenMP's idle threads are put to
// sleep, or FAISS's would spin against OpenBLAS's, and take several times as long.
func (b *bench) measure(name string, args ...string) (cost, error) {
	home := filepath.Join(b.scratch, "home")
	defer os.RemoveAll(home)
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = slices.DeleteFunc(append(os.Environ(), "RANKLAB_HOME="+home, "PYTHONDONTWRITEBYTECODE=1", "OMP_WAIT_POLICY=PASSIVE"), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// The kernel keeps a peak only of all resident memory, so the private part is polled.
	var peak int64
	for poll := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-poll:
			peak = max(peak, privateBytes(cmd.Process.Pid))
		case err := <-ended:
			if err != nil {
				return cost{}, fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr)
			}
			cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return cost{seconds: time.Since(start).Seconds(), cpuSeconds: cpu.Seconds(), bytes: peak, output: stdout.Bytes()}, nil
		}
	}
}

// privateBytes returns the resident memory of a process that no file backs, or 0 once it has ended.
func privateBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}

// side runs one side of a comparison once. It is nil if that side is not given.
type side func() (cost, error)

// inTurn runs the sides one after the other, again and again, so that a change in the
// machine's speed meets them all. It returns each one's median times and largest peak.
func (b *bench) inTurn(sides ...side) ([]cost, error) {
	costs, seconds, cpuSeconds := make([]cost, len(sides)), make([][]float64, len(sides)), make([][]float64, len(sides))
	for range b.repeats {
		for i, run := range sides {
			if run == nil {
				continue
			}
			c, err := run()
			if err != nil {
				return costs, err
			}
			seconds[i], cpuSeconds[i] = append(seconds[i], c.seconds), append(cpuSeconds[i], c.cpuSeconds)
			costs[i] = cost{median(seconds[i]), median(cpuSeconds[i]), max(costs[i].bytes, c.bytes), c.score, c.output}
		}
	}
	return costs, nil
}

// once returns the bench for work that is too long to repeat.
func (b *bench) once() *bench {
	single := *b
	single.repeats = 1
	return &single
}

// contest describes a `ranklab run`, and how the others do the same work.
type contest struct {
	file, metric string
	flags        string // of ranklab run
	limit        int64  // if set, ranklab runs under a ulimit -d of so many bytes
	script       string // the NumPy reference, with its flags
	// releaseFile and releaseFlags are for the release, where it needs others.
	releaseFile, releaseFlags string
}

// runOf returns the side on which a binary makes the contest's run.
func (b *bench) runOf(binary string, c contest) side {
	if binary == "" {
		return nil
	}
	words := append([]string{binary, "run", "--json", "--data", c.file}, strings.Fields(c.flags)...)
	if c.limit > 0 {
		words = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, c.limit>>10), "sh"}, words...)
	}
	return func() (cost, error) {
		var result experiments.Result
		spent, err := b.measure(words[0], words[1:]...)
		if err == nil {
			err = json.Unmarshal(spent.output, &result)
		}
		spent.score = result.Metrics[c.metric].Mean
		return spent, err
	}
}

// referenceOf returns the side on which the contest's NumPy script runs.
func (b *bench) referenceOf(c contest) side {
	if b.python == "" || b.reference == "" {
		return nil
	}
	script := strings.Fields(c.script)
	return func() (cost, error) {
		var scores map[string]any
		spent, err := b.measure(b.python, append([]string{filepath.Join(b.reference, script[0]), c.file}, script[1:]...)...)
		if err == nil {
			err = json.Unmarshal(spent.output, &scores)
		}
		spent.score, _ = scores[c.metric].(float64)
		return spent, err
	}
}

// releaseOf returns the side on which the release makes the contest's run, with no limit.
func (b *bench) releaseOf(c contest) side {
	return b.runOf(b.release, contest{file: cmp.Or(c.releaseFile, c.file), metric: c.metric, flags: cmp.Or(c.releaseFlags, c.flags)})
}

func (b *bench) againstReference(work string, c contest) ([]row, error) {
	return b.against(work, c, "NumPy", b.referenceOf(c))
}

func (b *bench) againstRelease(work string, c contest) ([]row, error) {
	return b.against(work, c, "the release", b.releaseOf(c))
}

// against returns the row with both sides' time, memory and score.
func (b *bench) against(work string, c contest, name string, other side) ([]row, error) {
	costs, err := b.inTurn(b.runOf(b.ranklab, c), other)
	ours, theirs := costs[0], costs[1]
	r := race(work, ours.seconds, name, theirs.seconds)
	r.ours += fmt.Sprintf(", %s, %s %.3f", memory.Format(ours.bytes), c.metric, ours.score)
	if c.limit > 0 {
		r.ours += ", under a `ulimit -d` of " + memory.Format(c.limit)
	}
	if theirs.seconds > 0 {
		r.peer += fmt.Sprintf(", %s, %.3f", memory.Format(theirs.bytes), theirs.score)
	}
	return []row{r}, err
}
