package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/experiments"
)

const awkward = `=1+<script>\input{x}|"&`

func awkwardRuns() []*experiments.Result {
	runs := []*experiments.Result{made("itq", nil, 0.25, 0.75), made("lsh", nil, 0.125, 0.25)}
	for i, run := range runs {
		run.ID, run.Seed, run.DataName = "id"+run.Method, 77, awkward
		run.Curves.PrecisionScope = experiments.Curve{X: []float64{1, 10}, Y: []float64{0.5, 0.1 * float64(i)}}
	}
	runs[0].Name = awkward + "β漢"
	return runs
}

func exported(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := Write(t.Context(), nil, path, awkwardRuns(), Output{}); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestExportsCarryTheirOriginAndKeepTextAsText(t *testing.T) {
	for name, c := range map[string]struct{ holds, lacks string }{
		"a.tex":  {`\textbf{0.500`, `\input`},
		"a.md":   {"**0.500", "<script"},
		"a.HTML": {"<b>0.500", "<script"},
		"a.json": {`"p_holm"`, "<script"},
		"a.svg":  {"β漢", "<script"},
		"a.png":  {"iTXt", "<svg"},
		"a.csv":  {",-0.3125,", "\n\"="},
	} {
		content := exported(t, name)
		for _, wanted := range []string{c.holds, "--protocol landmark --splits 2 --seed 77"} {
			if !strings.Contains(content, wanted) {
				t.Errorf("%s lacks %q", name, wanted)
			}
		}
		if strings.Contains(content, c.lacks) {
			t.Errorf("%s holds %q", name, c.lacks)
		}
	}
}

func TestExportsParse(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(exported(t, "a.csv"))).ReadAll()
	if err != nil || len(records) != 3 || records[1][slices.Index(records[0], "data")] != "'"+awkward || records[2][slices.Index(records[0], "map")] != "0.1875" {
		t.Errorf("CSV: %q, %v", records, err)
	}
	var svg struct {
		Description string `xml:"desc"`
	}
	if err := xml.Unmarshal([]byte(exported(t, "a.svg")), &svg); err != nil || !strings.HasPrefix(svg.Description, awkward) {
		t.Errorf("SVG: %q, %v", svg.Description, err)
	}
	if picture, err := png.Decode(strings.NewReader(exported(t, "a.png"))); err != nil || picture.Bounds().Dx() < 1200 {
		t.Errorf("PNG: %v", err)
	}
	const seed77 = "0073006500650064002000370037" // in UTF-16
	if pdf := exported(t, "a.pdf"); !strings.HasPrefix(pdf, "%PDF") || !strings.HasSuffix(pdf, "%%EOF\n") || !strings.Contains(pdf, seed77) {
		t.Error("the PDF is not whole, or lacks its subject")
	}
}

func TestARefusedExportLeavesTheFileAlone(t *testing.T) {
	for name, c := range map[string]struct {
		runs    int
		options Output
		words   string
	}{
		"a.xlsx":   {1, Output{}, ".tex"},
		"a.tex":    {0, Output{}, "no run"},
		"a.toml":   {2, Output{}, "one run"},
		"a.npz":    {1, Output{Split: 2}, "between 0 and 1"},
		"data.npz": {1, Output{}, "is made from"},
		"a.pdf":    {1, Output{Figure: "cmcc"}, "cmc"},
		"a.svg":    {2, Output{Figure: Convergence}, "objective"},
	} {
		dir, runs := t.TempDir(), awkwardRuns()
		path := filepath.Join(dir, name)
		runs[0].Data = filepath.Join(dir, "data.npz")
		if err := os.WriteFile(path, []byte("before"), 0o666); err != nil {
			t.Fatal(err)
		}
		err := Write(t.Context(), nil, path, runs[:c.runs], c.options)
		if content, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.words) || string(content) != "before" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDegenerateFigures(t *testing.T) {
	nan := math.NaN()
	line := func(log bool, x, y []float64) Figure { return LineFigure{LogX: log, Series: []Series{{X: x, Y: y}}} }
	heat := func(values ...float64) Figure {
		return HeatMap{Columns: []string{"a", "b"}, Rows: []string{"c"}, Values: [][]float64{values}}
	}
	for name, c := range map[string]struct {
		figure Figure
		drawn  bool
	}{
		"one point":     {line(true, []float64{1}, []float64{0}), true},
		"zero on a log": {line(true, []float64{0, 1e-6, 1e4}, []float64{1, 2, 3}), true},
		"gaps":          {line(false, []float64{1, 2, 3}, []float64{1e30, nan, math.Inf(1)}), true},
		"no point":      {line(false, []float64{1}, []float64{nan}), false},
		"uneven":        {line(false, []float64{1, 2}, []float64{1}), false},
		"one cell":      {heat(0.5, nan), true},
		"no cell":       {heat(nan, nan), false},
		"ragged":        {heat(1), false},
	} {
		content, err := encodeFigure(".svg", c.figure, nil)
		if (err == nil) != c.drawn || bytes.Contains(content, []byte("NaN")) || bytes.Contains(content, []byte("Inf")) {
			t.Errorf("%s: error %v, or a coordinate that is not finite", name, err)
		}
	}
}
