package cues

import (
	"math"
	"slices"
	"testing"

	"ranklab/data/internal/describe/raster"
)

var usual = raster.Size{H: 128, W: 48}

func TestAPlainPictureFillsTheBinsOfItsColour(t *testing.T) {
	e, err := New(usual)
	if err != nil || e.Len() != 31*5*(2*512+2*48+162+8) {
		t.Fatalf("%d values, and the error %v", e.Len(), err)
	}
	out := make([]float32, e.Len())
	e.Extract(slices.Repeat([]uint8{255, 0, 0, 255}, usual.Area()), out)
	// Red has HSV (0, 1, 1) and Lab (53.2, 80.1, 67.2), which are levels (8, 13, 12).
	for kind, want := range [kinds][]int{jointHSV: {8*7 + 64*7}, separateHSV: {0, 31, 47}, jointLab: {4 + 8*6 + 64*6},
		separateLab: {8, 29, 44}, patterns: {0, 81}, orientation: {4}} {
		const inner = 7 // a window that does not touch the border
		var got []int
		for bin, value := range out[e.starts[kind]+inner*bins[kind]:][:bins[kind]] {
			if value > 0 {
				got = append(got, bin)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("kind %d fills the bins %v, not %v", kind, got, want)
		}
	}
	if got := float64(out[8*7+64*7]); math.Abs(got-1/math.Sqrt(155)) > 1e-6 {
		t.Errorf("a block of 155 equal values has %g", got)
	}
}

func TestOrientationFollowsTheGradient(t *testing.T) {
	for want, slope := range map[uint16][2]int32{1: {1, -2}, 3: {3, -1}, 5: {2, 1}, 7: {0, 1}} {
		grey, codes := make([]int32, 9), make([]uint16, 9)
		for i := range grey {
			grey[i] = slope[0]*int32(i%3) + slope[1]*int32(i/3)
		}
		if orientations(grey, raster.Size{H: 3, W: 3}, codes); codes[4] != want {
			t.Errorf("the gradient %v is in bin %d, not %d", slope, codes[4], want)
		}
	}
}

func TestStripesTakeThePublishedRows(t *testing.T) {
	e, _ := New(usual)
	all := e.Regions()
	for i, want := range [][2]int{{0, 30}, {0, 8}, {8, 16}, {16, 24}, {22, 30}} {
		columns := all[5+i].Parts[0][0] // joint HSV, in the second cue
		if got := [2]int{columns.From / (5 * 512), columns.To/(5*512) - 1}; got != want || len(all) != 20 {
			t.Errorf("region %d of %d has the rows %v", i, len(all), got)
		}
	}
}
