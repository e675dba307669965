package themes

// viridis samples the scale of Smith and van der Walt, whose lightness rises
// evenly, so that it also reads in grey and to colour-blind eyes.
func viridis() []Color {
	return []Color{0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xfde725}
}

// Dark is the screens' default.
func Dark() Theme {
	return Theme{
		Name:       "dark",
		Background: 0x14171f, Surface: 0x252b3a, Border: 0x4d566e,
		Text: 0xdde2ee, Muted: 0x939db5, Accent: 0x6cb6ff,
		Good: 0x74d99f, Warning: 0xf0c062, Bad: 0xff8585,
		Series: []Color{0x6cb6ff, 0xffab66, 0x74d99f, 0xd7a1ff, 0xff8fab, 0x5fd7d7, 0xe3d56e, 0xaab4cc},
		Heat:   viridis(),
	}
}

// Light has a white ground, which also suits figures for print.
func Light() Theme {
	return Theme{
		Name:       "light",
		Background: 0xffffff, Surface: 0xe9edf4, Border: 0xaab2c2,
		Text: 0x1c2230, Muted: 0x586178, Accent: 0x0a5cc2,
		Good: 0x126e38, Warning: 0x8a5500, Bad: 0xbb1f2e,
		Series: []Color{0x0a5cc2, 0xc85200, 0x178045, 0x8040c0, 0xc42a70, 0x00808a, 0x857000, 0x586178},
		Heat:   viridis(),
	}
}

// HighContrast suits projectors and low vision.
func HighContrast() Theme {
	return Theme{
		Name:       "high-contrast",
		Background: 0x000000, Surface: 0x262626, Border: 0xbcbcbc,
		Text: 0xffffff, Muted: 0xd0d0d0, Accent: 0xffff00,
		Good: 0x00ff87, Warning: 0xffaf00, Bad: 0xff9e9e,
		Series: []Color{0xffff00, 0x00ffff, 0xff87ff, 0x00ff87, 0xffaf00, 0xffffff, 0x87afff, 0xff9e9e},
		Heat:   []Color{0x000000, 0x0000d7, 0x00afff, 0xffffff},
	}
}

// ColorBlind draws on the palette of Okabe and Ito, and never sets red against
// green.
func ColorBlind() Theme {
	return Theme{
		Name:       "colour-blind",
		Background: 0x121212, Surface: 0x282828, Border: 0x5f5f5f,
		Text: 0xe8e8e8, Muted: 0xa3a3a3, Accent: 0x56b4e9,
		Good: 0x56b4e9, Warning: 0xf0e442, Bad: 0xe69f00,
		Series: []Color{0x56b4e9, 0xe69f00, 0x009e73, 0xf0e442, 0xcc79a7, 0xd55e00, 0x0072b2, 0xe8e8e8},
		Heat:   []Color{0x00224e, 0x434e6c, 0x7d7c78, 0xbcae6c, 0xfee838},
	}
}
