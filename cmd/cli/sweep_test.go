package cli

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"ranklab/experiments"
	"ranklab/experiments/slurm"
	"ranklab/internal/synthetic"
	"ranklab/internal/testenv"
)

// sweepOutput returns a sweep's table and its tuned score.
func sweepOutput(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := invoke(t, args...)
	_, tuned, found := strings.Cut(stderr, "tuned test score")
	if code != 0 || !found {
		t.Fatalf("%v exits with %d: %s", args, code, stderr)
	}
	return stdout + tuned
}

func TestAKilledSweepEndsWithTheSameTable(t *testing.T) {
	args := line("sweep --data DATA --method dhpe --search tpe --trials 24 --splits 2 --set bits=16", generated(t, synthetic.Landmarks(600, 40, 30, 6, 1.5)))
	freshStore(t)
	start := time.Now()
	want := sweepOutput(t, args...)
	whole := time.Since(start)

	freshStore(t)
	rng, kept := rand.New(rand.NewPCG(1, 2)), 0
	for range 12 {
		cmd := process(t, args...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(rng.Float64() * float64(whole) / 5))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		stdout, complaints, _ := invoke(t, "runs")
		stored := strings.Count(stdout, "\n")
		if complaints != "" || stored < kept {
			t.Fatalf("after a kill the list went from %d to %d lines, with %q", kept, stored, complaints)
		}
		kept = stored
	}
	if got := sweepOutput(t, args...); got != want {
		t.Errorf("undisturbed:\n%s\nafter a dozen kills:\n%s", want, got)
	}
}

func needSlurm(t *testing.T) {
	t.Helper()
	// Only a cluster that was set up for the tests is used, never a user's own.
	const name = "RANKLAB_TEST_SLURM_CONF"
	conf, set := os.LookupEnv(name)
	if !set || !slurm.Available() {
		testenv.Missing(t, "a Slurm of its own, named by "+name)
	}
	t.Setenv("SLURM_CONF", conf)
}

func TestASweepThroughSlurmGivesTheSameTable(t *testing.T) {
	needSlurm(t)
	args := line("sweep --data DATA --method dhpe --search tpe --trials 10 --splits 2 --set bits=16", smallLandmarks(t))
	freshStore(t)
	want := sweepOutput(t, args...)
	t.Setenv("RANKLAB_HOME", t.TempDir()+"/a home; with $odd 'marks' %j")
	if got := sweepOutput(t, append(args, line("--slurm --partition main --time 5 --mem 1G --cpus 1 --sbatch=--comment=test", "")...)...); got != want {
		t.Errorf("here:\n%s\nthrough Slurm:\n%s", want, got)
	}
	log, err := os.ReadFile(decoded[[]slurm.Batch](t, "jobs")[0].Tasks[0].Log)
	if err != nil || !strings.Contains(string(log), "on 1 CPUs") {
		t.Errorf("a task's log: %q, %v", log, err)
	}
}

func TestSlurmJobsOutliveTheCommandAndCanBeCancelledAndResubmitted(t *testing.T) {
	needSlurm(t)
	freshStore(t)
	args := line("compare --data DATA --methods lsh,itq --bits 8,16,64 --slurm", smallLandmarks(t))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	left := make(chan int)
	go func() { left <- execute(ctx, append(args, "--sbatch=--hold"), io.Discard, io.Discard) }()
	batch := awaitTasks(t, slurm.Queued, 5) // 64 bits are past ITQ's limit, and need no task
	leave()
	<-left

	succeed(t, "jobs", "resubmit", batch.ID)
	if queue, err := exec.Command("squeue", "--noheader", "--array").Output(); err != nil || strings.Count(string(queue), "JobHeld") != 5 {
		t.Errorf("resubmitting queued tasks must add none: %s, %v", queue, err)
	}
	succeed(t, "jobs", "cancel", batch.ID)
	awaitTasks(t, slurm.Lost, 5)
	succeed(t, "jobs", "resubmit", batch.ID, "--time", "5")
	for i, run := range decodedRuns(t, args...) {
		if run.Status != experiments.Done && i != 5 {
			t.Errorf("%s: %s, %s", run.Method, run.Status, run.Error)
		}
	}
	_, stderr, code := invoke(t, append(args, "--seed=1", "--partition=nowhere")...)
	if code != 1 || !strings.Contains(stderr, "partition") {
		t.Errorf("a wrong partition exits with %d: %s", code, stderr)
	}
}

func awaitTasks(t *testing.T, state slurm.State, n int) slurm.Batch {
	t.Helper()
	var batches []slurm.Batch
	for range 300 {
		if batches = decoded[[]slurm.Batch](t, "jobs"); len(batches) == 1 && batches[0].Count(state) == n {
			return batches[0]
		}
		time.Sleep(200 * time.Millisecond)
	}
	t.Fatalf("never had %d tasks %s: %+v", n, state, batches)
	return slurm.Batch{}
}

func TestTuningThroughSlurmGivesTheSameTable(t *testing.T) {
	needSlurm(t)
	args := line("compare --data DATA --methods xqda,kissme --splits 1 --tune 2", inWorkFolder(t))
	scores := func(args ...string) (text string) {
		for _, run := range decodedRuns(t, args...) {
			text += fmt.Sprintln(run.ID, run.Metrics, run.Tuning)
		}
		return text
	}
	want := scores(args...)
	freshStore(t)
	if got := scores(append(args, "--slurm")...); got != want || len(decoded[[]slurm.Batch](t, "jobs")) > 3 {
		t.Errorf("here:\n%s\nthrough Slurm, in at most three batches:\n%s", want, got)
	}
}
