package models

import "ranklab/algos"

// CheckDimensions refuses a "dimensions" parameter that was set past a limit.
func CheckDimensions(params algos.Params, limit int, reason string) error {
	if r := params.Int("dimensions"); r > limit {
		return &algos.LimitError{Param: "dimensions", Value: r, Limit: limit, Reason: reason}
	}
	return nil
}
