package data

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/internal/linalg"
)

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		files            string
		layout, protocol string
		classes          []string
		labels, cameras  []int
		splits           []Split
	}{
		"classes": {files: "cat/b.PNG cat/more/a.jpg dog/a.png loose.png", classes: []string{"cat", "dog"}, labels: []int{0, 0, 1}},
		"classes with a split": {files: "test/cat/a.png train/cat/a.png train/dog/a.png", classes: []string{"cat", "dog"}, labels: []int{0, 1, 0},
			splits: []Split{{Train: []int{0, 1}, Query: []int{2}, Gallery: []int{0, 1}}}},
		"viper": {files: "cam_a/000_45.bmp cam_a/007_0.bmp cam_b/000_90.bmp cam_b/007_180.bmp", layout: "viper", protocol: "single-shot",
			classes: []string{"0", "7"}, labels: []int{0, 1, 0, 1}, cameras: []int{0, 0, 1, 1}},
		"3dpes": {files: "RGB/10_1_FRAME_5_RGB.bmp RGB/10_12_FRAME_9_RGB.bmp RGB/3_1_FRAME_1_RGB.bmp RGB/9_1_FRAME_1_RGB.bmp RGB/9_B_2_FRAME_1_RGB.bmp MASK/9_2_FRAME_1_RGB.bmp",
			layout: "3dpes", protocol: "single-shot", classes: []string{"10", "9"}, labels: []int{0, 0, 1, 1}},
		"cuhk01": {files: "campus/0001001.png campus/0001002.png campus/0001003.png campus/0002001.png campus/0002004.png", layout: "cuhk01", protocol: "single-shot",
			classes: []string{"1", "2"}, labels: []int{0, 0, 0, 1, 1}, cameras: []int{0, 0, 1, 0, 1}},
		"cuhk03": {files: "images_labeled/1_001_1_01.png images_labeled/1_001_2_06.png images_labeled/2_001_1_02.png images_detected/1_001_1_01.png",
			layout: "cuhk03", protocol: "single-shot", classes: []string{"1_001", "2_001"}, labels: []int{0, 0, 1}, cameras: []int{0, 1, 0}},
		"market": {files: "bounding_box_train/0002_c1s1_000451_03.jpg query/0001_c2s1_001051_00.jpg gt_bbox/0001_c1s1_001051_00.jpg " +
			"bounding_box_test/-1_c1s1_000401_03.jpg bounding_box_test/0000_c6s1_000151_01.jpg bounding_box_test/0001_c1s1_001051_03.jpg.jpg",
			layout: "market1501", protocol: "market", classes: []string{"2", "1", "-1", "0"}, labels: []int{0, 1, 2, 3, 1}, cameras: []int{0, 1, 0, 2, 0},
			splits: []Split{{Train: []int{0}, Query: []int{1}, Gallery: []int{2, 3, 4}}}},
	} {
		t.Run(name, func(t *testing.T) {
			bare, wrapped := contents{}.withPictures(t, strings.Fields(c.files)...), contents{"README": "", "set/Thumbs.db": "", "__MACOSX/set/cat/._a.jpg": "", "set/.DS_Store": ""}
			for name, content := range bare {
				wrapped["set/"+name] = content
			}
			first := bare.open(t, "")
			for _, d := range []*Dataset{first, wrapped.open(t, ""), contents{"a.ZIP": wrapped.zipped(t)}.open(t, "a.ZIP")} {
				wantSame(t, "set", []any{d.Layout, d.Protocol, d.ClassNames, d.Labels, d.Cameras, d.Splits}, []any{c.layout, c.protocol, c.classes, c.labels, c.cameras, c.splits})
				wantSame(t, "fingerprint and names", []any{d.Fingerprint, d.Names}, []any{first.Fingerprint, first.Names})
				if broken, err := CheckPictures(t.Context(), d, Options{}); broken != nil || err != nil {
					t.Error(broken, err)
				}
				if d != first {
					wantNote(t, d, "not pictures: 4")
				}
			}
		})
	}
}

