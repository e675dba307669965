package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkedOutput is standard output. It remembers the first write that failed, which
// then fails the command, so commands need not check their own writes.
type checkedOutput struct {
	io.Writer
	err error
}

func (o *checkedOutput) Write(p []byte) (n int, _ error) {
	if o.err == nil {
		n, o.err = o.Writer.Write(p)
	}
	return n, o.err
}

// report adds the failed write to a command's error, unless that holds it already.
func (o *checkedOutput) report(err error) error {
	if o.err == nil || errors.Is(err, o.err) {
		return err
	}
	return errors.Join(err, o.err)
}

// printsToTerminal reports whether standard output is a terminal.
func printsToTerminal(cmd *cobra.Command) bool {
	out := cmd.OutOrStdout()
	if checked, ok := out.(*checkedOutput); ok {
		out = checked.Writer
	}
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// singleValue is a flag that refuses a second value. Elsewhere the last value wins,
// but whoever names two data sets or methods expects both to be used.
type singleValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (v singleValue) Set(text string) error {
	if v.flag.Changed && text != v.String() {
		return fmt.Errorf("it takes one value, and %q was given before", v.String())
	}
	return v.Value.Set(text)
}

func refuseSecondValues(cmd *cobra.Command) {
	for _, name := range []string{"data", "train-data", "ground-truth", "features", "method", "post", "spec"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Value.Type() == "string" {
			flag.Value = singleValue{flag.Value, flag}
		}
	}
	for _, sub := range cmd.Commands() {
		refuseSecondValues(sub)
	}
}
