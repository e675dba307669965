package demo

import (
	"crypto/sha256"
	"reflect"
	"slices"
	"testing"
)

// Canvases are reused without clearing, so a picture that left a gap would depend
// on the one drawn before it.
func TestPicturesAreRepeatableAndDistinct(t *testing.T) {
	for _, build := range []func() Set{Landmarks, People} {
		first, second := build(), build()
		seen := map[[32]byte]int{}
		for i := 0; i < len(first.Labels); i += 7 {
			picture := first.Draw(i)
			if !picture.Opaque() {
				t.Fatalf("%s is not opaque", first.Names[i])
			}
			seen[sha256.Sum256(picture.Pix)] = i
		}
		if want := (len(first.Labels) + 6) / 7; len(seen) != want {
			t.Errorf("%d of %d pictures are distinct", len(seen), want)
		}
		for sum, i := range seen {
			if sha256.Sum256(second.Draw(i).Pix) != sum {
				t.Fatalf("%s changed", first.Names[i])
			}
		}
		if first.Draw, second.Draw = nil, nil; !reflect.DeepEqual(first, second) {
			t.Error("labels or tags changed")
		}
	}
}

func TestTagsAreInformativeButNoisy(t *testing.T) {
	set := Landmarks()
	word := int32(slices.Index(set.Vocabulary, "windmill"))
	var right, wrong int
	for i, tags := range set.Tags {
		if len(tags) == 0 || !slices.IsSorted(tags) {
			t.Fatalf("%s has tags %v", set.Names[i], tags)
		}
		if i > 0 && set.Groups[i] == set.Groups[i-1] && set.Labels[i] != set.Labels[i-1] {
			t.Fatalf("the visit of %s spans two landmarks", set.Names[i])
		}
		if slices.Contains(tags, word) && set.ClassNames[set.Labels[i]] == "Old Mill" {
			right++
		} else if slices.Contains(tags, word) {
			wrong++
		}
	}
	if wrong == 0 || wrong >= right || right > picturesPerLandmark*3/4 {
		t.Errorf("windmill tags %d mills and %d others", right, wrong)
	}
}

func TestEveryPersonPassesEachCameraOnce(t *testing.T) {
	set, seen := People(), map[[2]int]bool{}
	for i, label := range set.Labels {
		seen[[2]int{label, set.Cameras[i]}] = true
	}
	if len(seen) != len(set.Labels) || len(seen) != 2*len(set.ClassNames) || len(seen)/2 <= 350 {
		t.Errorf("%d pictures show %d pairs of person and camera", len(set.Labels), len(seen))
	}
}

func BenchmarkDraw(b *testing.B) {
	for name, set := range map[string]Set{"landmarks": Landmarks(), "people": People()} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i += 101 {
				set.Draw(i % len(set.Labels))
			}
		})
	}
}