func TestWholeSetsKeepTheirUsualTestSize(t *testing.T) {
	files := contents{}
	for person := range 192 {
		files.withPictures(t, fmt.Sprintf("RGB/%d_1_FRAME_1_RGB.bmp", person), fmt.Sprintf("RGB/%d_2_FRAME_1_RGB.bmp", person))
	}
	wantSame(t, "test people", contents{"a.zip": files.zipped(t)}.open(t, "a.zip").TestIdentities, 92)
}

func TestImageList(t *testing.T) {
	files := contents{"set/list.csv": "Path,Label,Tags,width\nimages\\b.png,x,sky,4\nimages/a.png,y,,4\n"}.withPictures(t, "set/images/a.png", "set/images/b.png")
	list := files.open(t, "set/list.csv")
	wantSame(t, "set", []any{list.X.Rows, list.ClassNames, list.Vocabulary}, []any{0, []string{"x", "y"}, []string{"sky"}})
	wantSame(t, "its folder", files.open(t, "").Fingerprint, list.Fingerprint)
	wantSame(t, "a zip of it", contents{"a.zip": files.zipped(t)}.open(t, "a.zip").Fingerprint, list.Fingerprint)
	files["set/"+mappingFile] = "file = 'list.csv'\npaths = 'Path'\nlabels = 'Label'"
	wantSame(t, "a zip with a mapping", contents{"a.zip": files.zipped(t)}.open(t, "a.zip").Tags.Rows, 0)
}

func TestCUHK03Release(t *testing.T) {
	release := fixture(t, "cuhk-03.mat")
	d := contents{"a.zip": contents{"cuhk03_release/cuhk-03.mat": release, "cuhk03_release/README.md": ""}.zipped(t)}.open(t, "a.zip")
	// testdata/generate.py: pairs of 3 and 2 people, with pictures in slots 1, 2 and 6.
	wantSame(t, "names", d.Names[:4], []string{"1_001_1_01.png", "1_001_1_02.png", "1_001_2_06.png", "1_002_1_01.png"})
	wantSame(t, "set", []any{d.Layout, d.Len(), d.Cameras[:3], d.TestIdentities}, []any{"cuhk03", 15, []int{0, 0, 1}, 2})
	wantSame(t, "second split", d.Splits[1], Split{Train: []int{0, 1, 2, 3, 4, 5, 12, 13, 14}, Test: []int{6, 7, 8, 9, 10, 11}})
	detected := contents{"cuhk-03.mat": release, mappingFile: "[cuhk03]\nimages = 'detected'"}.open(t, "")
	for blue, d := range []*Dataset{d, detected} {
		picture, err := d.Pictures.Image(3)
		if err != nil {
			t.Fatal(err)
		}
		wantSame(t, "picture", []any{picture.Rect, picture.At(1, 3)}, []any{image.Rect(0, 0, 2, 4), color.NRGBA{7, 2, uint8(blue), 255}})
	}
	extracted := contents{"cuhk03_release/cuhk-03.mat": release}.withPictures(t, dataset.Gathered(linalg.Counting(0, 15), func(i int) string { return "images_labeled/" + d.Names[i] })...)
	wantSame(t, "splits of the extracted form", extracted.open(t, "").Splits, d.Splits)
	_, err := contents{"cuhk-03.mat": release, mappingFile: "[cuhk03]\nsplit = '767/700'"}.try(t, "")
	wantFailure(t, err, "cuhk03_new_protocol_config_labeled.mat")
}

