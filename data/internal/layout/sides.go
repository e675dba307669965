package layout

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/naming"
)

var sideNames = [...]string{naming.Whole: "", naming.Train: "train", naming.Test: "test", naming.Query: "query", naming.Gallery: "gallery", naming.Validation: "validation"}

func isForTraining(part naming.Part) bool { return part == naming.Train || part == naming.Validation }

var (
	sideWord = regexp.MustCompile(`(?:^|[^a-z])(?:image|img)?s?(train|training|test|testing|query|queries|probe|gallery|database|retrieval|val|valid|validation)(val)?(?:set|data|list|images)?(?:$|[^a-z])`)
	// idleWords are those beside a side's in the names of folders, as in bounding_box_train.
	idleWords = regexp.MustCompile(`bounding|bbox|box|images?|imgs?|set|data|all|list|mask|v\d|[^a-z]`)
)

// sideOf returns the side that a name mentions, or Whole. It is sure if the name says
// no more than that, unlike train_station.
func sideOf(name string) (part naming.Part, sure bool) {
	if part, ok := naming.ParsePart(name); ok {
		return part, true
	}
	part, rest := cutSide(name)
	return part, part != naming.Whole && idleWords.ReplaceAllString(rest, "") == ""
}

// cutSide returns the side that a name mentions, and the name without that word.
func cutSide(name string) (part naming.Part, rest string) {
	name = strings.ToLower(name)
	at := sideWord.FindStringSubmatchIndex(name)
	if at == nil {
		part, _ = naming.ParsePart(name)
		return part, ""
	}
	part, _ = naming.ParsePart(name[at[2]:at[3]])
	return part, name[:at[2]] + name[max(at[3], at[5]):]
}

// sidesAmong returns the side of each folder that is one, or nil unless there are two
// different sides. Names that are not sure must differ in the side alone, as cars_train
// and cars_test do.
func sidesAmong(folders []string) map[string]naming.Part {
	groups := map[string]map[string]naming.Part{}
	for _, folder := range folders {
		part, sure := sideOf(folder)
		_, rest := cutSide(folder)
		if sure {
			rest = ""
		}
		if groups[rest] == nil {
			groups[rest] = map[string]naming.Part{}
		}
		if part != naming.Whole {
			groups[rest][folder] = part
		}
	}
	for _, rest := range sortedKeys(groups) {
		if parts := slices.Compact(slices.Sorted(maps.Values(groups[rest]))); len(parts) > 1 {
			return groups[rest]
		}
	}
	return nil
}

// dropCopies settles sides that have several folders. One such as train_all or trainval
// holds the pictures of train and val again, and bounding_box_train is the original of any other.
func dropCopies(sides map[string]naming.Part) {
	for _, mark := range []string{"bounding_box", "all", "val"} {
		for chosen, part := range sides {
			if !strings.Contains(strings.ToLower(chosen), mark) || part != naming.Train && mark != "bounding_box" {
				continue
			}
			maps.DeleteFunc(sides, func(other string, its naming.Part) bool {
				return !strings.Contains(strings.ToLower(other), mark) && its == part || its == naming.Validation && part == naming.Train
			})
		}
	}
}

// lacksGallery refuses queries that could be searched only among other people.
func (s *Set) lacksGallery() error {
	sides := relate(s.Pictures, func(p Picture) (string, string) { return p.Class, p.Side() })
	if !s.Has(naming.Query) || s.Has(naming.Gallery) || sides.several() > 0 {
		return nil
	}
	return errors.New("it has queries and no gallery, and their people are not among the training pictures: add the folder, called gallery or bounding_box_test")
}

// takeSides finds the topmost folders that are sides of a split, and keeps only the
// pictures in those. It sets the Root in any case.
func (s *Set) takeSides() error {
	inside := relation{}
	for _, p := range s.Pictures {
		for above, name := range foldersOf(p.folder) {
			inside.add(above, name)
		}
	}
	var sides map[string]naming.Part
	for _, above := range slices.SortedStableFunc(slices.Values(sortedKeys(inside)), func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }) {
		switch found := sidesAmong(sortedKeys(inside[above])); {
		case found != nil && sides == nil:
			s.Root, sides = above, found
		case found != nil && strings.Count(above, "/") == strings.Count(s.Root, "/"):
			return unclear(s.Pictures[0].Path, "it holds more than one set, in %q and %q: open one of those", "./"+s.Root, "./"+above)
		}
	}
	if sides == nil {
		for s.Root = s.Pictures[0].folder; slices.ContainsFunc(s.Pictures, func(p Picture) bool { return !strings.HasPrefix(p.folder, s.Root) }); {
			s.Root, _ = path.Split(strings.TrimSuffix(s.Root, "/"))
		}
		return nil
	}
	dropCopies(sides)
	has := func(part naming.Part) bool { return slices.Contains(slices.Collect(maps.Values(sides)), part) }
	testIsGallery, tested := has(naming.Query) && !has(naming.Gallery), has(naming.Test) || has(naming.Query)
	s.change(func(p *Picture) {
		rest, under := strings.CutPrefix(p.folder, s.Root)
		if name, _, _ := strings.Cut(rest, "/"); under {
			p.Part = sides[name]
		}
		if p.Part == naming.Test && testIsGallery {
			p.Part = naming.Gallery
		}
	})
	s.Pictures = slices.DeleteFunc(s.Pictures, func(p Picture) bool { return p.Part == naming.Whole || p.Part == naming.Validation && tested })
	s.sortBySide()
	if s.Has(naming.Test) && !s.Has(naming.Query) && !s.Has(naming.Gallery) {
		s.Note("there is no query folder, so the protocol picks its queries among the test pictures")
	}
	return nil
}
