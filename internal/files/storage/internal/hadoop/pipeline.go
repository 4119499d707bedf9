package hadoop

import (
	"context"
	"slices"
	"sync"
	"time"
)

// The NameNode goes on offering a dead DataNode for ten minutes, and the library can't ask it for another. So a block
// goes to those of its pipeline that are well, and the NameNode makes up the missing copies once the file is closed.

const exclusionTime = 10 * time.Minute

// exclusions has the addresses of the DataNodes that failed lately.
type exclusions struct{ since sync.Map }

var excluded exclusions

func (e *exclusions) add(address string) { e.since.Store(address, time.Now()) }

func (e *exclusions) has(address string) bool {
	since, ok := e.since.Load(address)
	return ok && time.Since(since.(time.Time)) < exclusionTime
}

// pipeline chooses the DataNodes for each try at one block.
type pipeline struct {
	nodes   []string // of the last try
	guesses int      // the failures that no dead DataNode explained
	suspect string   // is left out of the last try, as a guess
}

func (p *pipeline) choose(offered []string) []string {
	p.nodes, p.suspect = slices.DeleteFunc(slices.Clone(offered), excluded.has), ""
	if len(p.nodes) == 0 { // they may be back
		p.nodes = offered
	}
	// A DataNode that hangs or has a bad disk still takes connections, so each is left out in turn.
	if p.guesses > 0 && len(p.nodes) > 1 {
		slices.Sort(p.nodes)
		i := (p.guesses - 1) % len(p.nodes)
		p.suspect = p.nodes[i]
		p.nodes = slices.Delete(p.nodes, i, i+1)
	}
	return p.nodes
}

// failed looks for the cause, since the library doesn't say which DataNode it was. It reports whether all are dead.
func (p *pipeline) failed() bool {
	dead := 0
	for _, address := range p.nodes {
		conn, err := dialDataNode(context.Background(), "tcp", address) // which excludes it if it is dead
		if err != nil {
			dead++
			continue
		}
		_ = conn.Close()
		excluded.since.Delete(address)
	}
	if dead == 0 {
		p.guesses++
	}
	return dead > 0 && dead == len(p.nodes)
}

// succeeded spares later blocks the search.
func (p *pipeline) succeeded() {
	for _, address := range p.nodes {
		excluded.since.Delete(address)
	}
	if p.suspect != "" {
		excluded.add(p.suspect)
	}
}
