package shuffle

import (
	"slices"

	"mrq/internal/data/vector"
)

// partitionSorter orders items by their partitions, and keeps their order within each.
type partitionSorter struct {
	order, next []int32
	groups      []partitionGroup
}

// partitionGroup is where the items of a partition are in an order.
type partitionGroup struct{ partition, from, to int32 }

// sparseRatio is the ratio of partitions to items above which a comparison sort beats a counting sort.
const sparseRatio = 64

// sort takes the partition of each item, and how many partitions there are. It returns the items in order, and a group
// for each partition that has any. Both are valid until the next call.
func (s *partitionSorter) sort(partitions []int32, count int) (order []int32, groups []partitionGroup) {
	s.groups = s.groups[:0]
	if len(partitions)*sparseRatio < count {
		s.compare(partitions)
	} else {
		s.count(partitions, count)
	}
	return s.order, s.groups
}

func (s *partitionSorter) compare(partitions []int32) {
	s.order = vector.Sequence(s.order, len(partitions))
	slices.SortStableFunc(s.order, func(a, b int32) int { return int(partitions[a] - partitions[b]) })
	for i, item := range s.order {
		if i == 0 || partitions[item] != partitions[s.order[i-1]] {
			s.groups = append(s.groups, partitionGroup{partitions[item], int32(i), int32(i)})
		}
		s.groups[len(s.groups)-1].to++
	}
}

func (s *partitionSorter) count(partitions []int32, count int) {
	s.next, s.order = vector.Sized(s.next, count), vector.Sized(s.order, len(partitions))
	next, order := s.next, s.order
	clear(next)
	for _, p := range partitions {
		next[p]++
	}
	var total int32
	for p, items := range next {
		if items > 0 {
			s.groups = append(s.groups, partitionGroup{int32(p), total, total + items})
		}
		next[p], total = total, total+items
	}
	for item, p := range partitions {
		order[next[p]] = int32(item)
		next[p]++
	}
}
