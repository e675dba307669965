package demo

import "math"

// vector is a place in a model: x to the right, y up, z towards its front. Models
// stand on y = 0 and are about 10 units high or 16 wide.
type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector    { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector   { return a.plus(b.scaled(-1)) }
func (a vector) scaled(s float64) vector { return vector{s * a.x, s * a.y, s * a.z} }
func (a vector) dot(b vector) float64    { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector            { return a.scaled(1 / math.Sqrt(a.dot(a))) }

func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// face is flat and convex, with corners anticlockwise as seen from outside.
type face struct {
	corners []vector
	normal  vector
	paint   colour
	window  bool // lit at night
}

// model is a building.
type model struct{ faces []face }

func (m *model) add(paint colour, corners ...vector) face {
	normal := corners[2].minus(corners[0]).cross(corners[len(corners)-1].minus(corners[1])).unit()
	m.faces = append(m.faces, face{corners: corners, normal: normal, paint: paint})
	return m.faces[len(m.faces)-1]
}

// loft joins two rings of corners, closes the second, and returns the walls.
func (m *model) loft(paint colour, lower, upper []vector) (walls []face) {
	for i := range lower {
		next := (i + 1) % len(lower)
		walls = append(walls, m.add(paint, lower[i], lower[next], upper[next], upper[i]))
	}
	if upper[0] != upper[1] && upper[1] != upper[2] {
		m.add(paint, upper...)
	}
	return walls
}

// taper adds a block whose half-width and half-depth change from its foot to its top.
func (m *model) taper(paint colour, foot vector, height, w0, d0, w1, d1 float64) []face {
	ring := func(y, w, d float64) []vector {
		return []vector{foot.plus(vector{-w, y, d}), foot.plus(vector{w, y, d}), foot.plus(vector{w, y, -d}), foot.plus(vector{-w, y, -d})}
	}
	return m.loft(paint, ring(0, w0, d0), ring(height, w1, d1))
}

func (m *model) box(paint colour, foot vector, height, w, d float64) []face {
	return m.taper(paint, foot, height, w, d, w, d)
}

// drum adds a cylinder or cone with the given number of sides.
func (m *model) drum(paint colour, foot vector, sides int, height, r0, r1 float64) []face {
	lower, upper := make([]vector, sides), make([]vector, sides)
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / float64(sides))
		lower[i], upper[i] = foot.plus(vector{r0 * sin, 0, r0 * cos}), foot.plus(vector{r1 * sin, height, r1 * cos})
	}
	return m.loft(paint, lower, upper)
}

// dome adds a cap with a finial. It starts below its widest by the angle swell.
func (m *model) dome(paint colour, foot vector, radius, swell float64) {
	const rings = 4
	for k := range rings {
		s0, c0 := math.Sincos(-swell + (1.4+swell)*float64(k)/rings)
		s1, c1 := math.Sincos(-swell + (1.4+swell)*float64(k+1)/rings)
		m.drum(paint, foot, 12, radius*(s1-s0), radius*c0, radius*c1)
		foot.y += radius * (s1 - s0)
	}
	m.drum(paint, foot, 4, radius/2, radius/6, 0)
}

// beam adds a strut of square section.
func (m *model) beam(paint colour, from, to vector, radius float64) {
	along := to.minus(from)
	u := along.cross(vector{0.01, 0.02, 1}).unit().scaled(radius)
	v := along.cross(u).unit().scaled(radius)
	ring := func(p vector) []vector { return []vector{p.plus(u), p.plus(v), p.minus(u), p.minus(v)} }
	m.loft(paint, ring(from), ring(to))
}

// Outlines of openings, in a unit square.
var (
	square = []point{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	arch   = []point{{0, 0}, {1, 0}, {1, 0.7}, {0.85, 0.9}, {0.5, 1}, {0.15, 0.9}, {0, 0.7}}
	disc   = []point{{0.3, 0}, {0.7, 0}, {1, 0.3}, {1, 0.7}, {0.7, 1}, {0.3, 1}, {0, 0.7}, {0, 0.3}}
)

// openings lays a row of windows on each wall. Each fills the given share of its
// bay's width, between two shares of the wall's height.
func (m *model) openings(walls []face, paint colour, shape []point, count int, width, low, high float64) {
	between := func(a, b vector, t float64) vector { return a.plus(b.minus(a).scaled(t)) }
	for _, wall := range walls {
		for bay := range count {
			corners := make([]vector, len(shape))
			for i, p := range shape {
				u, c := (float64(bay)+0.5+width*(p.x-0.5))/float64(count), wall.corners
				corners[i] = between(between(c[0], c[1], u), between(c[3], c[2], u), low+p.y*(high-low)).plus(wall.normal.scaled(0.02))
			}
			m.faces = append(m.faces, face{corners, wall.normal, paint, true})
		}
	}
}

// view is a parallel projection of a model onto a canvas.
type view struct {
	right, up, back vector // back points at the viewer
	origin          point
	zoom            float64 // pixels per unit
}

func newView(yaw, pitch float64, origin point, zoom float64) view {
	sinYaw, cosYaw := math.Sincos(yaw)
	sinPitch, cosPitch := math.Sincos(pitch)
	right, back := vector{cosYaw, 0, -sinYaw}, vector{sinYaw * cosPitch, sinPitch, cosYaw * cosPitch}
	return view{right, back.cross(right), back, origin, zoom}
}

// render draws the faces that are turned to the viewer, the nearest winning.
func (c *canvas) render(m *model, v view, shade func(face) colour) {
	const beyond = 100 // keeps nearness above the cleared buffer's 0
	var outline []point
	for _, f := range m.faces {
		facing := f.normal.dot(v.back)
		if facing < 0.01 {
			continue
		}
		outline = outline[:0]
		for _, p := range f.corners {
			outline = append(outline, point{v.origin.x + v.zoom*p.dot(v.right), v.origin.y - v.zoom*p.dot(v.up)})
		}
		perX, perY := -f.normal.dot(v.right)/(facing*v.zoom), f.normal.dot(v.up)/(facing*v.zoom)
		atZero := beyond + f.corners[0].dot(v.back) - perX*outline[0].x - perY*outline[0].y
		word := shade(f).packed()
		c.scan(outline, func(y, from, to int) {
			near := atZero + perX*(float64(from)+0.5)/2 + perY*(float64(y)+0.5)/2
			samples, nearness := c.samples[y*c.width:][from:to], c.nearness[y*c.width:][from:to]
			for x := range samples {
				if float32(near) > nearness[x] {
					samples[x], nearness[x] = word, float32(near)
				}
				near += perX / 2
			}
		})
	}
}
