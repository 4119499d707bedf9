package physical

import (
	"math"
)

// The cost model. A cost is the time that a strategy adds to a query, in nanoseconds of the machine
// on which BenchmarkCosts (exec/internal/task) measured these constants. Only their ratios matter.
const (
	shuffleRowCost  = 9.5 // to hash a row, route it and sort it into a run
	shuffleByteCost = 1.2 // to copy a byte into a run and read it back
	placeRowCost    = 9.0 // to look for a row's key among the placed ones
	buildRowCost    = 4.5 // to add a row to a join table, beyond finding its slot
	stateRowCost    = 4.5 // to update, or hand on, the state of one aggregate

	// Finding a key costs more as its table outgrows each cache.
	cachedLookupCost   = 18.0
	uncachedLookupCost = 72.0
	cachedTableBytes   = 512 << 10
	uncachedTableBytes = 128 << 20

	// BenchmarkProbe (internal/data/hashing) measures the lookups that need no hash table.
	bitmapLookupCost = 3.0 // of an integer among dense ones
	missedLookupCost = 6.0 // of a key that a Bloom filter turns away

	// Round figures for a window, fitted to the times of both strategies on the same queries.
	lookupsPerSortedRow = 3.0  // sorting a row slows with size as a lookup does, and takes about as long as so many
	windowRowCost       = 15.0 // to give a row the value of one call
	boundRowCost        = 20.0 // to find a row's range
	splitCopies         = 2.5  // of a row by a split window, in shuffles: it waits, is routed, and is stored in order

	// A round figure, from the CPU time of all processes while Spark shuffles on one machine.
	transferByteCost = 6.0 // to compress a byte, pass it through Spark and Python, and decompress it

	jobCost = 100_000.0 // to start a job's reducers; a round figure, which matters only on a few rows
)

func (l *lowerer) shuffleCost(rows, width float64) float64 {
	return rows*(shuffleRowCost+width*shuffleByteCost) + l.transferCost(rows*width)
}

// transferCost is what it adds for some bytes to go from one process to another.
func (l *lowerer) transferCost(bytes float64) float64 {
	if !l.plan.Resources.Cluster {
		return 0
	}
	return bytes * transferByteCost
}

func lookupCost(tableBytes float64) float64 {
	outgrown := math.Log(max(tableBytes/cachedTableBytes, 1)) / math.Log(uncachedTableBytes/cachedTableBytes)
	return cachedLookupCost + (uncachedLookupCost-cachedLookupCost)*min(outgrown, 1)
}

// phase prices the two halves of a job.
type phase struct{ workers, reducers float64 }

func (l *lowerer) phase(reducers int) phase {
	return phase{float64(l.plan.Resources.Workers()), float64(reducers)}
}

// mapTime is the time for work that the map tasks share evenly.
func (p phase) mapTime(work float64) float64 { return work / p.workers }

// busiest is the share of the work that the busiest reducer gets, given the share of the hottest key.
func (p phase) busiest(hottest float64) float64 { return hottest + (1-hottest)/p.reducers }

// reduceTime is the time of a reduce phase, given its lookups, the bytes of its tables and its other work, all
// summed over the reducers, and the busiest reducer's shares of the work and the bytes. A job is not done until its
// busiest reducer is.
func (p phase) reduceTime(lookups, tableBytes, other, busiestWork, busiestBytes float64) float64 {
	longest := busiestWork * (lookups*lookupCost(tableBytes*busiestBytes) + other)
	rest := (1 - busiestWork) * (lookups*lookupCost(tableBytes/p.reducers) + other)
	return jobCost + max(longest, (longest+rest)/min(p.workers, p.reducers))
}
