package dynlib

import "github.com/ebitengine/purego"

// ShareOneHeap makes the threads that start from now on share the C library's heaps.
// glibc otherwise reserves 64 MB of address space for each, though they allocate nothing.
func ShareOneHeap() {
	const arenaMax = -8 // M_ARENA_MAX
	if address, err := purego.Dlsym(purego.RTLD_DEFAULT, "mallopt"); err == nil {
		var mallopt func(option, value int32) int32
		purego.RegisterFunc(&mallopt, address)
		mallopt(arenaMax, 1)
	}
}
