//go:build unix

package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/tui/internal/lab"
)

// A stand-in for Slurm whose tasks wait in its queue for ever.
var idleSlurm = map[string]string{
	"scontrol": `echo "MaxArraySize = 1001"`,
	"squeue":   `while read -r line; do echo "$line"; done < "$PATH/queue"`,
	"scancel":  `: > "$PATH/queue"`,
	"sbatch": `echo "$@" >> "$PATH/calls"
for word; do case $word in --job-name=*) name=${word#*=};; --array=*) last=${word##*-};; esac; done
i=0; while [ $i -le $last ]; do echo "$name|$i|PENDING|Priority" >> "$PATH/queue"; i=$((i+1)); done`,
	"queue": "",
}

func TestClusterJobsAreFollowedAfterReopening(t *testing.T) {
	d := &driver{TB: t, config: workspace(t, "tprl")}
	for name, script := range idleSlurm {
		if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), name), []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	await := func(text string) { t.Helper(); d.until(func() bool { return strings.Contains(d.screen(), text) }) }
	d.open()
	t.Cleanup(d.close)
	d.visit(lab.SweepScreen)
	d.press("e enter 1,2,3 enter C --time=5")
	d.hit("enter")
	await("cluster: 3 queued")

	d.close()
	d.config.Data, d.config.Method = "", ""
	d.launch()
	await("cluster: 3 queued")
	await("Unfinished")
	d.hit("J")
	d.sees("sweep of tprl", "β=2", "Priority")
	d.hit("c y")
	await("3 lost")
	d.hit("r")
	await("3 queued")
	if calls, _ := os.ReadFile(filepath.Join(os.Getenv("PATH"), "calls")); strings.Count(string(calls), "--time=5") != 2 {
		t.Errorf("sbatch was called so:\n%s", calls)
	}
}
