package data

import (
	"strings"
	"testing"
)

func findingsOf(r Report) map[string][]int {
	found := map[string][]int{}
	for _, f := range r.Findings {
		found[f.Kind] = f.Indices
	}
	return found
}

func TestCheck(t *testing.T) {
	r := Check(contents{"a.csv": `label,split,tags,a,b,c
x,train,sky,1,7,0
x,train,,2,7,inf
y,train,sky,3,7,
y,train,sea,4,7,1
x,test,sea,1,7,0
y,test,sky,5,7,2
z,test,sky,6,7,3
`}.open(t, "a.csv"))
	wantSame(t, "counts", []int{r.Images, r.Features, r.Classes, r.Smallest, r.Median, r.Largest, r.Tags, r.Splits}, []int{7, 3, 3, 1, 3, 3, 2, 1})
	wantSame(t, "findings", findingsOf(r), map[string][]int{
		"not-finite": {1, 2}, "constant-columns": {1}, "duplicates": {4}, "untagged": {1}, "overlap": {4}, "no-match": {6}})
	if first := r.Findings[0]; !first.Fatal || !strings.HasSuffix(first.Text, "2 rows (2, 3)") {
		t.Errorf("got %v", first)
	}
}

func TestCheckPeople(t *testing.T) {
	files := contents{}.withPictures(t, "cam_a/1_0.png", "cam_a/2_0.png", "cam_a/2_90.png")
	files["cam_b/1_0.png"] = files["cam_a/1_0.png"]
	wantSame(t, "findings", findingsOf(Check(files.open(t, ""))), map[string][]int{"duplicates": {3}, "no-match": {1, 2}})
}
