package sortkey

// searchHeads takes every step of advance, for as many keys as there are counts, a multiple of four.
//
//go:noescape
func searchHeads(counts []int32, own, heads []head)
