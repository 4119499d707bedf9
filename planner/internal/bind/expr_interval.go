package bind

import (
	"cmp"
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

// interval is a length of time in parts. Hours is that part of micros which was written in units below a day, since
// 24 of them may differ from a day of a zone's calendar.
type interval struct{ months, micros, hours *expr.Expr }

func noInterval() interval { return interval{integer(0), integer(0), integer(0)} }

// intervalValue binds a written interval as an INTERVAL value.
func (c exprContext) intervalValue(e ast.Expr) (*expr.Expr, error) {
	n, err := c.interval(e)
	if err != nil {
		return nil, err
	}
	return n.value()
}

func (n interval) value() (*expr.Expr, error) {
	if isZero(n.months) {
		return expr.NewCall("to_microseconds", n.micros)
	}
	return expr.NewCall(function.MakeInterval, n.months, n.micros)
}

// partsOf takes apart an INTERVAL, or a literal that spells one.
func partsOf(value *expr.Expr) (n interval, err error) {
	n = noInterval()
	if value.Type == types.Interval {
		n.micros, err = expr.NewCall("epoch_us", value)
	} else if n.months, err = expr.NewCall(function.IntervalMonths, value); err == nil {
		n.micros, err = expr.NewCall(function.IntervalMicros, value)
	}
	return n, err
}

// asInterval sees to_days(n) and its like as INTERVAL n DAY.
func asInterval(e ast.Expr) (*ast.Interval, bool) {
	if call, ok := e.(*ast.Call); ok && len(call.Args) == 1 && strings.HasPrefix(call.Name, "to_") {
		written := call.Name[len("to_"):]
		name := lexical.IntervalUnit(written)
		plural := written == name+"s" || written == "centuries" || written == "millennia"
		return &ast.Interval{Pos: call.Pos, Parts: []ast.IntervalPart{{Amount: call.Args[0], Unit: name}}}, plural && name != ""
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
		return e.Type.IsInterval()
	}
	_, ok := lexical.ParseCalendarInterval([]byte(e.Value.Text))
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
	sum := noInterval()
	if !isInterval(e) {
		value, err := c.expr(e)
		if err == nil && !isIntervalValue(value) {
			err = ast.Errorf(e.Position(), "this must be an interval, such as INTERVAL 15 MINUTE, and not %s",
				value.Type)
		}
		if err != nil {
			return sum, err
		}
		return partsOf(value)
	}
	if written, ok := asInterval(e); ok {
		for _, part := range written.Parts {
			amount, err := c.expr(part.Amount)
			if err == nil {
				months, micros := function.Unit(part.Unit)
				sum, err = sum.plus(interval{integer(months), integer(micros), integer(micros % lexical.MicrosPerDay)}, amount)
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
	if !isZero(term.months) && (factor.Type.Scale > 0 || factor.Type.IsFloating()) {
		if term, err = term.times(factor); err != nil {
			return n, err
		}
		factor = integer(1)
	}
	months, monthsErr := addScaled(n.months, term.months, factor)
	micros, microsErr := addScaled(n.micros, term.micros, factor)
	hours, hoursErr := addScaled(n.hours, term.hours, factor)
	return interval{months, micros, hours}, cmp.Or(monthsErr, microsErr, hoursErr)
}

// times multiplies by a fraction, which may make days of some of the months.
func (n interval) times(factor *expr.Expr) (interval, error) {
	value, err := n.value()
	if err == nil {
		value, err = expr.NewCall("*", value, factor)
	}
	if err != nil {
		return n, err
	}
	return partsOf(value)
}

func isZero(e *expr.Expr) bool { return expr.Equal(e, integer(0)) }

func addScaled(sum, term, factor *expr.Expr) (*expr.Expr, error) {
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
	if isZero(sum) {
		return rounded, nil
	}
	return expr.NewCall("+", sum, rounded)
}

// addInterval returns the time that is an interval after a date, or before it if sign is -1.
// In Hive's dialect, a DATE stays one if the interval is written in months and years alone.
func (c exprContext) addInterval(date *expr.Expr, by ast.Expr, sign int64) (*expr.Expr, error) {
	n, err := c.interval(by)
	if err == nil {
		n, err = noInterval().plus(n, integer(sign))
	}
	if err != nil {
		return nil, err
	}
	if date.Type.Kind == types.KindTimestampTZ && !isZero(n.hours) {
		return c.expand("+", "date_add('microsecond', d, add_interval(a, b, c - d))",
			[]*expr.Expr{date, n.months, n.micros, n.hours})
	}
	time, err := c.movable(date)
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

// movable converts a value to a type of time that an interval can be added to.
func (c exprContext) movable(date *expr.Expr) (*expr.Expr, error) {
	if date.Type.Kind == types.KindTimestampTZ || date.Type == types.Time {
		return date, nil
	}
	if !date.Type.IsTime() && date.Type != types.Null && date.Type != types.Text {
		return nil, fmt.Errorf("an INTERVAL goes with a date or a time, not %s", date.Type)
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
	case other.Type.IsInterval(), other.Type == types.Time:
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
			n.micros, err = addScaled(n.micros, n.months, integer(lexical.MicrosPerMonth))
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
			if ends[i], err = c.movable(ends[i]); err != nil {
				return nil, err
			}
		}
	}
	return c.apply(difference, ends)
}

// ownFunction returns the function for a part that date_part can't give as it gives the others, or "".
func ownFunction(part ast.Expr) string {
	literal, ok := part.(*ast.Literal)
	if !ok {
		return ""
	}
	name := strings.ToLower(literal.Value.Text)
	if !slices.Contains([]string{"epoch", "julian", "timezone", "timezone_hour", "timezone_minute"}, name) {
		return ""
	}
	return name
}

// intervalCall binds the calls that may have an interval for an argument. For others it returns nil.
func (c exprContext) intervalCall(call *ast.Call, name string) (*expr.Expr, error) {
	args := call.Args
	switch {
	case name == "date_part" && len(args) == 2 && ownFunction(args[0]) != "":
		return c.call(&ast.Call{Pos: call.Pos, Name: ownFunction(args[0]), Args: args[1:]})
	case name == "epoch" && len(args) == 1:
		return c.epoch(args[0])
	case name == "date_add" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Add, Args: args})
	case name == "date_sub" && len(args) == 2 && isInterval(args[1]):
		return c.withInterval(&ast.Operation{Pos: call.Pos, Op: ast.Subtract, Args: args})
	case name == "time_bucket":
		return c.timeBucket(args)
	}
	return nil, nil
}

func (c exprContext) timeBucket(args []ast.Expr) (*expr.Expr, error) {
	if len(args) < 2 || len(args) > 3 {
		return nil, errors.New("time_bucket is used as time_bucket(INTERVAL 15 MINUTE, date [, origin | offset | zone])")
	}
	width, err := c.interval(args[0])
	if err != nil {
		return nil, err
	}
	times, err := c.exprs(args[1:])
	if err != nil {
		return nil, err
	}
	start, err := c.bucketStart(width, times)
	if err != nil || times[0].Type != types.Date {
		return start, err
	}
	return expr.NewCast(start, types.Date, function.Strict)
}

func (c exprContext) bucketStart(width interval, times []*expr.Expr) (*expr.Expr, error) {
	var definition string
	switch last := times[len(times)-1]; {
	case len(times) == 1 && last.Type == types.Time:
		definition = "CAST(time_bucket(b, DATE '1970-01-01' + a) AS TIME)"
	case len(times) == 2 && last.Type.IsInterval():
		definition = "time_bucket(c, a - b) + b"
	case len(times) == 2 && last.Type == types.Text && times[0].Type.Kind == types.KindTimestampTZ:
		definition = "timezone(b, time_bucket(c, timezone(b, a)))"
	default:
		return expr.NewCall("time_bucket", append([]*expr.Expr{width.months, width.micros}, times...)...)
	}
	value, err := width.value()
	if err != nil {
		return nil, err
	}
	return c.expand("time_bucket", definition, append(times, value))
}

// epoch binds the seconds in an interval, or from 1970 to a time. A year has 365.25 days here.
func (c exprContext) epoch(e ast.Expr) (*expr.Expr, error) {
	bind := c.duration
	if isInterval(e) {
		bind = c.intervalValue
	}
	value, err := bind(e)
	if err != nil {
		return nil, err
	}
	if value.Type == types.CalendarInterval {
		return c.expand("epoch", "epoch_us(a) / 1000000 + year(a) * 5.25 * 86400", []*expr.Expr{value})
	}
	f, _ := function.Lookup("epoch")
	return c.function(f, []*expr.Expr{value})
}
