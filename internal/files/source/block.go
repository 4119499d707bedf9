package source

import "sort"

// Block is a part of a file on HDFS, which begins where the one before it ends.
type Block struct {
	End   int64
	Hosts []string // that hold a copy
}

// BlockAt returns the position in f.Blocks of the block that has an offset. Past the last, it is their number.
func (f *File) BlockAt(offset int64) int {
	return sort.Search(len(f.Blocks), func(i int) bool { return f.Blocks[i].End > offset })
}
