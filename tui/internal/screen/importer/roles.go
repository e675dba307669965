package importer

import "ranklab/data"

// otherColumns stands for a table's numeric columns that have no other role.
const otherColumns = "*"

// role is one entry of a mapping.
type role struct {
	name, help string
	value      *string
	choices    []string // if it takes one of these, not a variable
}

// rolesOf lists a mapping's entries. If the guess is a set that comes divided,
// the sides go first.
func rolesOf(m *data.Mapping) []role {
	whole := []role{
		{"features", "The matrix of features. In a table, * takes every numeric column that has no other role.", &m.Features, nil},
		{"labels", "Each image's class or identity: numbers, names, one-hot or multi-hot.", &m.Labels, nil},
		{"tags", "Each image's words, as text or as a matrix. DHPE and the cross-modal methods need them.", &m.Tags, nil},
		{"cameras", "The camera that took each image, for re-identification.", &m.Cameras, nil},
		{"groups", "Each image's uploader, or whatever else makes near duplicates.", &m.Groups, nil},
		{"paths", "The pictures' files, relative to this one, in place of features.", &m.Paths, nil},
		{"names", "An id or file name for each image.", &m.Names, nil},
		{"split", "Says train, test, query or gallery for each image.", &m.Split, nil},
		{"ground truth", "In place of labels, a file or folder that lists each query's matches, as for Oxford and Paris. G browses to it.", &m.GroundTruth, nil},
	}
	samples := role{"samples are", "Whether images are the matrix's rows or its columns. Left empty, the number of labels decides.", &m.Samples, []string{"rows", "columns"}}
	var used, unused []role
	for i, side := range []*data.Roles{&m.Train, &m.Test, &m.Query, &m.Gallery} {
		name := []string{"train", "test", "query", "gallery"}[i]
		help := "For a set that comes divided: fill the sides, and leave the undivided roles empty."
		roles := []role{{name + " features", help, &side.Features, nil}, {name + " labels", help, &side.Labels, nil},
			{name + " tags", help, &side.Tags, nil}, {name + " cameras", help, &side.Cameras, nil}}
		if *side != (data.Roles{}) {
			used = append(used, roles...)
		} else {
			unused = append(unused, roles...)
		}
	}
	return append(append(append(used, whole...), samples), unused...)
}

// leak says so if the labels have been given as features too, which would read
// well and score perfectly.
func leak(m *data.Mapping) string {
	for _, side := range []data.Roles{m.Roles, m.Train, m.Test, m.Query, m.Gallery} {
		if side.Labels != "" && (side.Features == side.Labels || side.Tags == side.Labels) {
			return side.Labels + " holds the labels, so it cannot also be learned from"
		}
	}
	return ""
}
