package demo

import "math"

var (
	whitewash  = rgb(0xf1ece0)
	limestone  = rgb(0xdccfae)
	sandstone  = rgb(0xd9ae6c)
	granite    = rgb(0xa3a29c)
	brick      = rgb(0xb4623f)
	vermilion  = rgb(0xcf3b2c)
	slate      = rgb(0x4c5870)
	verdigris  = rgb(0x58a892)
	turquoise  = rgb(0x2f9fc4)
	gilt       = rgb(0xeab93a)
	timber     = rgb(0x74503a)
	shadowed   = rgb(0x2e2c38)
	fourCorner = []vector{{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}}
	bothSides  = []float64{-1, 1}
)

func above(y float64) vector { return vector{0, y, 0} }

func lighthouse(m *model) {
	m.drum(granite, above(0), 9, 0.6, 4, 3.2)
	for k := range 5 {
		level := float64(k)
		walls := m.drum([]colour{whitewash, vermilion}[k%2], above(0.6+1.4*level), 12, 1.4, 1.6-0.13*level, 1.47-0.13*level)
		m.openings(walls[11:], shadowed, square, 1, 0.6, 0.3, 0.7)
	}
	m.drum(slate, above(7.6), 12, 0.25, 1.4, 1.4)
	m.openings(m.drum(slate, above(7.85), 8, 1.1, 0.8, 0.8), gilt, square, 1, 0.8, 0.1, 0.9)
	m.drum(vermilion, above(8.95), 8, 1, 1.1, 0)
	m.openings(m.box(whitewash, vector{3, 0, 0}, 2, 1.7, 1.1), shadowed, square, 3, 0.4, 0.45, 0.8)
	m.taper(vermilion, vector{3, 2, 0}, 0.9, 1.9, 1.3, 1.9, 0)
}

func ironTower(m *model) {
	iron := rgb(0x6d5a4c)
	levels := []point{{2.9, 0}, {1.7, 2.2}, {0.95, 4.3}, {0.55, 6.2}, {0.32, 8}, {0.2, 9.5}}
	for k, upper := range levels[1:] {
		lower := levels[k]
		for i, corner := range fourCorner {
			at := func(c vector, level point) vector { return c.scaled(level.x).plus(above(level.y)) }
			next := fourCorner[(i+1)%4]
			m.beam(iron, at(corner, lower), at(corner, upper), 0.42-0.06*float64(k))
			m.beam(iron, at(corner, lower), at(next, upper), 0.09)
			m.beam(iron, at(next, lower), at(corner, upper), 0.09)
		}
		m.openings(m.box(iron, above(upper.y-0.2), 0.4, upper.x+0.35, upper.x+0.35), sandstone, square, 5-k, 0.5, 0.3, 0.7)
	}
	m.drum(iron, above(9.6), 4, 1.2, 0.2, 0)
}

func pyramid(m *model) {
	for k := range 6 {
		half := 6 - 0.8*float64(k)
		m.taper(sandstone, above(float64(k)), 1, half, half, half-0.4, half-0.4)
	}
	m.taper(limestone, above(0), 6.02, 0.9, 6.9, 0.7, 1.7)
	m.taper(limestone, above(0), 6.02, 6.9, 0.9, 1.7, 0.7)
	m.openings(m.box(sandstone, above(6), 1.5, 1.2, 1.2), shadowed, square, 1, 0.35, 0, 0.7)
}

func pagoda(m *model) {
	m.box(granite, above(0), 0.5, 3.4, 3.4)
	for k := range 5 {
		y, half := 0.5+1.7*float64(k), 2.1-0.3*float64(k)
		m.openings(m.box(vermilion, above(y), 1.1, half, half), whitewash, square, 3, 0.5, 0.15, 0.7)
		m.taper(slate, above(y+1.05), 0.65, half+1.2, half+1.2, half-0.4, half-0.4)
	}
	m.drum(gilt, above(9), 6, 1.7, 0.25, 0)
}

func mosque(m *model) {
	m.openings(m.box(whitewash, above(0), 3, 4, 3.2), slate, arch, 5, 0.55, 0.05, 0.75)
	m.openings(m.drum(whitewash, above(3), 12, 1, 2.1, 2.1), slate, arch, 1, 0.4, 0.2, 0.8)
	m.dome(turquoise, above(4), 2.3, 0.45)
	for _, corner := range fourCorner {
		foot := vector{5.2 * corner.x, 0, 3.6 * corner.z}
		m.drum(whitewash, foot, 6, 7.2, 0.5, 0.35)
		m.drum(limestone, foot.plus(above(5.2)), 6, 0.35, 0.45, 0.75)
		m.drum(turquoise, foot.plus(above(7.2)), 6, 1.5, 0.5, 0)
	}
}

