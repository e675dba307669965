package experiments

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/internal/linalg"
)

// shot is one row of a set that a test can spoil.
type shot struct {
	x           []float32
	label, side string
	camera      int
}

// soundPeople returns 24 people to train on and 24 to test on, each in 3 cameras
// twice. A test person's first shot is a query.
func soundPeople(seed uint64) (shots []shot) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for person := 1; person <= 48; person++ {
		centre := make([]float32, 20)
		for j := range centre {
			centre[j] = float32(rng.NormFloat64())
		}
		for n := range 6 {
			s := shot{x: slices.Clone(centre), label: strconv.Itoa(person), side: "gallery", camera: 1 + n/2}
			for j := range s.x {
				s.x[j] = float32(math.Round(64*(float64(s.x[j])+0.9*rng.NormFloat64())) / 64) // so that an offset loses nothing
			}
			if person <= 24 {
				s.side = "train"
			} else if n == 0 {
				s.side = "query"
			}
			shots = append(shots, s)
		}
	}
	return shots
}

func onSide(shots []shot, side string) []shot {
	return slices.DeleteFunc(slices.Clone(shots), func(s shot) bool { return s.side != side })
}

func changed(shots []shot, change func(i int, s *shot)) []shot {
	shots = slices.Clone(shots)
	for i := range shots {
		shots[i].x = slices.Clone(shots[i].x)
		change(i, &shots[i])
	}
	return shots
}

func columnsOf(shots []shot) (x algos.Matrix, labels, sides []string, cameras []int) {
	for _, s := range shots {
		x = algos.Matrix{Rows: x.Rows + 1, Cols: len(s.x), Data: append(x.Data, s.x...)}
		labels, sides, cameras = append(labels, s.label), append(sides, s.side), append(cameras, s.camera)
	}
	return x, labels, sides, cameras
}

func writeText(t *testing.T, name string, text []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func asCSV(shots []shot) []byte {
	text := []byte("label,camera,split")
	for j := range shots[0].x {
		text = fmt.Appendf(text, ",f%d", j)
	}
	for _, s := range shots {
		text = fmt.Appendf(text, "\n%s,%d,%s", s.label, s.camera, s.side)
		for _, v := range s.x {
			text = fmt.Appendf(text, ",%v", v)
		}
	}
	return text
}

var fileForms = map[string]func(*testing.T, []shot) string{
	"npz of sides": func(t *testing.T, shots []shot) string {
		arrays := map[string]any{}
		for _, side := range []string{"train", "query", "gallery"} {
			if x, labels, _, cameras := columnsOf(onSide(shots, side)); x.Rows > 0 {
				arrays[side+"_features"], arrays[side+"_labels"], arrays[side+"_cameras"] = x, labels, cameras
			}
		}
		return writeSet(t, arrays)
	},
	"npz with a split": func(t *testing.T, shots []shot) string {
		x, labels, sides, cameras := columnsOf(shots)
		return writeSet(t, map[string]any{"X": x, "labels": labels, "split": sides, "cameras": cameras})
	},
	"csv": func(t *testing.T, shots []shot) string { return writeText(t, "set.csv", asCSV(shots)) },
	"csv.gz": func(t *testing.T, shots []shot) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(w.Write(asCSV(shots)))
		must(0, w.Close())
		return writeText(t, "set.csv.gz", packed.Bytes())
	},
	"jsonl": func(t *testing.T, shots []shot) string {
		var text []byte
		for _, s := range shots {
			record := map[string]any{"embedding": s.x, "label": s.label, "camera": s.camera, "split": s.side}
			text = append(append(text, must(json.Marshal(record))...), '\n')
		}
		return writeText(t, "set.jsonl", text)
	},
}

