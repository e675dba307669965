package layout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/tree"
	"ranklab/internal/testenv"
)

// paths writes out a tree. In a form, %P stands for each person, %C and %L for each
// camera as a number and a letter, and %N for each shot.
// A form that starts with "old:" has people 1 and 2, one with "new:"
// people 3 and 4, and any other all four.
func paths(forms string) (all []string) {
	for form := range strings.FieldsSeq(forms) {
		people := "1234"
		if which, rest, ok := strings.Cut(form, ":"); ok {
			people, form = map[string]string{"old": "12", "new": "34"}[which], rest
		}
		for _, person := range people {
			for shot := range 4 {
				all = append(all, strings.NewReplacer("%P", string(person), "%C", fmt.Sprint(1+shot/2), "%L", "ab"[shot/2:][:1], "%N", fmt.Sprint(shot%2)).Replace(form))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// summary gives the layout, the classes, the number of cameras, and the pictures on each side.
func summary(s Set) string {
	text := fmt.Sprint(s.Layout, sortedKeys(relate(s.Pictures, func(p Picture) (string, string) { return p.Class, "" })))
	if cameras := relate(s.Pictures, func(p Picture) (string, string) { return p.Camera, "" }); cameras[""] == nil {
		text += fmt.Sprint(" cameras ", len(cameras))
	}
	sides := relate(s.Pictures, func(p Picture) (string, string) { return p.Side(), p.Path })
	for _, side := range sideNames {
		if sides[side] != nil {
			text += fmt.Sprint(" ", cmp.Or(side, "all"), " ", len(sides[side]))
		}
	}
	return text
}

func TestRecognise(t *testing.T) {
	const (
		market  = "000%P_c%Cs1_00000%N_00.jpg"
		people  = "[1 2 3 4] cameras 2 all 16"
		divided = "[1 2 3 4] cameras 2 train 8 query 8 gallery 8"
	)
	sides := func(train, query, gallery, name string) string {
		return fmt.Sprintf("old:%s/%s new:%s/%[2]s new:%[4]s/%[2]s", train, name, query, gallery)
	}
	for forms, want := range map[string]string{
		sides("image_train", "image_query", "image_test", "000%P_c00%C_0000000%N_0.jpg"):                                            "veri" + divided,
		sides("bounding_box_train", "query", "bounding_box_test", "000%P_c%C_f000000%N.jpg"):                                        divided,
		sides("Training", "probe", "Gallery", market):                                                                               "market1501" + divided,
		sides("x/cars_train", "x/cars_query", "x/cars_gallery", "id%P_cam%C_%N.png"):                                                divided,
		sides("train", "query", "gallery", "000%P/000%N/000%P_C%C_F000%N_X1.jpg"):                                                   divided,
		sides("train_all", "query", "gallery", "000%P/"+market) + " old:train/000%P/" + market + " old:val/000%P/" + market:         "market1501" + divided,
		sides("bounding_box_train", "query", "bounding_box_test", market) + " gt_bbox/" + market + " py/train/%P/" + market:         "market1501" + divided,
		sides("bounding_box_train", "query", "bounding_box_test", "c%C_00%P_%N.jpg"):                                                divided,
		sides("train", "query", "gallery", "cam%C/%P/%N.jpg"):                                                                       divided,
		sides("train", "query", "gallery", "%P_%C%N.jpg"):                                                                           "[1 2 3 4] train 8 query 8 gallery 8",
		"new:query/" + market + " new:bounding_box_test/" + market + " gt_bbox/" + market:                                           "market1501[3 4] cameras 2 query 8 gallery 8",
		"old:bounding_box_train/" + market + " new:bounding_box_test/" + market:                                                     "market1501[1 2 3 4] cameras 2 train 8 test 8",
		"old:bbox_train/000%P/000%PC%CT0001F00%N.jpg new:bbox_test/000%P/000%PC%CT0001F00%N.jpg bbox_test/00-1/00-1C1T0001F001.jpg": "mars[-1 1 2 3 4] cameras 2 train 8 test 9",
		"old:mask_train_v2/000%P/000%P_00%N_0%C_0303noon_0001_0.jpg old:mask_test_v2/000%P/000%P_00%N_0%C_0303noon_0002_0_ex.jpg":   "msmt17[test/1 test/2 train/1 train/2] cameras 2 train 8 test 8",
		market:                    "market1501" + people,
		"someone%P/" + market:     "market1501" + people,
		"c%C/" + market:           "market1501" + people,
		"cam%C/person00%P/%N.png": "[person001 person002 person003 person004] cameras 2 all 16",
		"set/Camera_%L/%P/%N.png": people,
		"c%C/%P/%N.png":           people,
		"%P/cam%C/%N.png":         people,
		"%P/c%C/%N.png":           people,
		"cam%C_id00%P_%N.png":     people,
		sides("train", "query", "test", "00%P_7_c%C_%N.png"): divided,
		"cam%C/%P_%N.png":                       people,
		"cam_%L/%P_%N.png cam_c/%P_0.png":       "[1 2 3 4] cameras 3 all 20",
		"multi_shot/cam_%L/person_000%P/%N.png": "prid" + people,
		"single_shot/cam_%L/person_000%P.png single_shot/cam_%L/person_0201.png single_shot/cam_b/person_0202.png multi_shot/cam_%L/person_000%P/%N.png": "prid[1 2 3 4 cam_a/201 cam_b/201 cam_b/202] cameras 2 all 11",

		// Folders of classes, some of which only resemble something else.
		"train/%N.png gallery/%N.png bus/%N.png car/%N.png van/%N.png":        "[bus car gallery train van] all 10",
		"camera/%N.png camel/%N.png camp/%N.png":                              "[camel camera camp] all 6",
		"c%P/img_%N.png":                                                      "[c1 c2 c3 c4] all 8",
		"ann/%P_c1_x.png bob/%P_c1_x.png":                                     "[ann bob] all 8",
		"mask/%N.png bare/%N.png":                                             "[bare mask] all 4",
		"seg_train/k%P/%N.png seg_test/k%P/%N.png":                            "[k1 k2 k3 k4] train 8 test 8",
		"train/k%P/%N.png val/k%P/2.png trainval/k%P/%N%C.png test/k%P/3.png": "[k1 k2 k3 k4] train 16 test 4",
		"k%P/train/%N.png k%P/test/2.png":                                     "[k1 k2 k3 k4] train 8 test 4",
		"train/k%P/%N_1.png query/k%P/1_%N.png gallery/k%P/%N_%C.png":         "[k1 k2 k3 k4] train 8 query 8 gallery 16",
	} {
		set, err := Recognise(paths(forms), "labeled")
		if got := summary(set); got != want || err != nil || set.Warnings != nil {
			t.Errorf("%s:\ngot  %s, %v, %q\nwant %s", forms, got, err, set.Warnings, want)
		}
	}
}

func TestClassesAreNeverGuessed(t *testing.T) {
	for forms, want := range map[string][2]string{
		"shot-%P-%C%N.png":                                      {"not in a folder for each class", "*-{label}-*"},
		"train/%P_%N.png test/%P_%N.png":                        {"not in a folder for each class", "{label}_*"},
		"query/%P_1.png gallery/%P_2.png train/%P_3.png":        {"not in a folder for each class", "{label}_*"},
		"train/k%P/%N.png test/k%P/%N.png extra/k%P/%N.png":     {"sides of a split", "{label}/*"},
		"my_train/%P.png their_test/%P.png":                     {"sides of a split", "{label}.*"},
		"cam%C/000%P.png":                                       {"cameras", "{camera}/{label}.*"},
		"cam%C/2024-01-0%P/%N.png":                              {"cameras", "{label}.*"},
		"cam%C/2024010%P_%N.png":                                {"cameras", "{camera}/{label}_*"},
		"images/%P.png masks/%P.png":                            {"kinds of picture", "{label}.*"},
		"seq%C/%P/%N.png":                                       {"parts of a recording", "{label}/*"},
		"MEN/id_%P/%N.png WOMEN/id_1%P/%N.png":                  {"identities", "{label}/*"},
		"P1/cam%C/%P_%N.png P2/cam%C/%P_%N.png":                 {"more than one set", "{camera}/{label}_*"},
		"old:lernen/%P_c%Cs1_%N.jpg new:suchen/%P_c%Cs1_%N.jpg": {"tell a person and a camera", "{label}_c{camera}s*_*"},
	} {
		_, err := Recognise(paths(forms), "labeled")
		if unclear, ok := errors.AsType[*Unclear](err); !ok || !strings.Contains(err.Error(), want[0]) || unclear.Pattern != want[1] {
			t.Errorf("%s: got %v and %+v, want %q", forms, err, unclear, want)
		} else if _, err := compilePattern(unclear.Pattern); err != nil {
			t.Errorf("%s: the guess is no pattern: %v", forms, err)
		}
	}
}

func TestPicturesOfAnotherFormAreNotLeftOutQuietly(t *testing.T) {
	set, err := Recognise(paths("RGB/%P_%C_FRAME_%N_RGB.bmp RGB/%P_odd.bmp MASK/%P_%C_FRAME_%N_MASK.bmp"), "labeled")
	if err != nil || len(set.Warnings) != 1 || !strings.HasPrefix(set.Warnings[0], `4 of its pictures, such as "RGB/1_odd.bmp"`) {
		t.Errorf("got %q, %v", set.Warnings, err)
	}
}

func TestFoldersThatMayBeCamerasDrawAWarning(t *testing.T) {
	for forms, pattern := range map[string]string{"c%C/%P_%N.png": "{camera}/{label}_*", "%L/00%P-%N.png": "{camera}/{label}-*",
		"left/%P/%N.png right/%P/%N.png": "{camera}/{label}/*", "%P/%C_%N.png": "", "%C/%P.png": "", "cat/%P_%N.png dog/%P_%N.png": ""} {
		set, err := Recognise(paths(forms), "labeled")
		if err != nil || (set.Warnings != nil) != (pattern != "") || !strings.Contains(strings.Join(set.Warnings, ""), pattern) {
			t.Errorf("%s: got %q, %v", forms, set.Warnings, err)
		}
	}
}

func TestAMissingGalleryIsNamed(t *testing.T) {
	_, err := Recognise(paths("old:bounding_box_train/%P_c%Cs1_%N.jpg new:query/%P_c%Cs1_%N.jpg"), "labeled")
	if err == nil || !strings.Contains(err.Error(), "bounding_box_test") {
		t.Errorf("got %v", err)
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range [][3]string{
		{"c{camera}_{label}_*.jpg", "x/c%C_00%P_%N.JPG", "[1 2 3 4] cameras 2 all 16"},
		{"c{camera}_{label}_*", "old:train/c%C_%P_%N.png new:test/c%C_%P_%N.png", "[1 2 3 4] cameras 2 train 8 test 8"},
		{"{label:2}{camera:1}?", "0%P%C%N.png", "[1 2 3 4] cameras 2 all 16"},
		{"{side}-{label}-*", "query-k%P-%N.png db-k%P-%N.png", "[k1 k2 k3 k4] query 8 gallery 8"},
		{`{label}\*`, "train/%N.png test/%N.png", "[test train] all 4"},
		{"{label}/**", "k%P/%N.png k%P/a/b/%N.png", "[k1 k2 k3 k4] all 16"},
		{"a+b/{label}.*", "a+b/cat.%N.png a+b/dog.%N.png masks/cat.%N.png", "[cat dog] all 4"},
		{"{label}_*", "a-%N.png", `fits none of its pictures, whose paths are like "a-0.png"`},
		{"{camera}_*", "a", "must say where the class is"},
		{"{person}_*", "a", "{person} is not one of"},
		{"{label_*", "a", "{ is not one of"},
		{"{label}{camera}", "a", "give a length"},
		{"{label}/{label}_*", "a", "stands twice"},
	} {
		set, err := ByPattern(paths(c[1]), c[0])
		if got := summary(set); err == nil && (got != c[2] || set.Warnings != nil) || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %s, %q, %v; want %s", c[0], got, set.Warnings, err, c[2])
		}
	}
}

func TestManualListsTheEntries(t *testing.T) {
	var layouts, lists [][]string
	for _, e := range entries {
		layouts = append(layouts, []string{e.title, "`" + e.example + "`", cmp.Or(e.remark, "–")})
		if p, ok := e.form.read(e.example); !ok || !strings.HasSuffix(p.Class, "1") {
			t.Errorf("the example of %s gives %+v", e.title, p)
		}
	}
	for _, e := range listEntries {
		lists = append(lists, []string{e.title, "`" + strings.ReplaceAll(e.example, " ⏎ ", "`<br>`") + "`", cmp.Or(e.remark, "–")})
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "a.txt"), []byte(strings.ReplaceAll(e.example, " ⏎ ", "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		files, _ := tree.Beside(folder)
		l, c, _ := peek(files, "a.txt")
		_, fits := e.columns(l)
		if p, err := c.read(l.lines[0]); !fits || err != nil || p.Path != "a/1.jpg" || p.Class != "7" {
			t.Errorf("the example of %s gives %+v, %v", e.title, p, err)
		}
	}
	testenv.InManual(t, "layouts.md", []string{"layout", "a path ends like", "remarks"}, layouts)
	testenv.InManual(t, "layouts.md", []string{"list", "its lines", "remarks"}, lists)
}
