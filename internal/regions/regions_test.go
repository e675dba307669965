package regions

import (
	"reflect"
	"slices"
	"testing"

	"ranklab/internal/linalg"
)

func TestARegionGathersAndScalesItsParts(t *testing.T) {
	x := linalg.Matrix{Rows: 1, Cols: 6, Data: []float32{9, 0, 7, 2, 4, 9}}
	region := Region{Parts: [][]Range{{{0, 1}, {3, 4}}, {{2, 3}}}}.Shifted(1)
	if got := region.Of(x).Data; !slices.Equal(got, []float32{0, 4, 2}) {
		t.Errorf("gathered %v", got)
	}
	region.Unit = true
	if got := region.Of(x).Data; !slices.Equal(got, []float32{0, 1, 1}) {
		t.Errorf("scaled to %v", got)
	}
}

func TestUnknownColumnsAreOneRegion(t *testing.T) {
	stripe := Region{Stripe: 1, Parts: [][]Range{{{3, 4}}}}
	got := All([]Descriptor{{To: 3}, {From: 3, To: 5, Regions: []Region{stripe}}}, 5)
	if !reflect.DeepEqual(got, []Region{Whole(0, 3), stripe}) {
		t.Errorf("two descriptors gave %v", got)
	}
	if got := All(nil, 5); !reflect.DeepEqual(got, []Region{Whole(0, 5)}) {
		t.Errorf("no descriptor gave %v", got)
	}
}
