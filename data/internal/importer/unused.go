package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ranklab/data/internal/format"
	"ranklab/data/internal/format/array"
	"ranklab/data/internal/naming"
)

// decidesScore reports whether a variable of that meaning changes a score by being left out.
func decidesScore(m naming.Meaning) bool {
	switch m.Role {
	case naming.Labels, naming.LabelsOrTags, naming.Cameras, naming.Split, naming.RowNumbers:
		return m.Part != naming.Validation
	case naming.Features:
		return m.Part != naming.Validation && m.Part != naming.Whole
	}
	return false
}

var (
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])|[^\pL\d]+`)
	// telling matches names, in words, that suggest cameras, a split, or rows to leave out.
	telling = regexp.MustCompile(`\b([qg]?cam(era)?(id)?s?|junk|ignored?|distractors?|splits?|folds?|` +
		`(is|for) (train|test|query|gallery|probe)\w*|(train|test|query|gallery|probe)\w* (mask|flags?|rows|set|split))\b|^(query|gallery|probe|train|test)$`)
)

func isTelling(name string) bool {
	return telling.MatchString(strings.ToLower(strings.TrimSpace(wordBreak.ReplaceAllString(name, "$1 $2"))))
}

// tellOfUnused lists the variables that were given no role. It warns of those whose names
// say that they matter, unless another variable has their role.
func tellOfUnused(src *source, candidates []candidate) {
	var idle, missed []string
	for _, v := range src.main.Variables {
		if src.uses(v.Name) || slices.Contains(ownVariables, v.Name) || src.Neighbours != "" && slices.Contains(distanceVariables, v.Name) {
			continue
		}
		// Files beside a set may be another's, unless their names go with it.
		matters := format.Holds(v.Name) == format.Nothing && v.IsVector() && v.Len() > 1 && v.Kind != array.Unreadable && isTelling(path.Base(v.Name))
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.Variable == v }); i >= 0 {
			matters = isMissed(&src.Mapping, candidates[i].Meaning)
		}
		if matters && !src.featuresOnly {
			missed = append(missed, v.Name)
		} else {
			idle = append(idle, v.Name)
		}
	}
	if idle != nil {
		src.Note("not used: %s", array.Listed(idle))
	}
	if missed != nil {
		src.Warn("not used, though named as if the score depends on them: %s; give each its role in a dataset.toml, or remove it", array.Listed(missed))
	}
}

// isMissed reports whether nothing in the mapping does what a variable of that meaning would.
func isMissed(m *Mapping, meaning naming.Meaning) bool {
	if !decidesScore(meaning) {
		return false
	}
	if meaning.Role == naming.LabelsOrTags {
		meaning.Role = naming.Labels
	}
	entry := m.entry(meaning.Role, meaning.Part)
	if entry == nil || *entry != "" {
		return false
	}
	if meaning.Role >= naming.Split {
		return true
	}
	// A file may hold a set both whole and divided.
	divided := m.Split != "" || m.Splits != SplitMapping{}
	others := m.sides()[1:]
	if meaning.Part != naming.Whole {
		if others = m.sides()[:1]; !divided {
			return true
		}
	}
	return !slices.ContainsFunc(others, func(side *Roles) bool { return *side.entries()[meaning.Role] != "" })
}

// warnOfIdleColumns is tellOfUnused for a table, where a column without a role is a
// feature if it holds numbers. Many columns named alike are features by intent.
func warnOfIdleColumns(src *source) {
	var missed []string
	for _, v := range src.main.Variables {
		if v.Column && !src.uses(v.Name) && !slices.Contains(src.Ignore, v.Name) && isTelling(v.Name) {
			missed = append(missed, v.Name)
		}
	}
	if len(missed) > 0 && len(missed) <= 4 && !src.featuresOnly {
		src.Warn("columns that have no role, though named like cameras or a split, and that count as features if they hold numbers: %s; "+
			"name them camera or split, or list them under ignore in a dataset.toml", array.Listed(missed))
	}
}
