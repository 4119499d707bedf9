package format

import (
	"cmp"
	"maps"
	"slices"

	"mrq/internal/files/source"
)

// mostHosts is how many copies a block usually has. Further hosts of a split would hold little of it.
const mostHosts = 3

// hostsOf returns the hosts that hold the most of a split's bytes.
func hostsOf(t *source.Table, split source.Split) []string {
	held := map[string]int64{}
	for _, r := range split.Ranges {
		f := &t.Files[r.File]
		if f.Blocks == nil {
			continue
		}
		add := func(block int, bytes int64) {
			for _, host := range f.Blocks[min(block, len(f.Blocks)-1)].Hosts {
				held[host] += bytes
			}
		}
		if f.Groups != nil {
			for _, group := range f.Groups[r.Start:r.End] {
				add(f.BlockAt(group.Middle), group.Size)
			}
			continue
		}
		for at, block := r.Start, f.BlockAt(r.Start); at < r.End && block < len(f.Blocks); block++ {
			end := min(f.Blocks[block].End, r.End)
			add(block, end-at)
			at = end
		}
	}
	byBytes := func(a, b string) int { return cmp.Or(cmp.Compare(held[b], held[a]), cmp.Compare(a, b)) }
	hosts := slices.SortedFunc(maps.Keys(held), byBytes)
	return hosts[:min(len(hosts), mostHosts)]
}
