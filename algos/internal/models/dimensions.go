package models

import (
	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/span"
)

// Size is a parameter that counts directions. Left to itself it is the published
// number, or as many as the data has.
type Size struct {
	Name, Symbol string
	Usual        int
	Help         string
}

// Dimensions returns the size of a method's output.
func Dimensions(usual int) Size {
	return Size{Name: "dimensions", Symbol: "r", Usual: usual, Help: "Length of an encoding."}
}

// Param declares the parameter.
func (s Size) Param() algos.Param {
	return algos.Param{Name: s.Name, Symbol: s.Symbol, Type: algos.Int, Min: 1, Max: 4096, Log: true, Default: algos.Auto, Paper: s.Usual,
		Help: s.Help + " Auto is the published value, or less if the data is small."}
}

// Within returns the value in effect, given the most that the data supports.
func (s Size) Within(limit int, params algos.Params, observer algos.Observer) int {
	size := int(params.Resolve(s.Name, float64(min(s.Usual, limit)), observer))
	if size > limit {
		observer.Resolved(s.Name, float64(limit))
	}
	return min(size, limit)
}

// Check refuses a value that was set past a limit.
func (s Size) Check(params algos.Params, limit int, reason string) error {
	if size := params.Int(s.Name); size > limit {
		return &algos.LimitError{Param: s.Name, Value: size, Limit: limit, Reason: reason}
	}
	return nil
}

// CheckLinear is the Check of a method that works in the span of its training rows.
func (s Size) CheckLinear(shape algos.Shape, params algos.Params) error {
	return s.Check(params, min(span.MaxRank(shape), shape.Rows-1), "the rank of the training rows")
}

// CheckKernel is the Check of a kernel method.
func (s Size) CheckKernel(shape algos.Shape, params algos.Params) error {
	return s.Check(params, kernels.Size(shape, params)-1, "the kernel's training rows − 1")
}
