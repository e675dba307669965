// Package detach makes work that cannot be interrupted, such as a
// factorisation, safe to walk away from.
package detach

import "context"

// Run returns the result of work, or the context's error as soon as it is
// cancelled. Abandoned work runs to its end in the background, so it must write
// to nothing that the caller can see. A panic is raised again in the caller.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var (
		none, value T
		err         error
	)
	if err := ctx.Err(); err != nil {
		return none, err
	}
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		value, err = work()
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case cause := <-ended:
		if cause != nil {
			panic(cause)
		}
		return value, err
	}
}
