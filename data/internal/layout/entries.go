package layout

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/naming"
)

// The published sets, by the names that Dataset.Layout gives them.
const (
	VIPeR    = "viper"
	ThreeDPS = "3dpes"
	CUHK01   = "cuhk01"
	CUHK03   = "cuhk03"
	Market   = "market1501"
	MARS     = "mars"
	MSMT17   = "msmt17"
	PRID     = "prid"
	VeRi     = "veri"
)

// CUHK03Test is how many people the classic splits of CUHK03 test on.
const CUHK03Test = 100

// cameraFolder is a name such as cam1, cam_a or Camera 03.
const cameraFolder = `(?i:cam(?:era)?(?:[ _-]?\d+|[ _-][a-z]))|[cC]am(?:era)?[A-Z]`

var (
	marketForm = form(`(?i)(?:(?:p|pid|id|person)[_-]?)?(?P<label>-1|\d+)[_-]c(?:am(?:era)?)?[_-]?(?P<camera>\d+)(?:s\d+)?[_.-].*`)
	cuhk03Form = form(`(?P<label>[1-5]_\d{3})_(?P<camera>[12])_\d\d\.\w+`)

	marketName = regexp.MustCompile(`^(-1|\d+)_c\d+s\d[_.]`)
	veriName   = regexp.MustCompile(`^\d+_c\d{3}_\d{8}_\d+\.`)
)