func cathedral(m *model) {
	nave := m.box(limestone, vector{0, 0, -1}, 4.4, 2, 4.6)
	m.openings([]face{nave[1], nave[3]}, slate, arch, 6, 0.45, 0.25, 0.85)
	m.openings(nave[:1], shadowed, arch, 1, 0.3, 0, 0.45)
	m.openings(nave[:1], turquoise, disc, 1, 0.36, 0.56, 0.9)
	m.taper(slate, vector{0, 4.4, -1}, 1.8, 2.2, 4.6, 0, 4.6)
	for _, side := range bothSides {
		tower := m.box(limestone, vector{2.2 * side, 0, 2.8}, 6.8, 1, 1)
		m.openings(tower, shadowed, arch, 2, 0.45, 0.68, 0.93)
		m.openings(tower, shadowed, arch, 1, 0.35, 0.25, 0.55)
		m.drum(slate, vector{2.2 * side, 6.8, 2.8}, 8, 3.4, 1.05, 0)
	}
}

func castle(m *model) {
	walls := m.box(granite, above(0), 2.8, 5, 3)
	m.openings(walls[:1], shadowed, arch, 1, 0.16, 0, 0.75)
	m.openings(walls, slate, square, 9, 0.4, 0.86, 1)
	m.openings(m.box(granite, above(2.8), 3.6, 1.8, 1.6), shadowed, arch, 3, 0.3, 0.5, 0.8)
	m.taper(brick, above(6.4), 2, 2.1, 1.9, 0.6, 0)
	for _, corner := range fourCorner {
		foot := vector{5 * corner.x, 0, 3 * corner.z}
		m.openings(m.drum(granite, foot, 8, 4.6, 1.1, 1), shadowed, square, 1, 0.3, 0.72, 0.86)
		m.drum(brick, foot.plus(above(4.6)), 8, 2, 1.35, 0)
	}
}

func windmill(m *model) {
	m.openings(m.drum(brick, above(0), 8, 2, 2.3, 2.1), shadowed, arch, 1, 0.35, 0.1, 0.75)
	m.drum(timber, above(2), 8, 0.2, 2.9, 2.9)
	m.openings(m.drum(whitewash, above(2.2), 8, 3.6, 2, 1.25), shadowed, square, 1, 0.3, 0.3, 0.5)
	m.dome(timber, above(5.8), 1.45, 0)
	hub := vector{0, 6.2, 2.2}
	m.beam(timber, above(6.2), hub, 0.3)
	for k := range 4 {
		sin, cos := math.Sincos(0.6 + math.Pi/2*float64(k))
		root, tip := hub.plus(vector{cos, sin, 0}), hub.plus(vector{4.6 * cos, 4.6 * sin, 0})
		across := vector{-1.1 * sin, 1.1 * cos, 0}
		m.beam(timber, hub, tip, 0.14)
		m.add(limestone, root, tip, tip.plus(across), root.plus(across))
		m.add(limestone, root.plus(across), tip.plus(across), tip, root)
	}
}

func temple(m *model) {
	m.taper(limestone, above(0), 0.9, 6, 5, 5.2, 4.2)
	m.box(timber, above(0.9), 4, 3.6, 2.6)
	for _, side := range bothSides {
		for k := range 7 {
			m.drum(whitewash, vector{1.5 * float64(k-3), 0.9, 3.5 * side}, 6, 4, 0.42, 0.34)
		}
		for k := range 3 {
			m.drum(whitewash, vector{4.5 * side, 0.9, 1.75 * float64(k-1)}, 6, 4, 0.42, 0.34)
		}
	}
	m.openings(m.box(limestone, above(4.9), 0.8, 5, 4), granite, square, 11, 0.4, 0.3, 0.9)
	m.taper(whitewash, above(5.7), 1.6, 5.3, 4.2, 0, 4.2)
}

