package expr

import (
	"errors"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/function"
)

// The columns of a lambda's Body. The columns from FirstCaptured on are the arguments after the array. In a
// Reduce, the first of those is the value so far.
const (
	ElementColumn = iota
	PlaceColumn   // counted from 1
	FirstCaptured
)

// perElement evaluates a lambda over batches that have a row for each element, so that its body
// is an ordinary expression, and as quick as any.
type perElement struct {
	filters bool
	args    []Evaluator
	body    Evaluator

	values           vector.Batch // of args
	elements         *vector.Batch
	rows, picks      []int32 // for each buffered element: its row, and its position among all elements
	places           []int64
	kept             []int32
	lengths          []int // of each row's result
	out              *vector.Vector
	resultBytesSoFar int64
}

func compileLambda(e *Expr, args []Evaluator) (Evaluator, error) {
	body, err := Compile(e.Body)
	return &perElement{
		filters: e.Op == Filter, args: args, body: body, elements: vector.NewBatch(e.bodyColumns()),
		out: vector.New(e.Type),
	}, err
}

func (p *perElement) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if err := EvalAll(&p.values, p.args, b, rows); err != nil {
		return nil, err
	}
	arrays := p.values.Cols[0]
	p.elements.Interrupt = b.Interrupt
	p.out.Resize(arrays.Len())
	p.lengths, p.resultBytesSoFar = vector.Sized(p.lengths, arrays.Len()), 0
	clear(p.lengths)
	p.rows, p.picks, p.places = p.rows[:0], p.picks[:0], p.places[:0]
	for row, span := range arrays.Spans {
		if arrays.IsNull(row) {
			p.out.SetNull(row)
			continue
		}
		for k := range span.Len() {
			p.rows = append(p.rows, int32(row))
			p.picks = append(p.picks, int32(span.Start()+k))
			p.places = append(p.places, int64(k+1))
			if len(p.rows) == vector.BatchRows {
				if err := p.flush(); err != nil {
					return nil, err
				}
			}
		}
	}
	if err := p.flush(); err != nil {
		return nil, err
	}
	start := 0
	for row, length := range p.lengths {
		p.out.Spans[row], start = vector.NewSpan(start, length), start+length
	}
	return p.out, nil
}

// flush evaluates the body for the buffered elements, and appends the results.
func (p *perElement) flush() error {
	if p.elements.Rows = len(p.rows); p.elements.Rows == 0 {
		return nil
	}
	if err := p.elements.Interrupted(); err != nil {
		return err
	}
	cols := p.elements.Cols
	cols[ElementColumn].Gather(p.values.Cols[0].Elems(), p.picks)
	cols[PlaceColumn].Ints = p.places
	for i, captured := range p.values.Cols[1:] {
		cols[FirstCaptured+i].Gather(captured, p.rows)
	}
	results, err := p.body.Eval(p.elements, nil)
	if err != nil {
		return err
	}
	p.kept = p.kept[:0]
	for i, row := range p.rows {
		if !p.filters || results.Ints[i] != 0 && !results.IsNull(i) {
			p.kept = append(p.kept, int32(i))
			p.lengths[row]++
		}
	}
	if p.filters {
		results = cols[ElementColumn]
	}
	for _, i := range p.kept {
		p.resultBytesSoFar += results.Size(int(i), int(i)+1)
	}
	if err := function.CheckBatch(p.values.Cols, p.resultBytesSoFar); err != nil {
		return err
	}
	p.out.Elems().AppendRows(results, p.kept)
	p.rows, p.picks, p.places = p.rows[:0], p.picks[:0], p.places[:0]
	return nil
}

func (e *Expr) bodyColumns() []types.Type {
	return append([]types.Type{e.Args[0].Type.Elem(), types.BigInt}, Types(e.Args[1:])...)
}

var errTooMuchWork = errors.New("it takes too long to work out while planning")

// WhilePlanning returns an Interrupt that allows lambdas some milliseconds of work. What takes more is left to the
// tasks, which can be cancelled.
func WhilePlanning() func() error {
	batchesLeft := 1000
	return func() error {
		if batchesLeft--; batchesLeft < 0 {
			return errTooMuchWork
		}
		return nil
	}
}
