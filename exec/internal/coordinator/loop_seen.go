package coordinator

import (
	"slices"

	"mrq/exec/internal/operator"
	"mrq/internal/data/types"
	"mrq/internal/plan"
)

// seenRows drops from a round the rows that a loop has already, by anti joins.
//
// While the rows fit in memory they are in a few broadcast tables, each over twice the size of the next. So a row is
// built into a table only a logarithmic number of times, however many rounds there are. Beyond that they are kept
// partitioned, and every round reads them all.
type seenRows struct {
	columns []types.Column
	tables  []seenTable

	join        *plan.Job // set once the rows are partitioned
	partitioned Exchange
}

type seenTable struct {
	op      *plan.Op
	rows    int64
	release func()
}

// smallestSeenTable is the rows that are quicker to build again than to look in apart.
const smallestSeenTable = 32

// without takes in the rows that were added to all last, and returns a stream without any that it has.
func (s *seenRows) without(c *coordinator, step *plan.Job, rows *stream, all *sink, added int64) (*stream, error) {
	if s.join == nil {
		fits, err := s.broadcast(c, all, added)
		if fits || err != nil {
			for _, table := range s.tables {
				rows.add(table.op)
			}
			return rows, err
		}
		s.free()
		s.beginPartitions(c, step, all)
		added = all.rows
	}
	last := c.streamOf(step, all.exchange.Partition(0).Last(added))
	if err := c.drain(last, &sink{exchange: s.partitioned, route: hashRoute(s.join, 1)}); err != nil {
		return nil, err
	}
	candidates, err := c.shuffle(s.join, 0, rows)
	if err != nil {
		return nil, err
	}
	rows = c.reducers(s.join, []Exchange{candidates, lent{s.partitioned}})
	rows.add(s.join.Reduce...)
	return rows, nil
}

// broadcast builds a table of the last rows, and of any tables that are not much larger. It reports whether that fits.
func (s *seenRows) broadcast(c *coordinator, all *sink, count int64) (fits bool, _ error) {
	for len(s.tables) > 0 && s.tables[len(s.tables)-1].rows <= max(2*count, smallestSeenTable) {
		last := s.tables[len(s.tables)-1]
		last.release()
		s.tables, count = s.tables[:len(s.tables)-1], count+last.rows
	}
	rows := all.exchange.Partition(0).Last(count)
	if operator.TableBytes(rows) > c.plan.Resources.BroadcastMemory()-c.broadcastBytes {
		return false, nil
	}
	op := s.antiJoin()
	op.Join.Broadcast, op.Join.BroadcastSide = &plan.Input{}, 1
	release, err := c.buildTable(op.Join, rows)
	s.tables = append(s.tables, seenTable{op, count, release})
	return true, err
}

func (s *seenRows) beginPartitions(c *coordinator, step *plan.Job, all *sink) {
	op, rows := s.antiJoin(), all.exchange.Partition(0)
	s.join = &plan.Job{
		ID: step.ID, Inputs: []*plan.Input{{Keys: op.Join.Keys[0]}, {Keys: op.Join.Keys[1]}}, Reduce: []*plan.Op{op},
		Reducers: c.plan.Resources.ReducersFor(float64(all.rows), float64(operator.TableBytes(rows))),
		Shuffle:  &plan.Shuffle{Routing: plan.ByHash},
	}
	s.partitioned = c.newExchange(s.join)
	c.noteChange(step, "the rows of %s outgrew memory_limit, so each round then read them all", step.Loop.Name)
}

func (s *seenRows) antiJoin() *plan.Op {
	all := plan.Positions(0, len(s.columns))
	return &plan.Op{Columns: s.columns, Join: &plan.Join{
		Kind: plan.Anti, Sides: [2][]types.Column{s.columns, s.columns}, Keys: [2][]int{all, all}, Output: all,
		NullSafe: slices.Repeat([]bool{true}, len(all)),
	}}
}

func (s *seenRows) free() {
	for _, table := range s.tables {
		table.release()
	}
	s.tables = nil
	if s.partitioned != nil {
		s.partitioned.Close()
	}
}
