package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// interval is a length of time as it is written. Only in this form can it have months, which no INTERVAL value does.
type interval struct{ months, micros *expr.Expr }

// intervalValue binds a written interval as an INTERVAL value.
func (c exprContext) intervalValue(e ast.Expr) (*expr.Expr, error) {
	n, err := c.interval(e)
	if err != nil {
		return nil, err
	}
	if !isZero(n.months) {
		return nil, errors.New(
			"months and years have no fixed length, so they make no INTERVAL value; add them to a date, or use days")
	}
	return expr.NewCall("to_microseconds", n.micros)
}

// asInterval sees to_days(n) and its like as INTERVAL n DAY.
func asInterval(e ast.Expr) (*ast.Interval, bool) {
	if call, ok := e.(*ast.Call); ok && len(call.Args) == 1 && strings.HasPrefix(call.Name, "to_") {
		name, plural := strings.CutSuffix(call.Name[len("to_"):], "s")
		months, micros := function.Unit(name)
		return &ast.Interval{Pos: call.Pos, Parts: []ast.IntervalPart{{Amount: call.Args[0], Unit: name}}}, plural &&
			months+micros > 0
	}
	written, ok := e.(*ast.Interval)
	return written, ok
}

// isInterval reports whether e is a written interval: INTERVAL ..., or a sum, difference or multiple of such.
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

// isIntervalValue reports whether a value is an INTERVAL, or a literal that spells one.
func isIntervalValue(e *expr.Expr) bool {
	if e.Type != types.Text || e.Op != expr.Literal {
		return e.Type == types.Interval
	}
	_, ok := lexical.ParseInterval([]byte(e.Value.Text))
	return ok
}

// isConstantInterval reports whether e is a length of time, written or computed, that needs no column.
func (b *binder) isConstantInterval(e ast.Expr) bool {
	if isInterval(e) {
		return true
	}
	value, err := b.scalarContext(&scope{}, "").expr(e)
	return err == nil && isIntervalValue(value)
}