// entries lists the layouts, the most particular first.
var entries = []entry{
	{title: "Market-1501, DukeMTMC-reID, VeRi", example: "0001_c2s1_000151_01.jpg", inOwnFolders: true, form: marketForm, finish: tellMarketsKin,
		remark: "Also `0001_c002_…` and `id1_cam2_…`. Person `-1` is junk, and Market's `0000` holds strangers."},
	{title: "MARS", example: "0001/0001C2T0001F001.jpg", layout: MARS, inOwnFolders: true, finish: tellJunk,
		form:   form(`(?P<label>00-1|\d+)C(?P<camera>\d+)T\d+F\d+\.\w+`),
		remark: "Each frame is a picture; tracklets are not pooled."},
	{title: "MSMT17", example: "0001/0001_000_02_0303morning_0008_0.jpg", layout: MSMT17, inOwnFolders: true, finish: numberSidesApart,
		form:   form(`(?P<label>\d+)_\d+_(?P<camera>\d+)_\d{4}(?:morning|noon|afternoon)_.*`),
		remark: "Training and test people are numbered apart. Its lists give the queries."},
	{title: "VIPeR", example: "cam_b/001_90.bmp", layout: VIPeR, usualTest: 316, finish: hasViperCameras,
		form:   form(`(?P<camera>(?i:cam_[a-z]))/(?P<label>\d+)[_.].*`),
		remark: "`cam_a` and `cam_b`."},
	{title: "PRID 2011", example: "cam_b/person_0001.png", layout: PRID, finish: separateStrangers,
		form:   form(`(?P<camera>cam_[ab])/person_(?P<label>\d+)\.\w+`),
		remark: "Only the numbers up to 200 are the same person in both cameras. Taken before `multi_shot`, where there are both."},
	{title: "PRID 2011, multi-shot", example: "cam_b/person_0001/0001.png", layout: PRID, finish: separateStrangers,
		form:   form(`(?P<camera>cam_[ab])/person_(?P<label>\d+)/.*`),
		remark: "Likewise."},
	{title: "3DPeS", example: "1_B_2_FRAME_26_RGB.bmp", layout: ThreeDPS, usualTest: 92, flat: true, finish: dropSingles,
		form:   form(`(?i)(?P<label>\d+)_(?:[a-z]_)?\d+_FRAME_\d+_RGB\.\w+`),
		remark: "No cameras. Masks, and people with one picture, are left out."},
	{title: "CUHK01", example: "0001003.png", layout: CUHK01, usualTest: 486, flat: true, finish: camerasOfShots,
		form:   form(`(?P<label>\d{4})00(?P<camera>[1-4])\.\w+`),
		remark: "Shots 1 and 2 are camera A, 3 and 4 camera B."},
	{title: "CUHK03", example: "1_001_2_06.png", layout: CUHK03, usualTest: CUHK03Test, flat: true, form: cuhk03Form,
		remark: "Or `cuhk-03.mat`."},
	{title: "camera, then person", example: "cam2/0001/any.jpg", finish: peopleRecur,
		form:   form(`(?P<camera>` + cameraFolder + `)/(?P<label>.+)/.*`),
		remark: "As in iLIDS-VID. Also `cam_b` and `Camera 2`."},
	{title: "short camera, then person", example: "c2/0001/any.jpg", finish: peopleRecur,
		form:   form(`(?P<camera>(?i:c|view)[_-]?\d+)/(?P<label>(?i:id|p|person)?[_-]?\d+)/.*`),
		remark: "Also `view2`. The person must be a number."},
	{title: "person, then camera", example: "0001/cam2/any.jpg", finish: foldersArePeople,
		form: form(`(?P<label>.+)/(?P<camera>` + cameraFolder + `)/.*`)},
	{title: "person, then short camera", example: "0001/c2/any.jpg", finish: peopleRecur,
		form:   form(`(?P<label>(?i:id|p|person)?[_-]?\d+)/(?P<camera>(?i:c)[_-]?\d+)/.*`),
		remark: "The person must be a number."},
	{title: "a folder per camera", example: "cam2/0001_any.jpg", finish: numbersRecur,
		form:   form(`(?P<camera>` + cameraFolder + `)/(?i:id|p|person)?[_-]?(?P<label>\d+)[_-].*`),
		remark: "Names start with the person."},
	{title: "camera, then named person", example: "cam2_id0001_any.jpg", inOwnFolders: true, finish: peopleRecur,
		form: form(`(?i)c(?:am(?:era)?)?[_-]?(?P<camera>\d+)[_-](?:p|pid|id|person)[_-]?(?P<label>\d+)[_.-].*`)},
	{title: "camera first", example: "c2_0001_any.jpg", inOwnFolders: true, finish: sidesConfirmPeople,
		form:   form(`(?i)c(?:am(?:era)?)?[_-]?(?P<camera>\d+)[_-](?:id|p|person)?[_-]?(?P<label>-1|\d+)[_-].*`),
		remark: "Only in folders for queries and a gallery, whose numbers show that they are people."},
	{title: "person first, camera later", example: "0001_any_c2_any.jpg", inOwnFolders: true, finish: sidesConfirmPeople,
		form:   form(`(?i)(?P<label>\d+)[_-].*[_-]c(?:am(?:era)?)?(?P<camera>\d+)[_.-].*`),
		remark: "Likewise, as in LTCC."},
	{title: "person first", example: "0001_any.jpg", finish: sidesConfirmPeople,
		form:   form(`(?P<label>\d+)[_-].*`),
		remark: "Likewise. No cameras."},
}

// tellMarketsKin names the sets that share Market-1501's form of names.
func tellMarketsKin(set *Set) bool {
	first := set.Pictures[0]
	switch name := path.Base(first.Path); {
	case marketName.MatchString(name):
		set.Layout = Market
		set.AsPublished = set.Has(naming.Query) && set.Has(naming.Gallery) && strings.HasSuffix(strings.ToLower(path.Dir(first.Path)), "bounding_box_train")
	case veriName.MatchString(name) && !strings.Contains(first.Path, "bounding_box"):
		set.Layout = VeRi
	}
	return true
}

func tellJunk(set *Set) bool {
	set.change(func(p *Picture) { p.Class = strings.Replace(p.Class, "00-1", dataset.JunkClass, 1) })
	return true
}

// numberSidesApart is for a set that counts both its training and its test people from 0.
func numberSidesApart(set *Set) bool {
	set.change(func(p *Picture) {
		if p.Part != naming.Whole {
			p.Class = map[bool]string{true: "train/", false: "test/"}[isForTraining(p.Part)] + p.Class
		}
	})
	return true
}

func hasViperCameras(set *Set) bool {
	cameras := relate(set.Pictures, func(p Picture) (string, string) { return p.Camera, "" })
	return slices.Equal(sortedKeys(cameras), []string{"cam_a", "cam_b"}) && set.Pictures[0].Part == naming.Whole
}

