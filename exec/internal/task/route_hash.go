package task

import (
	"math/bits"
	"slices"
	"sync"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// HashRoute routes rows by the hash of their keys.
type HashRoute struct {
	Keys, Salt  []int
	Assignment  plan.Assignment
	Input       int        // which of the job's
	Join        *plan.Join // that the reducers run, if any
	SpreadNulls bool
	// CopyIDs adds a column with an id that the copies of a row share. It is 0 in a row that is not copied.
	CopyIDs bool
	// OthersStay keeps the keys that Assignment does not place in the task's own partition.
	OthersStay bool

	// The first task to route makes the lookup, for all in its process.
	once   sync.Once
	lookup assignmentIndex
}

// assignmentIndex is a plan.Assignment in the form in which keys are looked up.
type assignmentIndex struct {
	placements []plan.Placement
	placed     []int32 // open-addressed by hash: an index of placements, plus one
	cold       []int32 // reducers, each as often as its share of the cold keys; nil if they are even
}

const (
	partitionSeed   = 0
	slotsPerReducer = 128
	rowNumberBits   = 36 // count the rows of one task; the bits above tell the tasks apart
)

type hashRouter struct {
	*HashRoute
	assignmentIndex
	writer   *shuffle.Writer
	reducers int // and loose partitions
	stay     int32
	copies   bool // some placed key's rows go to several reducers each
	turns    []uint64
	nullTurn uint64
	copyID   int64

	keys, salt, widened vector.Batch
	hashes, salts       []uint64
	unmatchable         []bool
	rows, partitions    []int32
	copyIDs             *vector.Vector
}

func newHashRouter(route *HashRoute, spec *Spec, reducers int, writer *shuffle.Writer) *hashRouter {
	route.once.Do(func() { route.lookup = newAssignmentIndex(route.Assignment) })
	firstRow := int64(spec.ID) << rowNumberBits
	return &hashRouter{
		HashRoute: route, assignmentIndex: route.lookup, writer: writer, reducers: reducers,
		stay: int32(spec.Partition), copyIDs: vector.New(types.BigInt), copyID: firstRow, nullTurn: uint64(firstRow),
		copies: route.Assignment.Copies(route.Input),
		// Tasks start at different turns, or all their first rows would meet in one reducer.
		turns: slices.Repeat([]uint64{uint64(spec.ID)}, len(route.Assignment.Placed)),
	}
}

func newAssignmentIndex(assignment plan.Assignment) assignmentIndex {
	slots := 1 << bits.Len(uint(16*len(assignment.Placed)))
	l := assignmentIndex{placements: assignment.Placed, placed: make([]int32, slots)}
	for i, placement := range assignment.Placed {
		l.placed[l.slotOf(placement.Hash)] = int32(i + 1)
	}
	var total float64
	for reducer, share := range assignment.Cold {
		total += share
		for float64(len(l.cold))+0.5 < total*slotsPerReducer*float64(len(assignment.Cold)) {
			l.cold = append(l.cold, int32(reducer))
		}
	}
	return l
}

func (l *assignmentIndex) slotOf(hash uint64) int {
	at := hashing.Scale(hash, len(l.placed))
	for l.placed[at] != 0 && l.placements[l.placed[at]-1].Hash != hash {
		at = (at + 1) & (len(l.placed) - 1)
	}
	return at
}

// coldReducers sets the reducer of each hash, for keys that are not placed.
func (r *hashRouter) coldReducers(reducers []int32, hashes []uint64) {
	first, count, byShare := 0, r.reducers, false
	if loose := r.Assignment.Loose; loose > 0 {
		first, count = r.reducers-loose, loose
	} else if r.cold != nil {
		count, byShare = len(r.cold), true
	}
	for i, hash := range hashes[:len(reducers)] {
		reducers[i] = int32(first + hashing.Scale(hashing.Remix(hash, partitionSeed), count))
	}
	if byShare {
		vector.Pick(reducers, r.cold, reducers)
	}
}

func (r *hashRouter) coldReducer(hash uint64) int32 {
	var reducer [1]int32
	r.coldReducers(reducer[:], []uint64{hash})
	return reducer[0]
}

func (r *hashRouter) push(b *vector.Batch) error {
	r.hashes = hashing.Rows(r.hashes, r.keys.Pick(b, r.Keys))
	anyUnmatchable := r.findUnmatchable()
	if len(r.Salt) > 0 && len(r.Assignment.Placed) > 0 {
		r.salts = hashing.Rows(r.salts, r.salt.Pick(b, r.Salt))
	}
	if !anyUnmatchable && !r.OthersStay && !r.copies && !r.CopyIDs {
		r.partitionEach()
		return r.writer.Add(b, nil, r.partitions)
	}
	if r.CopyIDs {
		b = r.withCopyIDs(b)
	}
	r.rows, r.partitions = r.rows[:0], r.partitions[:0]
	for i, hash := range r.hashes {
		switch placed := r.placed[r.slotOf(hash)]; {
		case anyUnmatchable && r.unmatchable[i]:
			r.sendUnmatchable(i, hash)
		case placed != 0:
			r.sendPlaced(i, int(placed-1))
		case r.OthersStay:
			r.send(i, r.stay)
		default:
			r.send(i, r.coldReducer(hash))
		}
		// Copies can multiply a batch many times over.
		if len(r.rows) >= 2*vector.BatchRows || i == b.Rows-1 && len(r.rows) > 0 {
			if err := r.writer.Add(b, r.rows, r.partitions); err != nil {
				return err
			}
			r.rows, r.partitions = r.rows[:0], r.partitions[:0]
		}
	}
	return nil
}

// partitionEach gives each row its partition, where none is dropped or copied. All are first taken to be cold, and those
// that may not be are listed, so that no branch depends on whether a row's key is hot.
func (r *hashRouter) partitionEach() {
	r.partitions = vector.Sized(r.partitions, len(r.hashes))
	r.coldReducers(r.partitions, r.hashes)
	if len(r.Assignment.Placed) == 0 {
		return
	}
	r.rows = vector.Sized(r.rows, len(r.hashes))
	rows, slots, count := r.rows, r.placed, 0
	for i, hash := range r.hashes {
		rows[count] = int32(i)
		count += int(uint32(-slots[hashing.Scale(hash, len(slots))]) >> 31)
	}
	for _, row := range rows[:count] {
		if index := int(slots[r.slotOf(r.hashes[row])]) - 1; index >= 0 {
			r.partitions[row] = int32(r.placements[index].Reducers[r.pickWay(int(row), index)])
		}
	}
}

// pickWay chooses among the ways in which the rows of a placed key are divided.
func (r *hashRouter) pickWay(row, index int) int {
	placement := &r.placements[index]
	ways := placement.Ways[r.Input]
	if len(r.Salt) > 0 {
		return hashing.Scale(hashing.Remix(r.salts[row], placement.Hash), ways)
	}
	r.turns[index]++
	return int(r.turns[index] % uint64(ways))
}

func (r *hashRouter) send(row int, reducer int32) {
	r.rows, r.partitions = append(r.rows, int32(row)), append(r.partitions, reducer)
}

// findUnmatchable marks the rows of a join's input that have a NULL where NULL matches nothing.
func (r *hashRouter) findUnmatchable() (found bool) {
	for k, col := range r.keys.Cols {
		if r.Join == nil || !col.HasNulls() || r.Join.MatchesNull(k) {
			continue
		}
		if !found {
			found, r.unmatchable = true, vector.Sized(r.unmatchable, r.keys.Rows)
			clear(r.unmatchable)
		}
		for i, null := range col.Nulls {
			r.unmatchable[i] = r.unmatchable[i] || null
		}
	}
	return found
}

func (r *hashRouter) sendUnmatchable(row int, hash uint64) {
	switch {
	case !r.Join.Kind.KeepsUnmatched(r.Input):
	case r.SpreadNulls:
		r.nullTurn++
		r.send(row, r.coldReducer(r.nullTurn))
	default:
		r.send(row, r.coldReducer(hash))
	}
}

func (r *hashRouter) sendPlaced(row, index int) {
	placement := &r.Assignment.Placed[index]
	ways, copies := placement.Ways[r.Input], placement.Ways[1-r.Input]
	pick := r.pickWay(row, index)
	first, step := pick*copies, 1
	if r.Input == 1 {
		first, step = pick, ways
	}
	for c := range copies {
		r.send(row, int32(placement.Reducers[first+c*step]))
	}
	if r.CopyIDs && copies > 1 {
		r.copyID++
		r.copyIDs.Ints[row] = r.copyID
	}
}

// withCopyIDs adds the copy id column, keeping the copy ids of rows that are routed a second time.
func (r *hashRouter) withCopyIDs(b *vector.Batch) *vector.Batch {
	width := len(r.Join.Sides[r.Input])
	r.copyIDs.Resize(b.Rows)
	clear(r.copyIDs.Ints)
	if len(b.Cols) > width {
		copy(r.copyIDs.Ints, b.Cols[width].Ints)
	}
	r.widened.Rows, r.widened.Cols = b.Rows, append(append(r.widened.Cols[:0], b.Cols[:width]...), r.copyIDs)
	return &r.widened
}
