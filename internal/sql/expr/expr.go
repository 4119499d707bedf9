// Package expr is typed scalar expressions, as plain data, and their evaluation over batches.
//
// The planner evaluates the same expressions with the same code as the executor does, to fold
// constants and to run a query's filters over a sample.
package expr

import (
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/function"
)

// Op is the kind of an expression.
type Op string

// The kinds. All but Call, Cast, In and Member evaluate an argument only for the rows that need it.
const (
	Column   Op = "column"
	Literal  Op = "literal"
	Call     Op = "call"
	Cast     Op = "cast"
	And      Op = "and"
	Or       Op = "or"
	Case     Op = "case" // condition, value, condition, value, ..., else
	Coalesce Op = "coalesce"
	Try      Op = "try"    // NULL for a row where its argument fails
	Fail     Op = "fail"   // an error for any row that reaches it, with Name as its message
	In       Op = "in"     // whether the argument is among the elements of Value
	Random   Op = "random" // Value is the seed
	Member   Op = "member" // the member Name of a JSON object, as the argument's shape types it

	// These evaluate Body for each element of their first argument. Name is its parameters, to be shown.
	Transform Op = "list_transform"
	Filter    Op = "list_filter"
	Reduce    Op = "list_reduce" // its second argument is the value that it begins with
)

// Expr is an expression. It is never changed once made, so trees may share it.
type Expr struct {
	Op       Op                `json:"op"`
	Type     types.Type        `json:"type"`
	Column   int               `json:"column,omitempty"` // an id in the planner, a position in a plan
	Name     string            `json:"name,omitempty"`   // of the function; or of the column, to be shown
	Overload int               `json:"overload,omitempty"`
	Mode     function.CastMode `json:"mode,omitempty"`
	Value    *types.Value      `json:"value,omitempty"`
	Args     []*Expr           `json:"args,omitempty"`
	Body     *Expr             `json:"body,omitempty"` // of a lambda; it has columns of its own, so no traversal enters it
}

// Ref returns a reference to a column.
func Ref(column int, t types.Type, name string) *Expr {
	return &Expr{Op: Column, Type: t, Column: column, Name: name}
}

// Const returns a literal.
func Const(v types.Value) *Expr { return &Expr{Op: Literal, Type: v.Type, Value: &v} }

// Arg describes e to the function registry.
func (e *Expr) Arg() function.Arg {
	if e.Op == Literal {
		return function.Arg{Type: e.Type, Literal: e.Value}
	}
	return function.Arg{Type: e.Type}
}

// Describe describes arguments to the function registry.
func Describe(args []*Expr) []function.Arg {
	described := make([]function.Arg, len(args))
	for i, arg := range args {
		described[i] = arg.Arg()
	}
	return described
}

// Types lists the types of expressions.
func Types(list []*Expr) []types.Type {
	all := make([]types.Type, len(list))
	for i, e := range list {
		all[i] = e.Type
	}
	return all
}

// NewCall resolves a call, converts its arguments, and folds it if they are literals.
func NewCall(name string, args ...*Expr) (*Expr, error) {
	f, ok := function.Lookup(name)
	if !ok {
		return nil, fmt.Errorf("unknown function %s", name)
	}
	signature, err := f.Resolve(Describe(args))
	if err != nil {
		return nil, err
	}
	call := &Expr{
		Op: Call, Type: signature.Result, Name: f.Name, Overload: signature.Overload, Args: make([]*Expr, len(args)),
	}
	for i, arg := range args {
		if call.Args[i], err = NewCast(arg, signature.Params[i], function.Strict); err != nil {
			return nil, err
		}
	}
	if _, err := call.kernel(); err != nil {
		return nil, err
	}
	return Simplify(call), nil
}

// NewCast converts e to a type.
func NewCast(e *Expr, to types.Type, mode function.CastMode) (*Expr, error) {
	if e.Type == to {
		return e, nil
	}
	if _, err := function.Cast(e.Type, to, mode); err != nil {
		return nil, err
	}
	return Simplify(&Expr{Op: Cast, Type: to, Mode: mode, Args: []*Expr{e}}), nil
}

// AllOf returns the AND of conditions, or TRUE if there are none.
func AllOf(conditions ...*Expr) *Expr {
	return Simplify(&Expr{Op: And, Type: types.Boolean, Args: conditions})
}

// AnyOf returns the OR of conditions, or FALSE if there are none.
func AnyOf(conditions ...*Expr) *Expr {
	return Simplify(&Expr{Op: Or, Type: types.Boolean, Args: conditions})
}

// Conjuncts returns the conditions whose AND is e.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e.Op == And:
		return e.Args
	case e.IsTrue():
		return nil
	}
	return []*Expr{e}
}

// IsTrue reports whether e is the literal TRUE.
func (e *Expr) IsTrue() bool { return e.Op == Literal && !e.Value.Null && e.Value.Int != 0 }

// IsNull reports whether e is a literal NULL.
func (e *Expr) IsNull() bool { return e.Op == Literal && e.Value.Null }

// IsCall reports whether e calls the named function.
func (e *Expr) IsCall(name string) bool { return e.Op == Call && e.Name == name }

// Equal reports whether two expressions are the same.
func Equal(a, b *Expr) bool {
	if a == b {
		return true
	}
	if a.Op != b.Op || a.Type != b.Type || a.Column != b.Column || a.Mode != b.Mode ||
		a.Op != Column && a.Body == nil && a.Name != b.Name {
		return false
	}
	if a.Body != nil && !Equal(a.Body, b.Body) {
		return false
	}
	return (a.Value == nil || a.Value.SQL() == b.Value.SQL()) && slices.EqualFunc(a.Args, b.Args, Equal)
}

// Any reports whether e, or any expression in it, passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) })
}

// EachColumn visits every reference to a column.
func (e *Expr) EachColumn(visit func(ref *Expr)) {
	if e.Op == Column {
		visit(e)
	}
	for _, arg := range e.Args {
		arg.EachColumn(visit)
	}
}

// Replace calls with on e and its subexpressions, from the top down, and substitutes each result that is not nil.
// It does not enter a substituted expression.
func (e *Expr) Replace(with func(*Expr) *Expr) *Expr {
	if other := with(e); other != nil {
		return other
	}
	var args []*Expr
	for i, arg := range e.Args {
		if replaced := arg.Replace(with); replaced != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = replaced
		}
	}
	if args == nil {
		return e
	}
	changed := *e
	changed.Args = args
	return Simplify(&changed)
}

// Renumber returns e with each column's number mapped.
func (e *Expr) Renumber(number func(int) int) *Expr {
	return e.Replace(func(e *Expr) *Expr {
		if e.Op != Column {
			return nil
		}
		return Ref(number(e.Column), e.Type, e.Name)
	})
}

// Size is the number of nodes in e, a shared one counting each time, or limit if that is less.
func (e *Expr) Size(limit int) int {
	size := 1
	if e.Body != nil {
		size += e.Body.Size(limit - size)
	}
	for _, arg := range e.Args {
		if size >= limit {
			break
		}
		size += arg.Size(limit - size)
	}
	return size
}
