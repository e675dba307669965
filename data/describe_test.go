package data

import (
	"context"
	"crypto/sha256"
	"errors"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"ranklab/internal/linalg"
	"ranklab/internal/usage"
)

// countedPictures counts how many were decoded.
type countedPictures struct {
	loosePictures []*image.NRGBA
	decoded       atomic.Int64
}

func (p *countedPictures) Image(i int) (*image.NRGBA, error) {
	p.decoded.Add(1)
	return p.loosePictures[i], nil
}

func (p *countedPictures) Digest(i int) ([32]byte, error) {
	return sha256.Sum256(p.loosePictures[i].Pix), nil
}

// somePeople returns pictures [from, to) of the demo set.
func somePeople(t *testing.T, from, to int) (*Dataset, *countedPictures) {
	t.Helper()
	all, err := Open(t.Context(), "demo-people", Options{})
	if err != nil {
		t.Fatal(err)
	}
	pictures := new(countedPictures)
	for i := from; i < to; i++ {
		picture, _ := all.Pictures.Image(i)
		pictures.loosePictures = append(pictures.loosePictures, picture)
	}
	return &Dataset{Name: "some", Labels: make([]int, to-from), Names: all.Names[from:to], Pictures: pictures, Fingerprint: "set"}, pictures
}

func mustDescribe(t *testing.T, d *Dataset, features, home string) *Dataset {
	t.Helper()
	described, err := Describe(t.Context(), d, features, Options{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	return described
}

func TestDescribeChoosesUsualFeatures(t *testing.T) {
	d, _ := somePeople(t, 0, 2)
	if got := mustDescribe(t, d, "", t.TempDir()).Features; got != "chl,size=128x64" {
		t.Errorf("without cameras: %s", got)
	}
	d.Cameras = []int{0, 1}
	if got := mustDescribe(t, d, "", t.TempDir()).Features; got != "lomo-v2,size=128x48" {
		t.Errorf("with cameras: %s", got)
	}
	d.X = linalg.New[float32](2, 5)
	if got := mustDescribe(t, d, "", t.TempDir()); got.X.Cols != 5 || got.Fingerprint != d.Fingerprint {
		t.Errorf("ready-made features were replaced by %s", got.Features)
	}
}

func TestDescribeJoinsBlocks(t *testing.T) {
	d, pictures := somePeople(t, 0, 3)
	joined := mustDescribe(t, d, "pixels + pixels,size=4x2 + GOG,size=16x4", t.TempDir())
	want := []Block{
		{"pixels", 0, 1024, false}, {"pixels 2", 1024, 1032, false},
		{"gog", 1032, 8599, true}, {"gog", 8599, 16166, true}, {"gog", 16166, 23733, true}, {"gog", 23733, 28654, true},
	}
	if !slices.Equal(joined.Blocks, want) || d.X.Rows != 0 {
		t.Errorf("blocks %v; the original has %d rows", joined.Blocks, d.X.Rows)
	}
	if small := mustDescribe(t, d, "pixels,size=4x2", t.TempDir()); !slices.Equal(small.X.Data, linalg.Columns(joined.X, 1024, 1032).Data) || small.Fingerprint == joined.Fingerprint {
		t.Error("a descriptor differs when joined, or the fingerprint does not")
	}
	if again := mustDescribe(t, joined, joined.Features, t.TempDir()); again.Fingerprint != joined.Fingerprint {
		t.Errorf("%s gives another fingerprint", joined.Features)
	}
	alone, err := DescribePictures(t.Context(), pictures.loosePictures[2:], joined.Features)
	if err != nil || !slices.Equal(alone.Data, joined.X.Row(2)) {
		t.Errorf("a picture alone gets other values (%v)", err)
	}
}

func TestDescribeResumesAndIgnoresThreads(t *testing.T) {
	d, pictures := somePeople(t, 0, 3*packRows)
	want, home := mustDescribe(t, d, "lomo", t.TempDir()), t.TempDir()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Describe(ctx, d, "lomo", Options{Home: home, Progress: func(_ string, done, _ int) {
		if done > packRows {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for _, decodes := range []int64{2 * packRows, 0} {
		pictures.decoded.Store(0)
		got := mustDescribe(t, d, "lomo", home)
		if pictures.decoded.Load() != decodes || !slices.Equal(got.X.Data, want.X.Data) || got.Fingerprint != want.Fingerprint {
			t.Errorf("%d pictures were decoded, want %d with the same values", pictures.decoded.Load(), decodes)
		}
	}
	shifted, others := somePeople(t, 1, 3*packRows+1)
	if got := mustDescribe(t, shifted, "lomo", home); others.decoded.Load() != 1 || got.Fingerprint == want.Fingerprint {
		t.Errorf("one new picture made %d decodes", others.decoded.Load())
	}
}

func TestDescribeOutlivesItsCache(t *testing.T) {
	d, _ := somePeople(t, 0, 2)
	blocked := filepath.Join(t.TempDir(), "a file")
	if err := os.WriteFile(blocked, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	got, want := mustDescribe(t, d, "pixels", blocked), mustDescribe(t, d, "pixels", t.TempDir())
	if !slices.Equal(got.X.Data, want.X.Data) || got.Fingerprint != want.Fingerprint || len(got.Notes) != 1 || want.Notes != nil {
		t.Errorf("notes %q", got.Notes)
	}
}

func TestDescribeRefusesWrongSpecs(t *testing.T) {
	d, pictures := somePeople(t, 0, 1)
	for spec, want := range map[string]string{
		"lomo+gogg":              `did you mean "gog"`,
		"lomo+":                  `unknown descriptor ""`,
		"lomo,sise=8x8":          `did you mean "size"`,
		"lomo,160x60":            "options are written as",
		"lomo,size=8x8,size=9x9": "one value for size",
		"lomo+chl,size=100x64":   "multiple of 16",
		"gog,size=big":           "HEIGHTxWIDTH",
		"onnx":                   "onnx:PATH",
		"nets/vgg.onnx":          "onnx:nets/vgg.onnx",
		"onnx:a.onnx,layr=fc/7":  `did you mean "layer"`,
	} {
		if _, err := Describe(t.Context(), d, spec, Options{Home: t.TempDir()}); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", spec, err, want)
		}
	}
	if pictures.decoded.Load() != 0 {
		t.Error("work began before the spec was checked")
	}
	d.Pictures = nil
	if _, err := Describe(t.Context(), d, "lomo", Options{}); err == nil || !strings.Contains(err.Error(), "has none") {
		t.Errorf("no pictures: %v", err)
	}
}

func TestDescribeJoinsFeatureFiles(t *testing.T) {
	d, _ := somePeople(t, 0, 2) // street/001 and street/002
	fingerprints := map[string]bool{}
	for _, c := range []struct {
		values  []float32
		names   []string
		refusal string
	}{
		{[]float32{1, 2}, nil, ""},
		{[]float32{2, 9, 1}, []string{"street/002", "station/001", "street/001"}, ""},
		{[]float32{2, 1}, []string{`D:\people\street\002`, "/people/street/001"}, ""},
		{[]float32{2, 1}, []string{"002", "001"}, ""},
		{[]float32{1, 2, 3}, nil, "has 2 images"},
		{[]float32{1, 2}, []string{"street/001", "station/002"}, `no row named "street/002"`},
		{[]float32{1, 2}, []string{"a/street/001", "b/street/001"}, "could both be"},
	} {
		path, arrays := filepath.Join(t.TempDir(), "rows.npz"), map[string]any{"X": Matrix{Rows: len(c.values), Cols: 1, Data: c.values}}
		if c.names != nil {
			arrays["names"] = c.names
		}
		if err := WriteNPZ(path, arrays); err != nil {
			t.Fatal(err)
		}
		got, err := Describe(t.Context(), d, "pixels,size=1x1+file:"+path, Options{Home: t.TempDir()})
		switch {
		case c.refusal != "":
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%q: %v, want %q", c.names, err, c.refusal)
			}
		case err != nil || got.X.At(0, 1) != 1 || got.X.At(1, 1) != 2 || fingerprints[got.Fingerprint]:
			t.Errorf("%q: %v, %v", c.names, got, err)
		default:
			fingerprints[got.Fingerprint] = true
		}
	}
}

func TestDescriptorsNameFilesByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("a.npy", []byte("abc"), 0o666) != nil || os.WriteFile("b.npy", []byte("abc"), 0o666) != nil {
		t.Fatal("cannot write")
	}
	got, err := Descriptors("file:a.npy+file:b.npy")
	if err != nil {
		t.Fatal(err)
	}
	// The hash of "abc" is the first example of FIPS 180.
	if a := got[0]; !filepath.IsAbs(a.Path) || a.Spec != "file:"+a.Path || !strings.HasPrefix(a.SHA256, "ba7816bf") || a.SHA256+a.Settings != got[1].SHA256+got[1].Settings {
		t.Errorf("%+v", got)
	}
	if _, err := DescribePictures(t.Context(), nil, "file:a.npy"); err == nil || !strings.Contains(err.Error(), "ready-made") {
		t.Errorf("new pictures from a feature file: %v", err)
	}
}

func BenchmarkDescribeDemo(b *testing.B) {
	for _, name := range []string{"demo-landmarks", "demo-people"} {
		d, _ := Open(b.Context(), name, Options{})
		warm := b.TempDir()
		for state, home := range map[string]func() string{"cold": b.TempDir, "cached": func() string { return warm }} {
			b.Run(name+"/"+state, func(b *testing.B) {
				if _, err := Describe(b.Context(), d, "", Options{Home: warm}); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if _, err := Describe(b.Context(), d, "", Options{Home: home()}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestDescribeKeepsToTheCacheLimit(t *testing.T) {
	d, _ := somePeople(t, 0, 3*packRows) // three packs of at most 66 kB
	for limit, bounds := range map[string][2]int64{"0": {0, 0}, "0.00007": {1, 70e3}, "": {70e3, 200e3}} {
		t.Setenv("RANKLAB_CACHE_LIMIT", limit)
		home := t.TempDir()
		mustDescribe(t, d, "pixels", home)
		if cache, err := FindFeatureCache(Options{Home: home}); err != nil || cache.Size() < bounds[0] || cache.Size() > bounds[1] {
			t.Errorf("limit %q: %d bytes, %v", limit, cache.Size(), err)
		}
	}
	t.Setenv("RANKLAB_CACHE_LIMIT", "4GB")
	if notes := mustDescribe(t, d, "pixels", t.TempDir()).Notes; len(notes) != 1 || !strings.Contains(notes[0], "RANKLAB_CACHE_LIMIT") {
		t.Errorf("notes %q", notes)
	}
}

func TestFeatureFileKeepsItsBlocks(t *testing.T) {
	d, _ := somePeople(t, 0, 3)
	want, path := mustDescribe(t, d, "gog,size=16x4+pixels", t.TempDir()), filepath.Join(t.TempDir(), "saved.npz")
	if err := WriteDataset(path, want); err != nil {
		t.Fatal(err)
	}
	if got := mustDescribe(t, d, "file:"+path, t.TempDir()); !slices.Equal(got.Blocks, want.Blocks) || !slices.Equal(got.X.Data, want.X.Data) {
		t.Errorf("blocks %v, want %v", got.Blocks, want.Blocks)
	}
}
