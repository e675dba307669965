package all

import (
	"ranklab/algos"
	"ranklab/algos/dhpe"
)

func init() { algos.Register(dhpe.Methods()...) }