// spoilings lists the ways to spoil a set, each with words of which ranklab's answer
// must hold one unless it gives the sound score.
var spoilings = []struct {
	name, method, says string
	spoil              func(shots []shot, rng *rand.Rand) []shot
}{
	{"no training side", "xqda", "no training side", func(shots []shot, _ *rand.Rand) []shot {
		return slices.Concat(onSide(shots, "query"), onSide(shots, "gallery"))
	}},
	{"some queries trained on", "xqda", "of the 24 queries", func(shots []shot, rng *rand.Rand) []shot {
		return append(shots, changed(onSide(shots, "query")[:1+rng.IntN(12)], func(_ int, s *shot) { s.side, s.label = "train", "1" })...)
	}},
	{"the gallery trained on, renumbered and rounded", "xqda", "all 120 gallery rows", func(shots []shot, _ *rand.Rand) []shot {
		return append(shots, changed(onSide(shots, "gallery"), func(_ int, s *shot) {
			s.side, s.label = "train", s.label+"00"
			for j := range s.x {
				s.x[j] *= 1.0004
			}
		})...)
	}},
	{"queries in the gallery", "euclidean", "all 24 queries", func(shots []shot, _ *rand.Rand) []shot {
		return append(shots, changed(onSide(shots, "query"), func(_ int, s *shot) { s.side, s.camera = "gallery", 3 })...)
	}},
	{"test people trained on", "xqda", "24 test identities", func(shots []shot, rng *rand.Rand) []shot {
		moved := 25 + rng.IntN(20)
		return changed(shots, func(i int, s *shot) {
			if i%6 == 5 && 1+i/6 >= moved {
				s.side = "train"
			}
		})
	}},
	{"one class", "euclidean", "fewer than two classes", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(_ int, s *shot) { s.label = "7" })
	}},
	{"one class on the test side", "euclidean", "any ranking would be perfect", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(_ int, s *shot) {
			if s.side != "train" {
				s.label = "99"
			}
		})
	}},
	{"the label as a column", "euclidean", "column 21|f20", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) { s.x = append(s.x, float32(i/6)) })
	}},
	{"the label as a noisy column", "euclidean", "column 21|f20", func(shots []shot, rng *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) { s.x = append(s.x, float32(i/6)+0.1*rng.Float32()) })
	}},
	{"the label as one-hot columns", "euclidean", "48 of the 68 columns|f20", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) {
			s.x = append(s.x, make([]float32, 48)...)
			s.x[20+i/6] = 3
		})
	}},
	{"the row's number as a column", "euclidean", "column 21|f20", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) { s.x = append(s.x, float32(i)) })
	}},
	{"labels that mean none", "euclidean", "unknown", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) {
			if i%24 < 6 && s.side != "train" {
				s.label = "unknown"
			}
		})
	}},
	{"queries numbered from 0", "euclidean", "chance|from 0", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(i int, s *shot) {
			if s.side == "query" {
				s.label = strconv.Itoa(i / 6)
			}
		})
	}},
	{"queries labelled by name", "euclidean", "no query has|names", func(shots []shot, _ *rand.Rand) []shot {
		return changed(shots, func(_ int, s *shot) {
			if s.side == "query" {
				s.label = "person " + s.label
			}
		})
	}},
	{"labels of other rows", "euclidean", "no better than chance", func(shots []shot, rng *rand.Rand) []shot {
		order := rng.Perm(len(shots))
		return changed(shots, func(i int, s *shot) { s.x = shots[order[i]].x })
	}},
	{"a failed extraction", "euclidean", "have the same features", func(shots []shot, rng *rand.Rand) []shot {
		from := 220 + rng.IntN(50)
		return changed(shots, func(i int, s *shot) {
			if i >= from {
				clear(s.x)
			}
		})
	}},
	{"one side normalised", "euclidean", "only one side", func(shots []shot, _ *rand.Rand) []shot {
		return stretched(shots, "query", 0.1)
	}},
	{"a large offset", "euclidean", "", func(shots []shot, rng *rand.Rand) []shot {
		offset := float32(2000 + rng.IntN(9000))
		return changed(shots, func(_ int, s *shot) {
			for j := range s.x {
				s.x[j] += offset
			}
		})
	}},
	{"huge values", "euclidean", "overflow single precision", func(shots []shot, _ *rand.Rand) []shot { return stretched(shots, "", 1e25) }},
	{"tiny values", "euclidean", "vanishes in single precision", func(shots []shot, _ *rand.Rand) []shot { return stretched(shots, "", 1e-25) }},
}

func stretched(shots []shot, side string, factor float32) []shot {
	return changed(shots, func(_ int, s *shot) {
		for j := range s.x {
			if side == "" || s.side == side {
				s.x[j] *= factor
			}
		}
	})
}

func saysAny(text, alternatives string) bool {
	return alternatives != "" && slices.ContainsFunc(strings.Split(alternatives, "|"), func(words string) bool { return strings.Contains(text, words) })
}

