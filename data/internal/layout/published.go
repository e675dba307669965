package layout

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/naming"
)

// The published sets, by the names that Dataset.Layout gives them.
const (
	VIPeR    = "viper"
	ThreeDPS = "3dpes"
	CUHK01   = "cuhk01"
	CUHK03   = "cuhk03"
	Market   = "market1501"
)

// CUHK03Test is how many people the classic splits of CUHK03 test on.
const CUHK03Test = 100

var (
	viperName  = regexp.MustCompile(`^(\d+)[_.]`)
	pesName    = regexp.MustCompile(`(?i)^(\d+)_(?:[a-z]_)?\d+_FRAME_\d+_RGB\.\w+$`)
	cuhk01Name = regexp.MustCompile(`^(\d{4})00([1-4])\.\w+$`)
	cuhk03Name = regexp.MustCompile(`^([1-5]_\d{3})_([12])_\d\d\.\w+$`)
	marketName = regexp.MustCompile(`^(-1|\d+)_c(\d+)(s\d)?[_.]`)
)

// arrangement is a published set's way of naming its pictures.
type arrangement struct {
	layout string
	name   *regexp.Regexp
	// folders must all be there, side by side. Without any, the pictures share one
	// folder of any name.
	folders []string
	// picture reads the name's groups; folder is an index into folders.
	picture   func(groups []string, folder int) Picture
	finish    func(set *Set)
	usualTest int
}

var published = []arrangement{
	{layout: Market, name: marketName, folders: []string{"bounding_box_train", "query", "bounding_box_test"}, finish: tellMarketsKin,
		picture: func(g []string, folder int) Picture {
			return Picture{Class: plain(g[1]), Camera: plain(g[2]), Part: []naming.Part{naming.Train, naming.Query, naming.Gallery}[folder]}
		}},
	{layout: VIPeR, usualTest: 316, name: viperName, folders: []string{"cam_a", "cam_b"},
		picture: func(g []string, folder int) Picture {
			return Picture{Class: plain(g[1]), Camera: []string{"cam_a", "cam_b"}[folder]}
		}},
	{layout: ThreeDPS, usualTest: 92, name: pesName, finish: dropSingles,
		picture: func(g []string, _ int) Picture { return Picture{Class: plain(g[1])} }},
	{layout: CUHK01, usualTest: 486, name: cuhk01Name,
		picture: func(g []string, _ int) Picture {
			return Picture{Class: plain(g[1]), Camera: []string{"A", "B"}[(g[2][0]-'1')/2]}
		}},
	{layout: CUHK03, usualTest: CUHK03Test, name: cuhk03Name,
		picture: func(g []string, _ int) Picture { return Picture{Class: g[1], Camera: g[2]} }},
}

// plain drops a number's leading zeros.
func plain(number string) string {
	if n, err := strconv.Atoi(number); err == nil {
		return strconv.Itoa(n)
	}
	return number
}

// match returns a set without pictures if the tree is not arranged in this way.
func (a arrangement) match(paths []string, within string) (Set, error) {
	var roots []string
	byFolder := make([][]Picture, max(1, len(a.folders)))
	for _, p := range paths {
		dir, name := path.Split(p)
		folder := strings.ToLower(path.Base(path.Join(within, dir)))
		at := 0
		if a.folders != nil {
			at = slices.Index(a.folders, folder)
			dir, _ = path.Split(strings.TrimSuffix(dir, "/"))
		}
		if at < 0 || a.layout == ThreeDPS && folder == "mask" {
			continue
		}
		if groups := a.name.FindStringSubmatch(name); groups != nil {
			picture := a.picture(groups, at)
			picture.Path = p
			byFolder[at], roots = append(byFolder[at], picture), append(roots, dir)
		}
	}
	set := Set{Layout: a.layout, UsualTest: a.usualTest, Pictures: slices.Concat(byFolder...)}
	slices.Sort(roots)
	roots = slices.Compact(roots)
	switch {
	case slices.ContainsFunc(byFolder, func(pictures []Picture) bool { return pictures == nil }):
		return Set{}, nil
	case a.folders == nil && (len(roots) > 1 || 3*len(set.Pictures) < len(paths)):
		return Set{}, nil // folders of classes may hold such names by chance
	case len(roots) > 1:
		return Set{}, fmt.Errorf("it holds more than one set, in %q and %q: open one of those", "./"+roots[0], "./"+roots[1])
	}
	set.Root = roots[0]
	if others := len(paths) - len(set.Pictures); others > 0 {
		set.Notes = append(set.Notes, fmt.Sprint("pictures skipped because they are not part of the set's layout: ", others))
	}
	if a.finish != nil {
		a.finish(&set)
	}
	return set, nil
}

// tellMarketsKin withholds Market-1501's name from the sets that borrow its
// folders, whose file names have no sequence number.
func tellMarketsKin(set *Set) {
	if marketName.FindStringSubmatch(path.Base(set.Pictures[0].Path))[3] == "" {
		set.Layout = ""
	}
}

func dropSingles(set *Set) {
	sizes := map[string]int{}
	for _, p := range set.Pictures {
		sizes[p.Class]++
	}
	before := len(set.Pictures)
	set.Pictures = slices.DeleteFunc(set.Pictures, func(p Picture) bool { return sizes[p.Class] == 1 })
	if dropped := before - len(set.Pictures); dropped > 0 {
		set.Notes = append(set.Notes, fmt.Sprint("people left out because they have only one picture: ", dropped))
	}
}
