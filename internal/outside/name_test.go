package outside

import (
	"path/filepath"
	"testing"

	"ranklab/internal/testenv"
)

func TestNamesKeepTheirSpellingAndHaveShortForms(t *testing.T) {
	for name, short := range map[string]string{
		"/home/v1.2/My ITQ.py":               "My ITQ.py",
		`C:\work\itq.py:Fast@no rotation`:    "itq.py:Fast@no rotation",
		"/home/me@lab/itq@2.py":              "itq@2.py",
		"py:sklearn.decomposition.PCA":       "PCA",
		"exec:/home/hash@plain":              "hash@plain",
		`exec:julia -O3 "/my work/hash.jl"`:  "hash.jl",
		"exec:/usr/bin/python3 /home/own.py": "own.py",
	} {
		if parsed, ok := Parse(name); !ok || parsed.String() != name || Short(name) != short {
			t.Errorf("%s: parsed as %+v, short form %s; want %s", name, parsed, Short(name), short)
		}
	}
	for _, name := range []string{"", "itq", "tprl-plus", "py", "itq@x"} {
		if Is(name) || Short(name) != name || Absolute(name, "/") != name {
			t.Errorf("%q is no outside method", name)
		}
	}
}

func TestFilesInANameAreMadeAbsoluteOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my work")
	script := testenv.WriteFile(t, filepath.Join(dir, "hash.jl"), "")
	for name, want := range map[string]string{
		"a/../itq.py@plain":      filepath.Join(dir, "itq.py") + "@plain",
		"exec:julia -O3 hash.jl": `exec:julia -O3 "` + script + `"`,
		"exec:" + script:         `exec:"` + script + `"`,
	} {
		if got := Absolute(name, dir); got != want || Absolute(got, "") != want {
			t.Errorf("%s became %s, then %s; want %s", name, got, Absolute(got, ""), want)
		}
	}
}
