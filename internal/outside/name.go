// Package outside runs methods that live in another process: a Python class, a
// MATLAB function, or any program that speaks docs/method-protocol.md.
//
// Parsing a name never starts anything. Only a Host does, and only for code that
// it has been told to allow.
package outside

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Kind is a way to name an outside method. Its value is the name's prefix.
type Kind string

// The kinds.
const (
	PythonFile  Kind = ""      // FILE.py, or FILE.py:Class
	PythonClass Kind = "py:"   // py:package.Class
	Program     Kind = "exec:" // exec:PROGRAM, perhaps with arguments
)

// Name is a parsed name of an outside method. Any may end in @variant.
type Name struct {
	Kind    Kind
	Target  string // the file, the dotted name, or the command line
	Class   string // within a file; empty for its only one
	Variant string
}

var (
	variantEnding = regexp.MustCompile(`^(.+)@([^@/\\"]+)$`)
	pythonFile    = regexp.MustCompile(`(?i)^(.+\.py)(?::([\pL\pN_]+))?$`)
	commandWord   = regexp.MustCompile(`"[^"]*"|\S+`)
)

// Parse reports whether text names an outside method, and takes it apart.
func Parse(text string) (name Name, ok bool) {
	text = strings.TrimSpace(text)
	if parts := variantEnding.FindStringSubmatch(text); parts != nil && !pythonFile.MatchString(text) {
		text, name.Variant = parts[1], parts[2]
	}
	for _, kind := range []Kind{PythonClass, Program} {
		if target, found := strings.CutPrefix(text, string(kind)); found {
			name.Kind, name.Target = kind, target
			return name, true
		}
	}
	parts := pythonFile.FindStringSubmatch(text)
	if parts == nil {
		return Name{}, false
	}
	name.Target, name.Class = parts[1], parts[2]
	return name, true
}

// Is reports whether text names an outside method.
func Is(text string) bool {
	_, ok := Parse(text)
	return ok
}

// String writes the name as Parse reads it.
func (n Name) String() string { return string(n.Kind) + n.Target + n.ending() }

func (n Name) ending() (text string) {
	if n.Class != "" {
		text = ":" + n.Class
	}
	if n.Variant != "" {
		text += "@" + n.Variant
	}
	return text
}

// WithVariant returns the name of one of the method's variants, or for "" its own.
func (n Name) WithVariant(variant string) Name {
	n.Variant = variant
	return n
}

// Short returns a method's name for tables and screens: that of its file or its
// class. A built-in method's is unchanged.
func Short(text string) string {
	n, ok := Parse(text)
	switch {
	case !ok:
		return text
	case n.Kind == PythonClass:
		return n.Target[strings.LastIndex(n.Target, ".")+1:] + n.ending()
	case n.Kind == PythonFile:
		return base(n.Target) + n.ending()
	}
	short := ""
	for _, word := range n.words() { // an interpreter comes before its script
		if short == "" || base(word) != word && !strings.HasPrefix(word, "-") {
			short = base(word)
		}
	}
	return short + n.ending()
}

// base is filepath.Base for a path of any system, since stored runs travel.
func base(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// words splits a command line at spaces outside double quotes.
func (n Name) words() []string {
	words := commandWord.FindAllString(n.Target, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	return words
}

// Absolute returns a method's name with its files' paths made absolute, taking
// them from dir, or for "" from the working folder. Other names are unchanged.
func Absolute(text, dir string) string {
	n, ok := Parse(text)
	if !ok {
		return text
	}
	switch n.Kind {
	case PythonFile:
		n.Target = absolute(n.Target, dir)
	case Program:
		words := n.words()
		if isFile(absolute(n.Target, dir)) {
			words = []string{n.Target}
		}
		for i, word := range words {
			if isFile(absolute(word, dir)) {
				word = absolute(word, dir)
			}
			words[i] = quoted(word)
		}
		n.Target = strings.Join(words, " ")
	}
	return n.String()
}

func absolute(path, dir string) string {
	// A shell leaves ~ alone after a comma or a colon.
	if rest, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Answers reports whether what the user wrote before the dot of NAME.param means
// this outside method: its whole name, or its short one with or without the
// file's ending.
func Answers(method, written string) bool {
	n, ok := Parse(method)
	if !ok {
		return false
	}
	file := Short(Name{Kind: n.Kind, Target: n.Target}.String())
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	for _, form := range []string{Short(method), stem + n.ending(), n.Variant} {
		if form != "" && strings.EqualFold(form, written) {
			return true
		}
	}
	return Absolute(written, "") == method
}

// Moved returns a method's name once its files are in another folder, under these
// names with forward slashes. Any other path in it is unchanged.
func Moved(text, folder string, files []string) string {
	n, ok := Parse(text)
	if !ok || n.Kind == PythonClass {
		return text
	}
	move := func(path string) string {
		for _, file := range files {
			if strings.HasSuffix(strings.ReplaceAll(path, `\`, "/"), "/"+file) {
				return filepath.Join(folder, filepath.FromSlash(file))
			}
		}
		return path
	}
	if n.Kind == PythonFile {
		n.Target = move(n.Target)
		return n.String()
	}
	words := n.words()
	for i, word := range words {
		words[i] = quoted(move(word))
	}
	n.Target = strings.Join(words, " ")
	return n.String()
}

// quoted writes a word of a command line so that words and Parse keep it whole.
func quoted(word string) string {
	if word == "" || strings.ContainsAny(word, " \t@") {
		return `"` + word + `"`
	}
	return word
}
