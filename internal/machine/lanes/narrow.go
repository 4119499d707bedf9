package lanes

import "encoding/binary"

// Slack is how far past the last value Narrow may write, and Widen may read.
const Slack = 16

// Narrow writes the lowest bytes of each value less least to data, width of them, little end first.
func Narrow(data []byte, values []int64, least int64, width int) {
	done, data := inGroups(len(values)), data[:len(values)*width+Slack]
	narrow(values[:done], data, least, width, &narrowings[width])
	for i := done; i < len(values); i++ {
		binary.LittleEndian.PutUint64(data[i*width:], uint64(values[i]-least))
	}
}

// Widen fills values from what Narrow wrote.
func Widen(values []int64, data []byte, least int64, width int) {
	done, data := inGroups(len(values)), data[:len(values)*width+Slack]
	widen(values[:done], data, least, width, &widenings[width])
	mask := uint64(1)<<(8*width) - 1
	for i := done; i < len(values); i++ {
		values[i] = least + int64(binary.LittleEndian.Uint64(data[i*width:])&mask)
	}
}

// pairShuffle says where each byte of two values comes from.
type pairShuffle [16]uint8

// narrowings and widenings have a shuffle for each width.
var narrowings, widenings = func() (narrowings, widenings [9]pairShuffle) {
	const zero = 0x80
	for width := range narrowings {
		for wide := range widenings[width] {
			widenings[width][wide] = zero
			if value, place := wide/8, wide%8; place < width {
				narrowings[width][value*width+place] = uint8(wide)
				widenings[width][wide] = uint8(value*width + place)
			}
		}
	}
	return narrowings, widenings
}()
