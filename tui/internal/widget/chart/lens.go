package chart

import (
	"math"
	"slices"
)

// deepestZoom is how many times an axis can be halved.
const deepestZoom = 10

// lens is the part of a chart that is looked at. The zero value shows all of it.
type lens struct {
	reading bool    // the cursor is on show
	cursor  float64 // an x at which some series has a point
	// zoomX and zoomY count the halvings of each axis. The first closes in on the
	// cursor, and the second on the selected series' value there.
	zoomX, zoomY int
	columns      int // of the last drawing
}

// scales returns the axes of a chart that has a point. The vertical one fits what
// lies within the horizontal one.
func (l *lens) scales(c Chart) (x, y scale) {
	x = newScale(c.X, c.places()).zoomed(l.zoomX, l.cursor)
	var ys []float64
	for number, series := range c.Series {
		for i := range series.Y {
			if !series.has(i) || !x.holds(series.X[i]) {
				continue
			}
			if ys = append(ys, series.Y[i]); number == c.Selected && series.bounded(i) {
				ys = append(ys, series.Low[i], series.High[i])
			}
		}
	}
	if len(ys) == 0 { // the axis was zoomed past the precision of its numbers
		ys = append(ys, 0)
	}
	y = newScale(c.Y, ys)
	centre := y.value(0.5)
	if i, found := c.selected().find(l.cursor); found {
		centre = c.selected().Y[i]
	}
	return x, y.zoomed(l.zoomY, centre)
}

// find returns the number of a series' point at x, and whether it has one.
func (series Series) find(x float64) (int, bool) {
	i := slices.Index(series.X, x)
	return i, i >= 0 && series.has(i)
}

// point moves the cursor to the place nearest to x.
func (l *lens) point(c Chart, x float64) {
	places := c.places()
	i, _ := slices.BinarySearch(places, x)
	if i == len(places) || i > 0 && x-places[i-1] < places[i]-x {
		i--
	}
	if i >= 0 {
		l.cursor = places[i]
	}
}

// move takes the cursor so many places on. Where places are much denser than
// columns it skips some, so that each step shows; zooming in then reaches them.
func (l *lens) move(c Chart, by int) {
	places := c.places()
	if len(places) == 0 {
		return
	}
	l.point(c, l.cursor)
	x, _ := l.scales(c)
	at, direction := slices.Index(places, l.cursor), int(math.Copysign(1, float64(by)))
	for range min(by*direction, len(places)) {
		for from := x.place(places[at]); at+direction >= 0 && at+direction < len(places); {
			if at += direction; math.Abs(x.place(places[at])-from)*float64(l.columns) >= 0.5 {
				break
			}
		}
	}
	l.cursor = places[at]
}
