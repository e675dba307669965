// Package demo draws the built-in data sets. Everything follows from a seed, and
// each picture has a random stream of its own, so any one can be drawn alone.
package demo

import (
	"image"
	"math/rand/v2"

	"ranklab/internal/seeded"
)

const (
	// Seed decides both sets.
	Seed = 1
	// Revision is raised whenever a picture, label or tag changes.
	Revision = 2
)

// Set is a generated data set. The optional slices are nil where they do not apply.
type Set struct {
	Names       []string
	Labels      []int
	ClassNames  []string
	Cameras     []int
	CameraNames []string
	Groups      []int
	Vocabulary  []string
	Tags        [][]int32 // per picture, ascending
	// Draw makes picture i. It is safe for concurrent use.
	Draw func(i int) *image.NRGBA
}

// dice is a random stream.
type dice struct{ *rand.Rand }

func newDice(purpose string, i int) dice { return dice{seeded.Rand(Seed, i, purpose)} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) within(reach float64) float64      { return d.between(-reach, reach) }
func (d dice) chance(p float64) bool             { return d.Float64() < p }

// vary shifts a colour's brightness by up to the given share, and each channel by
// a third of that.
func (d dice) vary(c colour, share float64) colour {
	return c.times(d.cast(share / 3)).scaled(1 + d.within(share))
}

// cast returns a gain near 1 for each channel.
func (d dice) cast(reach float64) colour {
	return colour{1 + d.within(reach), 1 + d.within(reach), 1 + d.within(reach)}
}

func pick[T any](d dice, choices []T) T { return choices[d.IntN(len(choices))] }
