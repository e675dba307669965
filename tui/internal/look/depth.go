package look

import "ranklab/themes"

// nearest256 returns the closest of xterm's colour cube and greys. lipgloss's own
// choice turns the themes' tinted greys to navy and teal.
func nearest256(c themes.Color) int {
	r, g, b := c.RGB()
	channels := []int{int(r), int(g), int(b)}
	grey := min(max((channels[0]+channels[1]+channels[2])/3-3, 0)/10, 23)
	cube, cubeError, greyError := 0, 0, 0
	for _, value := range channels {
		step, level := 0, 0 // the cube's levels are 0, 95, 135, 175, 215 and 255
		if value >= 48 {
			step = max((value-35)/40, 1)
			level = 55 + 40*step
		}
		cube, cubeError = 6*cube+step, cubeError+(value-level)*(value-level)
		greyError += (value - 8 - 10*grey) * (value - 8 - 10*grey)
	}
	if greyError < 2*cubeError { // a wrong tint shows more than a lost one
		return 232 + grey
	}
	return 16 + cube
}

// nearest16 returns the basic colour of the same hue, or the grey of about the
// same lightness. Terminals differ too much in these for distances to mean anything.
func nearest16(c themes.Color) int {
	r, g, b := c.RGB()
	low, high := int(min(r, g, b)), int(max(r, g, b))
	middle := (low + high) / 2
	if high-low < 48 {
		return []int{0, 8, 7, 15}[min(middle/64, 3)]
	}
	index := 0
	for bit, value := range []uint8{r, g, b} {
		if int(value) > (low+2*high)/3 {
			index |= 1 << bit
		}
	}
	if middle > 128 {
		index += 8
	}
	return index
}
