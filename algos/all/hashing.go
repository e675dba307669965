package all

import (
	"ranklab/algos"
	"ranklab/algos/agh"
	"ranklab/algos/bp"
	"ranklab/algos/cbe"
	"ranklab/algos/ccaitq"
	"ranklab/algos/cmfh"
	"ranklab/algos/cvh"
	"ranklab/algos/dplm"
	"ranklab/algos/dsh"
	"ranklab/algos/exact"
	"ranklab/algos/imh"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/itq"
	"ranklab/algos/ksh"
	"ranklab/algos/lcmh"
	"ranklab/algos/lsh"
	"ranklab/algos/lssh"
	"ranklab/algos/pq"
	"ranklab/algos/sdh"
	"ranklab/algos/selve"
	"ranklab/algos/sgh"
	"ranklab/algos/sh"
	"ranklab/algos/sp"
)

func init() {
	registerSignCodes(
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
		sh.Method(),
		cvh.Method(),
		imh.Method(),
		lcmh.Method(),
		lssh.Method(),
		cmfh.Method(),
		sdh.Method(),
		ksh.Method(),
		ccaitq.Method(),
	)
	algos.Register(pq.Method(), pq.Optimised(), exact.Euclidean(), exact.Cosine())
}

func registerSignCodes(methods ...algos.Method) {
	for _, m := range methods {
		algos.Register(hashing.OfferAsymmetric(m))
	}
}
