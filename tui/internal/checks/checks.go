// Package checks shows what the audit found in a set, for the Data and Import screens.
package checks

import (
	"fmt"
	"strings"

	"ranklab/data"
	"ranklab/tui/internal/look"
)

// Counts lists a set's sizes.
func Counts(s *look.Styles, d *data.Dataset, r data.Report, width int) look.Block {
	some := func(n int) string {
		if n == 0 {
			return ""
		}
		return look.Thousands(n)
	}
	classes := fmt.Sprintf("%s, of %s each", look.Thousands(r.Classes), look.Thousands(r.Median))
	if r.Smallest != r.Largest {
		classes = fmt.Sprintf("%s, of %s to %s (median %s)", look.Thousands(r.Classes), look.Thousands(r.Smallest), look.Thousands(r.Largest), look.Thousands(r.Median))
	}
	images := look.Thousands(r.Images)
	if d.Pictures == nil {
		images += ", without pictures"
	}
	// The user's own names, as far as the line has room, show that the right thing was read.
	named := func(count string, names []string) string {
		if count == "" || len(names) == 0 {
			return count
		}
		text := count + ": " + strings.Join(names[:min(len(names), width/2)], ", ")
		return look.Clip(s.Text(text), max(width-len("own splits  "), look.Width(count)+1))
	}
	queries := ""
	if g := d.GroundTruth; g != nil {
		if queries = look.Thousands(len(g.Queries)) + ", by a " + d.Protocol + " ground truth"; g.Distractors != nil {
			queries += "; " + look.Count(len(g.Distractors), "distractor")
		}
	}
	return s.Facts([][2]string{
		{"images", images}, {"queries", queries}, {"classes", named(classes, d.ClassNames)}, {"features", some(r.Features)},
		{"cameras", named(some(r.Cameras), d.CameraNames)}, {"tags", named(some(r.Tags), d.Vocabulary)},
		{"groups", some(r.Groups)}, {"own splits", some(r.Splits)}, {"known as", d.Layout},
	}, width)
}

// Findings lists what may spoil a score, and what was decided while reading.
func Findings(s *look.Styles, d *data.Dataset, r data.Report, width int) look.Block {
	var lines look.Block
	if r.Sound() {
		lines = s.Bullet(look.Good, "✓", "The checks found nothing wrong.", width)
	}
	for _, finding := range r.Findings {
		tone, mark := look.Muted, "·"
		if finding.Fatal {
			tone, mark = look.Bad, "✗"
		} else if finding.Spoils {
			tone, mark = look.Warning, "!"
		}
		lines = append(lines, s.Bullet(tone, mark, finding.Text, width)...)
	}
	for _, note := range d.Notes {
		lines = append(lines, s.Bullet(look.Muted, "·", note, width)...)
	}
	return lines
}
