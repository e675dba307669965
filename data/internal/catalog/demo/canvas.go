package demo

import (
	"image"
	"math"
	"slices"
	"sync"
)

// colour has channels from 0 to 1.
type colour [3]float64

func rgb(code uint32) colour {
	return colour{float64(code>>16) / 255, float64(code>>8&255) / 255, float64(code&255) / 255}
}

func (c colour) times(gain colour) colour {
	return colour{c[0] * gain[0], c[1] * gain[1], c[2] * gain[2]}
}

func (c colour) scaled(gain float64) colour { return c.times(colour{gain, gain, gain}) }

func (c colour) towards(other colour, share float64) colour {
	for k := range c {
		c[k] += share * (other[k] - c[k])
	}
	return c
}

// packed gives each channel 10 bits, so that four samples add up in one word.
func (c colour) packed() (word uint32) {
	for k, v := range c {
		word |= uint32(min(max(int(255*v+0.5), 0), 255)) << (10 * k)
	}
	return word
}

type point struct{ x, y float64 }

// canvas is drawn on in pixel coordinates, and keeps 2×2 samples per pixel to
// smooth the edges.
type canvas struct {
	width, height int // in samples
	samples       []uint32
	nearness      []float32 // of the solid seen at each sample
}

var canvases = sync.Pool{New: func() any { return new(canvas) }}

// newCanvas returns a canvas of undefined content.
func newCanvas(width, height int) *canvas {
	c, n := canvases.Get().(*canvas), 4*width*height
	*c = canvas{2 * width, 2 * height, slices.Grow(c.samples[:0], n)[:n], slices.Grow(c.nearness[:0], n)[:n]}
	clear(c.nearness)
	return c
}

// scan calls span with the samples of each row that lie in a convex outline.
func (c *canvas) scan(outline []point, span func(y, from, to int)) {
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, p := range outline {
		top, bottom = min(top, p.y), max(bottom, p.y)
	}
	for y := max(0, int(2*top+0.5)); y < min(c.height, int(2*bottom+0.5)); y++ {
		level := (float64(y) + 0.5) / 2
		from, to := c.width, 0
		a := outline[len(outline)-1]
		for _, b := range outline {
			if (a.y < level) != (b.y < level) {
				x := int(2*(a.x+(level-a.y)/(b.y-a.y)*(b.x-a.x)) + 0.5)
				from, to = min(from, x), max(to, x)
			}
			a = b
		}
		if from, to = max(from, 0), min(to, c.width); from < to {
			span(y, from, to)
		}
	}
}

func (c *canvas) paint(y, from, to int, word uint32) {
	row := c.samples[y*c.width:][from:to]
	const run = 16 // beyond this, copying is quicker than storing
	for x := range row[:min(run, len(row))] {
		row[x] = word
	}
	for done := run; done < len(row); done *= 2 {
		copy(row[done:], row[:done])
	}
}

// polygon fills a convex outline.
func (c *canvas) polygon(fill colour, outline ...point) {
	word := fill.packed()
	c.scan(outline, func(y, from, to int) { c.paint(y, from, to, word) })
}

func (c *canvas) rectangle(fill colour, left, top, right, bottom float64) {
	c.polygon(fill, point{left, top}, point{right, top}, point{right, bottom}, point{left, bottom})
}

func (c *canvas) ellipse(fill colour, centre point, rx, ry float64) {
	word := fill.packed()
	for y := max(0, int(2*(centre.y-ry))); y < min(c.height, int(2*(centre.y+ry))+1); y++ {
		v := ((float64(y)+0.5)/2 - centre.y) / ry
		half := rx * math.Sqrt(max(0, 1-v*v))
		if from, to := max(0, int(2*(centre.x-half)+0.5)), min(c.width, int(2*(centre.x+half)+0.5)); from < to {
			c.paint(y, from, to, word)
		}
	}
}

// limb fills a tapering stroke with round ends.
func (c *canvas) limb(fill colour, a, b point, radiusA, radiusB float64) {
	length := math.Hypot(b.x-a.x, b.y-a.y)
	nx, ny := (a.y-b.y)/length, (b.x-a.x)/length
	c.polygon(fill, point{a.x + nx*radiusA, a.y + ny*radiusA}, point{b.x + nx*radiusB, b.y + ny*radiusB},
		point{b.x - nx*radiusB, b.y - ny*radiusB}, point{a.x - nx*radiusA, a.y - ny*radiusA})
	c.ellipse(fill, a, radiusA, radiusA)
	c.ellipse(fill, b, radiusB, radiusB)
}

// fade fills the rows between two levels with a vertical gradient.
func (c *canvas) fade(upper, lower colour, top, bottom float64) {
	for y := max(0, int(2*top)); y < min(c.height, int(2*bottom)+1); y++ {
		c.paint(y, 0, c.width, upper.towards(lower, (float64(y)/2-top)/(bottom-top)).packed())
	}
}

// film is how a camera records a scene.
type film struct {
	gain  colour
	gamma float64
	grain int // the noise's reach, in grey levels
}

// develop returns the picture and gives the canvas up.
func (c *canvas) develop(f film, d dice) *image.NRGBA {
	defer canvases.Put(c)
	var response [3][256]int32
	for v := range 256 {
		level := 255 * math.Exp2(f.gamma*log2Level[v])
		for k, gain := range f.gain {
			response[k][v] = int32(level*gain + 0.5)
		}
	}
	picture := image.NewNRGBA(image.Rect(0, 0, c.width/2, c.height/2))
	out, state := picture.Pix, d.Uint32()
	for y := 0; y < c.height; y += 2 {
		upper, lower := c.samples[y*c.width:][:c.width], c.samples[(y+1)*c.width:][:c.width]
		for x := 1; x < len(upper); x += 2 {
			sum := upper[x-1] + upper[x] + lower[x-1] + lower[x]
			state = 1664525*state + 1013904223
			noise := int32(state>>16*uint32(2*f.grain+1)>>16) - int32(f.grain)
			level := func(k int) uint8 { return uint8(min(max(response[k][uint8(sum>>(10*k+2))]+noise, 0), 255)) }
			out[3], out[0], out[1], out[2] = 255, level(0), level(1), level(2)
			out = out[4:]
		}
	}
	return picture
}

var log2Level = func() (table [256]float64) {
	for v := range table {
		table[v] = math.Log2(float64(v) / 255)
	}
	return table
}()
