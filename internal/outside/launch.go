package outside

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"ranklab/internal/usage"
)

// clients holds the two clients of the protocol that ship in the binary.
//
//go:embed clients/*.py clients/*.m
var clients embed.FS

var dottedName = regexp.MustCompile(`^([\pL_][\pL\pN_]*\.)+[\pL_][\pL\pN_]*$`)

// command returns the command line that serves a method. It puts the clients
// into the folder clientDir.
func (n Name) command(clientDir string) (args []string, err error) {
	words := n.words()
	switch {
	case n.Kind == PythonFile && !isFile(n.Target):
		return nil, usage.Errorf("there is no file %s (`ranklab new method %s` writes a method to start from)", n.Target, base(n.Target))
	case n.Kind == PythonClass && !dottedName.MatchString(n.Target):
		return nil, usage.Errorf("write a Python class as py:package.Class, such as py:sklearn.decomposition.PCA")
	case n.Kind != Program:
		args, err = pythonCommand(clientDir)
	case len(words) == 0:
		return nil, usage.Errorf("name a program after exec:")
	case len(words) == 1 && filepath.Ext(words[0]) == ".m":
		args, err = matlabCommand(words[0], clientDir)
	default:
		if words[0], err = findProgram(words[0]); err != nil {
			return nil, usage.Errorf("the program cannot be started (%w): give its path, and make it executable", err)
		}
		return words, nil
	}
	if err != nil {
		return nil, err
	}
	files, _ := fs.Sub(clients, "clients") // the name is valid
	return args, os.CopyFS(clientDir, files)
}

func pythonCommand(clientDir string) ([]string, error) {
	usual := "python3"
	if runtime.GOOS == "windows" {
		usual = "python"
	}
	python, err := findProgram(cmp.Or(os.Getenv("RANKLAB_PYTHON"), usual))
	if err != nil {
		return nil, fmt.Errorf("there is no Python to run it (%w): install Python and NumPy, or set RANKLAB_PYTHON to an interpreter", err)
	}
	return []string{python, "-u", filepath.Join(clientDir, "ranklab_main.py")}, nil
}

func matlabCommand(file, clientDir string) ([]string, error) {
	if !isFile(file) {
		return nil, usage.Errorf("there is no file %s (`ranklab new method %s` writes a method to start from)", file, base(file))
	}
	program, err := findProgram(cmp.Or(os.Getenv("RANKLAB_MATLAB"), "octave-cli"))
	if err != nil {
		return nil, fmt.Errorf("there is no Octave to run it (%w): install it, or set RANKLAB_MATLAB to MATLAB or Octave", err)
	}
	quote := strings.NewReplacer("'", "''").Replace
	call := fmt.Sprintf("addpath('%s'); ranklab_serve('%s')", quote(clientDir), quote(file))
	if strings.Contains(strings.ToLower(base(program)), "octave") {
		return []string{program, "--quiet", "--no-history", "--eval", call}, nil
	}
	return []string{program, "-batch", call}, nil
}

// findProgram gives an absolute path, since the process starts in a folder of its own.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// environment returns the user's variables without ranklab's own, which lead to
// the store and the data, and without those that name the user's folder.
func environment(workDir string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "RANKLAB_") || strings.HasPrefix(entry, "OLDPWD=")
	})
	if folders := filepath.SplitList(os.Getenv("PYTHONPATH")); len(folders) > 0 {
		for i, folder := range folders {
			folders[i] = absolute(folder, "")
		}
		env = append(env, "PYTHONPATH="+strings.Join(folders, string(filepath.ListSeparator)))
	}
	// A fixed hash seed gives sets the same order in every process. A plot window would wait for ever.
	return append(env, "PWD="+workDir, "PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8:backslashreplace", "PYTHONSAFEPATH=", "MPLBACKEND=Agg")
}

// pythonTarget tells the Python client which class to load.
type pythonTarget struct {
	File   string `json:"file,omitempty"`
	Module string `json:"module,omitempty"`
	Class  string `json:"class,omitempty"`
	Folder string `json:"folder"` // where the user's other modules are
	// Sources, if set, are the texts to run in place of the files, by path.
	Sources map[string][]byte `json:"sources,omitempty"`
}

func (n Name) pythonTarget(sources map[string][]byte) *pythonTarget {
	switch n.Kind {
	case PythonFile:
		return &pythonTarget{File: n.Target, Class: n.Class, Folder: filepath.Dir(n.Target), Sources: sources}
	case PythonClass:
		dot := strings.LastIndex(n.Target, ".")
		return &pythonTarget{Module: n.Target[:dot], Class: n.Target[dot+1:], Folder: absolute(".", ""), Sources: sources}
	}
	return nil
}
