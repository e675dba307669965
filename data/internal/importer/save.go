package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// The variables that ArraysOf adds to the usual ones.
const (
	ownVersion     = "ranklab_version"
	ownCameraNames = "camera_names"
	ownBlockNames  = "block_names"
	ownBlockBounds = "block_bounds"    // the first column of each block, and the end of the last
	ownBlockNorms  = "block_normalize" // 0 or 1
	ownSplits      = "split_flags"     // splits×rows; adds 1 for train, 2 for query, 4 for gallery, 8 for test
	ownLayout      = "layout"
	ownProtocol    = "protocol"
	ownDistance    = "distance"
	ownTestSize    = "test_identities"
	ownSynthetic   = "synthetic"
)

var ownVariables = []string{ownVersion, ownCameraNames, ownBlockNames, ownBlockBounds, ownBlockNorms, ownSplits, ownLayout, ownProtocol, ownDistance, ownTestSize, ownSynthetic,
	ownJudged, ownVerdicts, ownDistractors, ownRegion}

// noTrainingSide is added to the first flag of a split whose gallery stands in for its training rows.
const noTrainingSide = 16

// datasetVersion is the version of those variables that this release writes.
const datasetVersion = 1

// ArraysOf returns the variables of a .npz file from which the same set is read.
func ArraysOf(d *dataset.Set) map[string]any {
	arrays := map[string]any{ownVersion: []int{datasetVersion}, "X": d.X, "labels": d.Labels}
	put := func(name string, value any, present bool) {
		if present {
			arrays[name] = value
		}
	}
	put("class_names", d.ClassNames, d.ClassNames != nil)
	put("cameras", d.Cameras, d.Cameras != nil)
	put(ownCameraNames, d.CameraNames, d.CameraNames != nil)
	put("groups", d.Groups, d.Groups != nil)
	put("tags", d.Tags, d.Tags.Rows > 0)
	put("vocabulary", d.Vocabulary, len(d.Vocabulary) > 0)
	put("names", d.Names, d.Names != nil)
	put(ownLayout, d.Layout, d.Layout != "")
	put(ownProtocol, d.Protocol, d.Protocol != "")
	put(ownDistance, d.Distance, d.Distance != "")
	put(ownTestSize, []int{d.TestIdentities}, d.TestIdentities > 0)
	put(ownSynthetic, []int{1}, d.Synthetic)
	put(ownSplits, splitFlags(d), d.Splits != nil)
	if d.LabelSets != nil {
		hot := linalg.Sparse{Cols: len(d.ClassNames)}
		for _, set := range d.LabelSets {
			hot.AppendRow(dataset.Gathered(set, func(class int) int32 { return int32(class) }), slices.Repeat([]float32{1}, len(set)))
		}
		arrays["labels"] = hot
	}
	if d.Blocks != nil {
		names, bounds, norms := []string{}, []int{0}, make([]int, len(d.Blocks))
		for i, block := range d.Blocks {
			if names, bounds = append(names, block.Name), append(bounds, block.To); block.Normalize {
				norms[i] = 1
			}
		}
		arrays[ownBlockNames], arrays[ownBlockBounds], arrays[ownBlockNorms] = names, bounds, norms
	}
	if d.GroundTruth != nil {
		addGroundTruth(arrays, d)
	}
	return arrays
}

// flaggedSides returns the sides in the order of their bits in ownSplits.
func flaggedSides(s *dataset.Split) []*[]int {
	return []*[]int{&s.Train, &s.Query, &s.Gallery, &s.Test}
}

func splitFlags(d *dataset.Set) (flags [][]uint8) {
	for _, s := range d.Splits {
		row := make([]uint8, d.Len())
		for bit, side := range flaggedSides(&s) {
			for _, i := range *side {
				row[i] |= 1 << bit
			}
		}
		if s.NoTrainingSide {
			row[0] |= noTrainingSide
		}
		flags = append(flags, row)
	}
	return flags
}

// own returns one of the variables that ArraysOf adds, or nil.
func (src *source) own(name string) *array.Variable {
	if src.main.Table != nil {
		return nil
	}
	v, _ := array.Find(src.main.Variables, name) // these names lead into no cells, so it cannot fail
	return v
}

func readOwnVariables(ctx context.Context, src *source, d *dataset.Set) error {
	if src.own(ownVersion) == nil {
		return nil
	}
	texts, err := ownTexts(ctx, src, ownVersion, ownCameraNames, ownLayout, ownProtocol, ownDistance, ownTestSize, ownSynthetic, ownRegion)
	if err != nil {
		return err
	}
	first := func(name string) string { return append(texts[name], "")[0] }
	if version, _ := strconv.Atoi(first(ownVersion)); version != datasetVersion {
		return fmt.Errorf("it has version %s, and this ranklab reads version %d: update ranklab", first(ownVersion), datasetVersion)
	}
	d.Layout, d.Protocol, d.Synthetic = first(ownLayout), first(ownProtocol), first(ownSynthetic) == "1"
	d.Distance = first(ownDistance)
	d.TestIdentities, _ = strconv.Atoi(first(ownTestSize)) // zero if it is absent
	if names := texts[ownCameraNames]; names != nil {
		rename(src, d.CameraNames, names, ownCameraNames)
	}
	if err := readBlocks(ctx, src, d); err != nil {
		return err
	}
	return cmp.Or(readSplitFlags(ctx, src, d), readOwnGroundTruth(ctx, src, d, first(ownRegion)))
}

// ownTexts reads the variables of those names, where the file has them.
func ownTexts(ctx context.Context, src *source, names ...string) (texts map[string][]string, err error) {
	texts = map[string][]string{}
	for _, name := range names {
		if v := src.own(name); v != nil && err == nil {
			texts[name], err = v.Strings(ctx)
		}
	}
	return texts, err
}

func readBlocks(ctx context.Context, src *source, d *dataset.Set) error {
	texts, err := ownTexts(ctx, src, ownBlockNames, ownBlockBounds, ownBlockNorms)
	names, bounds, norms := texts[ownBlockNames], texts[ownBlockBounds], texts[ownBlockNorms]
	if err != nil || names == nil {
		return err
	}
	from := 0
	for i := 0; i < len(names) && len(bounds) == len(names)+1 && len(norms) == len(names); i++ {
		to, _ := strconv.Atoi(bounds[i+1]) // zero, and so refused, if it is no number
		if to <= from {
			break
		}
		d.Blocks, from = append(d.Blocks, dataset.Block{Name: names[i], From: from, To: to, Normalize: norms[i] == "1"}), to
	}
	if from != d.X.Cols || len(d.Blocks) != len(names) {
		return fmt.Errorf("%s does not cover the %d columns of the features: if you changed them, leave out the block_ variables", ownBlockBounds, d.X.Cols)
	}
	return nil
}

func readSplitFlags(ctx context.Context, src *source, d *dataset.Set) error {
	v := src.own(ownSplits)
	if v == nil {
		return nil
	}
	if _, cols := v.Size(array.ByRows); cols != d.Len() {
		return side{rows: d.Len()}.wrongLength(v)
	}
	flags, err := v.Matrix(ctx, array.ByRows)
	if err != nil {
		return err
	}
	d.Splits = make([]dataset.Split, flags.Rows)
	for k := range d.Splits {
		d.Splits[k].NoTrainingSide = int(flags.At(k, 0))&noTrainingSide != 0
		for bit, side := range flaggedSides(&d.Splits[k]) {
			for i, flag := range flags.Row(k) {
				if int(flag)>>bit&1 == 1 {
					*side = append(*side, i)
				}
			}
		}
	}
	return nil
}
