package picture

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// In a JPEG scan of one component, a restart interval counts single blocks (ITU T.81,
// A.2.2). image/jpeg counts whole units of blocks there, so it fails on a progressive
// picture with subsampled colour and restart markers. This file rewrites such scans
// without the markers, which changes no coefficient. To do so it must follow the
// Huffman codes (T.81, G.1.2), since only they tell where the padding before a marker begins.

// The markers of the segments that matter here.
const (
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerInterval    = 0xdd
)

// plainDC defines DC table 3, in which the code of each size is that size in four bits.
var plainDC = slices.Concat([]byte{0xff, markerHuffman, 0, 31, 3, 0, 0, 0, 12}, make([]byte, 12), []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})

// rewriter holds what the segments so far have said.
type rewriter struct {
	// nonZero has, for each block of each component, a bit for each coefficient that is not zero.
	nonZero  map[byte][]uint64
	tables   map[byte][]byte // by class and number: 16 counts of codes, then the symbols
	interval int
}

// withoutRestarts returns the rewritten picture, or nil if it is not a whole
// progressive JPEG. The picture's size must have been checked.
func withoutRestarts(content []byte) (out []byte) {
	defer func() { // every read past the end of a segment or a scan means the same
		if recover() != nil {
			out = nil
		}
	}()
	r := rewriter{tables: map[byte][]byte{}}
	out, rest := slices.Clone(content[:2]), slices.Clip(content[2:])
	for rest[0] == 0xff && rest[1] != markerEnd {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		segment, body := rest[:end], rest[4:end:end]
		switch rest = rest[end:]; segment[1] {
		case markerProgressive:
			r.readFrame(body)
		case markerHuffman:
			for len(body) > 0 {
				size := 17
				for _, count := range body[1:17] {
					size += int(count)
				}
				r.tables[body[0]], body = body[1:size], body[size:]
			}
		case markerInterval:
			r.interval = int(binary.BigEndian.Uint16(body))
			continue
		case markerScan:
			if r.nonZero == nil {
				return nil
			}
			intervals, n := cutIntervals(rest)
			if body[0] == 1 {
				segment = r.rewriteScan(segment, intervals)
			} else {
				segment = slices.Concat(intervalSegment(r.interval), segment, rest[:n])
			}
			rest = rest[n:]
		}
		out = append(out, segment...)
	}
	return append(out, rest...)
}

func intervalSegment(n int) []byte { return []byte{0xff, markerInterval, 0, 4, byte(n >> 8), byte(n)} }

// readFrame counts each component's blocks. Only the first frame's size was checked.
func (r *rewriter) readFrame(body []byte) {
	if r.nonZero != nil {
		return
	}
	height, width := int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	most := body[7] // image/jpeg takes only pictures whose first component is sampled most finely
	blocks := func(pixels int, own, most byte) int { return (pixels*int(own) + 8*int(most) - 1) / (8 * int(most)) }
	r.nonZero = map[byte][]uint64{}
	for component := range slices.Chunk(body[6:], 3) {
		r.nonZero[component[0]] = make([]uint64, blocks(width, component[1]>>4, most>>4)*blocks(height, component[1]&15, most&15))
	}
}

// cutIntervals returns a scan's bytes between restart markers, unescaped, and its length in the file.
func cutIntervals(scan []byte) (intervals [][]byte, n int) {
	for from := 0; ; n++ {
		if scan[n] != 0xff || scan[n+1] == 0 {
			continue
		}
		intervals = append(intervals, bytes.ReplaceAll(scan[from:n], []byte{0xff, 0}, []byte{0xff}))
		if isRestart := scan[n+1]&0xf8 == 0xd0; !isRestart {
			return intervals, n
		}
		from = n + 2
	}
}

// rewriteScan returns a scan of one component as a single interval.
func (r *rewriter) rewriteScan(header []byte, intervals [][]byte) []byte {
	blocks, tables, first, last, refines := r.nonZero[header[5]], header[6], int(header[7]), int(header[8]), header[9]>>4 > 0
	c, out := copier{table: r.tables[0x10|tables&15]}, slices.Concat(intervalSegment(0), header)
	if first == 0 && !refines {
		c.table, out[len(out)-4] = r.tables[tables>>4], 3<<4
		out = slices.Concat(plainDC, out)
	}
	for k := range blocks {
		if k == 0 || r.interval > 0 && k%r.interval == 0 {
			c.in, c.read, c.dc, intervals = intervals[0], 0, 0, intervals[1:]
		}
		switch {
		case first == 0 && refines:
			c.copy(1)
		case first == 0:
			c.firstDC()
		default:
			c.band(&blocks[k], first, last, refines)
		}
	}
	c.write(0xff, -c.written&7)
	return append(out, bytes.ReplaceAll(c.out, []byte{0xff}, []byte{0xff, 0})...)
}

// copier passes the bits of a scan on, a block at a time.
type copier struct {
	table, in, out []byte
	read, written  int // in bits
	dc, writtenDC  int // the last block's DC coefficient; a restart resets only the first
	emptyBlocks    int // how many blocks from here on bring no new coefficient
}

func (c *copier) take(n int) (value int) {
	for range n {
		value = value<<1 | int(c.in[c.read/8]>>(7-c.read%8)&1)
		c.read++
	}
	return value
}

func (c *copier) write(value, n int) {
	for n--; n >= 0; n-- {
		if c.written%8 == 0 {
			c.out = append(c.out, 0)
		}
		c.out[c.written/8] |= byte(value>>n&1) << (7 - c.written%8)
		c.written++
	}
}

func (c *copier) copy(n int) int {
	value := c.take(n)
	c.write(value, n)
	return value
}

// symbol decodes a Huffman code whose bits next gives. The codes of each length count
// on from those of the length before.
func (c *copier) symbol(next func(n int) int) int {
	counts, symbols := c.table[:16], c.table[16:]
	for length, code := 0, next(1); ; length++ {
		count := int(counts[length])
		if code < count {
			return int(symbols[code])
		}
		code, symbols = (code-count)<<1|next(1), symbols[count:]
	}
}

// firstDC codes a DC coefficient anew, as its difference from the block before.
func (c *copier) firstDC() {
	size := c.symbol(c.take)
	difference := c.take(size)
	if size > 0 && difference < 1<<(size-1) {
		difference -= 1<<size - 1
	}
	c.dc += difference
	difference, c.writtenDC = c.dc-c.writtenDC, c.dc
	if size = bits.Len(uint(max(difference, -difference))); difference < 0 {
		difference--
	}
	c.write(size, 4)
	c.write(difference, size)
}

// band copies the coefficients from k to last of one block. A scan that refines has one
// more bit for each coefficient that is already not zero, and its runs count only zeros.
func (c *copier) band(nonZero *uint64, k, last int, refines bool) {
	skip := func(zeros int) {
		for ; k <= last; k++ {
			if refines && *nonZero>>k&1 == 1 {
				c.copy(1)
			} else if zeros--; zeros < 0 {
				return
			}
		}
	}
	for c.emptyBlocks == 0 && k <= last {
		symbol := c.symbol(c.copy)
		run, size := symbol>>4, symbol&15
		if size == 0 && run < 15 {
			c.emptyBlocks = 1<<run + c.copy(run)
			break
		}
		c.copy(size)
		if skip(run); size > 0 {
			*nonZero |= 1 << k
		}
		k++
	}
	if c.emptyBlocks > 0 {
		skip(64)
		c.emptyBlocks--
	}
}
