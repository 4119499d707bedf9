package operator

import (
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// prober joins batches of one side with a table of the other. As an Operator it is a broadcast join.
type prober struct {
	streaming
	env      Env
	join     *plan.Join
	table    *JoinTable
	side     int // of the batches
	residual *expr.Predicate
	tested   *joinRows // the columns that the residual reads
	out      *joinOutput

	keys         vector.Batch
	lookup       hashing.Probe
	alternatives alternativeProbe
	pairs        [2][]int32 // rows of each side that may match
	padded       [2][]int32
	matched      []bool // for each row of the batch, if the join reports the matches of that side
	tableMatched []bool // likewise for each row of the table
	pads         bool   // unmatched rows of the batch come out among the pairs, in their order
	settled      int32  // the first row of the batch that may still need padding
}

func newProber(env Env, join *plan.Join, table *JoinTable, side int, next vector.Consumer) (p *prober, err error) {
	p = &prober{env: env, join: join, side: side, out: newJoinOutput(join, env.SideOut, next)}
	p.use(table)
	if join.Residual != nil {
		var read []int
		residual := join.Residual.Renumber(func(column int) int {
			if !slices.Contains(read, column) {
				read = append(read, column)
			}
			return slices.Index(read, column)
		})
		p.tested = newJoinRows(join, read)
		p.residual, err = expr.CompilePredicate(residual)
	}
	return p, err
}

func (p *prober) use(table *JoinTable) {
	p.table = table
	if table != nil && p.join.Kind.ReportsMatches(1-p.side) {
		p.tableMatched = make([]bool, table.rows.Rows)
	}
}

// Push joins a batch with the table, which holds all of its side.
func (p *prober) Push(b *vector.Batch) error {
	byMatch, hasCopyIDs := p.join.Kind.ReportsMatches(p.side), len(b.Cols) > len(p.join.Sides[p.side])
	if p.join.Kind == plan.Semi && keysSuffice(p.join, 1-p.side) && !hasCopyIDs {
		rows, _ := p.match(b)
		return p.out.emitSemi(b, rows)
	}
	p.pads = byMatch && p.join.Kind.Pairs() && !hasCopyIDs
	if err := p.probe(b); err != nil || !byMatch || p.pads {
		return err
	}
	return p.out.emitByMatch(p.side, b, p.matched)
}

// emitTableByMatch gives the table's rows that come out by whether they found a partner.
func (p *prober) emitTableByMatch() error {
	if p.tableMatched == nil {
		return nil
	}
	matched := p.tableMatched
	return p.table.rows.Each(0, len(matched), func(b *vector.Batch) error {
		defer func() { matched = matched[b.Rows:] }()
		return p.out.emitByMatch(1-p.side, b, matched[:b.Rows])
	})
}

// match returns the rows of b whose key is in the table and, unless keysSuffice, the numbers of their keys.
func (p *prober) match(b *vector.Batch) (rows, numbers []int32) {
	keys := p.keys.Pick(b, p.join.Keys[p.side])
	if keysSuffice(p.join, 1-p.side) {
		rows = p.lookup.Present(p.table.keys, keys)
		numbers = rows
	} else {
		rows, numbers = p.lookup.Match(p.table.keys, keys)
	}
	return p.table.withoutNullKeys(p.join, keys, rows, numbers)
}

// probe gives the pairs, and notes which rows have a partner.
func (p *prober) probe(b *vector.Batch) error {
	rows, numbers := p.match(b)
	p.settled = 0
	if p.join.Kind.ReportsMatches(p.side) {
		p.matched = vector.Sized(p.matched, b.Rows)
		clear(p.matched)
	}
	switch {
	case keysSuffice(p.join, 1-p.side):
		p.markMatched(rows, nil)
		return nil
	case p.table.starts != nil && p.residual == nil && !p.join.Kind.Pairs():
		p.markTable(numbers)
		return nil
	case p.table.ranges != nil || p.table.alternatives != nil:
		return p.search(b, rows, numbers)
	case p.table.starts != nil:
		return p.enumerate(b, rows, numbers)
	}
	p.table.toRows(numbers)
	return p.flush(b, rows, numbers, int32(b.Rows))
}

func bySide[T any](side int, own, other T) (both [2]T) {
	both[side], both[1-side] = own, other
	return both
}

func (p *prober) sides(b *vector.Batch) [2]*vector.Batch { return bySide(p.side, b, p.table.rows) }

// markTable notes that all the table's rows of some keys have a partner.
func (p *prober) markTable(numbers []int32) {
	for _, number := range numbers {
		if rows := p.table.rowsOf(number); !p.tableMatched[rows[0]] {
			p.markMatched(nil, rows)
		}
	}
}

// markMatched records that rows of the batch, and of the table, have a partner.
func (p *prober) markMatched(own, other []int32) {
	if p.matched != nil {
		for _, row := range own {
			p.matched[row] = true
		}
	}
	if p.tableMatched != nil {
		for _, row := range other {
			p.tableMatched[row] = true
		}
	}
}

func (p *prober) enumerate(b *vector.Batch, rows, numbers []int32) error {
	onePartnerSettles := !p.join.Kind.Pairs() && p.tableMatched == nil
	own, other := p.pairs[p.side][:0], p.pairs[1-p.side][:0]
	prefetch.Items(p.table.starts, numbers)
	for i, row := range rows {
		for _, partner := range p.table.rowsOf(numbers[i]) {
			own, other = append(own, row), append(other, partner)
			if len(own) < vector.BatchRows {
				continue
			}
			if err := p.flush(b, own, other, row); err != nil {
				return err
			}
			own, other = own[:0], other[:0]
			if onePartnerSettles && p.matched[row] {
				break
			}
		}
	}
	p.pairs = bySide(p.side, own, other)
	return p.flush(b, own, other, int32(b.Rows))
}

// search is enumerate for a table that can leave most rows of a key out.
func (p *prober) search(b *vector.Batch, rows, numbers []int32) (err error) {
	// Where one partner settles a row, a few are tried first, since one of those most likely does.
	const firstTry = 16
	t, onePartnerSettles := p.table, !p.join.Kind.Pairs() && p.tableMatched == nil
	own, other := p.pairs[p.side][:0], p.pairs[1-p.side][:0]
	var row int32
	var tried int
	take := func(partners []int32) bool {
		for _, partner := range partners {
			own, other, tried = append(own, row), append(other, partner), tried+1
			if len(own) < vector.BatchRows && (!onePartnerSettles || tried != firstTry) {
				continue
			}
			err = p.flush(b, own, other, row)
			own, other = own[:0], other[:0]
			if err != nil || onePartnerSettles && p.matched[row] {
				return false
			}
		}
		return true
	}
	if t.alternatives != nil {
		p.alternatives.load(t.alternatives, p.join, p.side, b)
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		if row, tried = rows[i], 0; t.alternatives != nil {
			p.alternatives.each(t.alternatives, row, take)
		} else {
			t.ranges.each(int(t.starts[numbers[i]]), int(t.starts[numbers[i]+1]), b, row, take)
		}
	}
	if p.pairs = bySide(p.side, own, other); err != nil {
		return err
	}
	return p.flush(b, own, other, int32(b.Rows))
}

// flush tests and gives some pairs. Each row of the batch before the row complete has had all of its pairs.
func (p *prober) flush(b *vector.Batch, own, other []int32, complete int32) error {
	if err := p.env.Ctx.Err(); err != nil {
		return err
	}
	if p.residual != nil && len(own) > 0 {
		pairs := p.tested.gather(p.sides(b), bySide(p.side, own, other))
		pairs.Place, pairs.Interrupt = hashing.Remix(pairs.Place, b.Place), b.Interrupt
		passed, err := p.residual.Select(pairs)
		if err != nil {
			return err
		}
		for to, from := range passed {
			own[to], other[to] = own[from], other[from]
		}
		own, other = own[:len(passed)], other[:len(passed)]
	}
	p.markMatched(own, other)
	switch unique := p.table.starts == nil; {
	case !p.join.Kind.Pairs():
		return nil
	case unique && len(own) == b.Rows:
		own = nil // each row comes out once, so its columns pass through untouched
	case unique && p.pads:
		own, other = nil, p.partnerOfEach(b, own, other)
	case p.pads:
		own, other = p.pad(own, other, complete)
	}
	if len(other) == 0 {
		return nil
	}
	return p.out.pairs(p.sides(b), bySide(p.side, own, other))
}

func (p *prober) partnerOfEach(b *vector.Batch, own, other []int32) []int32 {
	partners := vector.Sized(p.padded[1], b.Rows)
	for i := range partners {
		partners[i] = hashing.Missing
	}
	for i, row := range own {
		partners[row] = other[i]
	}
	p.padded[1] = partners
	return partners
}

// pad puts the unmatched rows in their places among the pairs.
func (p *prober) pad(own, other []int32, complete int32) (paddedOwn, paddedOther []int32) {
	paddedOwn, paddedOther = p.padded[0][:0], p.padded[1][:0]
	padUpTo := func(row int32) {
		for ; p.settled < row; p.settled++ {
			if !p.matched[p.settled] {
				paddedOwn, paddedOther = append(paddedOwn, p.settled), append(paddedOther, hashing.Missing)
			}
		}
	}
	for i, row := range own {
		padUpTo(row)
		paddedOwn, paddedOther = append(paddedOwn, row), append(paddedOther, other[i])
	}
	padUpTo(complete)
	p.padded = [2][]int32{paddedOwn, paddedOther}
	return paddedOwn, paddedOther
}