// separateStrangers gives a class of their own to PRID's people whom one camera saw.
func separateStrangers(set *Set) bool {
	const shared = 200
	strangers := relation{}
	set.change(func(p *Picture) {
		if n, _ := strconv.Atoi(p.Class); n > shared { // the form admits only digits
			strangers.add(p.Class, p.Camera)
			p.Class = p.Camera + "/" + p.Class
		}
	})
	if len(strangers) > 0 {
		tell, pattern := set.Note, "{camera}/person_{label}"
		if !strings.HasPrefix(path.Base(set.Pictures[0].Path), "person_") {
			pattern += "/*"
		}
		if strangers.several() == len(strangers) { // PRID's own cameras saw different numbers of people
			tell = set.Warn
		}
		tell("the %d numbers above %d are taken for different people in each camera, as in PRID: if they are the same, set pattern = %q in a dataset.toml",
			len(strangers), shared, pattern)
	}
	return peopleRecur(set)
}

func dropSingles(set *Set) bool {
	pictures := relate(set.Pictures, func(p Picture) (string, string) { return p.Class, p.Path })
	set.Pictures = slices.DeleteFunc(set.Pictures, func(p Picture) bool { return len(pictures[p.Class]) == 1 })
	if dropped := len(pictures) - pictures.several(); dropped > 0 {
		set.Note("people left out because they have only one picture: %d", dropped)
	}
	return true
}

func camerasOfShots(set *Set) bool {
	set.change(func(p *Picture) { p.Camera = []string{"A", "B"}[(p.Camera[0]-'1')/2] })
	return true
}

// peopleRecur requires that the classes look like people, and that one is seen by two cameras.
func peopleRecur(set *Set) bool {
	cameras := relate(set.Pictures, func(p Picture) (string, string) { return p.Class, p.Camera })
	return cameras.several() > 0 && lookLike(sortedKeys(cameras)) == ""
}

// foldersArePeople is peopleRecur, unless the folders are groups of people whom the names
// tell apart, as in CUHK02. Then there are more leading numbers than folders, and each
// is on several pictures of several cameras.
func foldersArePeople(set *Set) bool {
	folders, numbers, cameras, pictures := relation{}, relation{}, relation{}, relation{}
	for _, p := range set.Pictures {
		number, _, _ := strings.Cut(path.Base(p.Path), "_")
		folders.add(p.Class, "")
		numbers.add(number, "")
		cameras.add(p.Class+"/"+number, p.Camera)
		pictures.add(p.Class+"/"+number+"/"+p.Camera, p.Path)
	}
	grouped := len(numbers) > len(folders) && 2*cameras.several() > len(cameras) && 2*pictures.several() > len(pictures)
	return !grouped && peopleRecur(set)
}

// numbersRecur is peopleRecur for a leading number, which may as well be a date or a time.
func numbersRecur(set *Set) bool {
	const longestPerson = 5
	set.Note("the number at the start of a name is taken for the person; pattern in a dataset.toml says otherwise")
	return peopleRecur(set) && !slices.ContainsFunc(set.Pictures, func(p Picture) bool { return len(p.Class) > longestPerson })
}

// sidesConfirmPeople takes a number in the names for the person only if it behaves like
// one: nearly every query's is in the gallery, and hardly any is also trained on.
func sidesConfirmPeople(set *Set) bool {
	sides := relate(set.Pictures, func(p Picture) (string, string) { return p.Class, sideNames[p.Part] })
	var queried, found, trained int
	for _, on := range sides {
		if !on["query"] {
			continue
		}
		if queried++; on["gallery"] {
			found++
		}
		if on["train"] {
			trained++
		}
	}
	set.Note("the first number in a name, other than a camera's, is taken for the person; pattern in a dataset.toml says otherwise")
	return queried > 1 && 10*found >= 9*queried && 10*trained <= queried && lookLike(sortedKeys(sides)) == ""
}

func (s *Set) change(edit func(*Picture)) {
	for i := range s.Pictures {
		edit(&s.Pictures[i])
	}
}
