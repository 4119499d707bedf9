package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/lexical"
	"mrq/internal/types"
)

// interval is a length of time. It is no type of value: it lasts only until it meets a date.
type interval struct{ months, micros *expr.Expr }

var errLoneInterval = errors.New("an INTERVAL as a value is not supported; add it to a date, or count units with date_diff")

// asInterval sees to_days(n) and its like as INTERVAL n DAY.
func asInterval(e ast.Expr) (*ast.Interval, bool) {
	if call, ok := e.(*ast.Call); ok && len(call.Args) == 1 && strings.HasPrefix(call.Name, "to_") {
		name, plural := strings.CutSuffix(call.Name[len("to_"):], "s")
		months, micros := function.Unit(name)
		return &ast.Interval{Pos: call.Pos, Parts: []ast.IntervalPart{{Amount: call.Args[0], Unit: name}}}, plural && months+micros > 0
	}
	written, ok := e.(*ast.Interval)
	return written, ok
}

func isInterval(e ast.Expr) bool {
	switch o, ok := e.(*ast.Operation); {
	case !ok:
		_, ok = asInterval(e)
		return ok
	case o.Op == ast.Add || o.Op == ast.Subtract:
		return isInterval(o.Args[1]) && isInterval(o.Args[0])
	default:
		return (o.Op == ast.Multiply || o.Op == ast.Negate) && slices.ContainsFunc(o.Args, isInterval)
	}
}

// interval binds an expression of which isInterval holds.
func (c exprContext) interval(e ast.Expr) (interval, error) {
	sum := interval{integer(0), integer(0)}
	if written, ok := asInterval(e); ok {
		for _, part := range written.Parts {
			amount, err := c.expr(part.Amount)
			if months, micros := function.Unit(part.Unit); err == nil {
				sum, err = sum.plus(interval{integer(months), integer(micros)}, amount)
			}
			if err != nil {
				return sum, at(written.Pos, err)
			}
		}
		return sum, nil
	}
	var err error
	o := e.(*ast.Operation)
	last, factor := len(o.Args)-1, integer(-1)
	switch o.Op {
	case ast.Multiply:
		last = slices.IndexFunc(o.Args, isInterval)
		factor, err = c.expr(o.Args[1-last])
	case ast.Add:
		factor = integer(1)
		fallthrough
	case ast.Subtract:
		sum, err = c.interval(o.Args[0])
	}
	if err != nil {
		return sum, err
	}
	term, err := c.interval(o.Args[last])
	if err != nil {
		return sum, err
	}
	return sum.plus(term, factor)
}

// plus returns n + factor * term.
func (n interval) plus(term interval, factor *expr.Expr) (_ interval, err error) {
	if !factor.Type.IsNumber() && factor.Type != types.Null {
		return n, fmt.Errorf("the amount of an INTERVAL must be a number, not %s", factor.Type)
	}
	if n.months, err = addScaled(n.months, term.months, factor, true); err == nil {
		n.micros, err = addScaled(n.micros, term.micros, factor, false)
	}
	return n, err
}

func isZero(e *expr.Expr) bool { return expr.Equal(e, integer(0)) }

func addScaled(sum, term, factor *expr.Expr, whole bool) (*expr.Expr, error) {
	if isZero(term) {
		return sum, nil
	}
	product, err := expr.NewCall("*", factor, term)
	if err != nil {
		return nil, err
	}
	rounded, err := expr.NewCast(product, types.BigInt, function.Strict)
	if err != nil {
		return nil, err
	}
	if whole && (product.Type.Scale > 0 || product.Type == types.Double) {
		if same, err := compare("<=>", rounded, product); err != nil || !same.IsTrue() {
			return nil, errors.New("a fraction of a month in an INTERVAL is not supported; use days, or CAST the amount to BIGINT")
		}
	}
	if isZero(sum) {
		return rounded, nil
	}
	return expr.NewCall("+", sum, rounded)
}

// moved returns the TIMESTAMP that is an interval after a date, or before it if sign is -1.
func (c exprContext) moved(date *expr.Expr, by ast.Expr, sign int64) (*expr.Expr, error) {
	n, err := c.interval(by)
	if err == nil {
		n, err = interval{integer(0), integer(0)}.plus(n, integer(sign))
	}
	if err != nil {
		return nil, err
	}
	if date, err = c.asTimestamp(date); err != nil {
		return nil, err
	}
	return expr.NewCall("add_interval", date, n.months, n.micros)
}

