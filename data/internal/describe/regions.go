package describe

import (
	"strings"

	"ranklab/internal/regions"
)

// Regions returns the stripes of the descriptor that a block of features is named
// after, with columns counted from the block's first. Its settings are taken from
// the features spec or, as a feature file has none, to be the usual ones. It
// returns nothing unless they give that width.
func Regions(block string, width int, features string) []regions.Region {
	name, _, _ := strings.Cut(block, " ") // a repeated descriptor has a number
	if declared, known := kinds[name]; !known || declared.takesPath {
		return nil
	}
	terms, _ := parseFeatures(features) // none if there is no spec
	for _, t := range append(terms, term{name: name}) {
		if t.plainName() != name {
			continue
		}
		if desc, err := kinds[name].resolve(t); err == nil && desc.regions != nil && desc.width == width {
			return desc.regions
		}
	}
	return nil
}
