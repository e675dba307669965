package lab

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments/slurm"
	"ranklab/tui/internal/widget/dialog"
)

// AskCluster asks for the options of sbatch, offering and then replacing the last
// ones, and starts the work with them.
func AskCluster(desk *Desk, last *string, start func(*slurm.Options)) {
	const help = "Options for sbatch, if any, as in --partition=short --time=30 --mem=8G. The jobs go on if the app is closed; " +
		"C then follows them again, and submits only what is missing."
	desk.Open(dialog.Ask("Run on the cluster", help, *last, func(text string) error {
		words := strings.Fields(text)
		if i := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") }); i >= 0 {
			return fmt.Errorf("%s is no option: write each as --name=value", words[i])
		}
		*last = text
		start(&slurm.Options{Extra: words})
		return nil
	}))
}
