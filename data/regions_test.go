package data

import (
	"image"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

// twoPictures differ only in a patch at the top, or at the bottom.
type twoPictures struct{ top int }

func (p twoPictures) Digest(i int) ([32]byte, error) { return [32]byte{byte(i), byte(p.top)}, nil }

func (p twoPictures) Image(i int) (*image.NRGBA, error) {
	picture := image.NewNRGBA(image.Rect(0, 0, 48, 128))
	for at := range picture.Pix {
		if picture.Pix[at] = 255; at%4 < 3 {
			picture.Pix[at] = uint8(at * at % 251)
		}
	}
	copy(picture.Pix[picture.Stride*p.top:], slices.Repeat([]uint8{200, 30, 30, 255}, 48*16*i))
	return picture, nil
}

func describeTwo(t *testing.T, top int, features string) *Dataset {
	t.Helper()
	d, err := Describe(t.Context(), &Dataset{Labels: []int{0, 1}, ClassNames: []string{"a", "b"}, Pictures: twoPictures{top}}, features, Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestAStripeHoldsWhatChangesInIt(t *testing.T) {
	for top, want := range map[int]int{4: 1, 110: 4} {
		d := describeTwo(t, top, "pixels+lomo,size=160x60+gog+scsp-cues")
		for i, desc := range d.DescriptorColumns() {
			if len(desc.Regions) != []int{0, 5, 5, 20}[i] {
				t.Fatalf("%s has %d regions", desc.Name, len(desc.Regions))
			}
			most, changed := float32(0), 0
			for _, region := range desc.Regions {
				x, gap := region.Of(d.X), float32(0)
				for j, v := range x.Row(0) {
					gap += (v - x.At(1, j)) * (v - x.At(1, j))
				}
				if region.Stripe == 0 && desc.Name != "scsp-cues" && region.Width() != desc.To-desc.From {
					t.Errorf("the whole of %s has %d columns", desc.Name, region.Width())
				}
				if region.Stripe > 0 && gap > most {
					most, changed = gap, region.Stripe
				}
			}
			if i > 0 && changed != want {
				t.Errorf("%s: a patch at row %d changes stripe %d most", desc.Name, top, changed)
			}
		}
	}
}

func TestAFeatureFileKeepsTheStripes(t *testing.T) {
	d, path := describeTwo(t, 0, "lomo+gog"), filepath.Join(t.TempDir(), "features.npz")
	if err := WriteDataset(path, d); err != nil {
		t.Fatal(err)
	}
	saved, err := Open(t.Context(), path, Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if got := saved.DescriptorColumns(); len(got) != 2 || !reflect.DeepEqual(got, d.DescriptorColumns()) {
		t.Errorf("it has %d descriptors, or other stripes", len(got))
	}
}
