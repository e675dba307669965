//go:build (amd64 || arm64) && !purego

package kernels

import "unsafe"

func single[T Float](x T) bool { return unsafe.Sizeof(x) == 4 }

func f32[T Float](x []T) *float32 { return (*float32)(unsafe.Pointer(unsafe.SliceData(x))) }

func f64[T Float](x []T) *float64 { return (*float64)(unsafe.Pointer(unsafe.SliceData(x))) }
