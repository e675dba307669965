package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ranklab/experiments"
	"ranklab/internal/atomicfile"
	"ranklab/internal/outside"
)

// folderOf returns where a run's source goes. It is named by the content, so no
// bundle can put its code in the place of another's.
func folderOf(home string, run *experiments.Result) string {
	return filepath.Join(home, sourceFolder, hashOf(fmt.Appendf(nil, "%q", run.Source))[:16])
}

// writeSource gives an outside method's files a folder, and lists those that were not
// there yet. It replaces none, since the user may have edited it.
func writeSource(home string, run *experiments.Result) (written []string, err error) {
	name, _ := outside.Parse(run.Method)
	for _, file := range run.Source {
		local, err := filepath.Localize(file.Name)
		if err != nil || local == "." {
			return written, fmt.Errorf("run %s has a source file with the name %q, which is no place in its folder", run.ID, file.Name)
		}
		path := filepath.Join(folderOf(home, run), local)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := atomicfile.WriteBytes(path, []byte(file.Text)); err != nil {
			return written, err
		}
		if written = append(written, path); name.Kind == outside.Program {
			if err := os.Chmod(path, 0o755); err != nil {
				return written, err
			}
		}
	}
	return written, nil
}

// pointAtSource has a spec name the copy of a run's source under home.
func pointAtSource(spec *experiments.Spec, home string, run *experiments.Result) {
	var names []string
	for _, file := range run.Source {
		names = append(names, file.Name)
	}
	moved := func(method string) string { return outside.Moved(method, folderOf(home, run), names) }
	if spec.Method = moved(spec.Method); spec.Code != nil {
		m := &spec.Code.Method
		m.Name, m.VariantOf = moved(m.Name), moved(m.VariantOf)
	}
}
