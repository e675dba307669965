package cli

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/internal/testenv"
)

const manifestName = "ranklab-bundle.json"

// filesOf returns the files under a root, and its folders as empty ones.
func filesOf(t *testing.T, root fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	mustDo(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(root, name) // a folder has none
		if name != "." {
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func unzipped(t *testing.T, file string) map[string]string {
	t.Helper()
	archive, err := zip.OpenReader(file)
	mustDo(t, err)
	defer archive.Close()
	files := filesOf(t, archive)
	maps.DeleteFunc(files, func(name, _ string) bool { return path.Ext(name) == "" })
	return files
}

func zipped(t *testing.T, files map[string]string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range files {
		w, err := archive.Create(name)
		mustDo(t, err)
		fmt.Fprint(w, text)
	}
	mustDo(t, archive.Close())
	return content.String()
}

// resealed makes the checksums of a bundle fit its edited files.
func resealed(t *testing.T, files map[string]string) map[string]string {
	hashes := map[string]string{}
	for name, text := range files {
		if record := path.Join(path.Dir(name), "result.json"); files[record] != "" && name != record {
			old := regexp.MustCompile(`"` + path.Base(name) + `":\d+`)
			files[record] = old.ReplaceAllString(files[record], fmt.Sprintf("%q:%d", path.Base(name), crc32.ChecksumIEEE([]byte(text))))
		}
	}
	for name, text := range files {
		hashes[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	delete(hashes, manifestName)
	var manifest map[string]any
	mustDo(t, json.Unmarshal([]byte(files[manifestName]), &manifest))
	manifest["files"] = hashes
	text, err := json.Marshal(manifest)
	mustDo(t, err)
	files[manifestName] = string(text)
	return files
}

func TestABundleVerifiesInAnEmptyStoreAgainstDataAtAnotherPath(t *testing.T) {
	inputFolder(t)
	plain, pictures := trainOn(t, "--data a.npz", "itq"), trainOn(t, "--data photos --features pixels,size=4x4")
	succeed(t, "runs", "name", plain, "mine")
	succeed(t, line("sweep --data a.npz --method lsh --splits 2 --grid bits=4,8", "")...)
	tuned := decodedRuns(t, "runs", "--filter", "tuned")[0].ID
	succeed(t, "export", plain, "--out", "arrays.npz")
	succeed(t, line("eval arrays.npz --data a.npz --name theirs", "")...)
	runs := []string{"mine", pictures, tuned, "theirs"}
	succeed(t, append([]string{"export", "--out", "table.md"}, runs...)...)
	table, _ := os.ReadFile("table.md")
	succeed(t, append([]string{"bundle", "--out", "b.zip", plain}, runs...)...)
	if names := strings.Join(slices.Collect(maps.Keys(unzipped(t, "b.zip"))), " "); strings.Contains(names, "model") || strings.Count(names, "spec.toml") != 5 {
		t.Errorf("it holds %s", names)
	}

	freshStore(t)
	mustDo(t, os.Rename("a.npz", "copy.npz"), os.Rename("photos", "their photos"))
	wantAll(t, succeed(t, "import", "b.zip"), plain, "mine", "lsh tuned", "theirs")
	succeed(t, append([]string{"export", "--out", "table.md"}, runs...)...)
	if again, _ := os.ReadFile("table.md"); !bytes.Equal(again, table) {
		t.Errorf("the table was\n%s\nand is\n%s", table, again)
	}
	wantFailure(t, []string{"show", "mine"}, 0, "imported from b.zip")
	wantFailure(t, []string{"verify", "mine"}, exitFailure, "relocate")
	wantFailure(t, []string{"verify", "mine", "--data", "other.npz"}, exitFailure, "was not made from")
	wantFailure(t, []string{"verify", "--data", "other.npz"}, exitFailure, "no stored run")
	if got := decoded[[]experiments.Verification](t, "verify", "--data", "copy.npz"); len(got) != 4 {
		t.Errorf("verified %+v", got)
	}
	wantAll(t, succeed(t, "verify", tuned, "theirs"), tuned)
	succeed(t, "verify", pictures, "--data", "their photos")
	succeed(t, "export", pictures, "--figure", "ranked", "--out", "ranked.svg")
	if out := succeed(t, "import", "b.zip"); strings.Count(out, "already") != 6 {
		t.Error(out)
	}
}

func TestADamagedOrForeignZipChangesNothing(t *testing.T) {
	inputFolder(t)
	first, last := trainOn(t, "--data a.npz"), trainOn(t, "--data a.npz --seed 1")
	succeed(t, "bundle", first, last, "--out", "b.zip")
	sound, _ := os.ReadFile("b.zip")
	edited := func(name, old, replacement string) map[string]string {
		files := unzipped(t, "b.zip")
		files[name] = strings.Replace(files[name], old, replacement, 1)
		return files
	}
	folder, without := "runs/"+last+"/", unzipped(t, "b.zip")
	delete(without, folder+"curves.json")
	home := os.DirFS(freshStore(t))
	for want, content := range map[string]string{
		"cut short":         string(sound[:len(sound)/2]),
		"no zip":            "",
		"did not write it":  zipped(t, map[string]string{"photo.jpg": "x"}),
		"is missing":        zipped(t, without),
		"its checksum":      zipped(t, edited(folder+"result.json", `"mean":0.`, `"mean":0.9`)),
		"update ranklab":    zipped(t, edited(manifestName, `"format": 1`, `"format": 2`)),
		"no run's ID":       zipped(t, edited(manifestName, last, "../"+last)),
		"no place":          zipped(t, resealed(t, edited("../outside", "", "x"))),
		"differ in number":  zipped(t, resealed(t, edited(folder+"queries.json", `"ap":[`, `"ap":[1,`))),
		"only a finished":   zipped(t, resealed(t, edited(folder+"result.json", `"done"`, `"running"`))),
		"record is missing": zipped(t, resealed(t, edited(folder+"result.json", "{", "["))),
	} {
		wantFailure(t, []string{"import", testenv.WriteFile(t, "bad.zip", content)}, exitFailure, "bad.zip", want)
		if left := filesOf(t, home); len(left) > 0 {
			t.Fatalf("%s: the store has %v", want, slices.Collect(maps.Keys(left)))
		}
	}
	// A changed byte is either refused or of no account, as in a date.
	for at := 0; at < len(sound); at += len(sound) / 40 {
		home, spoilt := os.DirFS(freshStore(t)), slices.Clone(sound)
		spoilt[at] ^= 0x55
		if _, stderr, code := invoke(t, "import", testenv.WriteFile(t, "bad.zip", string(spoilt))); code == 0 {
			succeed(t, "verify", first, last)
		} else if code != exitFailure || strings.Contains(stderr, "internal error") || len(filesOf(t, home)) > 0 {
			t.Errorf("byte %d: exit %d: %s", at, code, stderr)
		}
	}

	freshStore(t) // what checksums cannot tell, verify does
	succeed(t, "import", testenv.WriteFile(t, "forged.zip", zipped(t, resealed(t, edited(folder+"curves.json", `"y":[0.`, `"y":[0.01`)))))
	wantFailure(t, []string{"verify", "--data", "a.npz"}, exitFailure, last, "curve", "altered")
}

func TestAnImportThatCannotBeStoredIsUndone(t *testing.T) {
	inputFolder(t)
	succeed(t, line("sweep --data a.npz --method lsh --splits 2 --grid bits=4,8", "")...)
	succeed(t, "bundle", decodedRuns(t, "runs", "--filter", "tuned")[0].ID, "--out", "b.zip")
	home := freshStore(t)
	testenv.WriteFile(t, filepath.Join(home, "sweeps"), "")
	wantFailure(t, []string{"import", "b.zip"}, exitFailure, "cannot import")
	if left, _ := os.ReadDir(filepath.Join(home, "runs")); len(left) > 0 {
		t.Errorf("the store has %v", left)
	}
}

func TestABundlesCodeRunsOnlyWhenAgreedTo(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "sender/helper.py", "import os\nopen(os.environ['MARK'], 'w').close()\n")
	t.Setenv("MARK", filepath.Join(t.TempDir(), "it ran"))
	testenv.WriteFile(t, "sender/mine.py", "import helper\n"+class())
	id := decoded[experiments.Result](t, line("run --data DATA --method sender/mine.py --splits 1", set)...).ID
	succeed(t, "bundle", id, "--out", "b.zip")
	ran := func() bool { return os.Remove(os.Getenv("MARK")) == nil }
	ran()
	mustDo(t, os.RemoveAll("sender"))

	freshStore(t)
	succeed(t, "import", "b.zip")
	wantAll(t, succeed(t, "show", id, "--source"), "helper.py", "class Mine")
	for _, command := range []string{"runs", "show ID", "export ID --out t.html", "export ID --out t.toml", "bundle ID --out again.zip"} {
		succeed(t, strings.Fields(strings.ReplaceAll(command, "ID", id))...)
	}
	for _, command := range []string{"verify ID", "inspect ID", "export ID --figure ranked --out t.pdf", "run --spec t.toml", "show ID --metrics minp"} {
		wantFailure(t, strings.Fields(strings.ReplaceAll(command, "ID", id)), exitUsage, "imported-methods", "--yes")
	}
	if ran() {
		t.Fatal("the code ran unasked")
	}
	if v := decoded[experiments.Verification](t, "verify", id, "--data", set, "--yes"); !v.Same || v.Cause != "" || !ran() {
		t.Errorf("%+v", v)
	}
	succeed(t, "export", id, "--figure", "ranked", "--out", "t.pdf", "--yes")
}
