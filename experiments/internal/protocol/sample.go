package protocol

import (
	"slices"

	"ranklab/algos"
)

// TrainSize is the option that trains on a sample. Every protocol has it.
var TrainSize = algos.Param{Name: "train_size", Type: algos.Int, Min: 2, Max: 1e8, Log: true, Default: "all", Added: true,
	Help: "Train on a seeded sample of this many training rows. The queries and the gallery stay as they are."}

// sampled cuts a split's training rows down to TrainSize. They are in random order,
// so the first ones are a sample, and a smaller sample is part of every larger one.
func (p Protocol) sampled(s Split) Split {
	size := p.Options.Int(TrainSize.Name)
	if size == 0 || size >= len(s.Train) {
		return s
	}
	if p.samplesIdentities {
		// Rows drawn one by one would leave most people without a second image.
		chosen := slices.Concat(byClass(p.Data, s.Train)...)[:size]
		slices.Sort(chosen)
		s.Train = filter(s.Train, func(row int) bool {
			_, found := slices.BinarySearch(chosen, row)
			return found
		})
	}
	s.Train = s.Train[:size:size]
	return s
}
