package data

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"ranklab/data/internal/format/array"
)

// The variables that WriteDataset adds to the usual ones.
const (
	ownVersion     = "ranklab_version"
	ownCameraNames = "camera_names"
	ownBlockNames  = "block_names"
	ownBlockBounds = "block_bounds"    // the first column of each block, and the end of the last
	ownBlockNorms  = "block_normalize" // 0 or 1
	ownSplits      = "split_flags"     // splits×rows; adds 1 for train, 2 for query, 4 for gallery, 8 for test
	ownLayout      = "layout"
	ownProtocol    = "protocol"
	ownTestSize    = "test_identities"
	ownSynthetic   = "synthetic"
)

var ownVariables = []string{ownVersion, ownCameraNames, ownBlockNames, ownBlockBounds, ownBlockNorms, ownSplits, ownLayout, ownProtocol, ownTestSize, ownSynthetic}

// datasetVersion is the version of those variables that this release writes.
const datasetVersion = 1

// WriteDataset saves a set that has features as a .npz file, which scores as the
// set does. It holds X and labels, and cameras, groups, tags and names where there
// are any; numbers count from 0.
func WriteDataset(path string, d *Dataset) error {
	if d.X.Rows != d.Len() {
		return fmt.Errorf("%s has no features to write: describe it first", d.Name)
	}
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
	put(ownTestSize, []int{d.TestIdentities}, d.TestIdentities > 0)
	put(ownSynthetic, []int{1}, d.Synthetic)
	put(ownSplits, splitFlags(d), d.Splits != nil)
	if d.LabelSets != nil {
		hot := Sparse{Cols: len(d.ClassNames)}
		for _, set := range d.LabelSets {
			hot.AppendRow(gathered(set, func(class int) int32 { return int32(class) }), slices.Repeat([]float32{1}, len(set)))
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
	return WriteNPZ(path, arrays)
}

func (s *Split) sides() []*[]int { return []*[]int{&s.Train, &s.Query, &s.Gallery, &s.Test} }

func splitFlags(d *Dataset) (flags [][]uint8) {
	for _, s := range d.Splits {
		row := make([]uint8, d.Len())
		for bit, side := range s.sides() {
			for _, i := range *side {
				row[i] |= 1 << bit
			}
		}
		flags = append(flags, row)
	}
	return flags
}

// own returns one of WriteDataset's variables, or nil.
func (r *reading) own(name string) *array.Variable {
	if r.main.table != nil {
		return nil
	}
	v, _ := array.Find(r.main.variables, name) // these names lead into no cells, so it cannot fail
	return v
}

func (r *reading) readOwnVariables(ctx context.Context) error {
	if r.own(ownVersion) == nil {
		return nil
	}
	texts := map[string][]string{}
	for _, name := range ownVariables {
		if v := r.own(name); v != nil && name != ownSplits {
			var err error
			if texts[name], err = v.Strings(ctx); err != nil {
				return err
			}
		}
	}
	first := func(name string) string { return append(texts[name], "")[0] }
	if version, _ := strconv.Atoi(first(ownVersion)); version != datasetVersion {
		return fmt.Errorf("it has version %s, and this ranklab reads version %d: update ranklab", first(ownVersion), datasetVersion)
	}
	r.Layout, r.Protocol, r.Synthetic = first(ownLayout), first(ownProtocol), first(ownSynthetic) == "1"
	r.TestIdentities, _ = strconv.Atoi(first(ownTestSize)) // zero if it is absent
	if names := texts[ownCameraNames]; names != nil {
		r.rename(r.CameraNames, names, ownCameraNames)
	}
	if err := r.readBlocks(texts[ownBlockNames], texts[ownBlockBounds], texts[ownBlockNorms]); err != nil {
		return err
	}
	return r.readSplitFlags(ctx)
}

func (r *reading) readBlocks(names, bounds, norms []string) error {
	if names == nil {
		return nil
	}
	from := 0
	for i := 0; i < len(names) && len(bounds) == len(names)+1 && len(norms) == len(names); i++ {
		to, _ := strconv.Atoi(bounds[i+1]) // zero, and so refused, if it is no number
		if to <= from {
			break
		}
		r.Blocks, from = append(r.Blocks, Block{names[i], from, to, norms[i] == "1"}), to
	}
	if from != r.X.Cols || len(r.Blocks) != len(names) {
		return fmt.Errorf("%s does not cover the %d columns of the features: if you changed them, leave out the block_ variables", ownBlockBounds, r.X.Cols)
	}
	return nil
}

func (r *reading) readSplitFlags(ctx context.Context) error {
	v := r.own(ownSplits)
	if v == nil {
		return nil
	}
	if _, cols := v.Size(array.ByRows); cols != r.Len() {
		return side{rows: r.Len()}.wrongLength(v)
	}
	flags, err := v.Matrix(ctx, array.ByRows)
	if err != nil {
		return err
	}
	r.Splits = make([]Split, flags.Rows)
	for k := range r.Splits {
		for bit, side := range r.Splits[k].sides() {
			for i, flag := range flags.Row(k) {
				if int(flag)>>bit&1 == 1 {
					*side = append(*side, i)
				}
			}
		}
	}
	return nil
}