func victoryArch(m *model) {
	for _, side := range bothSides {
		m.openings(m.box(limestone, vector{2.9 * side, 0, 0}, 5.4, 1.2, 1.5), timber, arch, 1, 0.45, 0.1, 0.6)
		m.taper(limestone, vector{1.7 * side, 3.9, 0}, 1.5, 0.05, 1.45, 1.3, 1.45)
	}
	m.box(whitewash, above(5.4), 0.4, 4.4, 1.8)
	m.openings(m.box(limestone, above(5.8), 1.6, 4.1, 1.5), sandstone, disc, 6, 0.55, 0.25, 0.75)
	m.box(whitewash, above(7.4), 0.3, 4.4, 1.8)
	for k := range 3 {
		m.drum(verdigris, vector{0.8 * float64(k-1), 7.7, 0}, 5, 1.1+0.7*float64(k%2), 0.55, 0.15)
	}
}

func bridge(m *model) {
	m.box(slate, above(2.2), 0.4, 11, 0.9)
	for _, side := range bothSides {
		for _, y := range []float64{4.6, 6.2, 7.7} {
			m.box(vermilion, vector{4.5 * side, y, 0}, 0.45, 0.25, 1)
		}
		m.box(granite, vector{4.5 * side, 0, 0}, 0.8, 0.8, 1.6)
		for _, z := range bothSides {
			m.box(vermilion, vector{4.5 * side, 0.8, z}, 7.6, 0.32, 0.25)
			cable := []point{{0, 3.2}, {1.5, 3.7}, {3, 5.4}, {4.5, 8.2}, {6, 5.8}, {7.5, 4.2}, {9, 3.2}, {11, 2.5}}
			for k, p := range cable[:len(cable)-1] {
				at := vector{p.x * side, p.y, z}
				m.beam(vermilion, at, vector{cable[k+1].x * side, cable[k+1].y, z}, 0.13)
				m.beam(vermilion, vector{at.x, 2.6, z}, at, 0.06)
			}
		}
	}
}

func arena(m *model) {
	for k := range 3 {
		radius := 6.6 - 0.2*float64(k)
		m.openings(m.drum(sandstone, above(1.6*float64(k)), 24, 1.6, radius, radius), shadowed, arch, 1, 0.55, 0.08, 0.8)
	}
	m.openings(m.drum(limestone, above(4.8), 24, 0.9, 6.3, 6.3), timber, square, 1, 0.25, 0.3, 0.7)
	m.drum(timber, above(5.7), 24, 0.02, 5.4, 5.4)
}

func clockTower(m *model) {
	m.openings(m.box(brick, vector{3.4, 0, 0}, 2.8, 3.2, 1.4), shadowed, arch, 6, 0.45, 0.25, 0.8)
	m.taper(verdigris, vector{3.4, 2.8, 0}, 1, 3.3, 1.5, 2.8, 0)
	m.openings(m.box(brick, above(0), 6, 1.05, 1.5), shadowed, square, 3, 0.25, 0.35, 0.92)
	m.openings(m.box(limestone, above(6), 2.2, 1.25, 1.6), whitewash, disc, 1, 0.7, 0.12, 0.88)
	for _, side := range bothSides {
		m.beam(shadowed, vector{0, 7.1, 1.65 * side}, vector{0, 7.8, 1.65 * side}, 0.09)
		m.beam(shadowed, vector{0, 7.1, 1.65 * side}, vector{0.5, 6.9, 1.65 * side}, 0.09)
	}
	m.taper(verdigris, above(8.2), 2.4, 1.35, 1.7, 0, 0)
}

func palace(m *model) {
	wings := m.box(limestone, above(0), 3, 7.5, 1.8)
	m.openings(wings, slate, square, 12, 0.45, 0.15, 0.42)
	m.openings(wings, slate, square, 12, 0.45, 0.58, 0.85)
	m.taper(verdigris, above(3), 0.7, 7.6, 1.9, 7, 1)
	m.openings(m.box(whitewash, above(0), 3.8, 2.2, 2.5), shadowed, arch, 4, 0.5, 0.1, 0.85)
	m.openings(m.drum(whitewash, above(3.8), 12, 1.7, 1.8, 1.8), slate, arch, 1, 0.45, 0.15, 0.85)
	m.dome(verdigris, above(5.5), 1.95, 0)
}

func stupa(m *model) {
	m.openings(m.box(whitewash, above(0), 1, 5.5, 5.5), vermilion, arch, 9, 0.4, 0.15, 0.8)
	m.box(whitewash, above(1), 0.7, 4.4, 4.4)
	m.dome(gilt, above(1.7), 3.3, 0)
	m.box(gilt, above(4.8), 0.9, 0.8, 0.8)
	m.drum(gilt, above(5.7), 8, 4.2, 0.8, 0)
	for _, corner := range fourCorner {
		m.drum(gilt, corner.scaled(4.8).plus(above(1)), 6, 2.4, 0.7, 0)
	}
}
