package all

import (
	"ranklab/algos"
	"ranklab/algos/ensemble"
	"ranklab/algos/kcca"
	"ranklab/algos/khpca"
	"ranklab/algos/kissme"
	"ranklab/algos/klfda"
	"ranklab/algos/kmfa"
	"ranklab/algos/kpls"
	"ranklab/algos/lfda"
	"ranklab/algos/mirror"
	"ranklab/algos/nfst"
	"ranklab/algos/olmans"
	"ranklab/algos/pcca"
	"ranklab/algos/scsp"
	"ranklab/algos/ssm"
	"ranklab/algos/tprl"
	"ranklab/algos/warca"
	"ranklab/algos/xcrc"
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
	algos.Register(kmfa.Method())
	algos.Register(mirror.Method())
	algos.Register(xcrc.Method())
	algos.Register(scsp.Method())
	algos.Register(kpls.Method())
	algos.Register(khpca.Method())
	algos.Register(ssm.Method())
	algos.Register(olmans.Method())
	algos.Register(ensemble.Method())
}
