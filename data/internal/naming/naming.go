// Package naming tells what a variable or column is for from the names that
// researchers give them, such as I_tr, XTest or traingnd.
package naming

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Role is a use for a variable.
type Role int

// The roles. Those before Split may come once for each Part.
const (
	Features Role = iota
	Paths
	Labels
	Tags
	Cameras
	Groups
	Names
	Split
	Vocabulary
	ClassNames
	CameraNames
	Neighbours
	// LabelsOrTags is a variable Y, which is either, depending on the file.
	LabelsOrTags
	// RowNumbers lists the rows of a part.
	RowNumbers
)

// Part is a side of a split.
type Part int

// The parts. Whole is a variable that covers all rows.
const (
	Whole Part = iota
	Train
	Test
	Query
	Gallery
	Validation
)

// roleWords lists each role's names, the surest first.
var roleWords = [...][]string{
	Features:     strings.Fields("x features feature fea feat feats embeddings embedding descriptors vectors data f i images image imgs img emb embs vector descriptor"),
	Paths:        strings.Fields("path paths filepath filepaths imagepath imagepaths imgpath"),
	Labels:       strings.Fields("labels label l gnd class target targets pids pid identity identities personid person classid labelid category classlabel"),
	Tags:         strings.Fields("tags tag t keywords text texts txt"),
	Cameras:      strings.Fields("cameras camera camids camid cameraid cams cam"),
	Groups:       strings.Fields("groups group groupid uploader uploaders"),
	Names:        strings.Fields("names name filelist filenames filename files file imagename ids id imageid"),
	Split:        strings.Fields("split partition subset"),
	Vocabulary:   strings.Fields("vocabulary vocab tagnames"),
	ClassNames:   strings.Fields("classnames labelnames targetnames"),
	CameraNames:  strings.Fields("cameranames"),
	Neighbours:   strings.Fields("groundtruth neighbors neighbours"),
	LabelsOrTags: {"y"},
	RowNumbers:   strings.Fields("idx index indices ind inds"),
}

var partWords = [...][]string{
	Whole:      {"", "all"},
	Train:      strings.Fields("train training tr trn learn"),
	Test:       strings.Fields("test testing te tst t10k"),
	Query:      strings.Fields("query queries probe"),
	Gallery:    strings.Fields("database db gallery base retrieval"),
	Validation: strings.Fields("val valid validation dev"),
}

// Meaning is what a name says.
type Meaning struct {
	Role Role
	Part Part
	// Rank orders the names of one role: the lower, the surer.
	Rank int
}

// key keeps a name's letters and digits, in lower case.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

var meanings = func() map[string]Meaning {
	all := map[string]Meaning{}
	for part, partNames := range partWords {
		for _, partName := range partNames {
			if Part(part) != Whole {
				all[partName] = Meaning{Features, Part(part), len(roleWords[Features])}
			}
			for role, roleNames := range roleWords {
				for rank, roleName := range roleNames {
					m := Meaning{Role(role), Part(part), rank}
					if (m.Role == RowNumbers) == (m.Part == Whole) && m.Role >= Split && m.Role != LabelsOrTags {
						continue
					}
					all[roleName+partName], all[partName+roleName] = m, m
				}
			}
		}
	}
	return all
}()

// initials gives the parts that re-identification code names by one letter, as in q_pids.
var initials = strings.NewReplacer("^q_", "query_", "^g_", "gallery_", "^", "")

// Parse returns the meaning of a name. For a field of a struct, the struct's name
// may give the part, as in "train/labels".
func Parse(name string) (Meaning, bool) {
	levels := strings.Split(initials.Replace("^"+strings.ToLower(name)), "/")
	if m, ok := meanings[key(strings.Join(levels[max(0, len(levels)-2):], ""))]; ok {
		return m, true
	}
	m, ok := meanings[key(levels[len(levels)-1])]
	return m, ok
}

// Column is Parse for a table, where features have no names of their own and a
// name of one letter, such as y, is as likely one of them.
func Column(name string) (Role, bool) {
	m, ok := meanings[key(name)]
	if slices.Contains([]string{"image", "img", "images"}, key(name)) {
		return Names, true
	}
	return m.Role, ok && m.Part == Whole && m.Role != Features && m.Role <= Split && len(key(name)) > 1
}

// ParsePart returns the part that a word such as "train" or "gallery" names.
func ParsePart(word string) (Part, bool) {
	for part, words := range partWords {
		if Part(part) != Whole && slices.Contains(words, key(word)) {
			return Part(part), true
		}
	}
	return Whole, false
}

// Prefixed is Parse for the names of files, which may start with that of their
// set, as in "sift_base". It returns that prefix too.
func Prefixed(name string) (m Meaning, prefix string, ok bool) {
	for at := 0; ; {
		if m, ok := Parse(name[at:]); ok {
			return m, key(name[:at]), true
		}
		next := strings.IndexAny(name[at:], "_-. ")
		if next < 0 {
			return Meaning{}, key(name), false
		}
		at += next + 1
	}
}

var notForSlug = regexp.MustCompile(`[^\pL\pM\pN_]+`)

// IsSlug reports whether a text can name a set, and so a file on any system.
var IsSlug = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_-]{0,63}$`).MatchString

// Slug turns any text into one that IsSlug takes.
func Slug(text string) string {
	name := []rune(strings.Trim(notForSlug.ReplaceAllString(strings.ToLower(text), "-"), "-_"))
	if name := string(name[:min(len(name), 64)]); IsSlug(name) {
		return name
	}
	return "data"
}
