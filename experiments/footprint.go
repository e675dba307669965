package experiments

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/mapped"
	"ranklab/internal/memory"
)

const (
	// programBytes is what the program takes before it reads anything, and threadBytes
	// what each thread adds for the panels of matrix products.
	programBytes, threadBytes = 48 << 20, 8 << 20
	// sideBySideBytes bounds the memory of the splits in flight. Splits that need
	// more are large enough to keep every processor busy one at a time.
	sideBySideBytes = 1 << 30
	// mostStageBytes bounds the stage cache, unless the Config says otherwise.
	mostStageBytes = 2 << 30
)

// workload holds all that a fold's memory depends on, so that other settings can be tried on it.
type workload struct {
	shape            algos.Shape
	params           algos.Params
	queries, gallery int
	searchesTraining bool // the gallery is the training set, which is scaled only once
	steps            bool
}

func (p *plan) workloadOf(rows protocol.Split, shape algos.Shape) workload {
	return workload{shape, p.Params, len(rows.Queries), len(rows.Gallery), p.TrainData == "" && slices.Equal(rows.Train, rows.Gallery), p.stepsText() != ""}
}

// anchors returns how many rows of features a model of people holds at most: all training
// rows if they are few, and else its sample of them, or as many directions.
func (w workload) anchors() int64 {
	const few, directions = 4096, 2048
	if w.shape.Rows <= few {
		return int64(w.shape.Rows)
	}
	return int64(min(w.shape.Rows, max(directions, w.params.Int("samples"))))
}

func (p *plan) methodBytes(w workload) int64 {
	if p.method.Memory == nil {
		return 0
	}
	return p.method.Memory(w.shape, w.params)
}

// foldBytes estimates the peak of one fold: in training, in searching, or while its model is saved.
func (p *plan) foldBytes(w workload) int64 {
	var (
		row, method = 4 * int64(w.shape.Cols), p.methodBytes(w)
		training    = int64(w.shape.Rows) * row
		encoded     = int64(w.queries + w.gallery)
		block       = int64(max(blockRows(w.queries, w.shape.Cols), blockRows(w.gallery, w.shape.Cols)))
		// The bytes of the model, of an encoded query and gallery item, and of a row on its way there.
		model, query, item, passing = method / 4, row, row, int64(0)
	)
	if d := p.source.Data; p.method.Needs.Tags { // their rows, by row and by tag
		method += 32 * int64(len(d.Tags.Index)) * int64(w.shape.Rows) / int64(d.Len())
	}
	switch bits := int64(w.params.Int("bits")); {
	case p.Code != nil: // its process is sent each side whole
		passing, block = 2*row, int64(max(w.queries, w.gallery))
	case p.method.Task == algos.ReID:
		anchors := w.anchors()
		model, passing = model+anchors*row, row+12*anchors
		query, item = 4*anchors, 4*anchors
	case bits > 0: // any such method has a projection and its result, and copies of both
		model, method = model+bits*row, method+2*bits*(row+4*int64(w.shape.Rows))
		query, item, passing = max(4*bits, min(row, 64*bits)), 8+bits/8, row
		if w.searchesTraining {
			block = int64(blockRows(w.queries, w.shape.Cols))
		}
	case block == int64(max(w.queries, w.gallery)) && p.method.Task == algos.AnyTask: // the rows are their own encoding
		block = 0
	default:
		passing = row
	}
	encodings := int64(w.queries)*query + int64(w.gallery)*item
	if w.steps { // copies at unit length, and lists of neighbours
		encodings = 3*encodings + 4096*encoded
	}
	search := model + encodings + block*passing + metrics.Memory(w.queries, w.gallery)
	if w.searchesTraining && p.method.Task != algos.AnyTask || w.steps {
		search += training
	}
	if p.comparesWithExactSearch() {
		search += encoded * row
	}
	peak := max(training+method, search)
	if p.Splits > 1 { // the first split's model waits to be saved
		peak += model
	}
	return max(peak, 4*model)
}

func (p *plan) comparesWithExactSearch() bool {
	return slices.ContainsFunc(p.Columns, func(name string) bool {
		m, err := metrics.Parse(name, p.protocol.Judgements)
		return err == nil && m.Needs == metrics.Neighbours
	})
}

