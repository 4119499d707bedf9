package expr

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/function"
)

// Simplify folds e, whose arguments are already simplified. A constant that fails to evaluate is
// left as it is, since no row may ever reach it.
func Simplify(e *Expr) *Expr {
	switch {
	case e.Op == Column || e.Op == Literal || e.Op == Random:
		return e
	case e.Op == Case:
		if e = simplifyCase(e); e.Op != Case {
			return e
		}
	case e.Op == And || e.Op == Or:
		if e = simplifyLogic(e); e.Op != And && e.Op != Or {
			return e
		}
	case e.IsStrict() && slices.ContainsFunc(e.Args, (*Expr).IsNull):
		return Const(types.NullOf(e.Type))
	}
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != Literal }) {
		return e
	}
	if value, err := e.evaluate(WhilePlanning()); err == nil {
		return Const(value)
	}
	return e
}

// Constant evaluates an expression that refers to no column.
func (e *Expr) Constant() (types.Value, error) { return e.evaluate(nil) }

func (e *Expr) evaluate(interrupt func() error) (types.Value, error) {
	evaluator, err := Compile(e)
	if err != nil {
		return types.Value{}, err
	}
	v, err := evaluator.Eval(&vector.Batch{Rows: 1, Interrupt: interrupt}, nil)
	if err != nil {
		return types.Value{}, err
	}
	return v.Value(0), nil
}

// IsStrict reports whether e is NULL whenever one of its arguments is.
func (e *Expr) IsStrict() bool {
	if e.Op == Call {
		f, _ := function.Lookup(e.Name)
		return !f.SeesNulls()
	}
	return e.Op == Cast || e.Op == In || e.Op == Member
}

// simplifyCase drops the branches that a literal condition rules out.
func simplifyCase(e *Expr) *Expr {
	var args []*Expr
	otherwise := e.Args[len(e.Args)-1]
	for branch := range slices.Chunk(e.Args[:len(e.Args)-1], 2) {
		if branch[0].IsTrue() {
			otherwise = branch[1]
			break
		}
		if branch[0].Op != Literal {
			args = append(args, branch...)
		}
	}
	if args == nil {
		return otherwise
	}
	return &Expr{Op: Case, Type: e.Type, Args: append(args, otherwise)}
}

func simplifyLogic(e *Expr) *Expr {
	deciding := e.Op == Or
	var args []*Expr
	for _, arg := range e.Args {
		switch {
		case arg.Op == e.Op:
			args = append(args, arg.Args...)
		case arg.Op != Literal || arg.IsNull():
			args = append(args, arg)
		case arg.IsTrue() == deciding:
			return arg
		}
	}
	switch len(args) {
	case 0:
		return Const(types.BoolValue(!deciding))
	case 1:
		return args[0]
	}
	return &Expr{Op: e.Op, Type: types.Boolean, Args: args}
}

// CanFail reports whether evaluating e might raise an error for some row. It errs towards yes.
func (e *Expr) CanFail() bool {
	return e.Any(func(e *Expr) bool {
		switch e.Op {
		case Fail:
			return true
		case Transform, Filter, Reduce:
			return e.Body.CanFail()
		case Cast:
			return e.Mode == function.Strict && function.CastCanFail(e.Args[0].Type, e.Type)
		case Call:
			f, _ := function.Lookup(e.Name)
			return f.CanFail(e.Overload, Describe(e.Args))
		}
		return false
	})
}
