package data

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAddedSets(t *testing.T) {
	o := Options{Home: t.TempDir()}
	folder := contents{"a.csv": "label,a\nx,1\ny,2\n", "b.csv": "label,a\nx,1\n"}.write(t)
	a, b := filepath.Join(folder, "a.csv"), filepath.Join(folder, "b.csv")
	if err := Add("paris", a, o); err != nil {
		t.Fatal(err)
	}
	d, err := Open(t.Context(), "paris", o)
	if err != nil || d.Name != "paris" || d.Source != a {
		t.Fatal(d, err)
	}
	entries, err := List(o)
	if err != nil || !slices.Contains(entries, Entry{"paris", Added, a}) {
		t.Error(entries, err)
	}
	wantFailure(t, Add("paris", b, o), "already names")
	wantFailure(t, Add("../up", b, o), "cannot name a set")
	wantFailure(t, Add("demo-people", b, o), "built-in")
	for ref, want := range map[string]string{"parsi": `did you mean "paris"?`, "demo-poeple": `did you mean "demo-people"?`,
		"viper": "data fetch viper", filepath.Join(folder, "a.cvs"): "a.csv"} {
		_, err := Open(t.Context(), ref, o)
		wantFailure(t, err, want)
	}
	wantSame(t, "removing", Remove("paris", o), nil)
	wantSame(t, "adding anew", Add("paris", b, o), nil)
	wantSame(t, "deleting", os.Remove(b), nil)
	_, err = Open(t.Context(), "paris", o)
	wantFailure(t, err, "which is gone")
}

func TestAddedSetOfVersion1(t *testing.T) {
	o := Options{Home: contents{"sets/old.toml": "version = 1\npath = 'testdata/forms/plain.npz'\n"}.write(t)}
	if d, err := Open(t.Context(), "old", o); err != nil || d.Len() != 24 {
		t.Error(d, err)
	}
}

func TestFetch(t *testing.T) {
	archive := contents{}.withPictures(t, "VIPeR/cam_a/0_0.bmp", "VIPeR/cam_b/0_9.bmp").zipped(t)
	half := len(archive) / 2
	for name, c := range map[string]struct {
		second    func(w http.ResponseWriter, r *http.Request)
		wantError string
	}{
		"resumed": {second: func(w http.ResponseWriter, r *http.Request) {
			// The first half is spoiled, so only a resumed download can verify.
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(append(make([]byte, half), archive[half:]...)))
		}},
		"no ranges": {second: func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }},
		"changed": {wantError: "checksum", second: func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"2"`)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(append(make([]byte, half), archive[half:]...)))
		}},
		"gone": {wantError: "404", second: http.NotFound},
	} {
		t.Run(name, func(t *testing.T) {
			handlers := make(chan http.HandlerFunc, 2)
			handlers <- func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("ETag", `"1"`)
				w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
				_, _ = w.Write(archive[:half])
			}
			handlers <- c.second
			close(handlers)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (<-handlers)(w, r) }))
			defer server.Close()
			downloaded := 0
			o := Options{Home: t.TempDir(), Progress: func(stage string, done, _ int) {
				if stage == "downloading small" {
					downloaded = done
				}
			}}
			set := Publication{Name: "small", URL: server.URL, MD5: fmt.Sprintf("%x", md5.Sum(archive))}
			_, err := Fetch(t.Context(), set, o)
			wantFailure(t, err, "resumes")
			_, err = Fetch(t.Context(), set, o)
			d, openErr := Open(t.Context(), "small", o)
			if c.wantError != "" {
				wantFailure(t, err, c.wantError)
				wantFailure(t, openErr, "unknown data set")
			} else if err != nil || openErr != nil || d.Layout != "viper" || downloaded != len(archive) {
				t.Error(err, openErr, downloaded)
			}
		})
	}
}
