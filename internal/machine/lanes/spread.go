package lanes

import "unsafe"

// Absent sets nulls to whether each level differs from a given one, and returns how many don't.
func Absent(nulls []bool, levels []uint8, defined uint8) (present int) {
	done := inGroups(len(nulls)) &^ (4*group - 1)
	levels = levels[:len(nulls)]
	present = absent(nulls[:done], levels, defined)
	for i := done; i < len(nulls); i++ {
		nulls[i] = levels[i] != defined
		present += bit(!nulls[i])
	}
	return present
}

// Spread moves the values of src, in order, to the places of dst that are not NULL, and clears the rest.
// src has one value for each such place.
func Spread[T ~int64 | ~uint64 | ~float64](dst, src []T, nulls []bool) {
	dst = dst[:len(nulls)]
	done, taken := spread64(nulls[:inGroups(len(nulls))], address(dst), address(src), len(src))
	SpreadOr(dst[done:], src[taken:], nulls[done:], 0)
}

// SpreadCodes is Spread, with -1 for NULL.
func SpreadCodes(dst, src []int32, nulls []bool) {
	dst = dst[:len(nulls)]
	done, taken := spread32(nulls[:inGroups(len(nulls))], address(dst), address(src), len(src))
	SpreadOr(dst[done:], src[taken:], nulls[done:], -1)
}

// SpreadOr is Spread for values of any type, with a given one for NULL. It has no kernel.
func SpreadOr[T any](dst, src []T, nulls []bool, ifNull T) {
	taken := 0
	for i, null := range nulls {
		if dst[i] = ifNull; !null {
			dst[i] = src[taken]
			taken++
		}
	}
}

func address[T any](items []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(items)) }
