package data

import (
	"ranklab/data/internal/describe"
	"ranklab/internal/regions"
)

// DescriptorColumns is one descriptor's share of the features, with the fields Name,
// From, To and Regions. It is the same type as algos.DescriptorColumns.
type DescriptorColumns = regions.Descriptor

// DescriptorColumns returns the columns of each descriptor in X and, for those that
// declare it, which of them describe each horizontal stripe of the picture. A file
// written by WriteDataset keeps the stripes of descriptors at their usual size.
func (d *Dataset) DescriptorColumns() (all []DescriptorColumns) {
	for _, block := range d.Blocks {
		if last := len(all) - 1; last >= 0 && all[last].Name == block.Name {
			all[last].To = block.To
		} else {
			all = append(all, DescriptorColumns{Name: block.Name, From: block.From, To: block.To})
		}
	}
	for i, desc := range all {
		for _, region := range describe.Regions(desc.Name, desc.To-desc.From, d.Features) {
			all[i].Regions = append(all[i].Regions, region.Shifted(desc.From))
		}
	}
	return all
}
