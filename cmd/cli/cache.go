package cli

import (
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
		Short: "Show or clear the cache of picture features",
		Long: `Show where computed picture features are kept, their size and the limit.
RANKLAB_CACHE_LIMIT sets the limit in GB (default 4; 0 turns the cache off).
The least recently used features go first.`,
		Example: "  ranklab cache\n  ranklab cache clear",
		Args:    noSubcommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return showCache(cmd, false, asJSON) },
	}
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{
		Use:     "clear",
		Short:   "Remove the cached features; runs and data sets stay",
		Example: "  ranklab cache clear",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return showCache(cmd, true, asJSON) },
	})
	return cmd
}

func showCache(cmd *cobra.Command, clearFirst, asJSON bool) error {
	cache, err := data.FindFeatureCache(data.Options{})
	if err == nil && clearFirst {
		err = cache.Clear()
	}
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd, map[string]any{"folder": cache.Folder, "bytes": cache.Size(), "limit": cache.Limit})
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "folder  %s\nsize    %s\nlimit   %s\n",
		safetext.Line(cache.Folder), memory.Format(cache.Size()), memory.Format(cache.Limit))
	return err
}
