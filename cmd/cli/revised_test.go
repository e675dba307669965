package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/experiments/sweep"
)

// testdata/format1-pictures holds generated pictures, and what ranklab 1.0.0 made of
// them with its lomo, which has since been revised. It is never written again.
const (
	released           = "testdata/format1-pictures/"
	releasedXQDA       = "60410031af53cecf"
	releasedTPRLPlus   = "00286d17b3311edb"
	releasedDescriptor = "lomo-v1,size=10x10"
	probePicture       = released + "people/cam_a/003_0.png"
)

// releasedStore returns a copy of that store, whose runs find their pictures.
func releasedStore(t *testing.T) string {
	t.Helper()
	home := freshStore(t)
	people, err := filepath.Abs(released + "people")
	if err == nil {
		err = os.CopyFS(home, os.DirFS(released+"home"))
	}
	records, _ := filepath.Glob(filepath.Join(home, "runs", "*", "result.json"))
	for _, record := range records {
		text, _ := os.ReadFile(record)
		quoted, _ := json.Marshal(people)
		if err == nil {
			err = os.WriteFile(record, bytes.ReplaceAll(text, []byte(`"/data/people"`), quoted), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return home
}

type hit struct {
	Name     string
	Distance float64
}

func sameHits(a, b []hit) bool {
	return slices.EqualFunc(a, b, func(a, b hit) bool {
		return a.Name == b.Name && math.Abs(a.Distance-b.Distance) <= 1e-3*(1+math.Abs(b.Distance))
	})
}

func TestReleasedIndexesAndModelsAnswerPicturesAsTheyDid(t *testing.T) {
	releasedStore(t)
	var want []hit
	if text, err := os.ReadFile(released + "xqda-answer.json"); err != nil || json.Unmarshal(text, &want) != nil {
		t.Fatal(err)
	}
	rebuilt := filepath.Join(t.TempDir(), "again.idx")
	succeed(t, "index", releasedXQDA, "--out", rebuilt)
	for _, file := range []string{released + "xqda.idx", rebuilt} {
		if got := decoded[[]hit](t, "search", file, probePicture); !sameHits(got, want) {
			t.Errorf("%s answers %v, want %v", file, got, want)
		}
	}
}

func TestAReleasedTPRLPlusModelSearchesWithAndWithoutACamera(t *testing.T) {
	releasedStore(t)
	rebuilt := filepath.Join(t.TempDir(), "again.idx")
	succeed(t, "index", releasedTPRLPlus, "--out", rebuilt)
	first := decoded[[]hit](t, "search", rebuilt, probePicture, "--camera", "cam_a")
	if second := decoded[[]hit](t, "search", rebuilt, probePicture, "--camera", "cam_b"); sameHits(first, second) {
		t.Errorf("both cameras give %v", first)
	}
	unknown := decoded[[]hit](t, "search", rebuilt, probePicture)
	if old := decoded[[]hit](t, "search", released+"tprl-plus.idx", probePicture); !sameHits(old, unknown) || old[0].Name != "cam_b/003_0.png" {
		t.Errorf("without a camera, the release's index answers %v and today's %v", old, unknown)
	}
}

func TestReleasedRunsAndSpecsKeepTheirDescriptor(t *testing.T) {
	home, people := releasedStore(t), released+"people"
	if v := decoded[experiments.Verification](t, "verify", releasedXQDA); !v.Same || v.Cause != "" {
		t.Errorf("verify gives %+v", v)
	}
	stored, exported := decoded[experiments.Result](t, "show", releasedXQDA), filepath.Join(t.TempDir(), "spec.toml")
	succeed(t, "export", releasedXQDA, "--out", exported)
	for _, args := range [][]string{stored.Args(), {"--spec", exported}, {"--spec", filepath.Join(home, "runs", releasedXQDA, "spec.toml"), "--data", people}} {
		if again := decoded[experiments.Result](t, append([]string{"run"}, args...)...); again.ID != releasedXQDA || again.Features != releasedDescriptor {
			t.Errorf("%v gives run %s on %s", args, again.ID, again.Features)
		}
	}
	runner, err := experiments.NewRunner(experiments.Config{})
	if err != nil {
		t.Fatal(err)
	}
	sweeps, err := sweep.List(runner.Store())
	if err != nil || sweeps[0].Request.Base.Features != releasedDescriptor || !slices.Contains(sweeps[0].Tuned.TunedBy, releasedDescriptor) {
		t.Errorf("the sweep is %+v, %v", sweeps, err)
	}

	today := decoded[experiments.Result](t, line("run --data DATA --features lomo,size=10x10 --method xqda --splits 2", people)...)
	if kept := decoded[experiments.Result](t, "show", today.ID); today.Fingerprint == stored.Fingerprint || kept.Features != "lomo-v2,size=10x10" {
		t.Errorf("today's lomo is stored as %s, with the fingerprint %s", kept.Features, today.Fingerprint)
	}
}

func TestASpecsFormatSaysWhichRevisionAPlainNameMeans(t *testing.T) {
	freshStore(t)
	for text, want := range map[string]string{
		"format = 1": "lomo-v1,", "format = 1\nfeatures = 'pixels + LOMO,size=10x10'": "+lomo-v1,",
		"format = 2": "lomo-v2,", "features = 'lomo,size=10x10'": "lomo-v2,",
	} {
		path := filepath.Join(t.TempDir(), "spec.toml")
		if err := os.WriteFile(path, []byte(text+"\nmethod = 'euclidean'\nsplits = 1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if run := decoded[experiments.Result](t, "run", "--spec", path, "--data", released+"people"); !strings.Contains(run.Features, want) {
			t.Errorf("%q gives %s", text, run.Features)
		}
	}
}
