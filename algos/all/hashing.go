package all

import (
	"ranklab/algos"
	"ranklab/algos/exact"
	"ranklab/algos/itq"
	"ranklab/algos/lsh"
)

func init() {
	algos.Register(
		lsh.Method(),
		itq.Method(),
		exact.Euclidean(),
		exact.Cosine(),
	)
}
