package data

import (
	"fmt"
	"strings"
	"testing"
)

func TestTableDialects(t *testing.T) {
	for name, text := range map[string]string{
		"plain":              "label,a,b\nx,1.5,2\ny,-3,4e1\n",
		"title with a comma": "Paris, 2024\n\nLABEL,a,b\nx,1.5,2\ny,-3,40\n",
		"title with a role":  "label,export\nlabel,a,b,note,more\nx,1.5,2,n,m\ny,-3,40,n,m\n",
		"separator line":     "sep=;\nlabel;a;b\nx;1,5;2\ny;-3;40\n",
		"quoted commas":      "label,a,b\nx,\"1,5\",2\ny,-3,40\n",
		"two header rows":    "Details,Values,\nlabel,a,b\nx,1.5,2\ny,-3,40\n",
		"spaces":             "label , a , b\n x, 1.5, 2\n y , -3 , 40\n",
		"pandas twice":       ",Unnamed: 0,label,a,b\n0,7,x,1.5,2\n1,3,y,-3,40\n",
		"trailing commas":    "label,a,b,\nx,1.5,2,\ny,-3,40\n,,,\n",
		"savetxt":            "# label a b\n1.0e+00 1.5 2\n2.0e+00 -3 40\n",
		"id":                 "image_id,userId,label,a,b\n5,9,x,1.5,2\n8,9,y,-3,40\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := contents{"a.csv": text}.open(t, "a.csv")
			wantSame(t, "X", d.X, matrixOf([]float32{1.5, 2}, []float32{-3, 40}))
			wantSame(t, "labels", d.Labels, []int{0, 1})
		})
	}
}

func TestTablesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "it is empty",
		"label,a\n":                            "no rows",
		"label,a\rx,1\ry,2\r":                  "carriage return",
		"label,a\nx,1\n\ny,1,2\nz,3\n":         "line 4 has 3 cells",
		"label,a\nx,1\ny,oops\n":               `line 3, column "a": "oops" is not a number`,
		"label,camera,a\nx,1,1\ny,,2\n":        `column "camera": line 3 has no value`,
		"label,a\nx,1\n\"y,2\nz,3\n":           "line 3",
		"label,a,label\nx,1,y\n":               "both named",
		"label;a\nx;1,5\ny;1.234\n":            "one decimal mark",
		"label\ta\nx\t1,234\ny\t7\n":           "thousands separator",
		"label;a\nx;1.234\ny;7\n":              "thousands separator",
		"label;a;b\nx;1 234;1\ny;2 000;2\n":    "is not a number",
		"label,a\nx,1\ny,2\nTotal,3\n":         "summary",
		"label,a,split\nx,1,train\ny,2,tset\n": `line 3 holds "tset"`,
		"label,path\nx,gone.png\n":             `line 2: there is no picture "gone.png"`,
		"a,kind\n1,x\n2,x\n3,y\n4,y\n":         "labels = 'kind'",
	} {
		_, err := contents{"a.csv": text}.try(t, "a.csv")
		wantFailure(t, err, "a.csv: ", want)
	}
}

func TestTagSeparators(t *testing.T) {
	for cell, want := range map[string][]string{
		"eiffel tower":              {"eiffel", "night", "tower"},
		"eiffel tower; night;":      {"eiffel tower", "night"},
		`"eiffel tower,night"`:      {"eiffel tower", "night"},
		"eiffel tower|night|night":  {"eiffel tower", "night"},
		`"['eiffel tower', 'sky']"`: {"eiffel tower", "night", "sky"},
	} {
		d := contents{"a.csv": "label,a,tags\nx,1," + cell + "\ny,2,night\nz,3,\n"}.open(t, "a.csv")
		wantSame(t, cell, d.Vocabulary, want)
	}
}

func TestIDsNeverBecomeFeaturesUnnoticed(t *testing.T) {
	text := "n,flickr,label,a\n"
	for i := range 10 {
		text += fmt.Sprintf("%d,%d,c%d,0.%d\n", i+1, 4100000000+i*i*31, i%2, i)
	}
	d := contents{"a.csv": text}.open(t, "a.csv")
	wantNote(t, d, `as ids: "n"`)
	wantNote(t, d, `different in every row: "flickr"`)
	d = contents{"a.csv": text, mappingFile: "file = 'a.csv'\nignore = ['flickr']"}.open(t, "")
	wantSame(t, "columns", d.X.Cols, 1)
}

func TestMappedColumns(t *testing.T) {
	filler := strings.Repeat(",0", 6)
	d := contents{
		"a.tsv":     strings.ReplaceAll("a,b,c,d,e,f,who,camera,topic1,topic2\n"+filler[1:]+",07,1,0.25,0.75\n"+filler[1:]+",7,2,0.5,0.5\n", ",", "\t"),
		mappingFile: "file = 'a.tsv'\nfeatures = '*'\nlabels = 'Who'\ntags = 'topic*'",
	}.open(t, "")
	wantSame(t, "set", []any{d.X.Cols, d.ClassNames, d.Tags.Cols, d.DenseText}, []any{6, []string{"07", "7"}, 2, true})
	wantNote(t, d, `column "camera" is not used`)
}

func TestLookalikeLabelsAreWarnedOf(t *testing.T) {
	wantWarning(t, contents{"a.csv": "label,a\na,1\nA,2\n"}.open(t, "a.csv"), "")
	wantWarning(t, contents{"a.csv": "label,a\nNotre Dame,1\nnotre\u00a0dame,2\n"}.open(t, "a.csv"), "look alike")
}

// A table of several batches, whose labels stand too far in to be kept by the first reading.
func TestLongTable(t *testing.T) {
	var text strings.Builder
	text.WriteString("a,b,c,d,e,who,f,g,h,i,j\n")
	const rows = 30000
	for i := range rows {
		fmt.Fprintf(&text, "%d.5,0.125,0.125,0.125,0.125,p%d,0.125,0.125,0.125,0.125,0.125\n", i, i/3)
	}
	folder := contents{"a.csv": text.String()}.write(t)
	arrays, err := ReadArrays(folder + "/a.csv")
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "last label", arrays["who"].Strings[rows-1], "p9999")
	x, _, err := ReadFeatures(folder + "/a.csv")
	wantSame(t, "last row", []any{x.Rows, x.Cols, x.Data[len(x.Data)-10], err}, []any{rows, 10, float32(rows - 0.5), nil})
}
