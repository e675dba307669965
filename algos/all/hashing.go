package all

import (
	"ranklab/algos"
	"ranklab/algos/agh"
	"ranklab/algos/bp"
	"ranklab/algos/cbe"
	"ranklab/algos/cmfh"
	"ranklab/algos/cvh"
	"ranklab/algos/dplm"
	"ranklab/algos/dsh"
	"ranklab/algos/exact"
	"ranklab/algos/imh"
	"ranklab/algos/itq"
	"ranklab/algos/lcmh"
	"ranklab/algos/lsh"
	"ranklab/algos/lssh"
	"ranklab/algos/selve"
	"ranklab/algos/sgh"
	"ranklab/algos/sp"
)

func init() {
	algos.Register(
		lsh.Method(),
		agh.Method(),
		itq.Method(),
		bp.Method(),
		cbe.Method(),
		dsh.Method(),
		selve.Method(),
		sp.Method(),
		sgh.Method(),
		dplm.Method(),
		cvh.Method(),
		imh.Method(),
		lcmh.Method(),
		lssh.Method(),
		cmfh.Method(),
		exact.Euclidean(),
		exact.Cosine(),
	)
}
