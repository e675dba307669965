package demo

import (
	"fmt"
	"image"
)

const (
	population              = 400
	frameWidth, frameHeight = 48, 128
)

func palette(codes ...uint32) (colours []colour) {
	for _, code := range codes {
		colours = append(colours, rgb(code))
	}
	return colours
}

var (
	skinColours = palette(0xf2c9a8, 0xe3b088, 0xc98f62, 0x9c6a44, 0x6f4830)
	hairColours = palette(0x1e1a1a, 0x1e1a1a, 0x3d2a1e, 0x6a4528, 0xc9a25a, 0x9a4a24, 0xb5b2ae)
	topColours  = palette(0x24262c, 0x24262c, 0xe9e7e0, 0xe9e7e0, 0x8a8d93, 0x27406e, 0x4f86c6, 0xb8322e,
		0x3f7d4e, 0xe0b53c, 0xdb7a33, 0x7a4a8f, 0xdd8fa8, 0x2f8f92, 0x7a5a3c, 0x6d2434)
	legColours = palette(0x33496e, 0x33496e, 0x5878a3, 0x22242a, 0x22242a, 0x6b6e75, 0xb5a27c, 0x56603f, 0xd9d6cc)
)

// The designs of a top, and the kinds of legwear and bag.
const (
	plainTop = iota
	stripedTop
	bandedTop
	printedTop // on the chest only
	openJacket
	topDesigns
)

const (
	trousers = iota
	shorts
	skirt
)

const (
	noBag = iota
	backpack
	shoulderBag
)

// person is what stays the same between cameras.
type person struct {
	skin, hair, top, trim, legs, shoes, bag colour
	design, legwear, carries                int
	longHair, longSleeves, cap              bool
	build, height                           float64
}

func newPerson(d dice) person {
	return person{
		skin: pick(d, skinColours), hair: pick(d, hairColours),
		top: d.vary(pick(d, topColours), 0.15), trim: d.vary(pick(d, topColours), 0.15),
		legs: d.vary(pick(d, legColours), 0.15), shoes: pick(d, topColours[:6]), bag: d.vary(pick(d, topColours), 0.15),
		design:   d.IntN(topDesigns),
		legwear:  pick(d, []int{trousers, trousers, trousers, trousers, shorts, skirt}),
		carries:  pick(d, []int{noBag, noBag, backpack, shoulderBag}),
		longHair: d.chance(0.35), longSleeves: d.chance(0.55), cap: d.chance(0.15),
		build: d.between(0.9, 1.15), height: d.between(0.93, 1.02),
	}
}

// camera is a place, a range of poses and a colour response.
type camera struct {
	name                string
	leastTurn, mostTurn float64 // radians from facing the camera
	gain                colour
	gamma               float64
	backdrop            func(*canvas, dice)
}

var cameras = []camera{
	{"street", 0, 1, colour{1.05, 1, 0.9}, 0.88, street},
	{"station", 0.9, 3, colour{0.86, 0.94, 1.02}, 1.2, station},
}

// People returns drawn pedestrians, each seen once by two cameras: from the front
// in warm daylight, and from the side or behind in cool indoor light.
func People() Set {
	var set Set
	for label := range population {
		set.ClassNames = append(set.ClassNames, fmt.Sprintf("person %03d", label+1))
	}
	for k, cam := range cameras {
		set.CameraNames = append(set.CameraNames, cam.name)
		for label := range population {
			set.Names = append(set.Names, fmt.Sprintf("%s/%03d", cam.name, label+1))
			set.Labels, set.Cameras = append(set.Labels, label), append(set.Cameras, k)
		}
	}
	set.Draw = func(i int) *image.NRGBA {
		return cameras[i/population].capture(newPerson(newDice("person", i%population)), newDice("frame", i))
	}
	return set
}

func (cam camera) capture(p person, d dice) *image.NRGBA {
	c := newCanvas(frameWidth, frameHeight)
	cam.backdrop(c, d)
	if d.chance(0.35) {
		passer := newFigure(c, newPerson(d), d.between(0, 3), d)
		passer.crown = point{frameWidth/2 + pick(d, bothSides)*d.between(18, 30), passer.crown.y - 10}
		passer.draw()
	}
	newFigure(c, p, d.between(cam.leastTurn, cam.mostTurn), d).draw()
	return c.develop(film{cam.gain.times(d.cast(0.06)).scaled(d.between(0.8, 1.12)), cam.gamma + d.within(0.15), 4}, d)
}

func street(c *canvas, d dice) {
	kerb := d.between(45, 75)
	wall, paving := d.vary(pick(d, []colour{brick, limestone, granite, sandstone}), 0.12), d.vary(rgb(0xb3aea4), 0.1)
	c.fade(wall, wall.scaled(0.85), 0, kerb)
	for x := d.between(-30, 0); x < frameWidth; x += 30 {
		c.rectangle(wall.scaled(1.15), x-1, kerb-48, x+15, kerb-20)
		c.rectangle(slate, x, kerb-47, x+14, kerb-22)
	}
	c.fade(paving, paving.scaled(0.88), kerb, frameHeight)
	for y, gap := kerb, 6.0; y < frameHeight; y, gap = y+gap, 1.4*gap {
		c.rectangle(paving.scaled(0.8), 0, y, frameWidth, y+0.6)
	}
	for range d.IntN(4) {
		c.ellipse(d.vary(rgb(0x4a7f42), 0.25), point{d.between(0, frameWidth), kerb - 5}, d.between(7, 14), d.between(6, 10))
	}
}

func station(c *canvas, d dice) {
	floor := d.between(50, 80)
	wall, tiles := d.vary(rgb(0xcfd3d2), 0.12), d.vary(rgb(0x92959b), 0.15)
	c.fade(wall.scaled(0.85), wall, 0, floor)
	c.rectangle(verdigris, 0, floor-16, frameWidth, floor-11)
	if x := d.between(-20, frameWidth); d.chance(0.6) {
		c.rectangle(whitewash, x-1, floor-53, x+21, floor-21)
		c.rectangle(pick(d, topColours).towards(wall, 0.3), x, floor-52, x+20, floor-22)
	}
	c.fade(tiles.scaled(0.85), tiles, floor, frameHeight)
	for x := d.between(-16, 0); x < frameWidth; x += 12 {
		c.limb(tiles.scaled(0.75), point{x, floor}, point{2.2*x - 29, frameHeight}, 0.2, 0.4)
	}
	if x := d.between(-8, frameWidth); d.chance(0.4) {
		c.rectangle(slate, x, 0, x+8, floor+8)
	}
}