func TestASpoiledSetGivesTheSoundScoreOrSaysWhatIsWrong(t *testing.T) {
	r := newRunner(t)
	try := func(path, method string) (score float64, said string) {
		result, err := r.Run(t.Context(), Spec{Data: path, Method: method}, RunOptions{Unsaved: true})
		if err != nil {
			return math.NaN(), err.Error()
		}
		for _, warning := range result.Warnings {
			if !slices.Contains(result.Notes, warning) {
				t.Errorf("the notes lack %q", warning)
			}
		}
		return result.Metrics["map"].Mean, strings.Join(result.Warnings, "\n")
	}
	for seed := range uint64(3) {
		for form, write := range fileForms {
			sound := map[string]float64{}
			for _, method := range []string{"euclidean", "xqda"} {
				var said string
				if sound[method], said = try(write(t, soundPeople(seed)), method); said != "" {
					t.Fatalf("seed %d, %s: sound data gets %q", seed, form, said)
				}
			}
			for _, way := range spoilings {
				score, said := try(write(t, way.spoil(soundPeople(seed), rand.New(rand.NewPCG(seed, 2)))), way.method)
				if !(math.Abs(score-sound[way.method]) < 1e-6) && !saysAny(said, way.says) {
					t.Errorf("seed %d, %s, %s: mAP %.3f for %.3f, and it says %q", seed, form, way.name, score, sound[way.method], said)
				}
			}
		}
	}
}

func TestSoundDataGetsNoWarning(t *testing.T) {
	shots := soundPeople(5)
	write := fileForms["npz with a split"]
	codes := changed(shots, func(_ int, s *shot) {
		s.x = s.x[:6]
		for j, v := range s.x {
			s.x[j] = float32(min(1, max(0, math.Ceil(float64(v)))))
		}
	})
	// As in VeRi, each query is in the gallery too, under its own camera.
	repeated := append(slices.Clone(shots), changed(onSide(shots, "query"), func(_ int, s *shot) { s.side = "gallery" })...)
	for name, spec := range map[string]Spec{
		"landmarks, trained on the database": {Data: landmarks(t), Method: "itq", Params: algos.Params{"bits": 16}},
		"people":                             {Data: people(t), Method: "xqda"},
		"validation":                         {Data: write(t, shots), Method: "xqda", Side: CrossValidation},
		"short codes as features":            {Data: write(t, codes), Method: "euclidean"},
		"copies that the camera rule hides":  {Data: write(t, repeated), Method: "xqda"},
		"no training side, nothing learned":  {Data: write(t, shots[144:]), Method: "cosine"},
		"huge values, standardised":          {Data: write(t, stretched(shots[144:], "", 1e25)), Method: "euclidean", Protocol: "landmark"},
	} {
		if result := run(t, newRunner(t), spec); len(result.Warnings) > 0 {
			t.Errorf("%s: %q", name, result.Warnings)
		}
	}
}

func TestWarningsAreStoredAndChecked(t *testing.T) {
	shots := soundPeople(1)
	path := fileForms["csv"](t, append(shots, changed(onSide(shots, "query"), func(_ int, s *shot) { s.side, s.camera = "gallery", 3 })...))
	r, spec := newRunner(t), Spec{Data: path, Method: "euclidean"}
	first := run(t, r, spec)
	if again := run(t, r, spec); !again.Reused || len(first.Warnings) != 1 || !slices.Equal(again.Warnings, first.Warnings) {
		t.Fatalf("first %q, then %q", first.Warnings, again.Warnings)
	}
	findings := Check(must(data.Open(t.Context(), path, data.Options{}))).Findings
	if f := findings[0]; f.Kind != "own-gallery" || !f.Spoils || f.Text != first.Warnings[0] || len(f.Indices) != 24 {
		t.Errorf("the check of the data finds %+v", findings)
	}

	// A run that was stored without the warning does not stand for today's.
	first.Warnings, first.Notes = nil, nil
	must(0, r.store.save(first, nil))
	if again := run(t, r, spec); again.Reused || len(must(r.Store().Load(again.ID)).Warnings) != 1 {
		t.Errorf("reused %v, with %q", again.Reused, again.Warnings)
	}
}

func TestASeparateTrainingSetIsAuditedToo(t *testing.T) {
	shots, write := soundPeople(1), fileForms["npz with a split"]
	source := changed(shots, func(_ int, s *shot) {
		s.side = map[string]string{"train": "test", "query": "train", "gallery": "train"}[s.side]
	})
	result := run(t, newRunner(t), Spec{Data: write(t, shots), TrainData: write(t, source), Method: "xqda"})
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "all 24 queries") {
		t.Errorf("%q", result.Warnings)
	}
}

