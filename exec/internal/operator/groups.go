package operator

import (
	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
)

// groups is a hash table that has, for each key, the state of each aggregate.
type groups struct {
	spec         *plan.Aggregate
	columns      []types.Type // of the operator's output
	table        *hashing.Grouper
	accumulators []aggregate.Accumulator
	stateWidths  []int

	keys, args      vector.Batch
	numbers         []int32
	states, results *vector.Batch

	rowsOfForm [][]int32 // of the batch at hand; nil if no call has a form
	formGroups []int32
	formArgs   []*vector.Batch // for each call
}

func newGroups(spec *plan.Aggregate, columns []types.Type) *groups {
	keys := columns[:len(spec.Keys):len(spec.Keys)]
	g := &groups{spec: spec, columns: columns, table: hashing.NewGrouper(keys), results: vector.NewBatch(columns)}
	states := keys
	for _, call := range spec.Calls {
		signature := call.Signature()
		g.accumulators = append(g.accumulators, signature.New())
		g.stateWidths = append(g.stateWidths, len(signature.State))
		states = append(states, signature.State...)
		if call.Form > 0 {
			g.rowsOfForm = make([][]int32, max(len(g.rowsOfForm), call.Form+1))
		}
	}
	g.states, g.formArgs = vector.NewBatch(states), make([]*vector.Batch, len(spec.Calls))
	return g
}

func (g *groups) len() int { return g.table.Len() }

// largeStates is the size from which even a few groups are worth dividing. Only states that keep
// their values, such as a median's, reach it.
const largeStates = 1 << 20

// exceeds reports whether the groups should give up their memory. They may double before the next
// check, so half the limit is enough. A lone group counts only if handing it on would do any good.
func (g *groups) exceeds(limit int64, evenAlone bool) bool {
	size := g.table.Footprint()
	for _, a := range g.accumulators {
		size += a.Footprint()
	}
	return size > limit/2 && (g.len() > fewestToSpill || (g.len() > 1 || evenAlone) && size > largeStates)
}

func (g *groups) add(b *vector.Batch) {
	if len(g.spec.Keys) == 0 {
		g.table.Keys.Rows, g.numbers = 1, vector.Sized(g.numbers, b.Rows)
		clear(g.numbers)
	} else {
		g.numbers = g.table.Number(g.numbers, g.keys.Pick(b, g.spec.Keys))
	}
	g.accumulate(b, g.len())
}

func (g *groups) accumulate(b *vector.Batch, count int) {
	if g.rowsOfForm != nil {
		g.sortByForm(b)
	}
	for i, call := range g.spec.Calls {
		a, args := g.accumulators[i], g.args.Pick(b, call.Args)
		a.Grow(count)
		numbers := g.numbers
		if call.Form > 0 {
			numbers, args = g.ofForm(i, args)
		}
		switch {
		case len(numbers) == 0:
		case call.Merge:
			a.Merge(numbers, args.Cols)
		default:
			a.Update(numbers, args.Cols)
		}
	}
}

// ofForm returns the groups and the arguments of the rows that have a call's form.
func (g *groups) ofForm(call int, args *vector.Batch) ([]int32, *vector.Batch) {
	rows := g.rowsOfForm[g.spec.Calls[call].Form]
	if g.formArgs[call] == nil {
		g.formArgs[call] = vector.NewBatch(args.Types())
	}
	g.formGroups = vector.Sized(g.formGroups, len(rows))
	vector.Pick(g.formGroups, g.numbers, rows)
	g.formArgs[call].Gather(args, rows)
	return g.formGroups, g.formArgs[call]
}

func (g *groups) sortByForm(b *vector.Batch) {
	for form, rows := range g.rowsOfForm {
		g.rowsOfForm[form] = rows[:0]
	}
	for row, form := range b.Cols[g.spec.FormColumn].Ints[:b.Rows] {
		g.rowsOfForm[form] = append(g.rowsOfForm[form], int32(row))
	}
}

// alone returns the state of each row as a group of its own. The table must be empty.
func (g *groups) alone(b *vector.Batch) *vector.Batch {
	for _, a := range g.accumulators {
		a.Reset()
	}
	g.numbers = vector.Sequence(g.numbers, b.Rows)
	g.accumulate(b, b.Rows)
	return g.statesOf(g.keys.Pick(b, g.spec.Keys), g.numbers)
}

func (g *groups) statesOf(keys *vector.Batch, numbers []int32) *vector.Batch {
	g.states.Rows = len(numbers)
	for i, col := range keys.Cols {
		g.states.Cols[i].Gather(col, numbers)
	}
	cols := g.states.Cols[len(keys.Cols):]
	for i, a := range g.accumulators {
		a.State(numbers, cols[:g.stateWidths[i]])
		cols = cols[g.stateWidths[i]:]
	}
	return g.states
}

func (g *groups) resultsOf(numbers []int32) (*vector.Batch, error) {
	g.results.Rows = len(numbers)
	for i, col := range g.table.Keys.Cols {
		g.results.Cols[i].Gather(col, numbers)
	}
	for i, a := range g.accumulators {
		if err := a.Result(numbers, g.results.Cols[len(g.spec.Keys)+i]); err != nil {
			return nil, err
		}
	}
	return g.results, nil
}

// each visits the groups' numbers, a batch at a time.
func (g *groups) each(visit func(numbers []int32) error) error {
	for from := 0; from < g.len(); from += vector.BatchRows {
		g.numbers = vector.Sized(g.numbers, min(vector.BatchRows, g.len()-from))
		for i := range g.numbers {
			g.numbers[i] = int32(from + i)
		}
		if err := visit(g.numbers); err != nil {
			return err
		}
	}
	return nil
}

// drain hands on the state of every group, and starts afresh.
func (g *groups) drain(next vector.Consumer) error {
	err := g.handOn(next)
	*g = *newGroups(g.spec, g.columns)
	return err
}

// recycle is drain, but keeps the memory of the states for those to come.
func (g *groups) recycle(next vector.Consumer) error {
	err := g.handOn(next)
	g.table = hashing.NewGrouper(g.table.Keys.Types())
	for _, a := range g.accumulators {
		a.Reset()
	}
	return err
}

func (g *groups) handOn(next vector.Consumer) error {
	return g.each(func(numbers []int32) error { return next(g.statesOf(g.table.Keys, numbers)) })
}