func encoded(order binary.ByteOrder, values ...any) []byte {
	var out bytes.Buffer
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		if n, ok := value.(int); ok {
			value = int32(n)
		}
		if err := binary.Write(&out, order, value); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

func TestIDXOpensFromAnyOfItsFiles(t *testing.T) {
	files := contents{
		"train-images-idx3-ubyte": encoded(binary.BigEndian, 0x803, 2, 1, 2, "abcd"), "train-labels-idx1-ubyte": encoded(binary.BigEndian, 0x801, 2, "\x05\x03"),
		"t10k-images.idx3-ubyte": encoded(binary.BigEndian, 0x803, 1, 1, 2, "ef"), "t10k-labels.idx1-ubyte": encoded(binary.BigEndian, 0x801, 1, "\x03"),
	}
	for _, name := range []string{"", "train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images.idx3-ubyte", "t10k-labels.idx1-ubyte"} {
		d := files.open(t, name)
		wantSame(t, name, []any{d.X.Data, d.Labels, d.Splits[0].Query}, []any{[]float32{97, 98, 99, 100, 101, 102}, []int{0, 1, 1}, []int{2}})
		picture, _ := d.Pictures.Image(2)
		wantSame(t, "pixel", picture.At(1, 0), color.NRGBA{102, 102, 102, 255})
	}
}

func TestNearestNeighbourBenchmark(t *testing.T) {
	vectors := func(values ...float32) (out []byte) {
		for _, v := range values {
			out = append(out, encoded(binary.LittleEndian, 1, v)...)
		}
		return out
	}
	d := contents{"sift_base.fvecs": vectors(0, 5, 6, 20), "sift_query.fvecs": vectors(1, 7), "gist_base.fvecs": vectors(1),
		"sift_groundtruth.ivecs": encoded(binary.LittleEndian, 2, 0, 1, 2, 2, 1)}.open(t, "sift_base.fvecs")
	wantSame(t, "X", d.X.Data, []float32{1, 7, 0, 5, 6, 20})
	wantSame(t, "labels", d.LabelSets, [][]int{{0}, {1}, {0}, {0, 1}, {1}, {}})
	wantSame(t, "split", d.Splits, []Split{{Train: []int{2, 3, 4, 5}, Query: []int{0, 1}, Gallery: []int{2, 3, 4, 5}, NoTrainingSide: true}})
}

func TestPictureForms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/pictures/*")
	if len(paths) < 10 {
		t.Fatalf("only %d pictures", len(paths))
	}
	for _, path := range paths {
		picture, err := ReadPicture(path)
		if err != nil {
			t.Error(err)
			continue
		}
		left, right := picture.NRGBAAt(4, 8), picture.NRGBAAt(28, 8)
		red := strings.HasSuffix(path, ".pgm") || left.R > 190
		if picture.Rect != image.Rect(0, 0, 32, 16) || !picture.Opaque() || !red || left.G > 90 || min(right.R, right.G, right.B) < 240 {
			t.Errorf("%s: %v, left %v, right %v", path, picture.Rect, left, right)
		}
	}
}

func TestNetpbm(t *testing.T) {
	for text, want := range map[string][]uint8{
		"P5 2 1 255\n\n ":                       {10, 10, 10, 255, 32, 32, 32, 255}, // pixels that look like white space
		"P5\n# a comment\n1 1\n65535\n\x80\x80": {128, 128, 128, 255},
		"P3 1 1 5 5 0 1":                        {255, 0, 51, 255},
	} {
		picture, err := ReadPicture(filepath.Join(contents{"a.pgm": text}.write(t), "a.pgm"))
		if err != nil || !slices.Equal(picture.Pix, want) {
			t.Errorf("%q: got %v, %v", text, picture, err)
		}
	}
}

func TestTruncatedPictureIsNamed(t *testing.T) {
	whole := fixture(t, "pictures/turned.jpeg")
	d := contents{"b/cut.jpg": whole[:len(whole)-40]}.withPictures(t, "a/1.png").open(t, "")
	broken, err := CheckPictures(t.Context(), d, Options{})
	if err != nil || len(broken) != 1 || !strings.Contains(broken[0].Text, "cut.jpg: the picture is cut short") {
		t.Errorf("got %v, %v", broken, err)
	}
}
