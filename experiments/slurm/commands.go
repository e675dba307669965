package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/internal/usage"
)

// Available reports whether this machine has Slurm's commands.
func Available() bool {
	_, err := exec.LookPath("sbatch")
	return err == nil
}

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, name string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &complaint
	// These variables are filters for a user's own calls, and would hide our jobs.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_") })
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on the PATH: Slurm jobs are sent from a cluster's login node", name)
	case err != nil:
		return "", fmt.Errorf("%s failed: %s", name, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return string(out), nil
}

// ownJobs stands for --me, which scancel lacks before Slurm 22.05.
func ownJobs() string { return fmt.Sprint("--user=", os.Getuid()) }

// clustersOption matches sbatch's --clusters in each of its spellings.
var clustersOption = regexp.MustCompile(`^(-M|--clusters?(=| |$))`)

// checkCluster refuses to send jobs where only sbatch would look for them.
func checkCluster(options Options) error {
	other := os.Getenv("SBATCH_CLUSTERS")
	if slices.ContainsFunc(options.Extra, clustersOption.MatchString) || other != "" && other != os.Getenv("SLURM_CLUSTERS") {
		return usage.Errorf("--clusters and SBATCH_CLUSTERS reach only sbatch, so the jobs could be neither followed nor cancelled: " +
			"set SLURM_CLUSTERS instead, which all of Slurm's commands read")
	}
	return nil
}

var arrayLimits = regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)

// maxArraySize returns the most tasks that one job array may have.
func maxArraySize(ctx context.Context) (int, error) {
	config, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	limit := 1000
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil {
			limit = min(limit, n)
		}
	}
	if limit == 0 {
		return 0, errors.New("this cluster has job arrays turned off (MaxArraySize = 0)")
	}
	return limit, nil
}

// slot names one task of one job array.
type slot struct {
	array string
	index int
}

type queued struct{ state, reason string }

// queue holds the user's tasks that Slurm knows of, recently ended ones included.
type queue map[slot]queued

func readQueue(ctx context.Context) (queue, error) {
	out, err := call(ctx, "squeue", ownJobs(), "--all", "--noheader", "--array", "--states=all", "--format=%j|%K|%T|%r")
	q := queue{}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 4)
		if len(fields) < 4 {
			continue
		}
		if index, err := strconv.Atoi(fields[1]); err == nil {
			q[slot{fields[0], index}] = queued{fields[2], strings.TrimPrefix(fields[3], "None")}
		}
	}
	return q, err
}
