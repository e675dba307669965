package experiments

import (
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ranklab/algos"
	"ranklab/internal/memory"
	"ranklab/internal/synthetic"
)

var footprintShape = flag.String("footprint", "", "ROWS,COLUMNS,BITS: the size at which to measure every method's memory")

// livePeak returns the most that the heap grows by while do runs, garbage aside.
func livePeak(do func()) int64 {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	ballast := make([]byte, 200<<20) // untouched; with it, 1% is a collection every 2 MB or so
	defer runtime.KeepAlive(ballast)
	runtime.GC()
	runtime.GC() // the second empties the pools
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	before, peak := live(), make(chan int64)
	var ended atomic.Bool
	go func() {
		most := before
		for ; !ended.Load(); time.Sleep(time.Millisecond) {
			most = max(most, live())
		}
		peak <- most
	}()
	do()
	ended.Store(true)
	return <-peak - before
}

func TestEstimatesBoundTheMeasuredPeak(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	rows, cols, bits := 2000, 200, 64
	if *footprintShape != "" {
		must(fmt.Sscanf(*footprintShape, "%d,%d,%d", &rows, &cols, &bits))
	}
	tagged, people := writeSet(t, synthetic.Landmarks(rows, cols, 300, 10, 1)), writeSet(t, synthetic.People(rows/8, 2, cols, 0.6))
	for _, m := range algos.Methods() {
		if m.Summary == "" { // those of other tests
			continue
		}
		t.Run(m.Name, func(t *testing.T) {
			spec := Spec{Data: tagged, Method: m.Name, Splits: 1, Params: algos.Params{}}
			if m.Task == algos.ReID {
				spec.Data = people
			}
			for _, p := range m.Params {
				if value, set := (map[string]int{"bits": bits, "iterations": max(2, int(p.Min)), "kmeans_iterations": 2, "steps": 2})[p.Name]; set {
					spec.Params[p.Name] = value
				}
			}
			r := must(NewRunner(Config{Home: t.TempDir(), StageBytes: 1}))
			plan, err := r.Plan(t.Context(), spec, nil)
			if err != nil && *footprintShape != "" {
				t.Skip(err)
			}
			peak, estimate := livePeak(func() { run(t, r, spec) }), plan.Bytes+2*threadBytes
			t.Logf("peak %s, estimate %s", memory.Format(peak), memory.Format(estimate))
			if peak > estimate {
				t.Errorf("it took %s, and was estimated at %s", memory.Format(peak), memory.Format(estimate))
			}
		})
	}
}

func TestARefusalNamesSettingsThatFit(t *testing.T) {
	r := newRunner(t)
	spec := Spec{Data: writeSet(t, synthetic.Landmarks(6000, 600, 20, 10, 1)), Splits: 1}
	for _, c := range []struct {
		method string
		params algos.Params
		remedy string
	}{{"imh", nil, "protocol.train_size"}, {"cmfh", algos.Params{"bits": 2048}, "bits"}} {
		spec.Method, spec.Params = c.method, c.params
		p := must(r.plan(t.Context(), spec, nil))
		restore := debug.SetMemoryLimit(p.heldBytes() + p.bytes*2/3)
		t.Cleanup(func() { debug.SetMemoryLimit(restore) })
		_, err := r.Plan(t.Context(), spec, nil)
		wantError(t, err, c.method+" on set needs about", "it would fit", "--set "+c.remedy)
		if !IsMemoryLimit(err) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("%v is no refusal in one line", err)
		}
		for _, setting := range regexp.MustCompile(`--set (protocol\.)?(\w+)=(\d+)`).FindAllStringSubmatch(err.Error(), -1) {
			mended := spec.Clone()
			if setting[1] != "" {
				mended.Options = algos.Params{setting[2]: setting[3]}
			} else {
				mended.Params = must(algos.Complete(p.method.Params, c.params))
				mended.Params[setting[2]] = setting[3]
			}
			if _, err := r.Plan(t.Context(), mended, nil); err != nil {
				t.Errorf("with %s: %v", setting[0], err)
			}
		}
		debug.SetMemoryLimit(restore)
	}
}

func TestMarket1501IsPlannedWithinThreeGigabytes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const left = 2.76e9 // by ulimit -d 3000000
	for _, method := range []string{"xqda", "tprl-plus"} {
		p := must(newRunner(t).plan(t.Context(), Spec{Data: people(t), Method: method, Splits: 1}, nil))
		market := workload{shape: algos.Shape{Rows: 12936, Cols: 26960, Classes: 751, Cameras: 6}, params: p.Params, queries: 3368, gallery: 19732}
		if need := p.heldBytes() + p.foldBytes(market); need > left {
			t.Errorf("%s would be refused, at %d bytes", method, need)
		}
	}
}

func TestQuadraticMethodsNameTheSizeOfTheirSample(t *testing.T) {
	for _, m := range algos.Methods() {
		samples, err := algos.FindParam(m.Params, "samples")
		if m.Quadratic != "" && err == nil && !strings.Contains(strings.ReplaceAll(m.Quadratic, ",", ""), fmt.Sprint(" ", samples.Default, " ")) {
			t.Errorf("%s %s, and its sample is of %v", m.Name, m.Quadratic, samples.Default)
		}
	}
}
