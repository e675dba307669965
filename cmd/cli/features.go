package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/internal/output"
	"ranklab/internal/safetext"
	"ranklab/internal/usage"
)

func newFeaturesCommand() *cobra.Command {
	var set, truth, features, out, model string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "features --data D --out F.npz",
		Short: "Write a data set's features to a NumPy file",
		Long: `Describe a data set's pictures and write the raw features as X, with the labels,
cameras, tags, groups, names and splits. Given to --data, the file scores as the
pictures do.

Descriptors are lomo, chl, gog, pixels, onnx:MODEL and file:PATH, joined by +.
Options follow a comma: size=HEIGHTxWIDTH, and for a network layer=NAME or
layer=last-hidden, and norm=torch, caffe, tf, unit or none. A map such as
layer=last-map takes pool=spoc, mac or gem, and scales=multi.`,
		Example: `  ranklab features --data demo-people --features lomo --out people.npz
  ranklab features --data photos --features chl+onnx:vgg19.onnx,layer=last-hidden --out photos.npz
  ranklab features --layers vgg19.onnx`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case model != "" && set+features+out != "":
				return usage.Errorf("--layers only lists a network's layers: leave out --data, --features and --out")
			case model != "":
				return printLayers(cmd, model, asJSON)
			case set == "" || out == "":
				return usage.Errorf("give --data and --out, as in: ranklab features --data demo-people --out people.npz")
			}
			return writeFeatures(cmd, set, truth, features, out, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&set, "data", "", "a data set's name or path")
	addGroundTruthFlag(cmd, &truth)
	flags.StringVar(&features, "features", "", "the descriptors (default lomo for people, chl for other pictures)")
	flags.StringVar(&out, "out", "", "the .npz file to write")
	flags.StringVar(&model, "layers", "", "list the layers of this ONNX model instead")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func writeFeatures(cmd *cobra.Command, set, truth, features, out string, asJSON bool) error {
	if !strings.EqualFold(filepath.Ext(out), ".npz") {
		return usage.Errorf("--out %s must end in .npz", out)
	}
	bar := newProgress(cmd)
	defer bar.clear()
	defer followSteps(cmd)()
	options := data.Options{Progress: bar.update, GroundTruth: truth, Mapped: true}
	d, err := data.Open(cmd.Context(), set, options)
	if err != nil {
		return err
	}
	if d, err = data.Describe(cmd.Context(), d, features, options); err != nil {
		return err
	}
	writer := output.Writer{Reads: func() []string { return d.Files }}
	if err := writer.Save(out, func(path string) error { return data.WriteDataset(path, d) }); err != nil {
		return err
	}
	bar.clear()
	printNotes(cmd, d.Notes...)
	printWarnings(cmd, d.Warnings...)
	if asJSON {
		return printJSON(cmd, map[string]any{"path": out, "rows": d.X.Rows, "columns": d.X.Cols, "features": d.Features})
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(strings.TrimSpace(fmt.Sprintf("wrote %s: %d × %d %s", out, d.X.Rows, d.X.Cols, d.Features))))
	return err
}

func printLayers(cmd *cobra.Command, model string, asJSON bool) error {
	layers, err := data.Layers(strings.TrimPrefix(model, "onnx:"))
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd, layers)
	}
	var rows [][]string
	for _, layer := range layers {
		remark := ""
		if layer.Output {
			remark = "  ← the default"
		} else if layer.LastHidden {
			remark = "  ← last-hidden"
		} else if layer.LastMap {
			remark = "  ← last-map"
		}
		rows = append(rows, []string{layer.Operator, layer.Name + remark})
	}
	printColumns(cmd.OutOrStdout(), rows)
	return nil
}