func TestASpoiledRankingGivesTheSoundScoreOrSaysWhatIsWrong(t *testing.T) {
	shots := soundPeople(2)
	q, queryLabels, _, queryCameras := columnsOf(onSide(shots, "query"))
	g, galleryLabels, _, galleryCameras := columnsOf(onSide(shots, "gallery"))
	between := func(a, b algos.Matrix, of func(float32) float32) algos.Matrix {
		m := algos.Distance{Kind: algos.Euclidean}.Between(algos.Encoding{Vectors: a}, algos.Encoding{Vectors: b})
		for i, d := range m.Data {
			m.Data[i] = of(d)
		}
		return m
	}
	same, negated := func(d float32) float32 { return d }, func(d float32) float32 { return -d }
	distances := between(q, g, same)
	sorted, indices, masked := distances.Clone(), distances.Clone(), distances.Clone()
	for i := range distances.Rows {
		order := linalg.Counting(0, g.Rows)
		slices.SortFunc(order, func(a, b int) int { return int(math.Copysign(1, float64(distances.At(i, a)-distances.At(i, b)))) })
		for place, j := range order {
			sorted.Set(i, place, distances.At(i, j))
			indices.Set(i, place, float32(j))
			if galleryLabels[j] == queryLabels[i] && galleryCameras[j] == queryCameras[i] {
				masked.Set(i, j, float32(math.Inf(1)))
			}
		}
	}
	try := func(changes map[string]any) (score float64, said string) {
		arrays := map[string]any{"distances": distances, "query_labels": queryLabels, "gallery_labels": galleryLabels,
			"query_cameras": queryCameras, "gallery_cameras": galleryCameras}
		for name, value := range changes {
			if arrays[name] = value; value == nil {
				delete(arrays, name)
			}
		}
		result, err := Evaluate(t.Context(), writeSet(t, arrays), nil, 0)
		if err != nil {
			return math.NaN(), err.Error()
		}
		return result.Metrics["map"].Mean, strings.Join(result.Warnings, "\n")
	}
	sound, said := try(nil)
	if want := run(t, newRunner(t), Spec{Data: fileForms["csv"](t, shots), Method: "euclidean"}).Metrics["map"].Mean; math.Abs(sound-want) > 1e-9 || said != "" {
		t.Fatalf("eval gives %v and says %q; run gives %v", sound, said, want)
	}
	oneEach := changed(onSide(shots, "gallery"), func(i int, s *shot) { s.side = []string{"kept", "", "", "", ""}[(i+1)%5] })
	oneEach = onSide(oneEach, "kept")
	rand.New(rand.NewPCG(1, 1)).Shuffle(24, func(i, j int) { oneEach[i], oneEach[j] = oneEach[j], oneEach[i] })
	square, squareLabels, _, squareCameras := columnsOf(oneEach)
	both, bothLabels, _, _ := columnsOf(shots[144:])
	for name, c := range map[string]struct {
		changes map[string]any
		says    string // if empty, the score must be the sound one
	}{
		"other names":       {map[string]any{"query_cameras": nil, "gallery_cameras": nil, "query_cam": queryCameras, "db_camids": galleryCameras}, ""},
		"features":          {map[string]any{"distances": nil, "query_f": q, "gallery_f": g}, ""},
		"transposed":        {map[string]any{"distances": between(g, q, same)}, ""},
		"named similarity":  {map[string]any{"distances": nil, "similarities": between(q, g, negated)}, ""},
		"search results":    {map[string]any{"distances": sorted, "indices": indices}, ""},
		"masked":            {map[string]any{"distances": masked, "query_cameras": nil, "gallery_cameras": nil}, ""},
		"sorted rows":       {map[string]any{"distances": sorted}, "is sorted"},
		"similarities":      {map[string]any{"distances": between(q, g, negated)}, fmt.Sprintf("reversed they give a mAP of %.3f", sound)},
		"an argsort":        {map[string]any{"distances": indices}, fmt.Sprintf("from argsort, and read so they score far better: a mAP of %.3f", sound)},
		"all equal":         {map[string]any{"distances": algos.NewMatrix(24, 120)}, "all 24 queries are at the same distance"},
		"one side's camera": {map[string]any{"query_cameras": nil}, "cameras"},
		"square, transposed": {map[string]any{"distances": between(square, q, same), "gallery_labels": squareLabels, "gallery_cameras": squareCameras},
			"transpose scores far better"},
		"queries in the gallery": {map[string]any{"distances": between(q, both, same), "gallery_labels": bothLabels, "query_cameras": nil, "gallery_cameras": nil},
			"all 24 queries are at distance zero"},
	} {
		if score, said := try(c.changes); c.says == "" && !(math.Abs(score-sound) < 1e-9) || !strings.Contains(said, c.says) {
			t.Errorf("%s: mAP %.3f for %.3f, and it says %q", name, score, sound, said)
		}
	}
}
