package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ranklab/data"
	"ranklab/internal/memory"
	"ranklab/internal/safetext"
)

func newCacheCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or clear the caches of picture features and large models",
		Long: `Show where picture features, converted large inputs and large models are kept, their
size and the limit. RANKLAB_CACHE_LIMIT sets that of the features in GB (default 4; 0
turns both caches off), and models may take a quarter as much again. What was used
least recently goes first, and is made again when it is needed.`,
		Example: "  ranklab cache\n  ranklab cache clear",
		Args:    noSubcommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return showCache(cmd, false, asJSON) },
	}
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{
		Use:     "clear",
		Short:   "Remove the cached features and models; runs and data sets stay",
		Example: "  ranklab cache clear",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return showCache(cmd, true, asJSON) },
	})
	return cmd
}

func showCache(cmd *cobra.Command, clearFirst, asJSON bool) error {
	cache, err := data.FindFeatureCache(data.Options{})
	if err != nil {
		return err
	}
	runner, err := newRunner(cmd)
	if err == nil && clearFirst {
		err = errors.Join(cache.Clear(), runner.Store().ClearModelCache())
	}
	if err != nil {
		return err
	}
	models := runner.Store().ModelCache()
	if asJSON {
		return printJSON(cmd, map[string]any{"folder": cache.Folder, "bytes": cache.Size(), "limit": cache.Limit, "models": models})
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "folder  %s\nsize    %s\nlimit   %s\nmodels  %s of %s, in %s\n",
		safetext.Line(cache.Folder), memory.Format(cache.Size()), memory.Format(cache.Limit),
		memory.Format(models.Bytes), memory.Format(models.Limit), safetext.Line(models.Folder))
	return err
}
