package chl

import (
	"math"
	"math/bits"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

const (
	hogCell  = 8
	hogBins  = 4
	hogBlock = 2 * 2 * hogBins
	hogClip  = 0.25
	lbpCell  = 16
	lbpBins  = 58
)

// grid shares each pixel's vote bilinearly among the four nearest cells. Votes are
// kept with a border of one cell, which takes the shares that fall outside.
type grid struct {
	rows, cols int
	shares     []share // by either coordinate
}

// share gives the first of two cells, counting the border, and the second's part.
type share struct {
	cell int
	next float32
}

func newGrid(size raster.Size, cell int) grid {
	g := grid{size.H / cell, size.W / cell, make([]share, max(size.H, size.W))}
	for i := range g.shares {
		whole, part := math.Modf((float64(i)+0.5)/float64(cell) + 0.5)
		g.shares[i] = share{int(whole), float32(part)}
	}
	return g
}

// tally holds a histogram per cell. A row of pixels votes into line, which is
// then shared between two rows of cells.
type tally struct {
	grid
	bins        int
	line, cells []float32
}

func (g grid) newTally(bins int) tally {
	width := (g.cols + 2) * bins
	storage := make([]float32, (g.rows+3)*width)
	return tally{g, bins, storage[:width], storage[width:]}
}

func (t *tally) vote(x, bin int, weight float32) {
	s := t.shares[x]
	t.line[s.cell*t.bins+bin] += weight * (1 - s.next)
	t.line[(s.cell+1)*t.bins+bin] += weight * s.next
}

func (t *tally) endRow(y int) {
	s, width := t.shares[y], len(t.line)
	linalg.Axpy(1-s.next, t.line, t.cells[s.cell*width:][:width])
	linalg.Axpy(s.next, t.line, t.cells[(s.cell+1)*width:][:width])
	clear(t.line)
}

func (t *tally) cell(row, col int) []float32 {
	return t.cells[(row+1)*len(t.line)+(col+1)*t.bins:][:t.bins]
}

// gradients writes the HOG blocks of the crop.
func (e *Extractor) gradients(pixels []uint8, out []float32) {
	stride := 4 * (e.crop.W + 2)
	padded := make([]uint8, (e.crop.H+2)*stride)
	for y := range e.crop.H {
		copy(padded[(y+1)*stride+4:], pixels[4*((y+margin)*e.size.W+margin):][:4*e.crop.W])
	}
	t := e.hog.newTally(hogBins)
	for y := range e.crop.H {
		for x := range e.crop.W {
			var dx, dy, strongest int
			for c := range 3 {
				i := (y+1)*stride + 4*(x+1) + c
				u, v := int(padded[i+4])-int(padded[i-4]), int(padded[i+stride])-int(padded[i-stride])
				if squared := u*u + v*v; squared > strongest {
					dx, dy, strongest = u, v, squared
				}
			}
			// Bin centres lie at 22.5° + 45°·k; whole turns drop out of the remainder.
			position := raster.Turn(float32(dx), float32(dy))*2*hogBins + hogBins - 0.5
			bin := uint(position)
			magnitude, next := float32(math.Sqrt(float64(strongest))), position-float32(bin)
			t.vote(x, int(bin%hogBins), magnitude*(1-next))
			t.vote(x, int((bin+1)%hogBins), magnitude*next)
		}
		t.endRow(y)
	}
	for row := range t.rows - 1 {
		for col := range t.cols - 1 {
			block := out[(row*(t.cols-1)+col)*hogBlock:][:hogBlock]
			for k := range 4 {
				copy(block[k*hogBins:], t.cell(row+k/2, col+k%2))
			}
			linalg.Normalize(block)
			for i, v := range block {
				block[i] = min(v, hogClip)
			}
			linalg.Normalize(block)
		}
	}
}

// uniformBin maps a ring of 8 bits to its bin: 56 for a single run of ones, by
// start and length, one for all zeros or all ones, and one for the rest.
var uniformBin = func() (table [256]uint8) {
	for code := range table {
		table[code] = lbpBins - 1
	}
	table[0], table[255] = lbpBins-2, lbpBins-2
	for start := range 8 {
		for length := 1; length < 8; length++ {
			table[bits.RotateLeft8(1<<length-1, start)] = uint8(7*start + length - 1)
		}
	}
	return table
}()

// patterns writes the root of each LBP cell's distribution.
func (e *Extractor) patterns(pixels []uint8, out []float32) {
	w := e.crop.W
	grey := make([]uint8, e.crop.Area())
	for y := range e.crop.H {
		from := pixels[4*((y+margin)*e.size.W+margin):]
		for x := range w {
			grey[y*w+x] = raster.Grey(from[4*x], from[4*x+1], from[4*x+2])
		}
	}
	t := e.lbp.newTally(lbpBins)
	for y := 1; y < e.crop.H-1; y++ {
		above, row, below := grey[(y-1)*w:][:w], grey[y*w:][:w], grey[(y+1)*w:][:w]
		for x := 1; x < w-1; x++ {
			bit := func(neighbour uint8) uint32 { return (uint32(row[x]) - uint32(neighbour)) >> 31 }
			code := bit(row[x+1]) | bit(below[x+1])<<1 | bit(below[x])<<2 | bit(below[x-1])<<3 |
				bit(row[x-1])<<4 | bit(above[x-1])<<5 | bit(above[x])<<6 | bit(above[x+1])<<7
			t.vote(x, int(uniformBin[code]), 1)
		}
		t.endRow(y)
	}
	for k := range t.rows * t.cols {
		cell := out[k*lbpBins:][:lbpBins]
		copy(cell, t.cell(k/t.cols, k%t.cols))
		takeRoots(cell)
		linalg.Normalize(cell)
	}
}
