//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/experiments/slurm"
)

// standIns imitates Slurm 21.08. Its sbatch runs the tasks at once, unless
// $HOLD is set; its squeue gives them the state $HOLD, and obeys a filter.
var standIns = map[string]string{
	"scontrol": `echo "MaxArraySize = 1001"`,
	"squeue":   `[ -n "$SQUEUE_PARTITION" ] || while read -r task; do echo "$task|${HOLD:-COMPLETED}|None"; done < "$PATH/queue"`,
	"scancel":  `[ "$1" != --me ] && [ -z "$SCANCEL_STATE" ] && echo "$@" > "$PATH/cancelled"`,
	"sbatch": `while case $1 in --job-name=*) name=${1#*=};; --array=*) last=${1##*-};; --*) ;; *) false;; esac; do shift; done; shift
i=0; while [ $i -le $last ]; do echo "$name|$i" >> "$PATH/queue"; [ -n "$HOLD" ] || SLURM_ARRAY_TASK_ID=$i "$@"; i=$((i+1)); done`,
	"queue": "",
}

func standInCluster(t *testing.T) (compare []string) {
	t.Helper()
	freshStore(t)
	t.Setenv("PATH", t.TempDir())
	for name, script := range standIns {
		mustDo(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	return line("compare --data DATA --methods lsh,itq --bits 8 --splits 1 --slurm", smallLandmarks(t))
}

func TestOnlyRunsThatWereStoredBeforeAreCalledReused(t *testing.T) {
	compare := standInCluster(t)
	for _, want := range []bool{false, true} {
		if _, stderr, code := invoke(t, compare...); code != 0 || strings.Contains(stderr, "reused") != want {
			t.Errorf("reuse is wanted: %t; exit %d: %s", want, code, stderr)
		}
	}
}

func TestOnlyFinalStatesEndATask(t *testing.T) {
	compare := standInCluster(t)
	t.Setenv("SQUEUE_PARTITION", "elsewhere")
	t.Setenv("SCANCEL_STATE", "RUNNING")
	t.Setenv("HOLD", "TIMEOUT")
	if _, stderr, code := invoke(t, compare...); code != exitFailure || !strings.Contains(stderr, "without a result (timeout") {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	var batch slurm.Batch
	for _, state := range []string{"STOPPED", "SIGNALING", "STAGE_OUT", "RESIZING", "RESV_DEL_HOLD", "NOT_YET_INVENTED"} {
		t.Setenv("HOLD", state)
		if batch = decoded[[]slurm.Batch](t, "jobs")[0]; batch.Count(slurm.Queued)+batch.Count(slurm.Running) != 2 {
			t.Errorf("%s: %s", state, batch.Summary())
		}
	}
	succeed(t, "jobs", "cancel", batch.ID)
	if call, _ := os.ReadFile(filepath.Join(os.Getenv("PATH"), "cancelled")); !strings.HasPrefix(string(call), fmt.Sprint("--user=", os.Getuid())) {
		t.Errorf("scancel got %q", call)
	}
}

func TestAClusterThatOnlySbatchWouldKnowIsRefused(t *testing.T) {
	compare := standInCluster(t)
	for _, option := range []string{"--clusters=other", "--cluster=other", "-Mother", "--comment=x"} {
		if option == "--comment=x" {
			t.Setenv("SBATCH_CLUSTERS", "other")
		}
		if _, stderr, code := invoke(t, append(compare, "--sbatch="+option)...); code != exitUsage || !strings.Contains(stderr, "SLURM_CLUSTERS") {
			t.Errorf("%s: exit %d: %s", option, code, stderr)
		}
	}
}