// interval binds a length of time: a written interval, or an INTERVAL value.
func (c exprContext) interval(e ast.Expr) (interval, error) {
	sum := interval{integer(0), integer(0)}
	if !isInterval(e) {
		value, err := c.expr(e)
		if err == nil && !isIntervalValue(value) {
			err = ast.Errorf(e.Position(), "this must be an interval, such as INTERVAL 15 MINUTE, and not %s",
				value.Type)
		}
		if err == nil {
			value, err = expr.NewCast(value, types.Interval, function.Strict)
		}
		if err == nil {
			sum.micros, err = expr.NewCall("epoch_us", value)
		}
		return sum, err
	}
	if written, ok := asInterval(e); ok {
		for _, part := range written.Parts {
			amount, err := c.expr(part.Amount)
			if err == nil {
				months, micros := function.Unit(part.Unit)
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
	if whole && (product.Type.Scale > 0 || product.Type.IsFloating()) {
		if same, err := compare("<=>", rounded, product); err != nil || !same.IsTrue() {
			return nil, errors.New(
				"a fraction of a month in an INTERVAL is not supported; use days, or CAST the amount to BIGINT")
		}
	}
	if isZero(sum) {
		return rounded, nil
	}
	return expr.NewCall("+", sum, rounded)
}

// addInterval returns the TIMESTAMP that is an interval after a date, or before it if sign is -1.
// In Hive's dialect, a DATE stays one if the interval is written in months and years alone.
func (c exprContext) addInterval(date *expr.Expr, by ast.Expr, sign int64) (*expr.Expr, error) {
	n, err := c.interval(by)
	if err == nil {
		n, err = interval{integer(0), integer(0)}.plus(n, integer(sign))
	}
	if err != nil {
		return nil, err
	}
	time, err := c.asTimestamp(date)
	if err == nil {
		time, err = expr.NewCall("add_interval", time, n.months, n.micros)
	}
	if err != nil || !c.speaksHive() || date.Type != types.Date || !isInMonths(by) {
		return time, err
	}
	return expr.NewCast(time, types.Date, function.Strict)
}

// isInMonths reports whether an interval is written with no unit shorter than a month.
func isInMonths(e ast.Expr) bool {
	inMonths := isInterval(e)
	ast.Walk(e, func(e ast.Expr) bool {
		written, ok := asInterval(e)
		if ok && slices.ContainsFunc(written.Parts, func(part ast.IntervalPart) bool {
			months, _ := function.Unit(part.Unit)
			return months == 0
		}) {
			inMonths = false
		}
		return !ok
	})
	return inMonths
}

func (c exprContext) asTimestamp(date *expr.Expr) (*expr.Expr, error) {
	if !date.Type.IsTime() && date.Type != types.Null && date.Type != types.Text {
		return nil, fmt.Errorf("an INTERVAL goes with a DATE or TIMESTAMP, not %s", date.Type)
	}
	return c.convert(date, types.Timestamp)
}

// withInterval binds an operation that has a written interval among its operands.
func (c exprContext) withInterval(o *ast.Operation) (_ *expr.Expr, err error) {
	bind, position := c.expr, slices.IndexFunc(o.Args, isInterval)
	switch {
	case isInterval(o):
		return c.intervalValue(o)
	case o.Op == ast.Add || o.Op == ast.Subtract && position == 1:
		return c.intervalArithmetic(o, position)
	case o.Op == ast.Between || isComparison(o.Op):
		bind = c.duration
	}
	args := make([]*expr.Expr, len(o.Args))
	for i, arg := range o.Args {
		if args[i], err = bind(arg); err != nil {
			return nil, err
		}
	}
	return c.apply(o, args)
}

// intervalArithmetic adds the written interval at a position to the other operand, or subtracts it.
func (c exprContext) intervalArithmetic(o *ast.Operation, position int) (*expr.Expr, error) {
	other, err := c.expr(o.Args[1-position])
	switch {
	case err != nil:
		return nil, err
	case other.Type == types.Interval:
		by, err := c.intervalValue(o.Args[position])
		if err != nil {
			return nil, err
		}
		return c.apply(o, []*expr.Expr{other, by})
	case o.Op == ast.Subtract:
		return c.addInterval(other, o.Args[position], -1)
	}
	return c.addInterval(other, o.Args[position], 1)
}

// duration binds what is compared with a written interval. There a month is 30 days, and the
// difference of two dates is an INTERVAL too.
func (c exprContext) duration(e ast.Expr) (*expr.Expr, error) {
	if isInterval(e) {
		n, err := c.interval(e)
		if err == nil {
			n.micros, err = addScaled(n.micros, n.months, integer(30*lexical.MicrosPerDay), false)
		}
		if err != nil {
			return nil, err
		}
		return expr.NewCall("to_microseconds", n.micros)
	}
	difference, ok := e.(*ast.Operation)
	if !ok || difference.Op != ast.Subtract || slices.ContainsFunc(difference.Args, isInterval) {
		return c.expr(e)
	}
	ends, err := c.exprs(difference.Args)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(ends, func(end *expr.Expr) bool { return !end.Type.IsTime() && end.Type != types.Text }) {
		for i := range ends {
			if ends[i], err = c.asTimestamp(ends[i]); err != nil {
				return nil, err
			}
		}
	}
	return c.apply(difference, ends)
}

func isEpoch(part ast.Expr) bool {
	literal, ok := part.(*ast.Literal)
	return ok && literal.Value.Type == types.Text && strings.EqualFold(literal.Value.Text, "epoch")
}

// intervalCall binds the calls that may have an interval for an argument. For others it returns nil.
func (c exprContext) intervalCall(call *ast.Call, name string) (*expr.Expr, error) {
	args := call.Args
	switch {
	case name == "date_part" && len(args) == 2 && isEpoch(args[0]):
		return c.epoch(args[1])
	case name == "epoch" && len(args) == 1:
		return c.epoch(args[0])
	case name == "date_add" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Add, Args: args})
	case name == "date_sub" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Subtract, Args: args})
	case name != "time_bucket":
		return nil, nil
	case len(args) < 2 || len(args) > 3:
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

// epoch binds the seconds in an interval, or from 1970 to a time.
func (c exprContext) epoch(e ast.Expr) (*expr.Expr, error) {
	if isInterval(e) {
		n, err := c.interval(e)
		if err != nil {
			return nil, err
		}
		return c.expand("epoch", "(a // 12 * 365.25 + a % 12 * 30) * 86400 + b / 1000000",
			[]*expr.Expr{n.months, n.micros})
	}
	value, err := c.duration(e)
	if err != nil {
		return nil, err
	}
	f, _ := function.Lookup("epoch")
	return c.function(f, []*expr.Expr{value})
}
