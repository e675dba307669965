package all

import (
	"ranklab/algos"
	"ranklab/algos/kcca"
	"ranklab/algos/kissme"
	"ranklab/algos/klfda"
	"ranklab/algos/lfda"
	"ranklab/algos/nfst"
	"ranklab/algos/pcca"
	"ranklab/algos/tprl"
	"ranklab/algos/warca"
	"ranklab/algos/xqda"
)

func init() {
	algos.Register(tprl.Methods()...)
	algos.Register(xqda.Method())
	algos.Register(kissme.Method())
	algos.Register(lfda.Method())
	algos.Register(klfda.Method())
	algos.Register(pcca.Method())
	algos.Register(kcca.Method())
	algos.Register(nfst.Method())
	algos.Register(warca.Method())
}
