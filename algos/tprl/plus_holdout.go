package tprl

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

const (
	usualDimensions = 256
	fewestHeldOut   = 10 // identities; fewer would choose by noise
	// evidence is by how many standard errors a value must rank the held-out identities
	// better, to displace the usual one. A small set so keeps the defaults.
	evidence = 1.5
)

// options returns the values that a parameter may take: the one given, or if it is auto
// those listed, the usual one first.
func (t plus) options(name string, listed ...float64) []float64 {
	if t.params.IsAuto(name) {
		return listed
	}
	return []float64{t.params.Float(name)}
}

// candidates holds the options for each weight.
type candidates struct{ ridges, sharings, dimensions, commonness, mixes []float64 }

// choose settles what is left to the method, one weight after another.
func (t plus) choose(ctx context.Context) (choices, error) {
	o := candidates{ridges: t.options("ridge", 0.05, 0.5, 5), sharings: t.options("sharing", 1),
		dimensions: t.options("dimensions", usualDimensions, 96, 32),
		commonness: t.options("commonness", 0.4, 0.15, 0), mixes: t.options("mix", 0.3, 0.15, 0, 0.6)}
	switch cameras := t.anchors.Shape().Cameras; {
	case cameras == 2:
		o.sharings = t.options("sharing", 0.6, 1)
	case cameras > 2:
		o.sharings = t.options("sharing", 1, 0.8)
	}
	c := choices{o.ridges[0], o.sharings[0], o.dimensions[0], o.commonness[0], o.mixes[0], slices.Repeat([]float64{1}, 1+t.cues[len(t.cues)-1].Descriptor)}
	var err error
	if trial := t.newTrial(); trial.held != nil {
		err = trial.improve(ctx, &c, o)
	}
	t.params.Resolve("ridge", c.ridge, t.observer)
	t.params.Resolve("sharing", c.sharing, t.observer)
	t.params.Resolve("dimensions", c.dimensions, t.observer)
	t.params.Resolve("commonness", c.commonness, t.observer)
	t.params.Resolve("mix", c.mix, t.observer)
	return c, err
}

// trial is the anchors cut in two by identity. It trains on one part and ranks the other.
type trial struct {
	plus
	kept, held       []int
	keptSet, heldSet algos.Training // without features
}

func (t plus) newTrial() trial {
	kept, held := holdOut(t.anchors, t.params.Float("holdout"))
	return trial{t, kept, held, whoIs(t.anchors, kept), whoIs(t.anchors, held)}
}

// holdOut parts the rows by identity. It holds none out if too few identities have a pair.
func holdOut(set algos.Training, share float64) (kept, held []int) {
	people := pairs.Groups(set.Labels)
	set.Rand("held-out identities").Shuffle(len(people), func(a, b int) { people[a], people[b] = people[b], people[a] })
	paired := slices.DeleteFunc(slices.Clone(people), func(rows []int) bool { return len(rows) < 2 })
	wanted := int(share * float64(len(paired)))
	if wanted < fewestHeldOut {
		return nil, nil
	}
	for _, rows := range people {
		if len(rows) < 2 || wanted == 0 {
			kept = append(kept, rows...)
		} else {
			held, wanted = append(held, rows...), wanted-1
		}
	}
	return kept, held
}

// sides holds the codes of both parts of a trial.
type sides struct{ kept, held codes }

// leading returns the codes that whitening gives when asked for so few directions.
func (s sides) leading(directions int) sides {
	cut := func(all codes) (out codes) {
		for l, block := range all {
			out = append(out, linalg.Columns(block, 0, min(directions, block.Cols)))
			linalg.NormalizeRows(out[l])
		}
		return out
	}
	return sides{cut(s.kept), cut(s.held)}
}

// embed returns the null-space codes for each ridge, and then the dictionaries' rows.
func (t trial) embed(ctx context.Context, sharing, dimensions float64, ridges ...float64) ([]sides, error) {
	return algos.SharedStage(ctx, t.set.Rows, "held-out blocks", t.key(sharing, dimensions, ridges, t.params["holdout"]), func() ([]sides, error) {
		all, v, anchors := make([]sides, len(ridges)+1), newViews(t.keptSet.Cameras, sharing), linalg.Counting(0, len(t.kept))
		err := eachBlock(ctx, t.cues, t.amongAnchors, func(l int, distances algos.Matrix) error {
			t.observer.Progress("held-out identities", l, countBlocks(t.cues))
			toKept := linalg.Transpose(linalg.Gather(distances, t.kept))
			among := linalg.Gather(toKept, t.kept)
			k, projections, err := t.fitBlock(among, t.keptSet, anchors, v, int(dimensions), ridges...)
			if err != nil {
				return err
			}
			kept, held := k.values(among, v, t.keptSet.Cameras), k.values(linalg.Gather(toKept, t.held), v, t.heldSet.Cameras)
			for i, p := range projections {
				all[i] = sides{append(all[i].kept, p.apply(kept, v, t.keptSet.Cameras)), append(all[i].held, p.apply(held, v, t.heldSet.Cameras))}
			}
			return nil
		})
		return all, err
	})
}

