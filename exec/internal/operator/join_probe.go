package operator

import (
	"slices"

	"mrq/internal/expr"
	"mrq/internal/hashing"
	"mrq/internal/plan"
	"mrq/internal/prefetch"
	"mrq/internal/vector"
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

	keys         keyed
	numbers      []int32
	pairs        [2][]int32 // rows of each side that may match
	padded       [2][]int32
	matched      []bool // for each row of the batch
	tableMatched []bool // for each row of the table, if those are judged
	pads         bool   // unmatched rows of the batch come out among the pairs, in their order
	settled      int32  // the rows of the batch before this have come out
}

func newProber(env Env, join *plan.Join, table *JoinTable, side int, next vector.Consumer) (p *prober, err error) {
	p = &prober{env: env, join: join, side: side, out: newJoinOutput(join, env.Strays, next)}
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
	if p.table = table; table != nil && p.join.Kind.Judges(1-p.side) {
		p.tableMatched = make([]bool, table.rows.Rows)
	}
}

// Push joins a batch with the table, which holds all of its side.
func (p *prober) Push(b *vector.Batch) error {
	judged := p.join.Kind.Judges(p.side)
	p.pads = judged && p.join.Kind.Pairs() && len(b.Cols) == len(p.join.Sides[p.side])
	if err := p.probe(b); err != nil || !judged || p.pads {
		return err
	}
	return p.out.judge(p.side, b, p.matched)
}

// judgeTable gives the table's rows that come out by whether they found a partner.
func (p *prober) judgeTable() error {
	if p.tableMatched == nil {
		return nil
	}
	matched := p.tableMatched
	return p.table.rows.Each(0, len(matched), func(b *vector.Batch) error {
		defer func() { matched = matched[b.Rows:] }()
		return p.out.judge(1-p.side, b, matched[:b.Rows])
	})
}

// probe gives the pairs, and notes which rows have a partner.
func (p *prober) probe(b *vector.Batch) error {
	p.keys.load(b, p.join.Keys[p.side])
	p.numbers = p.table.keys.Find(p.numbers, &p.keys.batch, p.keys.hashes)
	for k, col := range p.keys.batch.Cols {
		if !col.HasNulls() || p.join.MatchesNull(k) {
			continue
		}
		for i, null := range col.Nulls {
			if null {
				p.numbers[i] = hashing.Missing
			}
		}
	}
	p.matched, p.settled = vector.Sized(p.matched, b.Rows), 0
	clear(p.matched)
	switch {
	case p.residual == nil && !p.join.Kind.Pairs():
		p.markByKey()
		return nil
	case p.residual == nil && p.table.starts == nil && p.tableMatched == nil && (p.pads || !slices.Contains(p.numbers, hashing.Missing)):
		// Each row comes out once, so its columns pass through untouched.
		for i, number := range p.numbers {
			p.matched[i] = number != hashing.Missing
		}
		return p.out.pairs(p.sides(b), bySide(p.side, nil, p.numbers))
	}
	return p.enumerate(b)
}

func bySide[T any](side int, own, other T) (both [2]T) {
	both[side], both[1-side] = own, other
	return both
}

func (p *prober) sides(b *vector.Batch) [2]*vector.Batch { return bySide(p.side, b, p.table.rows) }

func (p *prober) markByKey() {
	for i := range p.numbers {
		rows := p.table.rowsOf(p.numbers[i : i+1])
		if p.matched[i] = len(rows) > 0; p.matched[i] && p.tableMatched != nil && !p.tableMatched[rows[0]] {
			for _, row := range rows {
				p.tableMatched[row] = true
			}
		}
	}
}

func (p *prober) enumerate(b *vector.Batch) error {
	onePartnerSettles := !p.join.Kind.Pairs() && p.tableMatched == nil
	own, other := p.pairs[p.side][:0], p.pairs[1-p.side][:0]
	prefetch.Items(p.table.starts, p.numbers)
	for i := range p.numbers {
		for _, row := range p.table.rowsOf(p.numbers[i : i+1]) {
			own, other = append(own, int32(i)), append(other, row)
			if len(own) < vector.BatchRows {
				continue
			}
			if err := p.flush(b, own, other, int32(i)); err != nil {
				return err
			}
			if own, other = own[:0], other[:0]; onePartnerSettles && p.matched[i] {
				break
			}
		}
	}
	p.pairs = bySide(p.side, own, other)
	return p.flush(b, own, other, int32(b.Rows))
}

// flush tests and gives some pairs. The rows of the batch before complete have had all of theirs.
func (p *prober) flush(b *vector.Batch, own, other []int32, complete int32) error {
	if err := p.env.Ctx.Err(); err != nil {
		return err
	}
	if p.residual != nil && len(own) > 0 {
		pairs := p.tested.gather(p.sides(b), bySide(p.side, own, other))
		pairs.Place = hashing.Remix(pairs.Place, b.Place)
		passed, err := p.residual.Select(pairs)
		if err != nil {
			return err
		}
		for to, from := range passed {
			own[to], other[to] = own[from], other[from]
		}
		own, other = own[:len(passed)], other[:len(passed)]
	}
	for _, row := range own {
		p.matched[row] = true
	}
	if p.tableMatched != nil {
		for _, row := range other {
			p.tableMatched[row] = true
		}
	}
	if p.pads {
		own, other = p.pad(own, other, complete)
	}
	if len(own) == 0 || !p.join.Kind.Pairs() {
		return nil
	}
	return p.out.pairs(p.sides(b), bySide(p.side, own, other))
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
