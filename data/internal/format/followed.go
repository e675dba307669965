package format

import (
	"context"
	"io"
	"sync/atomic"

	"ranklab/internal/parallel"
)

// followed is a file for a reader that takes no context. Until the reading has ended,
// it counts the bytes towards a step, and fails once the context is cancelled. What the
// reader leaves for later is read freely.
type followed struct {
	io.ReaderAt
	ctx   context.Context
	step  *parallel.Step
	ended atomic.Bool
}

// follow hands read the file's content, which it goes through so many times.
func follow[T any](ctx context.Context, f *File, name string, passes int64, read func(io.ReaderAt, int64) (T, error)) (T, error) {
	r := &followed{ReaderAt: f.content, ctx: ctx, step: parallel.Follow(ctx, name, float64(passes*f.size))}
	defer r.step.End()
	defer r.ended.Store(true)
	value, err := read(r, f.size)
	if ctx.Err() != nil { // whatever the reader made of it
		err = ctx.Err()
	}
	return value, err
}

func (r *followed) ReadAt(p []byte, offset int64) (int, error) {
	if !r.ended.Load() {
		if err := r.ctx.Err(); err != nil {
			return 0, err
		}
		r.step.Count(float64(len(p)))
	}
	return r.ReaderAt.ReadAt(p, offset)
}
