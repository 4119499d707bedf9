// Package prefetch asks the processor to bring scattered items into its cache ahead of a loop that
// reads them. Many such requests are in flight at once, where plain loads would wait for each other.
//
// A request never faults and changes nothing, so on processors with no kernel here it does nothing.
package prefetch

import "unsafe"

// Worthwhile is the size, in bytes, from which a slice is unlikely to be in the cache.
const Worthwhile = 512 << 10

// Items requests items[i] for each index, which need not be in range.
func Items[T any](items []T, indexes []int32) {
	if size := unsafe.Sizeof(items[0]); uintptr(len(items))*size >= Worthwhile {
		byIndex(unsafe.Pointer(&items[0]), size, indexes)
	}
}

// Shifted requests items[w>>shift] for each word, such as the slot of a hash.
func Shifted[T any](items []T, words []uint64, shift uint) {
	if size := unsafe.Sizeof(items[0]); uintptr(len(items))*size >= Worthwhile && len(words) > 0 {
		byShift(unsafe.Pointer(&items[0]), size, &words[0], len(words), shift)
	}
}

// Texts requests the 32 bytes from bytes[w>>shift] for each word. Short texts are read that many at a time, and half
// of such reads reach into a second line of the cache.
func Texts[W ~uint64](bytes []byte, words []W, shift uint) {
	if len(bytes) >= Worthwhile && len(words) > 0 {
		textsByShift(&bytes[0], (*uint64)(unsafe.Pointer(&words[0])), len(words), shift)
	}
}
