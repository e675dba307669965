package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/internal/usage"
)

// SearchText is Search for words, which count as a picture's tags do. It also returns
// those that the model does not know, and passes over. If the model has no text
// encoder, the error wraps algos.ErrNoTextEncoder.
func (ix *Index) SearchText(ctx context.Context, text string, o SearchOptions) (hits []Hit, unknown []string, err error) {
	known, unknown := ix.pipeline.SplitWords(text)
	if known == nil && unknown == nil {
		return nil, nil, usage.Errorf("the text holds no word")
	}
	query, err := ix.pipeline.EncodeWords(ctx, [][]string{slices.Concat(known, unknown)})
	if errors.Is(err, algos.ErrNoTextEncoder) {
		err = fmt.Errorf("%s: %w. These methods offer one: %s", ix.info.Method, err, strings.Join(textMethods(), ", "))
	}
	if err != nil {
		return nil, nil, err
	}
	found, err := ix.searchEncoded(ctx, query, 1, o)
	if err != nil {
		return nil, nil, err
	}
	return found[0], unknown, nil
}

func textMethods() (names []string) {
	for _, m := range algos.Methods() {
		if m.EncodesText && m.VariantOf == "" {
			names = append(names, m.Name)
		}
	}
	return names
}
