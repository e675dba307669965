package chart

import "math"

// A braille character is this one plus a bit for each of its dots.
const noDots = '⠀'

// dotBits gives the bit of each dot of a cell, from the bottom row and the left.
var dotBits = [4][2]rune{{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}}

// dotLine draws a curve in braille. A cell has one colour, that of the last curve to
// cross it. It keeps the dots of those beneath, except under the selected curve.
func (a *canvas) dotLine(parts [][]spot, with ink) {
	for _, part := range parts {
		a.dot(part[0], with)
		for i := 1; i < len(part); i++ {
			from, to, visible := a.clip(part[i-1], part[i])
			if !visible {
				continue
			}
			steps := math.Ceil(max(2*math.Abs(to.across-from.across), 4*math.Abs(to.up-from.up), 1))
			for step := 0.0; step <= steps; step++ {
				a.dot(from.towards(to, step/steps), with)
			}
		}
	}
}

func (p spot) towards(q spot, share float64) spot {
	return spot{p.across + (q.across-p.across)*share, p.up + (q.up-p.up)*share}
}

func (a *canvas) dot(p spot, with ink) {
	if c := a.at(p); c != nil {
		if with.role == front && c.role != front {
			c.glyph = 0
		}
		c.glyph, c.ink = c.glyph|noDots|dotBits[int(4*(p.up+0.5))%4][int(2*(p.across+0.5))%2], with
	}
}

// clip returns the part of a straight line that lies on the canvas (Liang and Barsky).
func (a *canvas) clip(p, q spot) (from, to spot, visible bool) {
	enter, leave := 0.0, 1.0
	for _, axis := range [][3]float64{{p.across, q.across, float64(a.columns)}, {p.up, q.up, float64(a.rows)}} {
		start, change, cells := axis[0]+0.5, axis[1]-axis[0], axis[2]
		if change != 0 {
			first, last := -start/change, (cells-start)/change
			enter, leave = max(enter, min(first, last)), min(leave, max(first, last))
		} else if start < 0 || start > cells {
			return p, q, false
		}
	}
	return p.towards(q, enter), p.towards(q, leave), enter <= leave
}
