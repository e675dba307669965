package demo

import (
	"image"
	"math"
)

const sceneWidth, sceneHeight = 128, 96

// weather is a kind of light.
type weather struct {
	tags                  []string
	zenith, horizon       colour
	sun, ambient          colour
	cloud                 colour
	clouds                int
	dark                  bool // windows are lit, and the building floodlit
	lowestSun, highestSun float64
}

var (
	clearSky = weather{[]string{"sunny", "bluesky", "summer"}, rgb(0x3a7fd5), rgb(0xc4e2f5), rgb(0x8f866f), rgb(0x8c93a3), rgb(0xffffff), 3, false, 0.5, 1.2}
	overcast = weather{[]string{"clouds", "grey", "rain"}, rgb(0x8d9bad), rgb(0xdde1e4), rgb(0x484848), rgb(0xa0a4ab), rgb(0xc3c9d1), 7, false, 0.8, 1.5}
	sunset   = weather{[]string{"sunset", "evening", "goldenhour"}, rgb(0x5a5a9c), rgb(0xffb873), rgb(0xb07a45), rgb(0x7a6f88), rgb(0xf5a08c), 3, false, 0.1, 0.3}
	night    = weather{[]string{"night", "lights", "longexposure"}, rgb(0x0b1236), rgb(0x33427a), rgb(0x80704c), rgb(0x454d70), rgb(0x39436e), 1, true, 0, 0.2}
	// weathers repeats each by how common it is.
	weathers = []*weather{&clearSky, &clearSky, &clearSky, &clearSky, &overcast, &overcast, &sunset, &sunset, &night}
)

// terrain is what surrounds a landmark.
type terrain struct {
	tags            []string
	ground, distant colour
	skyline         func(c *canvas, d dice, paint colour, horizon float64)
	trees, visitors int // at most
}

var (
	park     = terrain{[]string{"park", "garden", "trees"}, rgb(0x6a9f4b), rgb(0x4f7f55), hills, 5, 3}
	city     = terrain{[]string{"city", "street", "square"}, rgb(0xaaa498), rgb(0x8a8f9c), rooftops, 2, 7}
	coast    = terrain{[]string{"sea", "water", "coast"}, rgb(0x3a7fae), rgb(0x5d8068), hills, 0, 0}
	desert   = terrain{[]string{"desert", "sand", "ruins"}, rgb(0xdfc088), rgb(0xc49a66), hills, 1, 4}
	highland = terrain{[]string{"mountains", "hiking", "valley"}, rgb(0x7f9a56), rgb(0x69789a), peaks, 4, 2}
)

func hills(c *canvas, d dice, paint colour, horizon float64) {
	for range 4 {
		c.ellipse(paint.scaled(d.between(0.92, 1.08)), point{d.between(0, sceneWidth), horizon}, d.between(20, 50), d.between(3, 11))
	}
}

func peaks(c *canvas, d dice, paint colour, horizon float64) {
	for range 5 {
		x, height := d.between(0, sceneWidth), d.between(12, 34)
		c.polygon(paint, point{x - 1.3*height, horizon}, point{x, horizon - height}, point{x + 1.3*height, horizon})
		c.polygon(paint.scaled(1.15), point{x - 1.3*height, horizon}, point{x, horizon - height}, point{x - 0.2*height, horizon})
	}
}

func rooftops(c *canvas, d dice, paint colour, horizon float64) {
	for x := -4.0; x < sceneWidth; {
		width := d.between(6, 14)
		c.rectangle(d.vary(paint, 0.1), x, horizon-d.between(4, 18), x+width, horizon)
		x += width
	}
}

// visit is one uploader's stay at one landmark. Its pictures share the light, the
// camera and roughly the viewpoint.
type visit struct {
	weather *weather
	terrain *terrain
	yaw     float64
	film    film
}

