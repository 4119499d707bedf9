//go:build !amd64

package lanes

import "unsafe"

func within([]int32, []int64, Range) int           { return 0 }
func ordered([]int32, []int64, []int64, Range) int { return 0 }
func load64([]int64, []byte) uint64                { return 0 }
func load32([]int64, []byte) uint64                { return 0 }
func absent([]bool, []uint8, uint8) int            { return 0 }
func greatest([]int32) uint32                      { return 0 }
func unpack32([]int32, []byte, int, *unpacking)    {}

func spread32([]bool, unsafe.Pointer, unsafe.Pointer, int) (done, taken int) { return 0, 0 }
func spread64([]bool, unsafe.Pointer, unsafe.Pointer, int) (done, taken int) { return 0, 0 }

func members([]int32, []int64, Range, []Block) int { return 0 }
func bounds([]int64, []bool, *[2][group / 2]int64) {}

func narrow([]int64, []byte, int64, int, *pairShuffle) {}
func widen([]int64, []byte, int64, int, *pairShuffle)  {}

func matchBlock(*[64]byte, byte) uint64 { return 0 }
