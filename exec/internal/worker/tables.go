package worker

import (
	"context"
	"maps"
	"slices"
	"sync"

	"mrq/exec/internal/operator"
)

// tableCache has the broadcast tables of a process, which all its bundles share. Its zero value is empty.
type tableCache struct {
	mu   sync.Mutex
	byID map[int]*sharedTable
}

type sharedTable struct {
	building chan struct{} // has an element while a bundle builds the table, or looks whether it must
	table    *operator.JoinTable
	bytes    int64
}

// find returns the tables with the given ids, which may still have to be built. It forgets those that are not live.
func (c *tableCache) find(ids, live []int) (tables []*sharedTable) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID == nil {
		c.byID = map[int]*sharedTable{}
	}
	maps.DeleteFunc(c.byID, func(id int, _ *sharedTable) bool { return !slices.Contains(live, id) })
	for _, id := range ids {
		if c.byID[id] == nil {
			c.byID[id] = &sharedTable{building: make(chan struct{}, 1)}
		}
		tables = append(tables, c.byID[id])
	}
	return tables
}

// ensure calls build unless the table is built, and reports whether it did. If the bundle that is building the table
// fails, the next takes its place.
func (t *sharedTable) ensure(ctx context.Context, build func() error) (built bool, _ error) {
	select {
	case t.building <- struct{}{}:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	defer func() { <-t.building }()
	if t.table != nil {
		return false, nil
	}
	return true, build()
}
