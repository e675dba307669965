package demo

import "math"

// figure is a person in mid-stride. A place on the body is given across it,
// forwards from it, and down from the crown; the soles are 116 down.
type figure struct {
	person
	c           *canvas
	crown       point
	scale       float64
	side, front float64 // the sine and cosine of the turn away from the camera
	stride      float64
}

func newFigure(c *canvas, p person, turn float64, d dice) figure {
	sin, cos := math.Sincos(turn)
	scale := p.height * d.between(0.88, 1.06)
	crown := point{frameWidth/2 + d.within(5), 65 - 58*scale + d.within(6)}
	return figure{p, c, crown, scale, sin * pick(d, bothSides), cos, d.within(1)}
}

func (f figure) at(across, forward, down float64) point {
	return point{f.crown.x + f.scale*(f.build*across*f.front+forward*f.side), f.crown.y + f.scale*down}
}

// halfWidth returns how far a part of elliptical section reaches to either side.
func (f figure) halfWidth(across, deep float64) float64 {
	return f.scale * f.build * math.Hypot(across*f.front, deep*f.side)
}

func (f figure) draw() {
	near := -math.Copysign(1, f.side) // the side of the body that is nearer the camera
	f.c.ellipse(rgb(0x66666a), f.at(0, 0, 115), 14, 3)
	f.arm(-near, 1-0.25*math.Abs(f.side))
	f.leg(-near, 0.82)
	f.leg(near, 1)
	if f.front > -0.2 {
		f.backpack()
	}
	f.hips()
	f.torso()
	f.head()
	if f.front <= -0.2 {
		f.backpack()
	}
	f.shoulderBag(near)
	f.arm(near, 0.92)
}

func (f figure) leg(side, shade float64) {
	swing := side * f.stride
	lift := 3 * max(0, -swing)
	hip, knee, ankle := f.at(4.4*side, 0, 62), f.at(4.6*side, 2+6*swing, 86), f.at(4.6*side, 12*swing-1, 111-lift)
	thigh, shin, girth := f.legs, f.legs, f.build
	if f.legwear != trousers {
		shin, girth = f.skin, 0.8*girth
	}
	if f.legwear == skirt {
		thigh = f.skin
	}
	f.c.limb(shin.scaled(shade), knee, ankle, 3.8*girth, 2.7*girth)
	f.c.limb(thigh.scaled(shade), hip, knee, 4.9*f.build, 3.8*f.build)
	f.c.limb(f.shoes.scaled(shade), f.at(4.6*side, 12*swing-2, 113-lift), f.at(5*side, 12*swing+4, 114.5-lift), 2.7, 2.2)
}

func (f figure) arm(side, shade float64) {
	swing := -side * f.stride
	shoulder, elbow, wrist := f.at(10.5*side, 0, 25), f.at(13*side, 5*swing-1, 43), f.at(13*side, 10*swing+3, 59)
	f.c.limb(f.skin.scaled(shade), elbow, wrist, 2.5, 1.9)
	f.c.ellipse(f.skin.scaled(shade), point{wrist.x, wrist.y + 3}, 2.1, 2.9)
	if f.longSleeves {
		f.c.limb(f.top.scaled(shade), elbow, wrist, 3, 2.3)
	} else {
		f.c.limb(f.skin.scaled(shade), shoulder, elbow, 2.8, 2.5)
		elbow = point{(shoulder.x + 2*elbow.x) / 3, (shoulder.y + 2*elbow.y) / 3}
	}
	f.c.limb(f.top.scaled(shade), shoulder, elbow, 3.5, 3)
}

// band fills the trunk between two levels, from share left to share right of its
// width, where −1 and 1 are its edges.
func (f figure) band(paint colour, top, bottom, left, right float64) {
	edge := func(down, share float64) point {
		p := f.at(0, 0, down)
		return point{p.x + share*f.halfWidth(11-(down-22)/20, 7), p.y}
	}
	f.c.polygon(paint, edge(top, left), edge(top, right), edge(bottom, right), edge(bottom, left))
}

