//go:build !amd64

package sortkey

func searchHeads([]int32, []head, []head) {}
