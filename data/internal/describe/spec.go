package describe

import (
	"fmt"
	"maps"
	"os"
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

var (
	termHead    = regexp.MustCompile(`^\s*([^,:]*?)\s*([,:]|$)`)
	optionStart = regexp.MustCompile(`,\s*(\w+)=`)
)

func termName(text string) string { return strings.ToLower(termHead.FindStringSubmatch(text)[1]) }

// splitTerms cuts a spec at each "+". Paths may hold one too: after a path, a "+"
// starts a new term only if a descriptor's name follows.
func splitTerms(features string) (texts []string) {
	for piece := range strings.SplitSeq(features, "+") {
		_, known := kinds[termName(piece)]
		if last := len(texts) - 1; !known && last >= 0 && kinds[termName(texts[last])].takesPath {
			texts[last] += "+" + piece
		} else {
			texts = append(texts, piece)
		}
	}
	return texts
}

func parseFeatures(features string) ([]term, error) {
	texts := splitTerms(features)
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
	kind, known := kinds[t.name]
	if !known {
		if strings.HasSuffix(t.name, ".onnx") {
			return term{}, fmt.Errorf("write a network as onnx:%s", text)
		}
		return term{}, suggest.Unknown("descriptor", t.name, slices.Sorted(maps.Keys(kinds)))
	}
	rest := text[termHead.FindStringSubmatchIndex(text)[4]:]
	// A path may itself hold ",key=". So options are cut off from the end, until what
	// is left names a file, or an unknown one looks like the rest of a path.
	for _, at := range slices.Backward(optionStart.FindAllStringSubmatchIndex(rest, -1)) {
		if _, err := os.Stat(strings.TrimPrefix(rest, ":")); kind.takesPath && err == nil {
			break
		}
		key, value := strings.ToLower(rest[at[2]:at[3]]), rest[at[1]:]
		if !slices.Contains(kind.options, key) {
			if kind.takesPath && strings.ContainsAny(value, `/\.`) && !strings.HasSuffix(rest[:at[0]], ".onnx") {
				break
			}
			return term{}, suggest.Unknown(t.name+" option", key, kind.options)
		}
		if _, twice := t.options[key]; twice || value == "" {
			return term{}, fmt.Errorf("%s needs one value for %s", t.name, key)
		}
		t.options[key], rest = value, rest[:at[0]]
	}
	path, hasPath := strings.CutPrefix(rest, ":")
	switch {
	case kind.takesPath && (!hasPath || path == ""):
		return term{}, fmt.Errorf("%s needs a file: write %s:PATH", t.name, t.name)
	case !kind.takesPath && rest != "":
		return term{}, fmt.Errorf("cannot read %q: options are written as in %s,size=128x64", text, t.name)
	}
	t.path = path
	return t, nil
}
