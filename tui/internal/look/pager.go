package look

// Pager shows as much of a long text as fits. The zero value is ready to use.
type Pager struct {
	// Top is the first line shown, Height how many are, and Hidden how many are not.
	Top, Height, Hidden int
}

// Overflows reports whether the last text was longer than its frame.
func (p *Pager) Overflows() bool { return p.Hidden > 0 }

// Turn goes so many pages on, or back.
func (p *Pager) Turn(pages int) { p.Top = max(min(p.Top+pages*max(p.Height-1, 1), p.Hidden), 0) }

// Panel draws a part of the text in a frame of exactly that size.
func (p *Pager) Panel(s *Styles, panel Panel, text Block, width, height int) Block {
	p.Height = max(height-2, 0)
	p.Hidden = max(len(text)-p.Height, 0)
	p.Top = min(p.Top, p.Hidden)
	panel.Foot = s.Position(p.Top, p.Height, len(text))
	return s.Panel(panel, text[p.Top:], width, height)
}
