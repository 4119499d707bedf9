package spark

import (
	"slices"
	"sync/atomic"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/wire"
	"mrq/internal/files/output"
)

// exchange knows where its rows are in Spark's shuffles, and how many they are.
type exchange struct {
	ordered    bool
	partitions []rows
}

type rows []part

// part is what one shuffle holds of one partition. In an ordered exchange, that is what one bundle wrote.
type part struct {
	wire.Part
	bytes    int64
	shardMap wire.ShardMap
	pages    int
	inline   [][]byte
	piece    *output.Piece // which has its rows, if Spark does not
	isMoved  bool          // from another partition, whose shard may be any
}

func (*Engine) NewExchange(partitions int, _ *atomic.Int64) coordinator.Exchange {
	return &exchange{partitions: make([]rows, partitions)}
}

func (*Engine) NewOrderedExchange(*atomic.Int64) coordinator.Exchange {
	return &exchange{ordered: true, partitions: make([]rows, 1)}
}

func (e *exchange) Partition(p int) coordinator.Rows { return slices.Clone(e.partitions[p]) }

func (e *exchange) Take(p int) coordinator.Rows {
	taken := e.partitions[p]
	e.partitions[p] = nil
	return taken
}

func (e *exchange) Move(from, to int) {
	for _, p := range e.partitions[from] {
		p.isMoved = true
		e.partitions[to] = append(e.partitions[to], p)
	}
	e.partitions[from] = nil
}

func (e *exchange) Close() { clear(e.partitions) }

// commit adds what a bundle wrote to its output, or to its side output.
func (e *exchange) commit(outcome *wire.Outcome, shardMap wire.ShardMap, sideOut bool) {
	add := func(load wire.Load, lane int) {
		address := wire.Address{Shuffle: outcome.Shuffle, SideOut: sideOut, Lane: lane, Partition: load.Partition}
		into := &e.partitions[0]
		fresh := part{Part: wire.Part{Address: address}, shardMap: shardMap, pages: 1}
		at := -1
		if e.ordered {
			fresh.pages, fresh.inline = outcome.Pages, outcome.Inline
		} else {
			into = &e.partitions[load.Partition]
			at = slices.IndexFunc(*into, func(p part) bool { return p.Address == address })
		}
		if at < 0 {
			at, *into = len(*into), append(*into, fresh)
		}
		(*into)[at].Rows += load.Rows
		(*into)[at].bytes += load.Bytes
	}
	if sideOut {
		for load := range outcome.SideOut.All() {
			add(load, 0)
		}
		return
	}
	for load := range outcome.Out.All() {
		add(load, 0)
	}
	for i, load := range outcome.Lanes {
		add(load, shardMap.Lane(outcome.Bundle, i))
	}
	if outcome.Piece != nil {
		e.partitions[0] = append(e.partitions[0], part{piece: outcome.Piece})
	}
}

func (r rows) Count() (count int64) {
	for _, p := range r {
		count += p.Rows
	}
	return count
}

func (r rows) Bytes() (bytes int64) {
	for _, p := range r {
		bytes += p.bytes
	}
	return bytes
}

// Divide keeps a part whole, since Spark hands a task all of a shard or none of it.
func (r rows) Divide(parts int) []coordinator.Rows {
	parts = min(parts, len(r))
	divided := make([]coordinator.Rows, parts)
	for i := range divided {
		divided[i] = r[i*len(r)/parts : (i+1)*len(r)/parts]
	}
	return divided
}

func (r rows) Last(count int64) coordinator.Rows {
	first := len(r)
	for ; count > 0; count -= r[first].Rows {
		first--
	}
	return r[first:]
}
