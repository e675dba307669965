package layout

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"ranklab/data/internal/naming"
)

var (
	patternPiece = regexp.MustCompile(`\{[^{}]*\}|\*\*/?|[^{}*?]+|.`)
	placeholder  = regexp.MustCompile(`^\{(label|camera|side)(?::([1-9]\d?))?\}$`)
)

// compilePattern turns a user's pattern into a form. {label}, {camera} and {side} stand
// for text within one name, of a fixed length as in {label:4}; * for any such text, ?
// for one character, and ** for any folders. The picture's ending may be left out.
func compilePattern(pattern string) (pathForm, error) {
	pattern = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/"), "./")
	expression, open := "(?i)^", "" // open is the last piece, if it has no fixed length
	for _, piece := range patternPiece.FindAllString(pattern, -1) {
		field := placeholder.FindStringSubmatch(piece)
		unbounded := piece == "*" || field != nil && field[2] == ""
		switch {
		case unbounded && open != "":
			return pathForm{}, fmt.Errorf("nothing tells where %s ends and %s begins: put what separates them between, or give a length as in {label:4}", open, piece)
		case field != nil && strings.Contains(expression, "<"+field[1]+">"):
			return pathForm{}, fmt.Errorf("{%s} stands twice: write * for one of them", field[1])
		case field != nil && unbounded:
			expression += "(?P<" + field[1] + ">[^/]+?)"
		case field != nil:
			expression += "(?P<" + field[1] + ">[^/]{" + field[2] + "})"
		case strings.ContainsAny(piece, "{}"):
			return pathForm{}, fmt.Errorf("%s is not one of {label}, {camera} and {side}", piece)
		default:
			expression += cmp.Or(map[string]string{"*": "[^/]*", "?": "[^/]", "**": ".*", "**/": "(?:.*/)?"}[piece], regexp.QuoteMeta(piece))
		}
		if open = ""; unbounded {
			open = piece
		}
	}
	if !strings.Contains(expression, "<label>") {
		return pathForm{}, errors.New("it must say where the class is, as in c{camera}_{label}_*.jpg")
	}
	compiled, err := regexp.Compile(expression + `(?:\.\w+)?$`)
	if strings.Contains(pattern, "**") {
		return pathForm{compiled, 0}, err
	}
	return pathForm{compiled, 1 + strings.Count(pattern, "/")}, err
}

// ByPattern arranges the pictures whose paths end as the pattern says. Folders above
// that may be sides.
func ByPattern(paths []string, pattern string) (Set, error) {
	f, err := compilePattern(pattern)
	if err != nil {
		return Set{}, &Unclear{fmt.Sprintf("pattern %q: %v", pattern, err), pattern}
	}
	if len(paths) == 0 {
		return Set{}, errors.New("it holds no pictures for the pattern to match")
	}
	set := Set{Pictures: f.readAll(paths)}
	if set.Pictures == nil {
		return Set{}, &Unclear{fmt.Sprintf("pattern %q fits none of its pictures, whose paths are like %q", pattern, paths[0]), pattern}
	}
	if f.SubexpIndex("side") >= 0 {
		set.sortBySide()
	} else if err := set.takeSides(); err != nil {
		return Set{}, err
	}
	// An unknown folder beside the sides may be one of them, under another name.
	if outside := len(f.readAll(paths)) - len(set.Pictures); outside > 0 && !set.Has(naming.Gallery) {
		set.Warn("%d pictures fit the pattern and are left out, being in no folder called train, test, query or gallery: rename their folder, or move it away", outside)
	}
	// A folder without a match was left out on purpose, so only the others are looked at.
	set.change(func(p *Picture) { p.folder, _ = path.Split(p.Path) })
	set.tellSkipped(paths, true)
	return set, nil
}

// Side returns the name of the picture's side, or "".
func (p Picture) Side() string { return sideNames[p.Part] }

var (
	nameField   = regexp.MustCompile(`[^_\-. ]+[_\-. ]?`)
	cameraField = regexp.MustCompile(`^(?i)(c|cam|camera)\d+`)
)

// guessPattern offers a pattern for paths like this one. The class is the picture's
// folder if that may be one, and else the first field of its name that is not a camera.
func guessPattern(picture string) string {
	folder, pattern := path.Base(path.Dir(picture)), ""
	switch part, _ := cutSide(folder); {
	case isCameraFolder(folder):
		pattern = "{camera}/"
	case strings.Count(picture, "/") > 1 && part == naming.Whole && lookLike([]string{folder}) == "" && !marketForm.MatchString(path.Base(picture)):
		return "{label}/*"
	}
	labelled, skipped := false, ""
	for _, field := range nameField.FindAllString(strings.TrimSuffix(path.Base(picture), path.Ext(picture))+".", -1) {
		end := field[len(field)-1:]
		if camera := cameraField.FindStringSubmatch(field); camera != nil && !strings.Contains(pattern, "{camera}") {
			if rest := field[len(camera[0]):]; len(rest) > 1 { // as in c1s2_
				end = rest[:1] + "*" + end
			}
			pattern, skipped = pattern+skipped+camera[1]+"{camera}"+end, ""
		} else if !labelled && strings.ContainsAny(field, "0123456789") {
			pattern, skipped, labelled = pattern+skipped+"{label}"+end, "", true
		} else {
			skipped += "*" + end
		}
	}
	if !labelled {
		return "{label}_*"
	}
	return pattern + "*"
}