// heldBytes estimates what the program and the data take, whatever the method.
func (p *plan) heldBytes() int64 {
	const rowBytes = 256 // its label, name and audit, and its places in the splits
	of := func(d *data.Dataset) int64 {
		return mapped.Private(d.X.Data) + 8*int64(len(d.Tags.Index)) + rowBytes*int64(d.Len())
	}
	held := programBytes + threadBytes*int64(runtime.GOMAXPROCS(0)) + of(p.protocol.Data)
	if p.TrainData != "" {
		held += of(p.source.Data)
	}
	return held
}

// workers returns how many splits run side by side within a limit.
func (p *plan) workers(limit int64) int {
	if p.Code != nil { // one warm process serves them all
		return 1
	}
	room := min(sideBySideBytes, (limit-p.heldBytes())/4)
	return max(1, min(p.Splits, runtime.GOMAXPROCS(0), int(room/max(p.bytes, 1))))
}

// spareBytes returns what a limit leaves for stages that the run could do without.
func (p *plan) spareBytes(limit int64) int64 {
	return (limit - p.heldBytes() - int64(p.workers(limit))*p.bytes) / 2
}

// ampleBytes estimates the run's peak where memory is not short: splits then run side by
// side, their stages are kept for later runs, and garbage waits to be collected.
func (p *plan) ampleBytes() int64 {
	folds := int64(p.Splits)
	if p.Side == CrossValidation {
		folds *= protocol.Folds
	}
	inFlight, kept := int64(p.workers(math.MaxInt64))*p.bytes, min(mostStageBytes, folds*p.methodBytes(p.largest))
	return p.heldBytes() + inFlight + kept + memory.Garbage
}

// checkMemory refuses a run that will not fit, and names the settings under which it would.
func (p *plan) checkMemory() error {
	limit, held := memory.Limit(), p.heldBytes()
	if held+p.bytes <= limit {
		return nil
	}
	fits := func(w workload) bool {
		return held+p.foldBytes(w) <= limit && p.method.Accepts(w.shape, w.params) == nil
	}
	return &memoryError{p.Method, p.protocol.Data.Name, p.ampleBytes(), held + p.bytes, limit, p.largest.remedies(p.method, fits)}
}

// remedies returns the changes, each enough by itself, after which a workload fits.
func (w workload) remedies(method algos.Method, fits func(workload) bool) (changes []string) {
	const fewestRows = 20
	for rows := roundBelow(w.shape.Rows); rows >= fewestRows; rows = roundBelow(rows) {
		sample := w
		sample.shape.Rows, sample.searchesTraining = rows, false
		if sample.shape.Classes = min(w.shape.Classes, rows/2); fits(sample) {
			changes = append(changes, fmt.Sprintf("with --set protocol.%s=%d", protocol.TrainSize.Name, rows))
			break
		}
	}
	for _, param := range method.Params {
		smaller := w
		smaller.params = maps.Clone(w.params)
		for value := w.params.Int(param.Name) / 2; param.Type == algos.Int && value >= max(1, int(param.Min)); value /= 2 {
			if smaller.params[param.Name] = float64(value); fits(smaller) {
				changes = append(changes, fmt.Sprintf("with --set %s=%d", param.Name, value))
				break
			}
		}
	}
	if w.steps = false; fits(w) {
		changes = append(changes, "without post-processing")
	}
	return changes
}

// roundBelow returns the largest number below n that has one digit other than 0, as 90,000 has.
func roundBelow(n int) int {
	unit := 1
	for unit*10 < n {
		unit *= 10
	}
	return (n - 1) / unit * unit
}

type memoryError struct {
	method, data       string
	ample, least, have int64
	remedies           []string
}

func (e *memoryError) Error() string {
	advice := "use fewer rows or smaller features"
	if len(e.remedies) > 0 {
		advice = "it would fit " + strings.Join(e.remedies, ", or ")
	}
	return fmt.Sprintf("%s on %s needs about %s of memory (%s at the least), and there is %s: %s",
		e.method, e.data, memory.Format(e.ample), memory.Format(e.least), memory.Format(e.have), advice)
}
