package cli

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/synthetic"
)

func mustDo(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// inputFolder moves to a folder with an input of each kind, and an empty store.
func inputFolder(t *testing.T) (home string) {
	t.Helper()
	home = freshStore(t)
	t.Chdir(t.TempDir())
	for i, name := range []string{"a.npz", "other.npz", "mapped/set.npz"} {
		mustDo(t, data.WriteNPZ(name, synthetic.Landmarks(60+3*i, 10, 8, 3, 1)))
	}
	mustDo(t, os.Mkdir("photos", 0o777))
	list := "path,label\n"
	for i := range 24 {
		picture, name := image.NewGray(image.Rect(0, 0, 8, 8)), string(rune('a'+i))+".png"
		picture.Pix[i], picture.Pix[40+i%2] = 100, 255
		var encoded bytes.Buffer
		mustDo(t, png.Encode(&encoded, picture), os.WriteFile(filepath.Join("photos", name), encoded.Bytes(), 0o666))
		list += name + "," + []string{"even", "odd"}[i%2] + "\n"
	}
	mustDo(t, os.WriteFile("photos/index.csv", []byte(list), 0o666),
		os.WriteFile("mapped/dataset.toml", []byte("version = 1\nfile = \"set.npz\"\n"), 0o666),
		os.WriteFile("spec.toml", []byte("data = \"a.npz\"\n"), 0o666), os.Link("a.npz", "hard.npz"))
	if errors.Join(os.Symlink("a.npz", "link.npz"), os.Symlink("mapped", "linked"), os.Symlink(home, "store")) != nil {
		t.Skip("this user cannot make links")
	}
	succeed(t, line("features --data photos --features pixels,size=4x4 --out rows.npz", "")...)
	return home
}

// trainOn runs a hashing method, by default lsh.
func trainOn(t *testing.T, flags string, method ...string) (id string) {
	t.Helper()
	return decoded[experiments.Result](t, line("run --method "+append(method, "lsh")[0]+" --splits 1 --set bits=8 "+flags, "")...).ID
}

// refuses runs a command whose last word is an output, and checks that it is left alone.
func refuses(t *testing.T, command string) {
	t.Helper()
	args := strings.Fields(command)
	out := args[len(args)-1]
	before, _ := os.ReadFile(out)
	_, stderr, code := invoke(t, args...)
	if after, _ := os.ReadFile(out); code != exitUsage || !strings.Contains(stderr, out) || !bytes.Equal(before, after) {
		t.Errorf("%s: exit %d, file unchanged: %t; %s", command, code, bytes.Equal(before, after), stderr)
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	home := inputFolder(t)
	for flags, commands := range map[string][]string{
		"--data link.npz": {"index ID --out a.npz", "export ID --out hard.npz", "export ID --out link.npz", "index ID --data other.npz --out other.npz",
			"export ID --out store/runs/ID/result.json", "export ID --out store/sweeps/new.json", "index ID --out photos"},
		"--data mapped": {"export ID --out linked/set.npz", "export ID --out mapped/dataset.toml", "features --data mapped --out linked/set.npz"},
		"--data photos --features pixels,size=4x4": {"export ID --out photos/index.csv", "export ID --out photos/c.png", "index ID --out photos/d.png"},
		"--data photos --features file:rows.npz":   {"export ID --out rows.npz", "features --data photos --features file:rows.npz+pixels --out rows.npz"},
		"--data a.npz --train-data other.npz":      {"export ID --out other.npz"},
	} {
		id := trainOn(t, flags)
		for range 2 { // the second time as for a run of release 1.0.0, which listed no inputs
			for _, command := range commands {
				refuses(t, strings.ReplaceAll(command, "ID", id))
			}
			mustDo(t, os.RemoveAll(filepath.Join(home, "cache", "inputs")))
		}
	}
	refuses(t, "export "+trainOn(t, "--spec spec.toml")+" --out spec.toml")
	succeed(t, "export", trainOn(t, "--data a.npz"), "--out", "arrays.npz")
	succeed(t, line("eval arrays.npz --data a.npz --name theirs", "")...)
	refuses(t, "export theirs --out arrays.npz")
}

func TestAnEarlierOutputIsReplaced(t *testing.T) {
	inputFolder(t)
	id := trainOn(t, "--data photos --features pixels,size=4x4")
	for _, command := range []string{"export ID --out photos/scores.md", "export ID --out store/scores.csv", "index ID --out photos.idx", "export ID --out other.npz"} {
		for range 2 {
			succeed(t, strings.Fields(strings.ReplaceAll(command, "ID", id))...)
		}
	}
}

func TestReproduceLeavesItsDataAlone(t *testing.T) {
	inputFolder(t)
	mustDo(t, data.WriteNPZ("people.npz", synthetic.People(16, 2, 6, 0.4)), os.Mkdir("paper", 0o777), os.Link("people.npz", "paper/verdicts.json"))
	_, stderr, code := invoke(t, line("reproduce tprl --data people.npz --out paper --quick --splits 1 --set tprl.iterations=1", "")...)
	if code != exitUsage || !strings.Contains(stderr, "people.npz, which this output is made from") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestMovedDataIsGuardedAndCanBePointedAt(t *testing.T) {
	inputFolder(t)
	id, mapped, pictures := trainOn(t, "--data a.npz"), trainOn(t, "--data mapped"), trainOn(t, "--data photos --features file:rows.npz")
	mustDo(t, os.Rename("a.npz", "b.npz"), os.Rename("mapped", "renamed"), os.Mkdir("far", 0o777), os.Rename("photos", "far/photos"), os.Rename("rows.npz", "far/rows.npz"))
	refuses(t, "export "+id+" --out b.npz")
	refuses(t, "export "+mapped+" --out renamed/dataset.toml")
	refuses(t, "export "+pictures+" --out far/photos/b.png")

	for _, command := range []string{"verify " + id, "index " + id + " --out x.idx"} {
		if _, stderr, code := invoke(t, strings.Fields(command)...); code != exitFailure || !strings.Contains(stderr, "runs relocate "+id+" --data") {
			t.Errorf("%s: exit %d: %s", command, code, stderr)
		}
	}
	if _, stderr, code := invoke(t, "verify", id, "--data", "other.npz"); code != exitFailure || !strings.Contains(stderr, "was not made from") {
		t.Errorf("other data: exit %d: %s", code, stderr)
	}
	started := decoded[experiments.Result](t, "show", id).Started
	succeed(t, "verify", id, "--data", "b.npz")
	succeed(t, "index", id, "--out", "x.idx")
	succeed(t, "runs", "relocate", "--data", "far/photos", "--features", "file:far/rows.npz")
	succeed(t, "verify", pictures)
	trainOn(t, "--data renamed") // reuse is enough
	succeed(t, "verify", mapped)
	if now := decoded[experiments.Result](t, "show", id); !now.Started.Equal(started) || filepath.Base(now.Data) != "b.npz" {
		t.Errorf("the run is now of %s, started at %v", now.Data, now.Started)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteToStandardOutputIsAFailure(t *testing.T) {
	inputFolder(t)
	id := trainOn(t, "--data a.npz")
	succeed(t, "index", id, "--out", "a.idx")
	for _, command := range []string{"runs", "methods", "--help", "--version", "show " + id, "show --json " + id, "verify " + id, "search a.idx a.npz",
		"data list", "data check a.npz", "cache", "sweep --data a.npz --method lsh --splits 1 --grid bits=4,8"} {
		var stderr strings.Builder
		if code := execute(t.Context(), strings.Fields(command), fullDisk{}, &stderr); code != exitFailure || strings.Count(stderr.String(), "no space left") != 1 {
			t.Errorf("%s: exit %d: %s", command, code, &stderr)
		}
	}
}