func (c exprContext) asTimestamp(date *expr.Expr) (*expr.Expr, error) {
	if !date.Type.IsTime() && date.Type != types.Null && date.Type != types.Text {
		return nil, fmt.Errorf("an INTERVAL goes with a DATE or TIMESTAMP, not %s", date.Type)
	}
	return c.convert(date, types.Timestamp)
}

// withInterval binds an operation that has an interval among its operands.
func (c exprContext) withInterval(o *ast.Operation) (*expr.Expr, error) {
	switch position := slices.IndexFunc(o.Args, isInterval); {
	case isInterval(o):
	case o.Op == ast.Add || o.Op == ast.Subtract && position == 1:
		date, err := c.expr(o.Args[1-position])
		if err != nil {
			return nil, err
		}
		if o.Op == ast.Subtract {
			return c.moved(date, o.Args[position], -1)
		}
		return c.moved(date, o.Args[position], 1)
	case o.Op == ast.Between || isComparison(o.Op):
		lengths := make([]*expr.Expr, len(o.Args))
		for i, arg := range o.Args {
			var err error
			if lengths[i], err = c.duration(arg); err != nil {
				return nil, err
			}
		}
		return c.apply(o, lengths)
	}
	return nil, errLoneInterval
}

// duration binds an interval, or the difference of two times, as microseconds. A month is 30 days.
func (c exprContext) duration(e ast.Expr) (*expr.Expr, error) {
	if isInterval(e) {
		n, err := c.interval(e)
		if err != nil {
			return nil, err
		}
		return addScaled(n.micros, n.months, integer(30*lexical.MicrosPerDay), false)
	}
	difference, ok := e.(*ast.Operation)
	if !ok || difference.Op != ast.Subtract {
		return nil, ast.Errorf(e.Position(), "an INTERVAL can be compared only with the difference of two times")
	}
	ends, err := c.exprs(difference.Args)
	if err != nil {
		return nil, err
	}
	return c.microsBetween(ends)
}

func (c exprContext) microsBetween(ends []*expr.Expr) (_ *expr.Expr, err error) {
	for i := 0; err == nil && i < len(ends); i++ {
		if ends[i], err = c.asTimestamp(ends[i]); err == nil {
			ends[i], err = expr.NewCall("epoch_us", ends[i])
		}
	}
	if err != nil {
		return nil, err
	}
	return expr.NewCall("-", ends...)
}

// intervalCall binds the calls that may have an interval for an argument. For others it returns nil.
func (c exprContext) intervalCall(call *ast.Call, name string) (*expr.Expr, error) {
	args := call.Args
	switch {
	case name == "date_part" && len(args) == 2 && strings.EqualFold(ast.Format(args[0]), "'epoch'"):
		return c.epoch(args[1])
	case name == "epoch" && len(args) == 1:
		return c.epoch(args[0])
	case name == "date_add" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Add, Args: args})
	case name == "date_sub" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Subtract, Args: args})
	case name != "time_bucket":
		return nil, nil
	case len(args) < 2 || len(args) > 3 || !isInterval(args[0]):
		return nil, errors.New("time_bucket is used as time_bucket(INTERVAL 15 MINUTE, date [, origin])")
	}
	width, err := c.interval(args[0])
	if err != nil {
		return nil, err
	}
	times, err := c.exprs(args[1:])
	if err != nil {
		return nil, err
	}
	start, err := expr.NewCall(name, append([]*expr.Expr{width.months, width.micros}, times...)...)
	if err != nil || times[0].Type != types.Date {
		return start, err
	}
	return expr.NewCast(start, types.Date, function.Strict)
}

// epoch binds the seconds in an interval, between two times, or from 1970 to one.
func (c exprContext) epoch(e ast.Expr) (micros *expr.Expr, err error) {
	var time *expr.Expr
	switch o, _ := e.(*ast.Operation); {
	case isInterval(e):
		micros, err = c.duration(e)
	case o != nil && o.Op == ast.Subtract && !isInterval(o.Args[1]):
		var ends []*expr.Expr
		if ends, err = c.exprs(o.Args); err == nil && ends[1].Type.IsNumber() {
			time, err = c.apply(o, ends)
		} else if err == nil {
			micros, err = c.microsBetween(ends)
		}
	default:
		time, err = c.expr(e)
	}
	if err != nil {
		return nil, err
	}
	if time != nil {
		f, _ := function.Lookup("epoch")
		return c.function(f, []*expr.Expr{time})
	}
	return expr.NewCall("/", micros, integer(lexical.MicrosPerSecond))
}
