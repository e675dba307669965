package experiments

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/data"
	"ranklab/experiments/internal/store"
	"ranklab/internal/output"
)

// WriteOutput calls write to make the file at path, unless that is one of the
// store's own, or a file that this runner or any of the runs has read. Every output
// that is made from runs goes through it.
func (r *Runner) WriteOutput(ctx context.Context, path string, runs []Summary, write func(path string) error) error {
	reads := func() []string {
		files, seen := append(r.datasets.files(), r.specFile), map[string]bool{}
		for _, run := range runs {
			files = append(files, r.inputs.list(run.ID)...)
			if run.GroundTruth != "" {
				files = append(files, run.GroundTruth)
				if d, err := r.OpenData(ctx, run.Spec); err == nil {
					files = append(files, d.Files...)
				}
			}
			if file := strings.TrimPrefix(run.Method, "exec:"); filepath.IsAbs(file) {
				files = append(files, file)
			}
			for ref, fingerprint := range map[string]string{run.Data: run.Fingerprint, run.TrainData: run.TrainFingerprint} {
				if key := ref + fingerprint + run.Features; ref != "" && !seen[key] {
					seen[key], files = true, append(files, r.filesOf(ctx, ref, fingerprint, run.Features, path)...)
				}
			}
		}
		return files
	}
	return output.Writer{Home: r.home, Reads: reads}.Save(path, func(path string) error {
		if err := ctx.Err(); err != nil { // the search for inputs may have been cut short
			return err
		}
		return write(path)
	})
}

// filesOf lists the files behind a run's data, or at least those that may be target.
func (r *Runner) filesOf(ctx context.Context, ref, fingerprint, features, target string) []string {
	files := r.inputs.list(fingerprint)
	if isGone(ref) {
		return append(files, r.movedFiles(ctx, ref, fingerprint, target)...)
	}
	if slices.Contains(files, ref) {
		return files
	}
	// The run is older than the lists, or comes from elsewhere: read its data again.
	files = append(files, ref)
	if d, err := r.Open(ctx, ref); err == nil {
		files = append(files, d.Files...)
	} else { // what it was read from is unknown, so all of its folder counts
		_ = filepath.WalkDir(strings.TrimSuffix(ref, "dataset.toml")+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error {
			files = append(files, path)
			return ctx.Err()
		})
	}
	descriptors, _ := data.Descriptors(features) // none if a file is gone
	for _, descriptor := range descriptors {
		files = append(files, descriptor.Path)
	}
	return files
}

// movedFiles looks for data that has left ref where an output is about to go: in
// that file itself, in a mapping beside it, and in a folder above it with the old name.
func (r *Runner) movedFiles(ctx context.Context, ref, fingerprint, target string) (files []string) {
	target, _ = filepath.Abs(target)
	places := []string{target, filepath.Join(filepath.Dir(target), "dataset.toml")}
	for folder := filepath.Dir(target); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == filepath.Base(ref) {
			places = append(places, folder)
		}
	}
	own, _, _ := strings.Cut(fingerprint, "-") // the rest stands for the descriptors
	for _, place := range places {
		if d, err := data.Open(ctx, place, data.Options{Home: r.home, Mapped: true}); err == nil && d.Fingerprint == own {
			files = append(files, d.Files...)
		}
	}
	return files
}

// isGone reports whether ref is the path of something that no longer exists.
func isGone(ref string) bool {
	_, err := os.Stat(ref)
	return filepath.IsAbs(ref) && os.IsNotExist(err)
}

// recordInputs notes the files that a run reads, for later processes. Runs on the
// same content share one list, since a set of pictures makes a long one.
func (r *Runner) recordInputs(p *plan) {
	for _, d := range []*data.Dataset{p.protocol.Data, p.source.Data} {
		r.inputs.add(d.Fingerprint, append([]string{d.Source}, d.Files...)...)
	}
	if r.specFile != "" {
		r.inputs.add(p.id, r.specFile)
	}
	if p.Code != nil && p.Code.pinned != nil {
		for _, file := range p.Code.pinned.Code {
			r.inputs.add(p.id, file.Path)
		}
	}
}

// inputLists keeps lists of paths. Without its list, a run's data is read again to
// learn its files.
type inputLists struct{ cache store.Cache }

const inputListBytes = 1 << 30

func (l inputLists) list(key string) []string {
	return strings.FieldsFunc(string(l.cache.Read(digest(key))), func(r rune) bool { return r == 0 })
}

func (l inputLists) add(key string, files ...string) {
	known := l.list(key)
	if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, known)))); len(all) > len(known) {
		l.cache.Write(digest(key), []byte(strings.Join(all, "\x00")))
	}
}
