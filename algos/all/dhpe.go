package all

import "ranklab/algos/dhpe"

func init() { registerSignCodes(dhpe.Methods()...) }
