package inspect

import (
	"context"
	"fmt"
	"slices"

	"ranklab/tui/internal/insight"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/bars"
)

// atomPage shows how much the gallery's codes use each atom, and the images at
// the two ends of one.
type atomPage struct {
	*subject
	atoms  []insight.Atom
	cursor int
	ends   lazy[atomOrder]
}

type atomOrder struct {
	atom int
	rows []int
}

func (p *atomPage) keys() keys.Table {
	return append(keys.Move(&p.cursor, len(p.atoms), 10, "atom", "the next most used atom"), p.zooming()...)
}

func (p *atomPage) view(s *look.Styles, width, height int) (look.Block, string) {
	codes, atom := p.GalleryEncoding.Vectors, p.atoms[p.cursor]
	p.ends.ask(p.subject, atom.Number, func(context.Context) (atomOrder, error) {
		return atomOrder{atom.Number, insight.ByAtom(codes, atom.Number)}, nil
	})
	if !p.ends.ready {
		return p.ends.waiting(s, width, height)
	}
	shares := make([]float64, len(p.atoms))
	for i, a := range p.atoms {
		shares[i] = a.Share
	}
	fine := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	block := slices.Concat(
		look.Block{s.Strong(fmt.Sprintf("%d of %s carry half of the codes' energy, and %d carry 90%%.",
			insight.Carrying(p.atoms, 0.5), look.Count(len(p.atoms), "atom"), insight.Carrying(p.atoms, 0.9)))},
		bars.Chart{Values: shares, Label: fine, Cursor: p.cursor}.View(s, width, height/4),
		look.Block{s.Text(fmt.Sprintf("Atom %d has %s. The images that use it most, either way:", atom.Number+1, fine(atom.Share)))})
	height = max(height-len(block), 0)
	order, wanted := p.ends.value, max(p.zoomed(width, height)*2/3, 2)
	count := min(p.room(0, wanted, width, height)&^1, len(order.rows))
	var tiles []tile
	for _, i := range slices.Concat(order.rows[:count/2], order.rows[len(order.rows)-count/2:]) {
		value, tone := codes.At(i, order.atom), look.Accent
		if value < 0 {
			tone = look.Muted
		}
		tiles = append(tiles, tile{row: p.Gallery[i], tone: tone, heading: fmt.Sprintf("%+.2f", value)})
	}
	return append(block, p.show(s, nil, tiles, wanted, width, height)...), s.Text(fmt.Sprintf("%d/%d, most used first", p.cursor+1, len(p.atoms)))
}
