package data

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ranklab/internal/suggest"
)

// term is one descriptor of a features spec, as written: NAME[:PATH][,KEY=VALUE]…
type term struct {
	name, path string
	options    map[string]string
}

// termOptions lists the descriptors and the options that each takes.
var termOptions = map[string][]string{
	"lomo":   {"size"},
	"chl":    {"size"},
	"gog":    {"size"},
	"pixels": {"size"},
	"onnx":   {"layer", "norm", "size"},
	"file":   nil,
}

var (
	termHead    = regexp.MustCompile(`^\s*([^,:]*?)\s*([,:]|$)`)
	optionStart = regexp.MustCompile(`,\s*(\w+)=`)
)

func takesPath(name string) bool { return name == "onnx" || name == "file" }

func termName(text string) string { return strings.ToLower(termHead.FindStringSubmatch(text)[1]) }

// parseFeatures reads a spec. Paths may hold "+" and ",": after a path, a "+"
// starts a new term only if a descriptor's name follows.
func parseFeatures(features string) ([]term, error) {
	var texts []string
	for piece := range strings.SplitSeq(features, "+") {
		_, known := termOptions[termName(piece)]
		if last := len(texts) - 1; !known && last >= 0 && takesPath(termName(texts[last])) {
			texts[last] += "+" + piece
		} else {
			texts = append(texts, piece)
		}
	}
	terms := make([]term, len(texts))
	for i, text := range texts {
		var err error
		if terms[i], err = parseTerm(strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func parseTerm(text string) (term, error) {
	t := term{name: termName(text), options: map[string]string{}}
	keys, known := termOptions[t.name]
	if !known {
		if strings.HasSuffix(t.name, ".onnx") {
			return term{}, fmt.Errorf("write a network as onnx:%s", text)
		}
		return term{}, suggest.Unknown("descriptor", t.name, slices.Sorted(maps.Keys(termOptions)))
	}
	rest := text[termHead.FindStringSubmatchIndex(text)[4]:]
	// Options are cut off from the end, as far back as what belongs to the path.
	for _, at := range slices.Backward(optionStart.FindAllStringSubmatchIndex(rest, -1)) {
		key, value := strings.ToLower(rest[at[2]:at[3]]), rest[at[1]:]
		if !slices.Contains(keys, key) {
			if takesPath(t.name) && strings.ContainsAny(value, `/\.`) && !strings.HasSuffix(rest[:at[0]], ".onnx") {
				break
			}
			return term{}, suggest.Unknown(t.name+" option", key, keys)
		}
		if _, twice := t.options[key]; twice || value == "" {
			return term{}, fmt.Errorf("%s needs one value for %s", t.name, key)
		}
		t.options[key], rest = value, rest[:at[0]]
	}
	path, hasPath := strings.CutPrefix(rest, ":")
	switch {
	case takesPath(t.name) && (!hasPath || path == ""):
		return term{}, fmt.Errorf("%s needs a file: write %s:PATH", t.name, t.name)
	case !takesPath(t.name) && rest != "":
		return term{}, fmt.Errorf("cannot read %q: options are written as in %s,size=128x64", text, t.name)
	}
	t.path = path
	return t, nil
}
