//go:build !amd64

package prefetch

import "unsafe"

func byIndex(unsafe.Pointer, uintptr, []int32) {}

func byShift(unsafe.Pointer, uintptr, *uint64, int, uint) {}

func textsByShift(*byte, *uint64, int, uint) {}
