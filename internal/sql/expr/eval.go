package expr

import (
	"errors"
	"fmt"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/function"
)

// Evaluator computes one expression. It keeps buffers, so it serves one goroutine.
type Evaluator interface {
	// Eval returns a value for each of the given rows of b, or for all if rows is nil. The result
	// is valid until the next call, and no longer than b.
	Eval(b *vector.Batch, rows []int32) (*vector.Vector, error)
}

// Compile prepares e, whose columns are positions in the batches that it will see.
func Compile(e *Expr) (Evaluator, error) { return new(compiler).compile(e) }

// CompileAll prepares expressions for EvalAll, which computes what they have in common once.
func CompileAll(list []*Expr) ([]Evaluator, error) { return each(list, new(compiler).compile) }

func each(list []*Expr, compile func(*Expr) (Evaluator, error)) (evaluators []Evaluator, err error) {
	evaluators = make([]Evaluator, len(list))
	for i, e := range list {
		if evaluators[i], err = compile(e); err != nil {
			return nil, err
		}
	}
	return evaluators, nil
}

// mostCached keeps the search for common expressions linear.
const mostCached = 64

// compiler prepares expressions that will be evaluated in the same order, over the same rows.
type compiler struct{ cached []*cached }

// cached keeps an expression's last value, for the later expressions that repeat it.
type cached struct {
	source    *Expr
	evaluator Evaluator
	value     *vector.Vector
}

func (r *cached) Eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	r.value, err = r.evaluator.Eval(b, rows)
	return r.value, err
}

type repeat struct{ of *cached }

func (r repeat) Eval(*vector.Batch, []int32) (*vector.Vector, error) { return r.of.value, nil }

func (c *compiler) compile(e *Expr) (Evaluator, error) {
	if e.Op == Literal {
		return constant{vector.NewConstant(*e.Value)}, nil
	}
	for _, earlier := range c.cached {
		if Equal(e, earlier.source) {
			return repeat{earlier}, nil
		}
	}
	evaluator, err := c.compileAnew(e)
	if err != nil || len(c.cached) == mostCached {
		return evaluator, err
	}
	first := &cached{source: e, evaluator: evaluator}
	c.cached = append(c.cached, first)
	return first, nil
}

func (c *compiler) compileAnew(e *Expr) (Evaluator, error) {
	switch e.Op {
	case Column:
		return &columnReader{position: e.Column, out: vector.New(e.Type)}, nil
	case Random:
		return &random{seed: uint64(e.Value.Int), out: vector.New(e.Type)}, nil
	case Member:
		return c.compileMember(e)
	case And, Or:
		// The arguments of a lazy expression each see other rows, so they share nothing.
		args, err := each(e.Args, Compile)
		return &logic{args: args, deciding: e.Op == Or, out: vector.New(e.Type)}, err
	case Try:
		arg, err := Compile(e.Args[0])
		return &attempt{arg: arg, pieces: newPieces(e.Type), null: vector.NewConstant(types.NullOf(e.Type))}, err
	case Case, Coalesce:
		if isLookup(e) {
			return compileLookup(e)
		}
		if isBlend(e) {
			args, err := each(e.Args, c.compile)
			return &blend{args: args, out: vector.New(e.Type), orNull: e.Args[2].Op == Literal && e.Args[2].Value.Null}, err
		}
		args, err := each(e.Args, Compile)
		return &choice{args: args, coalesce: e.Op == Coalesce, pieces: newPieces(e.Type)}, err
	}
	args, err := each(e.Args, c.compile)
	if err != nil {
		return nil, err
	}
	if e.Op == Reduce {
		return compileFold(e, args)
	}
	if e.Body != nil {
		return compileLambda(e, args)
	}
	if e.onlyRetypes() {
		return &retyped{arg: args[0], to: e.Type}, nil
	}
	kernel, err := e.kernel()
	return &call{
		args: args, kernel: kernel, strict: e.IsStrict(), values: make([]*vector.Vector, len(args)),
		out: vector.New(e.Type),
	}, err
}

// onlyRetypes reports whether e is a cast to a type that holds its values in the very same bits.
func (e *Expr) onlyRetypes() bool {
	if e.Op != Cast {
		return false
	}
	from, to := e.Args[0].Type, e.Type
	return function.IsSameText(from, to) || from.Kind == types.KindDecimal && to.Kind == types.KindDecimal &&
		from.Scale == to.Scale && from.Precision <= to.Precision && from.Layout() == to.Layout()
}

type retyped struct {
	arg Evaluator
	to  types.Type
	out vector.Vector
}

func (r *retyped) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := r.arg.Eval(b, rows)
	if err == nil {
		r.out.View(v, 0, v.Len())
		r.out.Type = r.to
	}
	return &r.out, err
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
