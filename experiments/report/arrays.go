package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/memory"
	"ranklab/internal/usage"
)

// mostImpliedDistances bounds the distances that are written beside codes, from
// which they follow anyway.
const mostImpliedDistances = 1 << 25

// writeArrays writes one split's codes or embeddings, distances and labels, under
// the names that `ranklab eval` reads.
func writeArrays(ctx context.Context, runner *experiments.Runner, path string, run *experiments.Result, split int, commands []string) error {
	if split < 0 || split >= run.Splits {
		return usage.Errorf("run %s has %s: the split must lie between 0 and %d", run.ID, counted(run.Splits, "split"), run.Splits-1)
	}
	if split >= len(run.PerSplit) {
		return fmt.Errorf("run %s (%s) did not finish that split, so it has no codes or distances", run.ID, run.Status)
	}
	t, err := runner.Restore(ctx, run.Summary, run.FirstSplit+split, nil)
	if err != nil {
		return err
	}
	runs := []*experiments.Result{run}
	arrays := map[string]any{
		"class_names": t.Dataset.ClassNames, "protocol": run.Protocol, "seed": []int{int(run.Seed)},
		"split": []int{run.FirstSplit + split}, "caption": withFootnotes(caption(runs), runs), "command": strings.Join(commands, "\n"),
	}
	addSide(arrays, "query_", run, t.Dataset, t.Queries, t.QueryEncoding)
	addSide(arrays, "gallery_", run, t.Dataset, t.Gallery, t.GalleryEncoding)
	if g := t.Dataset.GroundTruth; g != nil { // labels would give other scores than the lists do
		for _, name := range []string{"class_names", "query_labels", "gallery_labels"} {
			delete(arrays, name)
		}
		if run.Side == experiments.Test {
			arrays["grades"] = grades(g, t.Gallery)
		}
	}
	entries := int64(len(t.Queries)) * int64(len(t.Gallery))
	implied := t.QueryEncoding.Codes.Rows > 0 && len(run.Steps()) == 0
	switch {
	case implied && entries > mostImpliedDistances:
	case 4*entries > memory.Limit()/2:
		return fmt.Errorf("the distances of run %s need %s of memory, and there is %s", run.ID, memory.Format(4*entries), memory.Format(memory.Limit()))
	default:
		arrays["distances"] = t.Distances(0, len(t.Queries))
	}
	return data.WriteNPZ(path, arrays)
}

func addSide(arrays map[string]any, prefix string, run *experiments.Result, d *data.Dataset, rows []int, encoding algos.Encoding) {
	arrays[prefix+"rows"], arrays[prefix+"labels"] = rows, pick(d.Labels, rows)
	if codes := encoding.Codes; codes.Rows > 0 {
		arrays[prefix+"codes"] = flags(codes.Rows, codes.Bits, codes.Bit)
	} else {
		arrays[prefix+"embeddings"] = encoding.Vectors
	}
	if d.Names != nil {
		arrays[prefix+"names"] = pick(d.Names, rows)
	}
	if run.Options.Bool("ignore_group") {
		arrays[prefix+"groups"] = pick(d.Groups, rows)
	}
	if protocol.Named(run.Protocol).IgnoresJunk {
		labels := pick(d.Labels, rows)
		for i, label := range labels {
			if d.ClassNames[label] == "-1" { // junk keeps the number that marks it
				labels[i] = -1
			}
		}
		if arrays[prefix+"labels"] = labels; d.Cameras != nil && run.Options.Bool("camera_rule") {
			arrays[prefix+"cameras"] = pick(d.Cameras, rows)
		}
	}
	if d.LabelSets != nil {
		arrays[prefix+"labels"] = flags(len(rows), len(d.ClassNames), func(i, label int) bool { return slices.Contains(d.LabelSets[rows[i]], label) })
	}
}

// grades returns queries × gallery: 1 for an easy match, 2 for a hard one, 3 for junk, and else 0.
func grades(g *data.GroundTruth, gallery []int) (matrix [][]uint8) {
	for query := range g.Queries {
		byRow := map[int]uint8{}
		for k, lists := range [][][]int{g.Easy, g.Hard, g.Junk} {
			for _, row := range lists[query] {
				byRow[row] = uint8(k + 1)
			}
		}
		line := make([]uint8, len(gallery))
		for j, row := range gallery {
			line[j] = byRow[row]
		}
		matrix = append(matrix, line)
	}
	return matrix
}

func pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// flags returns a matrix of zeros and ones.
func flags(rows, columns int, set func(i, j int) bool) [][]uint8 {
	matrix := make([][]uint8, rows)
	for i := range matrix {
		matrix[i] = make([]uint8, columns)
		for j := range columns {
			if set(i, j) {
				matrix[i][j] = 1
			}
		}
	}
	return matrix
}
