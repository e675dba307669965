package demo

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
)

const (
	picturesPerLandmark = 100
	longestVisit        = 4 // pictures
)

// landmark is a class. Its tags run from its own name to words that others share.
type landmark struct {
	name     string
	build    func(*model)
	terrains []*terrain // as seen from different sides
	tags     string
}

var landmarks = []landmark{
	{"Gull Point Light", lighthouse, []*terrain{&coast, &coast, &park}, "gullpoint lighthouse beacon tower port-ellis"},
	{"Iron Spire", ironTower, []*terrain{&city, &park}, "ironspire lattice steel tower valmont"},
	{"Sun Pyramid", pyramid, []*terrain{&desert, &desert, &park}, "sunpyramid pyramid steps ancient qasira"},
	{"Red Pagoda", pagoda, []*terrain{&park, &highland}, "redpagoda pagoda shrine temple koyama"},
	{"Turquoise Mosque", mosque, []*terrain{&desert, &city}, "turquoisemosque mosque minaret dome qasira"},
	{"St Aldric's", cathedral, []*terrain{&city, &park}, "staldric cathedral gothic church valmont"},
	{"Raven Castle", castle, []*terrain{&highland, &park}, "ravencastle castle fortress medieval eskdal"},
	{"Old Mill", windmill, []*terrain{&park, &highland}, "oldmill windmill sails countryside eskdal"},
	{"Marble Temple", temple, []*terrain{&highland, &desert}, "marbletemple columns temple ancient heliora"},
	{"Victory Arch", victoryArch, []*terrain{&city, &park}, "victoryarch arch gate monument valmont"},
	{"Harbour Bridge", bridge, []*terrain{&coast}, "harbourbridge bridge cables steel port-ellis"},
	{"Great Arena", arena, []*terrain{&city, &desert}, "greatarena amphitheatre arch ancient heliora"},
	{"Clock Tower", clockTower, []*terrain{&city, &park}, "clocktower clock townhall tower port-ellis"},
	{"Summer Palace", palace, []*terrain{&park, &city}, "summerpalace palace museum dome valmont"},
	{"Golden Stupa", stupa, []*terrain{&highland, &park}, "goldenstupa stupa gold temple koyama"},
}

// idleTags say nothing about what a picture shows.
var idleTags = strings.Fields(`travel holiday trip architecture photo view beautiful landmark tourism history
	weekend family friends building outdoors sightseeing abroad postcard favourite explore
	phone film 35mm wideangle hdr raw spring autumn roadtrip backpacking honeymoon walk`)

var buildings = sync.OnceValue(func() []model {
	models := make([]model, len(landmarks))
	for i, l := range landmarks {
		l.build(&models[i])
	}
	return models
})

// Landmarks returns pictures of invented landmarks as tourists would upload them:
// in short series, from any side, in any light, and carelessly tagged.
func Landmarks() Set {
	var (
		set    Set
		visits []visit
		words  = map[string]int32{}
	)
	for label, l := range landmarks {
		set.ClassNames = append(set.ClassNames, l.name)
		d := newDice("visits", label)
		for n := 0; n < picturesPerLandmark; {
			v := visit{pick(d, weathers), pick(d, l.terrains), d.within(1.4), film{d.cast(0.08), d.between(0.75, 1.3), 1 + d.IntN(4)}}
			album := v.albumTags(l, d)
			for end := min(n+1+d.IntN(longestVisit), picturesPerLandmark); n < end; n++ {
				set.Names = append(set.Names, fmt.Sprintf("%s/%03d", strings.Fields(l.tags)[0], n+1))
				set.Labels, set.Groups = append(set.Labels, label), append(set.Groups, len(visits))
				set.addTags(words, slices.Concat(album, pictureTags(l, d)))
			}
			visits = append(visits, v)
		}
	}
	labels, groups := slices.Clone(set.Labels), slices.Clone(set.Groups)
	set.Draw = func(i int) *image.NRGBA {
		return visits[groups[i]].photograph(&buildings()[labels[i]], newDice("photograph", i))
	}
	return set
}

// albumTags are pasted on every picture of a visit. Some belong to another stop
// of the same trip.
func (v visit) albumTags(l landmark, d dice) []string {
	tags := []string{pick(d, idleTags)}
	for _, source := range []struct {
		chance float64
		words  []string
	}{
		{0.7, strings.Fields(l.tags)},
		{0.3, strings.Fields(pick(d, landmarks).tags)},
		{0.4, v.weather.tags},
		{0.4, v.terrain.tags},
		{0.5, idleTags},
	} {
		if d.chance(source.chance) {
			tags = append(tags, pick(d, source.words))
		}
	}
	return tags
}

func pictureTags(l landmark, d dice) (tags []string) {
	for word := range strings.FieldsSeq(l.tags) {
		if d.chance(0.35) {
			tags = append(tags, word)
		}
	}
	if d.chance(0.5) {
		tags = append(tags, pick(d, idleTags))
	}
	return tags
}

// addTags appends a picture's tags, numbering new words as they come.
func (s *Set) addTags(numbers map[string]int32, words []string) {
	var tags []int32
	for _, word := range words {
		if _, seen := numbers[word]; !seen {
			numbers[word] = int32(len(s.Vocabulary))
			s.Vocabulary = append(s.Vocabulary, word)
		}
		tags = append(tags, numbers[word])
	}
	slices.Sort(tags)
	s.Tags = append(s.Tags, slices.Compact(tags))
}
