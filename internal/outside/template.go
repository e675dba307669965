package outside

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ranklab/internal/atomicfile"
	"ranklab/internal/usage"
)

var (
	//go:embed templates/method.py
	pythonTemplate string
	//go:embed templates/method.m
	matlabTemplate string

	matlabFile = regexp.MustCompile(`^[A-Za-z]\w*\.m$`)
)

// WriteTemplate writes a working method to a new .py or .m file, and returns
// its name for --method.
func WriteTemplate(path string) (name string, err error) {
	file, text := filepath.Base(path), ""
	switch {
	case filepath.Ext(file) == ".py":
		name, text = path, strings.ReplaceAll(pythonTemplate, "FILE.py", file)
	case matlabFile.MatchString(file):
		name, text = string(Program)+path, strings.ReplaceAll(matlabTemplate, "NAME", strings.TrimSuffix(file, ".m"))
	default:
		return "", usage.Errorf("%s: name the file as in mine.py, or for MATLAB and Octave as in mine.m, with only letters, digits and _", file)
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s exists already: choose another name", path)
	}
	return name, atomicfile.WriteBytes(path, []byte(text))
}
