// Package shuffle holds rows between the tasks that write them and those that read them.
//
// A writer sorts its rows by partition into runs. A run stays in memory
// while the query's Store has room; otherwise it is compressed into a spill file. Operators that
// outgrow their memory spill through the same means.
package shuffle

import (
	"sync"
	"sync/atomic"
)

// Store is the memory and the temporary folder that a query's exchanges share.
type Store struct {
	dir   string
	limit int64
	used  atomic.Int64

	mu   sync.Mutex
	open map[*Exchange]bool
}

// NewStore returns a store that keeps at most limit bytes in memory.
func NewStore(limit int64, dir string) *Store {
	return &Store{dir: dir, limit: limit, open: map[*Exchange]bool{}}
}

func (s *Store) tryHold(bytes int64) bool {
	if s.used.Add(bytes) > s.limit {
		s.used.Add(-bytes)
		return false
	}
	return true
}

// Hold takes memory for something that cannot spill, and spills runs to make room for it.
// No task may be running.
func (s *Store) Hold(bytes int64) error {
	s.used.Add(bytes)
	for exchange := range s.open {
		for _, run := range exchange.runs {
			if s.used.Load() <= s.limit {
				return nil
			}
			if run.packed != nil {
				if err := exchange.evict(run); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Release gives back memory.
func (s *Store) Release(bytes int64) { s.used.Add(-bytes) }

// Close frees every exchange that is still open. No task may be running.
func (s *Store) Close() {
	for exchange := range s.open {
		exchange.Close()
	}
}

// Exchange is rows in numbered partitions. Its writers may work in parallel, and so may its readers. Every other
// method is for one goroutine.
type Exchange struct {
	store      *Store
	partitions []Rows
	runs       []*Run
	file       spillFile
	spare      sync.Pool // of *staging
}

// NewExchange returns an empty exchange, which adds the bytes that it spills to a counter.
func (s *Store) NewExchange(partitions int, spilled *atomic.Int64) *Exchange {
	e := &Exchange{store: s, partitions: make([]Rows, partitions), file: spillFile{dir: s.dir, written: spilled}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[e] = true
	return e
}

// Partitions is the number of partitions.
func (e *Exchange) Partitions() int { return len(e.partitions) }

// Commit makes a writer's runs visible, after the runs that were committed before.
func (e *Exchange) Commit(runs []*Run) {
	e.runs = append(e.runs, runs...)
	for _, run := range runs {
		for i, p := range run.partitions {
			e.partitions[p] = append(e.partitions[p], segment{run, i})
		}
		run.partitions = nil
	}
}

// Discard frees runs that will not be committed.
func (e *Exchange) Discard(runs []*Run) {
	for _, run := range runs {
		e.store.discard(run)
	}
}

// Close frees the rows.
func (e *Exchange) Close() {
	e.Discard(e.runs)
	e.runs = nil
	clear(e.partitions)
	e.file.close()
	e.store.mu.Lock()
	defer e.store.mu.Unlock()
	delete(e.store.open, e)
}

// Partition returns the committed rows of one partition.
func (e *Exchange) Partition(p int) Rows { return e.partitions[p] }

// Take returns the rows of a partition, and leaves it empty for other rows to be committed.
func (e *Exchange) Take(p int) Rows {
	rows := e.partitions[p]
	e.partitions[p] = nil
	return rows
}

// Move adds the rows of one partition to those of another.
func (e *Exchange) Move(from, to int) { e.partitions[to] = append(e.partitions[to], e.Take(from)...) }

// Free says that some rows will not be read again. A run's memory is given back once that is so of all its partitions.
func (s *Store) Free(rows Rows) {
	for _, segment := range rows {
		segment.run.freed++
		if segment.run.freed == len(segment.run.starts)-1 {
			s.discard(segment.run)
		}
	}
}

func (s *Store) discard(run *Run) {
	s.Release(int64(len(run.packed)))
	run.packed = nil
}
