package outside

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"ranklab/internal/linalg"
)

// Training is all that a fit is given.
type Training struct {
	X, Tags linalg.Matrix // Tags has no rows if the method takes none
	// Labels and Cameras are nil if it takes none. If a row can have several labels,
	// Labels is a 0/1 matrix, row by row, with a column for each class.
	Labels, Cameras []int
	Params          map[string]any
	Seed            int32
	// Shuffle orders the rows of later calls. The method must not be able to repeat its draws.
	Shuffle *rand.Rand
}

// Fitted is a trained method. It has a process to itself until it is closed.
//
// Rows reach it in a random order, since a data set's own order often follows
// its labels. They are on disk only during the call that they are for.
type Fitted struct {
	host     *Host
	name     Name
	listener Listener

	mu      sync.Mutex
	process *process // nil once closed
	shuffle *rand.Rand
}

// Fit trains a new instance of a version that Load returned.
func (h *Host) Fit(ctx context.Context, v *Version, set Training, l Listener) (*Fitted, error) {
	p, err := h.holding(ctx, v, l)
	if err != nil {
		return nil, err
	}
	f := &Fitted{host: h, name: v.Name, listener: Listener{Log: l.Log, Quiet: l.Quiet}, process: p, shuffle: set.Shuffle}
	files := parcel{dir: p.workDir, err: emptyFolder(p.workDir)}
	r := request{Op: opFit, Params: set.Params, Seed: &set.Seed,
		X: files.rows("X", Rows{Matrix: set.X}), Tags: files.rows("tags", Rows{Matrix: set.Tags}),
		Labels: files.list("labels", set.X.Rows, set.Labels), Cameras: files.list("cameras", set.X.Rows, set.Cameras)}
	if err = files.err; err == nil {
		err = p.call(ctx, r, l, nil)
	}
	if files.remove(); err != nil {
		f.Close(ctx)
		return nil, err
	}
	return f, nil
}

// emptyFolder removes what a method has left, such as a cache of another split's work.
func emptyFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}

// Close drops the instance, and frees the process for the next fit.
func (f *Fitted) Close(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.process == nil {
		return
	}
	if f.process.alive() && f.process.call(ctx, request{Op: opForget}, Listener{Log: f.listener.Log}, nil) != nil {
		f.process.stop()
	}
	f.host.giveBack(f.name, f.process)
	f.process = nil
}

// Transform encodes rows. Cameras may be nil.
func (f *Fitted) Transform(ctx context.Context, x linalg.Matrix, cameras []int) (Rows, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	order := f.shuffle.Perm(x.Rows)
	var shuffledCameras []int
	for i := range cameras {
		shuffledCameras = append(shuffledCameras, cameras[order[i]])
	}
	got, err := f.exchange(ctx, x.Rows, 0, func(files *parcel) request {
		return request{Op: opTransform, X: files.rows("X", Rows{Matrix: linalg.Gather(x, order)}), Cameras: files.list("cameras", x.Rows, shuffledCameras)}
	})
	if err != nil {
		return Rows{}, err
	}
	return Rows{linalg.Gather(got.Matrix, inverse(order)), got.Boolean}, nil
}

// Distances returns the method's own distance from each query to each gallery item.
func (f *Fitted) Distances(ctx context.Context, queries, gallery Rows) (linalg.Matrix, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows, columns := f.shuffle.Perm(queries.Rows), f.shuffle.Perm(gallery.Rows)
	got, err := f.exchange(ctx, queries.Rows, gallery.Rows, func(files *parcel) request {
		return request{Op: opDistances,
			Queries: files.rows("queries", Rows{linalg.Gather(queries.Matrix, rows), queries.Boolean}),
			Gallery: files.rows("gallery", Rows{linalg.Gather(gallery.Matrix, columns), gallery.Boolean})}
	})
	if err != nil {
		return linalg.Matrix{}, err
	}
	distances := linalg.New[float32](queries.Rows, gallery.Rows)
	linalg.EachRow(got.Matrix, func(i int, row []float32) {
		into := distances.Row(rows[i])
		for j, distance := range row {
			into[columns[j]] = distance
		}
	})
	return distances, nil
}

func inverse(order []int) []int {
	places := make([]int, len(order))
	for i, row := range order {
		places[row] = i
	}
	return places
}

// exchange makes a call that returns a finite matrix of this many rows, and of
// this many columns unless that is zero.
func (f *Fitted) exchange(ctx context.Context, rows, cols int, pack func(*parcel) request) (Rows, error) {
	if f.process == nil {
		return Rows{}, errors.New("its model lived in its own process, and ended with the run")
	}
	files := parcel{dir: f.process.workDir}
	defer files.remove()
	r := pack(&files)
	if r.Out = files.path("out"); files.err != nil {
		return Rows{}, files.err
	}
	var shape matrixFile
	switch err := f.process.call(ctx, r, f.listener, &shape); {
	case err != nil:
		return Rows{}, err
	case cols > 0 && (shape.Rows != rows || shape.Cols != cols):
		return Rows{}, fmt.Errorf("%s returned shape (%d, %d), not (%d, %d): return a row for each query, with a column for each gallery item",
			r.Op, shape.Rows, shape.Cols, rows, cols)
	case shape.Rows != rows || shape.Cols < 1:
		return Rows{}, fmt.Errorf("%s was given %d rows and returned shape (%d, %d): return one row, of one or more values, for each row given",
			r.Op, rows, shape.Rows, shape.Cols)
	}
	got, err := shape.read(r.Out)
	if err == nil && linalg.FirstNonFinite(got.Matrix) >= 0 {
		return Rows{}, fmt.Errorf("%s returned NaN, or a value that is infinite in float32: look for a division by zero, "+
			"the root or logarithm of a negative number, or a singular matrix", r.Op)
	}
	return got, malformed(r.Op, err)
}
