// Package budget divides the threads and the memory that a query may use.
package budget

import "math"

// Resources is what a plan may use. It divides the memory limit, so that the planner sizes its
// reducers and broadcasts by the same shares that the executor enforces.
type Resources struct {
	Threads        int    `json:"threads"`
	Memory         int64  `json:"memory"`
	BroadcastLimit int64  `json:"broadcast_limit"`
	Reducers       int    `json:"reducers,omitempty"` // if the user stated them
	TempDir        string `json:"temp_dir,omitempty"`
	// Cluster is set where each task is in a process of its own, which has all of Memory.
	Cluster bool `json:"cluster,omitempty"`
}

// MaxReducers bounds the reducers of a shuffle, each of which costs every map task an index entry.
const MaxReducers = 1 << 16

const (
	// leastTaskMemory is what a task needs for its buffers; with less, fewer run at once.
	leastTaskMemory = 8 << 20
	// leastRowGroup keeps a tiny memory limit from making files that are slow to read.
	leastRowGroup = 4 << 20
	// reducerBytes is the data that a reducer should get, so that its tables stay near the cache.
	reducerBytes = 2 << 20
	// reducerRowsWorthATask is the load below which a reducer costs more to start than it saves.
	reducerRowsWorthATask = 20_000
	// autoReducers is the most that are chosen unasked: more would divide each map task's output too finely.
	autoReducers        = 512
	autoReducersPerTask = 16 // raises that bound where many tasks run at once, as on a cluster
)

// Tasks is how many tasks run at once.
func (r Resources) Tasks() int {
	if r.Cluster {
		return r.Threads
	}
	return max(min(r.Threads, int(r.Memory/leastTaskMemory)), 1)
}

// Workers is how many reducers the cost model assumes to run at once.
func (r Resources) Workers() int {
	if r.Reducers > 0 {
		return r.Reducers
	}
	return r.Tasks()
}

// SharedMemory is for shuffled rows and broadcast tables.
func (r Resources) SharedMemory() int64 { return r.Memory / 2 }

// BroadcastMemory is the part of SharedMemory that broadcast tables may take together.
func (r Resources) BroadcastMemory() int64 { return r.Memory / 5 * 2 }

// TaskMemory is for the operators of one task.
func (r Resources) TaskMemory() int64 {
	if r.Cluster {
		return r.Memory / 5 * 2
	}
	return r.Memory / 5 * 2 / int64(r.Tasks())
}

// ResultMemory is for the result rows of tasks that wait for earlier tasks to be committed.
func (r Resources) ResultMemory() int64 { return r.Memory / 10 }

// WriterMemory is for the rows that wait to be written to the files of a folder. It is more than a tenth of a small
// limit, because less would make small files.
func (r Resources) WriterMemory() int64 { return max(min(256<<20, r.Memory/4), r.Memory/10) }

// RowGroupBytes is for the rows of one row group or stripe, which take several times as much as they are encoded.
func (r Resources) RowGroupBytes() int64 { return max(r.Memory/16, leastRowGroup) }

// ReducersFor returns the number of reducers for a keyed shuffle of the given rows. held is the bytes that the
// reducers must hold between them.
func (r Resources) ReducersFor(rows, held float64) int {
	if r.Reducers > 0 {
		return r.Reducers
	}
	// Several for each thread, so that the last to finish leaves the others idle only briefly.
	busy := min(rows/reducerRowsWorthATask, float64(4*r.Tasks()))
	bytesEach := float64(min(reducerBytes, r.TaskMemory()/4+1))
	most := float64(max(autoReducers, autoReducersPerTask*r.Tasks()))
	fitting := min(held/bytesEach, most, rows/1000)
	return int(math.Ceil(min(max(busy, fitting, 1), MaxReducers)))
}

// TableBytes is the size in memory of a hash table, given the number of its rows and their bytes.
func TableBytes(rows, bytes float64) float64 {
	const slotsAndKey = 40
	return bytes + rows*slotsAndKey
}

// CollectedRows is how many rows a combiner takes before it hands on its groups, if their states keep every value.
// Longer states would save little, and these are still in the cache.
func CollectedRows(groups float64) float64 {
	const fewest, valuesPerState = 1 << 17, 24
	return max(fewest, valuesPerState*groups)
}
