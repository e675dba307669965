// Package pickle reads Python's pickles, and PyTorch's files, as the values of package
// nested. A pickle is data here: each call that it asks for is only written down, and
// afterwards the calls that rebuild arrays and tensors are interpreted. Nothing is run.
package pickle

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/nlpodyssey/gopickle/pickle"

	"ranklab/data/internal/format/array"
)

const conversion = `if you trust the file, load it in Python and save the arrays: d = pickle.load(open(FILE, "rb")); ` +
	`numpy.savez("set.npz", X=features, labels=labels)`

// Load returns the value of the pickle that r holds in size bytes.
func Load(r io.Reader, size int64) (any, error) {
	if err := array.CheckMemory(2 * size); err != nil {
		return nil, err
	}
	root, err := newStream(r, size).load(nil)
	if err != nil {
		return nil, err
	}
	return interpret(root, size)
}

func newStream(r io.Reader, size int64) *opcodes {
	return &opcodes{r: bufio.NewReaderSize(r, 1<<16), left: size}
}

// load reads the stream's next pickle. Persistent resolves what is stored outside it.
func (o *opcodes) load(persistent func(id any) (any, error)) (root any, err error) {
	defer array.Recover(&err)
	var foreign class // the last that is not understood
	u := pickle.NewUnpickler(o)
	u.PersistentLoad = persistent
	u.FindClass = func(module, name string) (any, error) {
		c := classOf(module, name)
		if !c.isUnderstood() {
			foreign = c
		}
		return c, nil
	}
	switch root, err = u.Load(); {
	case err == nil:
		return root, nil
	case foreign != "":
		return nil, errors.New(foreign.problem())
	case errors.Is(err, array.ErrNesting) || errors.Is(array.Cause(err), array.ErrTruncated):
		return nil, array.Cause(err)
	case o.count == 1:
		err = errNotPickle
	}
	return nil, fmt.Errorf("it cannot be read (%.200s): %s", err.Error(), conversion)
}

// call is a call that the pickle asked for, with what it then put into the result.
type call struct {
	class        class
	args         []any
	state        any
	keys, values []any
}

// Call writes the call down.
func (c class) Call(args ...any) (any, error) { return &call{class: c, args: args}, nil }

// PyNew is Call for the opcodes that make an instance.
func (c class) PyNew(args ...any) (any, error) { return c.Call(args...) }

// Call stands in for a call of another call's result, which is never understood.
func (c *call) Call(...any) (any, error) { return &call{class: c.class + "()"}, nil }

// PySetState keeps the state.
func (c *call) PySetState(state any) error {
	c.state = state
	return nil
}

// Append takes an item, as a list would. No class that is understood needs it.
func (c *call) Append(any) {}

// Set keeps an entry, as a dictionary would.
func (c *call) Set(key, value any) { c.keys, c.values = append(c.keys, key), append(c.values, value) }
