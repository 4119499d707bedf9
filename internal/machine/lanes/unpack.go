package lanes

// widestUnpacked is the most bits in a value that, wherever it begins in a byte, lies within four.
const widestUnpacked = 25

// Unpack fills the first of dst with values of so many bits, the lowest first, and returns how many that is. It
// leaves the caller the last few, and all that are too wide or have no kernel.
func Unpack(dst []int32, data []byte, width int) (done int) {
	const read = 32 // the most bytes that are read from the start of a group
	if width == 0 || width > widestUnpacked || len(data) < read {
		return 0
	}
	done = min(inGroups(len(dst)), ((len(data)-read)/width+1)*group)
	unpack32(dst[:done], data, width, &unpackings[width])
	return done
}

// unpacking says where the values of a group lie. Each half of it is counted from the byte in which it begins.
type unpacking struct {
	bytes  [group][4]uint8
	shifts [group]uint32
	masks  [group]uint32
}

var unpackings = func() (all [widestUnpacked + 1]unpacking) {
	for width := range all {
		for i := range group {
			first := i*width - i/4*(4*width&^7)
			at := uint8(first / 8)
			all[width].bytes[i] = [4]uint8{at, at + 1, at + 2, at + 3}
			all[width].shifts[i] = uint32(first % 8)
			all[width].masks[i] = 1<<width - 1
		}
	}
	return all
}()

// Greatest returns the greatest of some codes, taken as unsigned.
func Greatest(codes []int32) uint32 {
	done := inGroups(len(codes))
	most := greatest(codes[:done])
	for _, code := range codes[done:] {
		most = max(most, uint32(code))
	}
	return most
}
