package operator

import (
	"math"
	"slices"

	"mrq/exec/internal/sortkey"
	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
	"mrq/internal/plan"
)

// mostGated is the most rows for each key that a gate is asked for, since it keeps that many words for every key.
const mostGated = 32

// topKGate does the work of a topK without sorting, where the first sort key is a number. It keeps the best few such
// numbers of each key, and drops a row that is behind them all. What it can't settle, because too many rows tie, it
// passes to a topK.
type topKGate struct {
	env     Env
	spec    *plan.TopK
	columns []types.Type
	count   int
	sorting *topK
	next    vector.Consumer

	keys *hashing.Grouper
	best []uint64 // count for each key, in order; the greatest word where there are too few

	held        *vector.Batch
	heldNumbers []int32
	heldWords   []uint64
	hasPassedOn bool // some rows to sorting

	view          vector.Batch
	numbers, rows []int32
	words         []uint64
}

// newFirstRows returns the operator that suits a TopK.
func newFirstRows(env Env, spec *plan.TopK, columns []types.Type, next vector.Consumer) Operator {
	sorting := newTopK(env, spec, columns, next)
	if len(spec.Order) == 0 || len(spec.Partition) == 0 || spec.Count < 1 || spec.Count > mostGated {
		return sorting
	}
	if layout := columns[spec.Order[0].Column].Layout(); layout != types.Ints && layout != types.Floats {
		return sorting
	}
	g := &topKGate{env: env, spec: spec, columns: columns, count: int(spec.Count), sorting: sorting, next: next}
	g.restart()
	return g
}

func (g *topKGate) restart() {
	g.keys, g.best = hashing.NewGrouper(plan.Pick(g.columns, g.spec.Partition)), nil
	g.held, g.heldNumbers, g.heldWords = vector.NewBatch(g.columns), nil, nil
}

func (g *topKGate) Push(b *vector.Batch) error {
	g.numbers = g.keys.Number(g.numbers, g.view.Pick(b, g.spec.Partition))
	had := len(g.best)
	g.best = vector.Extended(g.best, g.keys.Len()*g.count-had)
	for i := had; i < len(g.best); i++ {
		g.best[i] = math.MaxUint64
	}
	g.words = sortWords(g.words, b.Cols[g.spec.Order[0].Column], g.spec.Order[0])
	g.admit()
	g.held.AppendRows(b, g.rows)
	for _, row := range g.rows {
		g.heldNumbers, g.heldWords = append(g.heldNumbers, g.numbers[row]), append(g.heldWords, g.words[row])
	}
	size := g.keys.Footprint() + g.held.Footprint() + 8*int64(cap(g.best)+2*cap(g.heldWords))
	switch {
	case size > min(g.env.Memory, combinerMemory)/2 && g.held.Rows > fewestToSpill:
		return g.Finish()
	case g.held.Rows > 2*len(g.best)+leastPrunedRows:
		return g.prune()
	}
	return nil
}

// admit sets g.rows to those of the batch that are not behind the best of their keys, and counts them among those.
func (g *topKGate) admit() {
	g.rows = vector.Sized(g.rows, len(g.numbers))
	for row, number := range g.numbers {
		g.rows[row] = (number+1)*int32(g.count) - 1
	}
	prefetch.Items(g.best, g.rows)
	kept, isDense := 0, g.spec.Ranking == plan.DenseRank
	for row, word := range g.words {
		last := int(g.rows[row])
		if word > g.best[last] {
			continue
		}
		g.rows[kept] = int32(row)
		kept++
		best := g.best[last+1-g.count : last+1]
		if isDense && slices.Contains(best, word) {
			continue
		}
		at := len(best) - 1
		for ; at > 0 && best[at-1] > word; at-- {
			best[at] = best[at-1]
		}
		best[at] = word
	}
	g.rows = g.rows[:kept]
}

// dropBeaten drops the held rows that later ones have left behind, and reports whether ties keep too many.
func (g *topKGate) dropBeaten() (tooMany bool) {
	g.rows = g.rows[:0]
	for row, number := range g.heldNumbers {
		if word := g.heldWords[row]; word <= g.best[(int(number)+1)*g.count-1] {
			g.heldNumbers[len(g.rows)], g.heldWords[len(g.rows)] = number, word
			g.rows = append(g.rows, int32(row))
		}
	}
	g.heldNumbers, g.heldWords = g.heldNumbers[:len(g.rows)], g.heldWords[:len(g.rows)]
	return len(g.rows) > len(g.best)+len(g.best)/4
}

// handOn gives next the rows that dropBeaten has left, and holds none.
func (g *topKGate) handOn(next vector.Consumer) error {
	picked := vector.NewBatch(g.columns)
	for rows := range slices.Chunk(g.rows, vector.BatchRows) {
		picked.Gather(g.held, rows)
		if err := next(picked); err != nil {
			return err
		}
	}
	g.held.Reset()
	g.heldNumbers, g.heldWords = g.heldNumbers[:0], g.heldWords[:0]
	return nil
}

func (g *topKGate) prune() error {
	if g.dropBeaten() {
		g.hasPassedOn = true
		return g.handOn(g.sorting.Push)
	}
	left := vector.NewBatch(g.columns)
	left.AppendRows(g.held, g.rows)
	g.held = left
	return nil
}

func (g *topKGate) Finish() error {
	defer g.restart()
	// Rows that tie must keep their order, so once some have gone by way of the sort, all do.
	if !g.dropBeaten() && !g.hasPassedOn {
		return g.handOn(g.next)
	}
	g.hasPassedOn = false
	if err := g.handOn(g.sorting.Push); err != nil {
		return err
	}
	return g.sorting.Finish()
}

// sortWords returns words set so that a row with a greater one sorts later. A NULL may share its word with a number.
func sortWords(words []uint64, values *vector.Vector, key plan.SortKey) []uint64 {
	words = vector.Sized(words, values.Len())
	var flip, null uint64
	if key.Desc {
		flip = math.MaxUint64
	}
	if !key.NullsFirst {
		null = math.MaxUint64
	}
	for i, n := range values.Ints {
		words[i] = uint64(n) ^ 1<<63 ^ flip
	}
	for i, f := range values.Floats {
		words[i] = sortkey.FloatWord(f) ^ flip
	}
	for i, isNull := range values.Nulls {
		if isNull {
			words[i] = null
		}
	}
	return words
}
