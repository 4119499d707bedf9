package expr

import (
	"errors"
	"fmt"

	"mrq/internal/function"
	"mrq/internal/hashing"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Evaluator computes one expression. It keeps buffers, so it serves one goroutine.
type Evaluator interface {
	// Eval returns a value for each of the given rows of b, or for all if rows is nil. The result
	// is valid until the next call, and no longer than b.
	Eval(b *vector.Batch, rows []int32) (*vector.Vector, error)
}

// Compile prepares e, whose columns are positions in the batches that it will see.
func Compile(e *Expr) (Evaluator, error) {
	args, err := CompileAll(e.Args)
	if err != nil {
		return nil, err
	}
	switch e.Op {
	case Column:
		return &columnReader{position: e.Column, out: vector.New(e.Type)}, nil
	case Literal:
		return constant{vector.NewConstant(*e.Value)}, nil
	case Random:
		return &random{seed: uint64(e.Value.Int), out: vector.New(e.Type)}, nil
	case And, Or:
		return &logic{args: args, deciding: e.Op == Or, out: vector.New(e.Type)}, nil
	case Case, Coalesce:
		return &choice{args: args, coalesce: e.Op == Coalesce, pieces: vector.New(e.Type), out: vector.New(e.Type)}, nil
	}
	kernel, err := e.kernel()
	if err != nil {
		return nil, err
	}
	return &call{args: args, kernel: kernel, strict: e.IsStrict(), values: make([]*vector.Vector, len(args)), out: vector.New(e.Type)}, nil
}

// CompileAll prepares several expressions.
func CompileAll(list []*Expr) (evaluators []Evaluator, err error) {
	evaluators = make([]Evaluator, len(list))
	for i, e := range list {
		if evaluators[i], err = Compile(e); err != nil {
			return nil, err
		}
	}
	return evaluators, nil
}

// EvalAll sets the columns of out, which must serve no other use, to the expressions' values.
func EvalAll(out *vector.Batch, evaluators []Evaluator, b *vector.Batch, rows []int32) (err error) {
	out.Rows, out.Cols = count(b, rows), vector.Sized(out.Cols, len(evaluators))
	for i, evaluator := range evaluators {
		if out.Cols[i], err = evaluator.Eval(b, rows); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expr) kernel() (function.Kernel, error) {
	switch e.Op {
	case Cast:
		return function.Cast(e.Args[0].Type, e.Type, e.Mode)
	case Fail:
		return func([]*vector.Vector, *vector.Vector) error { return errors.New(e.Name) }, nil
	case In:
		return membership(*e.Value), nil
	}
	f, ok := function.Lookup(e.Name)
	if !ok {
		return nil, fmt.Errorf("unknown function %s", e.Name)
	}
	return f.Kernel(e.Overload, Describe(e.Args))
}

func count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Rows
	}
	return len(rows)
}

// columnReader is the only evaluator that applies a selection, which leaves every kernel dense.
type columnReader struct {
	position int
	out      *vector.Vector
}

func (c *columnReader) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if rows == nil {
		return b.Cols[c.position], nil
	}
	c.out.Gather(b.Cols[c.position], rows)
	return c.out, nil
}

type constant struct{ value *vector.Constant }

func (c constant) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	return c.value.Repeat(count(b, rows)), nil
}

type call struct {
	args   []Evaluator
	kernel function.Kernel
	strict bool
	values []*vector.Vector
	out    *vector.Vector
}

func (c *call) Eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	c.out.Resize(count(b, rows))
	clear(c.out.Spans)
	for i, arg := range c.args {
		if c.values[i], err = arg.Eval(b, rows); err != nil {
			return nil, err
		}
		if c.strict && c.values[i].HasNulls() {
			nulls := c.out.NullMask()
			for row, null := range c.values[i].Nulls {
				nulls[row] = nulls[row] || null
			}
		}
	}
	return c.out, c.kernel(c.values, c.out)
}

// membership is the kernel of IN over literals: one probe for each row, however long the list.
func membership(list types.Value) function.Kernel {
	members := vector.NewBatch([]types.Type{list.Type.Elem()})
	for _, v := range list.List {
		members.AppendValues([]types.Value{v})
	}
	table := hashing.NewTable(members.Types())
	hashes := hashing.Rows(nil, members)
	numbers := table.Insert(nil, members, hashes)
	hasNull := members.Cols[0].HasNulls()
	var probe vector.Batch
	return func(args []*vector.Vector, out *vector.Vector) error {
		probe.Cols, probe.Rows = args, out.Len()
		hashes = hashing.Rows(hashes, &probe)
		numbers = table.Find(numbers, &probe, hashes)
		for i, n := range numbers {
			if out.Ints[i] = 1 + int64(n>>31); hasNull && n == hashing.Missing {
				out.SetNull(i)
			}
		}
		return nil
	}
}
