package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/safetext"
)

// newRunner returns a runner on the user's store, which may start the outside
// methods that the flags name, and asks about any other. Close it.
func newRunner(cmd *cobra.Command) (*experiments.Runner, error) {
	spec, _ := cmd.Flags().GetString("spec")
	runner, err := experiments.NewRunner(experiments.Config{Consent: prompt{cmd}, SpecFile: spec})
	if err != nil {
		return nil, err
	}
	// A command without one of these flags names nothing by it.
	method, _ := cmd.Flags().GetString("method")
	methods, _ := cmd.Flags().GetStringSlice("methods")
	runner.Allow(append(methods, method)...)
	return runner, nil
}

// prompt takes --yes for an answer, or else asks at the terminal if there is one.
type prompt struct{ cmd *cobra.Command }

func (p prompt) Agrees(ctx context.Context, method string) bool {
	if yes, _ := p.cmd.Flags().GetBool("yes"); yes {
		return true
	}
	out, ok := p.cmd.ErrOrStderr().(*os.File)
	if !ok || !term.IsTerminal(out.Fd()) || !term.IsTerminal(os.Stdin.Fd()) {
		return false
	}
	fmt.Fprintf(out, "This runs %s, which you have not named yourself,\nand which can do all that you can. Run it? [y/N] ", safetext.Line(method))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}
