package prefetch

import "unsafe"

//go:noescape
func byIndex(base unsafe.Pointer, size uintptr, indexes []int32)

//go:noescape
func byShift(base unsafe.Pointer, size uintptr, words *uint64, count int, shift uint)

//go:noescape
func textsByShift(base *byte, words *uint64, count int, shift uint)