func (v visit) photograph(building *model, d dice) *image.NRGBA {
	c := newCanvas(sceneWidth, sceneHeight)
	w, pitch, zoom := v.weather, d.between(0.03, 0.28), d.between(4, 9.5)
	foot := point{sceneWidth/2 + d.within(30), 62 + 2.4*zoom + d.within(7)}
	horizon := foot.y - 5 - 60*pitch
	daylight := w.ambient.towards(w.sun, 0.5).scaled(1.7)
	if w.dark {
		daylight = w.ambient
	}
	v.sky(c, d, horizon)
	v.terrain.skyline(c, d, v.terrain.distant.times(daylight).towards(w.horizon, 0.4), horizon)
	ground := d.vary(v.terrain.ground, 0.1).times(daylight)
	c.fade(ground.towards(w.horizon, 0.3), ground.scaled(0.85), horizon, sceneHeight)
	for range 14 {
		c.ellipse(ground.scaled(d.between(0.82, 1.12)), point{d.between(0, sceneWidth), d.between(horizon+2, sceneHeight)}, d.between(4, 14), 0.6)
	}
	c.ellipse(ground.scaled(0.72), foot, 6.5*zoom, 6.5*zoom*pitch)

	camera := newView(v.yaw+d.within(0.5), pitch, foot, zoom)
	sun := camera.right.scaled(d.within(1.3)).plus(camera.back.scaled(0.7)).plus(above(d.between(w.lowestSun, w.highestSun))).unit()
	c.render(building, camera, func(f face) colour {
		if f.window && w.dark {
			return rgb(0xffd77a)
		}
		light, strength := w.ambient, math.Max(0, f.normal.dot(sun))
		for k := range light {
			light[k] += strength * w.sun[k]
		}
		return f.paint.times(light)
	})
	v.foreground(c, d, daylight)
	return c.develop(v.film, d)
}

func (v visit) sky(c *canvas, d dice, horizon float64) {
	w := v.weather
	c.fade(d.vary(w.zenith, 0.12), w.horizon, 0, horizon)
	if w.dark {
		for range 25 {
			c.ellipse(whitewash, point{d.between(0, sceneWidth), d.between(0, horizon)}, 0.45, 0.45)
		}
	}
	if w.highestSun < 0.5 && d.chance(0.6) {
		c.ellipse(rgb(0xfff2c8), point{d.between(0, sceneWidth), d.between(0.2, 0.8) * horizon}, 4, 4)
	}
	for range d.IntN(w.clouds + 1) {
		centre, size := point{d.between(0, sceneWidth), d.between(4, 0.6*horizon)}, d.between(5, 11)
		paint := w.cloud.towards(w.horizon, d.between(0.1, 0.5))
		c.ellipse(paint, centre, 1.7*size, 0.28*size)
		for range 3 {
			c.ellipse(paint, point{centre.x + d.within(size), centre.y - 0.2*size}, 0.6*size, d.between(0.25, 0.45)*size)
		}
	}
}

// foreground adds the trees and visitors that get in the way.
func (v visit) foreground(c *canvas, d dice, daylight colour) {
	for range d.IntN(v.terrain.trees + 1) {
		size := d.between(4, 13)
		root := point{sceneWidth/2 + pick(d, bothSides)*d.between(15, 64), 86 + size}
		leaves := d.vary(rgb(0x3c7a3e), 0.3).times(daylight)
		c.rectangle(timber.times(daylight), root.x-size/8, root.y-1.5*size, root.x+size/8, root.y)
		for k := range 4 {
			c.ellipse(leaves.scaled(0.8+0.1*float64(k)), point{root.x + d.within(size/2), root.y - size*(1.5+0.25*float64(k))}, 0.75*size, 0.65*size)
		}
	}
	for range d.IntN(v.terrain.visitors + 1) {
		x, y := d.between(0, sceneWidth), d.between(90, 97)
		c.rectangle(shadowed, x-0.9, y-3.5, x+0.9, y)
		c.ellipse(pick(d, topColours).times(daylight), point{x, y - 4.8}, 1.4, 2.2)
		c.ellipse(pick(d, skinColours).times(daylight), point{x, y - 7.7}, 0.95, 1)
	}
}
