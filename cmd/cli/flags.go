package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ranklab/experiments"
	"ranklab/internal/suggest"
)

// specFlags holds the flags that every command that trains has in common.
type specFlags struct {
	cmd                     *cobra.Command
	given                   experiments.Spec
	file                    string
	splits                  splitsValue
	set, post               []string
	validate, crossValidate bool
	json                    bool
}

// splitsValue is the value of --splits.
type splitsValue struct {
	number int
	auto   bool
}

func (v *splitsValue) Type() string { return "number" }

func (v *splitsValue) String() string { return "" }

func (v *splitsValue) Set(text string) error {
	number, _ := strconv.Atoi(text)
	if *v = (splitsValue{number, strings.EqualFold(text, "auto")}); number < 1 && !v.auto {
		return errors.New("--splits must be 1 or more, or auto")
	}
	return nil
}

const dataHelp = "a data set's name, or the path of a file or folder"

func addSpecFlags(cmd *cobra.Command) *specFlags {
	f := addSetupFlags(cmd)
	cmd.Flags().StringVar(&f.given.Data, "data", "", dataHelp)
	return f
}

// addSetupFlags is addSpecFlags without --data.
func addSetupFlags(cmd *cobra.Command) *specFlags {
	f := &specFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&f.given.Features, "features", "", "descriptors for pictures, such as lomo+gog+onnx:MODEL")
	addGroundTruthFlag(cmd, &f.given.GroundTruth)
	flags.StringVar(&f.given.TrainData, "train-data", "", "train on this `set`, and only score on --data")
	flags.StringArrayVar(&f.set, "set", nil, "`name=value`, method.name=value, step.name=value or protocol.name=value (repeatable)")
	flags.StringArrayVar(&f.post, "post", nil, "post-processing `steps`, such as whiten+aqe (see ranklab methods steps); repeat it in a table to compare them")
	addMetricsFlag(cmd, &f.given.Columns)
	flags.StringVar(&f.given.Protocol, "protocol", "", strings.Join(experiments.Protocols(), ", ")+" (default: by method and data)")
	flags.Var(&f.splits, "splits", "`number` of seeded splits, or auto for as many as the tests need to reach a verdict (default: the data's own, 3 for landmarks, 10 for people)")
	flags.IntVar(&f.given.FirstSplit, "first-split", 0, "number of the first split")
	flags.Uint64Var(&f.given.Seed, "seed", 0, "seed of the splits and of training")
	flags.BoolVar(&f.validate, "validate", false, "score a validation split, cut from the training side")
	flags.BoolVar(&f.crossValidate, "cross-validate", false, "score by 5-fold cross-validation on the training side")
	flags.StringVar(&f.file, "spec", "", "start from the spec in this TOML `file`; other flags override it")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("validate", "cross-validate")
	return f
}

// keep refuses, and leaves out of the help, all of these flags but the named ones.
func (f *specFlags) keep(names ...string) {
	f.cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(names, flag.Name) })
	f.cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Hidden {
				err = fmt.Errorf("%s takes no --%s", cmd.Name(), flag.Name)
			}
		})
		return err
	}
}

func addGroundTruthFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "ground-truth", "", "each query's matches, as for Oxford and Paris: a .pkl or .mat `file`, or a folder of text lists")
}

func (f *specFlags) addMethod(help string) {
	f.cmd.Flags().StringVar(&f.given.Method, "method", "", help)
}

// spec returns the spec file's content, overridden by the flags that were given.
// It leaves the --set values to Runner.Expand.
func (f *specFlags) spec() (spec experiments.Spec, err error) {
	if f.file != "" {
		if spec, err = experiments.ReadSpec(f.file); err != nil {
			return spec, err
		}
	}
	for name, override := range map[string]func(){
		"data":         func() { spec.Data = f.given.Data },
		"ground-truth": func() { spec.GroundTruth = f.given.GroundTruth },
		"train-data":   func() { spec.TrainData = f.given.TrainData },
		"metrics":      func() { spec.Columns = f.given.Columns },
		"features":     func() { spec.Features = f.given.Features },
		"splits":       func() { spec.Splits = f.splits.number },
		"first-split":  func() { spec.FirstSplit = f.given.FirstSplit },
		"seed":         func() { spec.Seed = f.given.Seed },
		"method":       func() { spec = spec.WithMethod(f.given.Method) },
		"protocol":     func() { spec = spec.WithProtocol(f.given.Protocol) },
	} {
		if f.cmd.Flags().Changed(name) {
			override()
		}
	}
	switch {
	case f.validate:
		spec.Side = experiments.Validation
	case f.crossValidate:
		spec.Side = experiments.CrossValidation
	}
	if len(f.post) == 1 {
		return spec.WithPost(f.post[0])
	}
	return spec, nil
}

// explainFlagError suggests the flag that a mistyped one was meant to be.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if nearest := suggest.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
			return fmt.Errorf("%w: did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
}
