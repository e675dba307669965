package describe

import (
	"fmt"
	"strings"
)

// A descriptor whose values change keeps every revision, so that what was stored
// with one still describes pictures as it did. Revision N is the kind "NAME-vN",
// and the plain name is the latest. A spec in full spells the number, so one that
// was stored without it dates from when there was only the first.

// revised declares the kinds of a descriptor from its revisions, the first first.
func revised(kinds map[string]kind, name string, revisions ...kind) map[string]kind {
	for i, k := range revisions {
		k.revises = name
		kinds[name], kinds[numbered(name, i+1)] = k, k
	}
	return kinds
}

func numbered(name string, revision int) string { return fmt.Sprintf("%s-v%d", name, revision) }

// plainName returns a term's descriptor, whichever revision it names.
func (t term) plainName() string {
	if name := kinds[t.name].revises; name != "" {
		return name
	}
	return t.name
}

// FirstRevisions returns the spec with the first revision in place of each revised
// descriptor that it names without a number.
func FirstRevisions(features string) string {
	texts := splitTerms(features)
	for i, text := range texts {
		if name := termName(text); name != "" && kinds[name].revises == name {
			texts[i] = numbered(name, 1) + text[termHead.FindStringSubmatchIndex(text)[4]:]
		}
	}
	return strings.Join(texts, "+")
}
