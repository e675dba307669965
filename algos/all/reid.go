package all

import (
	"ranklab/algos"
	"ranklab/algos/tprl"
	"ranklab/algos/xqda"
)

func init() {
	algos.Register(tprl.Methods()...)
	algos.Register(xqda.Method())
}
