package themes

import (
	"image/color"
	"math"
	"strings"
	"testing"
)

// WCAG 2 asks 4.5 for text, 7 for enhanced contrast, and 3 for graphics.
func TestEveryThemeIsLegible(t *testing.T) {
	if got := contrast(0x000000, 0xffffff); math.Abs(got-21) > 1e-9 {
		t.Fatalf("black on white has contrast %v, want 21", got)
	}
	for _, theme := range All() {
		least := 4.5
		if theme.Name == "high-contrast" {
			least = 7
		}
		for _, ink := range []Color{theme.Text, theme.Muted, theme.Accent, theme.Good, theme.Warning, theme.Bad} {
			for _, ground := range []Color{theme.Background, theme.Surface} {
				if got := contrast(ink, ground); got < least {
					t.Errorf("%s: %s on %s has contrast %.1f", theme.Name, ink.Hex(), ground.Hex(), got)
				}
			}
		}
		for _, ink := range theme.Series {
			if got := contrast(ink, theme.Background); got < 3 {
				t.Errorf("%s: series %s has contrast %.1f", theme.Name, ink.Hex(), got)
			}
		}
	}
}

func TestHeatGrowsLighterAndStaysLegible(t *testing.T) {
	for _, theme := range All() {
		last := -1.0
		for step := range 21 {
			ground := theme.HeatColor(float64(step) / 20)
			if luminance(ground) <= last || contrast(TextOn(ground), ground) < 4.5 {
				t.Errorf("%s: step %d is %s", theme.Name, step, ground.Hex())
			}
			last = luminance(ground)
		}
		if theme.HeatColor(math.NaN()) != theme.Heat[0] || theme.HeatColor(math.Inf(1)) != theme.HeatColor(1) {
			t.Errorf("%s: positions off the scale do not take its ends", theme.Name)
		}
	}
}

func TestColorIsAnImageColor(t *testing.T) {
	if got, want := color.NRGBAModel.Convert(Color(0x0a5cc2)), (color.NRGBA{0x0a, 0x5c, 0xc2, 0xff}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLookup(t *testing.T) {
	for _, name := range []string{"colour-blind", "ColorBlind", "color_blind"} {
		if theme, err := Lookup(name); err != nil || theme.Name != "colour-blind" {
			t.Errorf("Lookup(%q) = %q, %v", name, theme.Name, err)
		}
	}
	if _, err := Lookup("ligth"); err == nil || !strings.Contains(err.Error(), `"light"`) {
		t.Errorf("a slip gave %v", err)
	}
}
