package dataset

import (
	"fmt"
	"path"
	"strings"
)

// MatchNames finds each wanted name among the offered ones. Without an exact match,
// either may have more leading folders than the other.
func MatchNames(wanted, offered []string) ([]int, error) {
	tidy := func(name string) string { return path.Clean("/" + strings.ReplaceAll(name, `\`, "/")) }
	whole, endings := map[string][]int{}, map[string][]int{}
	for row, name := range offered {
		name = tidy(name)
		whole[name] = append(whole[name], row)
		for _, ending := range pathEndings(name) {
			endings[ending] = append(endings[ending], row)
		}
	}
	rows, taken := make([]int, len(wanted)), map[int]string{}
	for i, name := range wanted {
		tidied := tidy(name)
		found := whole[tidied]
		if found == nil {
			found = endings[tidied]
		}
		for _, ending := range pathEndings(tidied) {
			if found == nil {
				found = whole[ending]
			}
		}
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("it has no row named %q; its names look like %q", name, offered[0])
		case len(found) > 1:
			return nil, fmt.Errorf("rows %d and %d could both be %q: give each its own name", found[0]+1, found[1]+1, name)
		}
		if other, used := taken[found[0]]; used && other != name {
			return nil, fmt.Errorf("its row %q could be %q or %q: include the folder in its names", offered[found[0]], other, name)
		}
		rows[i], taken[found[0]] = found[0], name
	}
	return rows, nil
}

// pathEndings lists what is left of "/a/b/c" without leading folders: "/b/c", "/c".
func pathEndings(name string) (endings []string) {
	for i := 1; i < len(name); i++ {
		if name[i] == '/' {
			endings = append(endings, name[i:])
		}
	}
	return endings
}