func (t trial) improve(ctx context.Context, c *choices, o candidates) error {
	byRidge, err := t.embed(ctx, c.sharing, c.dimensions, o.ridges...)
	if err != nil {
		return err
	}
	score := func(c choices, null sides) []float64 { return t.score(t.joiner(c, null.kept).among(null.held, nil)) }
	best := clearlyBest(len(o.ridges), func(i int) []float64 { return score(*c, byRidge[i]) })
	c.ridge = o.ridges[best]
	bySharing := [][]sides{{byRidge[best], byRidge[len(o.ridges)]}}
	for _, sharing := range o.sharings[1:] {
		other, err := t.embed(ctx, sharing, c.dimensions, c.ridge)
		if bySharing = append(bySharing, other); err != nil {
			return err
		}
	}
	best = clearlyBest(len(o.sharings), func(i int) []float64 { return score(*c, bySharing[i][0]) })
	c.sharing = o.sharings[best]
	null, x := bySharing[best][0], bySharing[best][1]

	settle := func(weight *float64, values []float64, score func() []float64) {
		*weight = values[clearlyBest(len(values), func(i int) []float64 { *weight = values[i]; return score() })]
	}
	settle(&c.dimensions, o.dimensions, func() []float64 { return score(*c, null.leading(int(c.dimensions))) })
	null = null.leading(int(c.dimensions))
	for d := 0; d < len(c.descriptors) && len(c.descriptors) > 1; d++ {
		settle(&c.descriptors[d], []float64{1, 0.4, 0.1, 2.5}, func() []float64 { return score(*c, null) })
	}
	settle(&c.commonness, o.commonness, func() []float64 { return score(*c, null) })
	if len(o.mixes) == 1 {
		return ctx.Err()
	}
	d, _, err := t.learn(ctx, t.joiner(*c, null.kept), null.kept, x.kept, t.keptSet, algos.Discard)
	if err != nil {
		return err
	}
	held := d.code(x.held)
	settle(&c.mix, o.mixes, func() []float64 { d.joiner.Mix = c.mix; return t.score(d.joiner.among(null.held, held)) })
	return ctx.Err()
}

func (t trial) score(distances algos.Matrix) []float64 {
	return reciprocalRanks(distances, t.peopleOf(t.heldSet), t.heldSet.Cameras)
}

// clearlyBest returns which of n options has the highest mean score, among the first and
// those that beat it by enough standard errors of the paired differences.
func clearlyBest(n int, score func(option int) []float64) (best int) {
	if n == 1 {
		return 0
	}
	usual, most := score(0), 0.0
	for option := 1; option < n; option++ {
		var sum, squares float64
		for i, value := range score(option) {
			sum, squares = sum+value-usual[i], squares+(value-usual[i])*(value-usual[i])
		}
		count := float64(len(usual))
		if sum > most && sum > evidence*math.Sqrt(max(0, squares-sum*sum/count)*count/(count-1)) {
			best, most = option, sum
		}
	}
	return best
}

// reciprocalRanks gives each identity the mean, over its pairs, of 1/(the match's rank
// among the first row's impostors). Pairs within a camera count only if it has no others.
func reciprocalRanks(distances algos.Matrix, p people, cameras []int) (scores []float64) {
	for _, mates := range pairs.Groups(p.labels) {
		across := cameras != nil && slices.ContainsFunc(mates, func(j int) bool { return cameras[j] != cameras[mates[0]] })
		sum, count := 0.0, 0
		for _, i := range mates {
			for _, j := range mates {
				if j == i || across && cameras[j] == cameras[i] {
					continue
				}
				rank, row := 1, distances.Row(i)
				for k, distance := range row {
					if distance <= row[j] && p.apart(i, k) {
						rank++
					}
				}
				sum, count = sum+1/float64(rank), count+1
			}
		}
		scores = append(scores, sum/float64(count))
	}
	return scores
}
