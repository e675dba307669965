package pickle

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"ranklab/data/internal/format/array"
)

// The opcodes, by the argument that follows them. The rest have none.
var (
	fixedBytes = map[byte]int{0x80: 1, 'K': 1, 'h': 1, 'q': 1, 0x82: 1, 'M': 2, 0x83: 2, 'J': 4, 'j': 4, 'r': 4, 0x84: 4, 'G': 8, frame: 8}
	// countBytes gives the size of the count that leads an argument of any length.
	countBytes = map[byte]int{'U': 1, 'C': 1, 0x8a: 1, 0x8c: 1, 'T': 4, 'X': 4, 'B': 4, 0x8b: 4, 0x8d: 8, 0x8e: 8, 0x96: 8}
	textLines  = map[byte]int{'F': 1, 'I': 1, 'L': 1, 'P': 1, 'S': 1, 'V': 1, 'g': 1, 'p': 1, 'c': 2, 'i': 2}
)

const (
	frame      = 0x95
	closesMark = "tldeu1oi\x90\x91"
)

var errNotPickle = errors.New("it is not a pickle, or is a compressed one")

// opcodes hands a pickle to the library one opcode at a time. The library allocates
// whatever length an opcode claims, so each claim is first held to what the file has
// left. The text opcodes whose escapes it does not undo are respelled as binary ones.
type opcodes struct {
	r       *bufio.Reader
	left    int64  // bytes of the file
	head    []byte // of the current opcode, not yet handed over
	payload int64  // bytes after the head that pass as they are
	buffer  []byte
	count   int64
	marks   int
	err     error // kept, since the library reads on after a failure
}

func (o *opcodes) ReadByte() (byte, error) {
	var one [1]byte
	_, err := io.ReadFull(o, one[:])
	return one[0], err
}

func (o *opcodes) Read(p []byte) (n int, err error) {
	for len(o.head) == 0 && o.payload == 0 {
		if o.err == nil {
			o.err = o.next()
		}
		if o.err != nil {
			return 0, o.err
		}
	}
	if len(o.head) > 0 {
		n = copy(p, o.head)
		o.head = o.head[n:]
		return n, nil
	}
	n, err = o.r.Read(p[:min(int64(len(p)), o.payload)])
	o.payload, o.left = o.payload-int64(n), o.left-int64(n)
	return n, err
}

func (o *opcodes) next() error {
	op, err := o.r.ReadByte()
	if err != nil {
		return err
	}
	if err := o.account(op); err != nil {
		return err
	}
	size := fixedBytes[op] + countBytes[op]
	o.buffer = append(o.buffer[:0], op, 0, 0, 0, 0, 0, 0, 0, 0)
	if _, err := io.ReadFull(o.r, o.buffer[1:1+size]); err != nil {
		return err
	}
	head := o.buffer[:1+size]
	for range textLines[op] {
		line, err := o.r.ReadBytes('\n')
		if err != nil {
			return err
		}
		head = append(head, line...)
	}
	o.left -= int64(len(head))
	switch {
	case op == frame: // only a hint for buffering
		head = nil
	case countBytes[op] > 0:
		claimed := int64(binary.LittleEndian.Uint64(o.buffer[1:]))
		if err := array.CheckHeld(claimed, o.left); err != nil {
			return err
		}
		isNumber := op == 0x8a || op == 0x8b
		if isNumber && claimed > 1<<10 {
			return errNotPickle
		}
		if o.payload = claimed; isNumber && claimed == 0 {
			head = []byte{'K', 0}
		}
	case op == 'V' || op == 'S':
		text := unescape(op, bytes.TrimSuffix(head[1:], []byte("\n")))
		head = append(binary.LittleEndian.AppendUint64([]byte{0x8d}, uint64(len(text))), text...)
	case op == 'c' && string(head) == "ccollections\nOrderedDict\n": // the library's own takes no arguments
		head = []byte("cbuiltins\ndict\n")
	case op == 'c' && string(head) == "ccopy_reg\n_reconstructor\n":
		head = []byte("ccopyreg\n_reconstructor\n")
	}
	o.head = head
	return nil
}

// account bounds the memory that the library's stacks and objects take.
func (o *opcodes) account(op byte) error {
	if op == '(' {
		o.marks++
	} else if strings.IndexByte(closesMark, op) >= 0 {
		o.marks--
	}
	if o.marks > 64*array.MaxNesting { // each level of an object takes a few
		return array.ErrNesting
	}
	const bytesPerOpcode = 64
	if o.count++; o.count%(1<<20) == 0 {
		return array.CheckMemory(bytesPerOpcode * o.count)
	}
	return nil
}

var (
	unicodeEscape = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}`)
	byteEscape    = regexp.MustCompile(`\\x[[:xdigit:]]{2}|\\[\\'"nrt]`)
)

// unescape decodes the argument of protocol 0's opcode for text (V), which is Latin-1
// with \u escapes, or for Python 2's bytes (S), which is a quoted literal.
func unescape(op byte, line []byte) []byte {
	escape := unicodeEscape
	if op == 'V' {
		var text []byte
		for _, b := range line {
			text = utf8.AppendRune(text, rune(b))
		}
		line = text
	} else if escape = byteEscape; len(line) >= 2 {
		line = line[1 : len(line)-1]
	}
	return escape.ReplaceAllFunc(line, func(found []byte) []byte {
		c, multibyte, _, err := strconv.UnquoteChar(string(found), found[1])
		if err != nil || multibyte {
			return utf8.AppendRune(nil, c)
		}
		return []byte{byte(c)}
	})
}
