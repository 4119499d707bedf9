package physical

import (
	"strings"

	"mrq/internal/data/hashing"
	"mrq/internal/plan"
	"mrq/internal/report/figure"
)

// negligibleBytes is the size up to which the right side is broadcast even if the left is smaller.
const negligibleBytes = 1 << 20

// broadcast is the map-side join: one side becomes a table that every map task probes.
//
// A side whose rows come out by whether they have a partner cannot be the table, because no single
// task would know that a row has none. So broadcast is legal for every join but a full one.
func (j *joinCase) broadcast() option {
	if j.spec.Kind == plan.Full {
		j.addReason("a full join keeps the rows of both sides, so neither can be broadcast")
		return option{strategy: plan.BroadcastJoin,
			illegal: "a full join must see every row of both sides in one place"}
	}
	limit := float64(min(j.plan.Resources.BroadcastLimit, j.plan.Resources.BroadcastMemory()))
	side := j.broadcastSide(limit)
	table, streamed := j.sides[side], j.sides[1-side]
	if streamed.hint == plan.BroadcastJoin && table.hint != plan.BroadcastJoin {
		j.addReason("the hint cannot broadcast %s, whose rows a %s join keeps", streamed.name(), j.spec.Kind)
	}
	size, comparison := table.tableBytes(), "within"
	if size > limit {
		comparison = "over"
	}
	j.decision.Subject = "Join with " + table.name()
	j.addReason("%s is %s, %s in memory: %s the broadcast limit of %s", table.name(),
		figure.Rows(table.rows.Rows, table.rows.Exact), figure.Bytes(size), comparison, figure.Bytes(limit))

	// Every worker waits for the whole table to arrive and be built, however many there are.
	build, probe := j.tableCosts(side)
	cost := j.transferCost(table.rows.Rows*table.width) + build + j.phase(1).mapTime(probe+j.result.Rows*stateRowCost)
	if streamed.varies && !table.varies {
		j.addReason("it is the same in every round, so its table is built once")
		cost = j.phase(1).mapTime(probe + j.result.Rows*stateRowCost)
	}
	return option{strategy: plan.BroadcastJoin, cost: cost, onlyIfForced: size > limit && j.hasEquality(),
		build: func() *pipe { return j.onMapSide(side) }}
}

// runtimeFilter builds a run-time join filter, which is always a broadcast: the rewrite that made it
// has seen that its table is small.
func (j *joinCase) runtimeFilter() *pipe {
	broadcast := j.broadcast()
	broadcast.onlyIfForced = false
	j.override = override{}
	j.decision.Subject = "Sieve " + j.sides[0].name() + " by the keys of " + j.sides[1].name()
	j.addReason("it drops early the rows that would find no partner in a later join")
	return j.choose([]option{broadcast})
}

// tableCosts is the work of making a table of one side, and of probing it with the other.
func (j *joinCase) tableCosts(side int) (build, probe float64) {
	table, streamed := j.sides[side], j.sides[1-side]
	found := streamed.rows.Rows
	if !j.spec.Kind.KeepsUnmatched(1-side) && j.spec.Residual == nil {
		found = min(found, j.result.Rows)
	}
	// A frequent key stays in the cache, and so does the key of the row before.
	uncached := min(streamed.keys.Typical()*streamed.keys.Rare(), streamed.keys.Runs) / max(streamed.rows.Rows, 1)
	waiting := min(uncached, 1) * (lookupCost(table.tableBytes()) - cachedLookupCost)
	insert, hit, miss := lookupCost(table.tableBytes()), cachedLookupCost+waiting, missedLookupCost
	if hashing.Dense(table.keys.Span, table.rows.Rows) {
		insert, hit, miss = 2*bitmapLookupCost, 2*bitmapLookupCost+waiting, bitmapLookupCost
		if !j.spec.Kind.Pairs() && j.spec.Residual == nil {
			hit = bitmapLookupCost // no row of the table is read
		}
	}
	build = table.rows.Rows * (insert + buildRowCost + table.width*shuffleByteCost)
	probe = found*hit + (streamed.rows.Rows-found)*miss
	return build, probe
}

// broadcastSide prefers the right side, which leaves the left streaming and in its order.
func (j *joinCase) broadcastSide(limit float64) int {
	left, right := j.sides[0], j.sides[1]
	switch {
	case j.spec.Kind.ReportsMatches(1):
		return 0
	case j.spec.Kind.ReportsMatches(0) || right.hint == plan.BroadcastJoin:
		return 1
	case left.hint != plan.BroadcastJoin && left.varies && !right.varies:
		return 1
	case left.hint == plan.BroadcastJoin, right.varies && !left.varies,
		left.tableBytes() < right.tableBytes() && right.tableBytes() > min(negligibleBytes, limit):
		return 0
	}
	return 1
}

func (j *joinCase) onMapSide(side int) *pipe {
	p := j.sides[1-side].pipe
	j.spec.Broadcast, j.spec.BroadcastSide = j.sides[side].close(nil), side
	op := j.addTo(p, strings.TrimSpace("with "+j.sides[side].name()+" "+j.label))
	op.Decision = j.decision
	return p
}
