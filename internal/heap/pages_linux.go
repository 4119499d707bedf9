package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages under the next so many bytes of the heap, which many systems
// give only on request. Hash tables then miss the TLB far less, and shuffles take far fewer faults.
// The advice stays with the addresses after the untouched slice is collected.
func preferHugePages(bytes int64) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // only advice
	runtime.GC()
}
