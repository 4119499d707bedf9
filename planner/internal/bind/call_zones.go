package bind

import (
	"fmt"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// This file has the calls that depend on the session's zone.

// keepsInstants reports whether a TIMESTAMP in UTC would be taken here for some other zone's clock.
func (c exprContext) keepsInstants() bool { return c.wantsInstant || c.catalog.TimeZone() != types.UTC }

// instant binds a time that is known to be in UTC, such as now(). It stays a TIMESTAMP where that means the same.
// Otherwise it is a TIMESTAMPTZ, or in Hive's dialect what the session's clocks then show.
func (c exprContext) instant(inUTC *expr.Expr) (*expr.Expr, error) {
	if !c.keepsInstants() {
		return inUTC, nil
	}
	e, err := expr.NewCast(inUTC, inUTC.Type.WithInnermost(types.TimestampTZ), function.Strict)
	if err == nil {
		e, err = c.inSessionZone(e)
	}
	if err != nil || c.wantsInstant || !c.speaksHive() {
		return e, err
	}
	return expr.NewCast(e, inUTC.Type, function.Strict)
}

// byZone chooses between a definition and a longer one that is also right where the session's clocks are not on UTC.
func (c exprContext) byZone(inUTC, anywhere string) string {
	if c.keepsInstants() {
		return anywhere
	}
	return inUTC
}

func (b *binder) inSessionZone(e *expr.Expr) (*expr.Expr, error) {
	return expr.NewCast(e, e.Type.InZone(b.catalog.TimeZone()), function.Strict)
}

// atTimeZone binds timezone(zone, t). Of two in a row, the first says which clock a TIMESTAMP is on.
func (c exprContext) atTimeZone(call *ast.Call, f *function.Scalar) (*expr.Expr, error) {
	zones, operand := []ast.Expr{call.Args[0]}, call.Args[1]
	inner, isCall := operand.(*ast.Call)
	c.wantsInstant = !isCall || inner.Name != call.Name || len(inner.Args) != 2 || !isPlainCall(inner)
	if !c.wantsInstant {
		zones, operand = []ast.Expr{inner.Args[0], zones[0]}, inner.Args[1]
	}
	time, err := c.expr(operand)
	for i := 0; err == nil && i < len(zones); i++ {
		var zone *expr.Expr
		if zone, err = c.expr(zones[i]); err == nil {
			time, err = c.function(f, []*expr.Expr{zone, time})
		}
		if err == nil {
			time, err = c.inSessionZone(time)
		}
	}
	return time, err
}

// fromJSON binds a call whose structure may name a TIMESTAMPTZ. It returns nil for any other.
func (c exprContext) fromJSON(f *function.Scalar, text, structure *expr.Expr) (*expr.Expr, error) {
	signature, err := f.Resolve(expr.Describe([]*expr.Expr{text, structure}))
	if zoned := signature.Result.InZone(c.catalog.TimeZone()); err == nil && zoned != signature.Result {
		return c.function(f, []*expr.Expr{text, expr.Const(types.NullOf(zoned))})
	}
	return nil, nil
}

// zonedCall binds the functions that go between clocks and UTC, where the two differ. For other calls it returns nil.
func (c exprContext) zonedCall(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	switch {
	case f.Name == "unix_timestamp" && len(args) == 1 && (c.keepsInstants() || args[0].Type.Kind == types.KindTimestampTZ):
		return c.expand(f.Name, "date_diff('second', make_timestamptz(0), CAST(a AS TIMESTAMPTZ))", args)
	case !c.keepsInstants():
		return nil, nil
	case f.Name == "to_timestamp" && len(args) == 1:
	case len(args) != 2 || args[0].Type != types.Text || !readsTimes[f.Name]:
		return nil, nil
	case args[1].Op != expr.Literal && !c.wantsInstant:
		return nil, fmt.Errorf("the pattern of %s must be a constant while timezone is not UTC", f.Name)
	case args[1].Op != expr.Literal || !function.ReadsZone(f.Name, args[1].Value.Text):
		return nil, nil
	}
	inUTC, err := c.registered(f, args)
	if err != nil {
		return nil, err
	}
	return c.instant(inUTC)
}

var readsTimes = map[string]bool{"strptime": true, "try_strptime": true, "to_timestamp": true, "lenient_timestamp": true}

// clockKeywords are functions that need no brackets, where no column has their name.
var clockKeywords = map[string]string{
	"localtime": "current_localtime", "current_time": "current_localtime", "localtimestamp": "current_localtimestamp",
}