func (f figure) hips() {
	f.band(f.legs, 56, 66, -1, 1)
	if f.legwear == skirt {
		waist, hem := f.at(0, 0, 58), f.at(0, 1, 86)
		w, h := f.halfWidth(9.4, 7), f.halfWidth(13, 12)
		f.c.polygon(f.legs, point{waist.x - w, waist.y}, point{waist.x + w, waist.y}, point{hem.x + h, hem.y}, point{hem.x - h, hem.y})
	}
}

func (f figure) torso() {
	f.c.ellipse(f.top, f.at(0, 0, 24), f.halfWidth(11, 7), 4.5)
	// Three strips, darker away from the light, round the trunk off.
	for _, strip := range []struct{ left, right, shade float64 }{{-1, 0.35, 1}, {0.35, 0.72, 0.92}, {0.72, 1, 0.8}} {
		f.band(f.top.scaled(strip.shade), 24, 60, strip.left, strip.right)
		switch f.design {
		case stripedTop:
			for down := 27.0; down < 58; down += 7 {
				f.band(f.trim.scaled(strip.shade), down, down+3, strip.left, strip.right)
			}
		case bandedTop:
			f.band(f.trim.scaled(strip.shade), 33, 43, strip.left, strip.right)
		}
	}
	if f.front < 0.1 {
		return
	}
	switch middle := 0.7 * f.side; f.design {
	case printedTop:
		f.c.ellipse(f.trim, f.at(0, 4.5, 37), 5*f.front, 5.5)
	case openJacket:
		f.band(f.trim, 22, 60, middle-0.35*f.front, middle+0.35*f.front)
	}
}

func (f figure) head() {
	f.c.limb(f.skin.scaled(0.85), f.at(0, 0, 14), f.at(0, 0.5, 20), 2.6, 2.7)
	longHair := func() {
		if f.longHair {
			f.c.limb(f.hair, f.at(0, -2, 9), f.at(0, -4, 20-4*f.front), 6.2, 5.5)
		}
	}
	longHair()
	f.c.ellipse(f.hair, f.at(0, -0.5, 7.5), 6.4, 7.5)
	if f.front > -0.6 {
		f.c.ellipse(f.skin, f.at(0, 2.6-f.front, 10.8), 3.7+1.4*f.front, 6.2)
	}
	for _, side := range bothSides {
		if f.front-0.4*side*f.side > 0.3 {
			f.c.ellipse(shadowed, f.at(2.1*side, 3.8, 9.8), 0.6, 0.7)
		}
	}
	if f.cap {
		f.c.ellipse(f.trim, f.at(0, 0, 3.2), 6.3, 3.8)
		f.c.ellipse(f.trim.scaled(0.8), f.at(0, 4, 5.8), 5.8, 1.2)
	}
}

func (f figure) backpack() {
	if f.carries != backpack {
		return
	}
	radius := f.halfWidth(7.5, 4.5)
	f.c.limb(f.bag, f.at(0, -9, 31), f.at(0, -9.5, 47), 0.9*radius, radius)
	f.c.ellipse(f.bag.scaled(0.75), f.at(0, -11, 46), 0.65*radius, 4)
}

// shoulderBag also draws a backpack's straps, which lie over the chest.
func (f figure) shoulderBag(near float64) {
	switch {
	case f.carries == shoulderBag:
		f.c.limb(f.bag.scaled(0.8), f.at(-6*near, 0, 22), f.at(10*near, -2, 58), 0.9, 0.9)
		f.c.limb(f.bag, f.at(10*near, -4, 61), f.at(10*near, -4, 66), 5.5, 6)
	case f.carries == backpack && f.front > 0:
		for _, side := range bothSides {
			f.c.limb(f.bag, f.at(6*side, 2, 22), f.at(7*side, 3, 42), 1.2, 1)
		}
	}
}
