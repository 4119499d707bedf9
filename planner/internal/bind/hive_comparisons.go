package bind

import (
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/files/partition"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// compare builds a comparison that the query wrote, with the conversions of its dialect.
func (b *binder) compare(op string, x, y *expr.Expr) (_ *expr.Expr, err error) {
	if !b.hive {
		return compare(op, x, y)
	}
	if x, y, err = b.secondsBesideNumber(x, y); err != nil {
		return nil, err
	}
	if x, err = hiveOperand(op, x, y.Type); err != nil {
		return nil, err
	}
	if y, err = hiveOperand(op, y, x.Type); err != nil {
		return nil, err
	}
	pair := roundToFit([]*expr.Expr{x, y})
	return compare(op, pair[0], pair[1])
}

// secondsBesideNumber makes a TIMESTAMP that is compared with a number its seconds since 1970.
func (b *binder) secondsBesideNumber(x, y *expr.Expr) (_, _ *expr.Expr, err error) {
	c := b.scalarContext(&scope{}, "")
	switch {
	case x.Type == types.Timestamp && y.Type.IsNumber():
		x, err = c.convert(x, types.Double)
	case y.Type == types.Timestamp && x.Type.IsNumber():
		y, err = c.convert(y, types.Double)
	}
	return x, y, err
}

// trimPadding trims, in place, a text literal that an operator compares with a CHAR column, which is held without
// its padding. Hive does not do so in IN, BETWEEN or CASE, nor where either side is computed.
func (c exprContext) trimPadding(o *ast.Operation, args []*expr.Expr) {
	for i, written := range o.Args {
		literal, ok := written.(*ast.Literal)
		other := args[1-i]
		if ok && args[i].Type == types.Text && !args[i].IsNull() && other.Op == expr.Column && c.widthOf(other).Padded {
			args[i] = expr.Const(types.TextValue(strings.TrimRight(literal.Value.Text, " ")))
		}
	}
}

// hiveOperand converts text that is compared with another type. Text that spells no value of it becomes NULL.
func hiveOperand(op string, e *expr.Expr, other types.Type) (*expr.Expr, error) {
	switch {
	case e.Type != types.Text:
	case other.HasDate() || other == types.Boolean:
		return expr.NewCast(e, other, function.Hive)
	case other.IsNumber() && (op == "=" || op == "<>"):
		// It stays text, so that a long id is compared in all its digits. The other operators give NULL as they are.
		return expr.NewCall("hive_numeral", e)
	}
	return e, nil
}

// hiveMembers converts the operands of IN, of which the first is the value sought. Unlike =, Hive's IN
// compares them all as text if one is text: '007' is not IN (7), and 'x' is NOT IN (7).
func (c exprContext) hiveMembers(args []*expr.Expr) []*expr.Expr {
	value := args[0]
	// Hive's versions spell a DECIMAL differently, so it is compared as a number.
	if isDecimal(value) || value.Type == types.Boolean || !slices.Contains(expr.Types(args), types.Text) {
		return roundToFit(args)
	}
	if value.Type == types.Text {
		return c.alternatives(args)
	}
	// If each text is exactly how a value of the column's type prints, the column needs no cast, and so can prune
	// files.
	typed := slices.Clone(args)
	for i, item := range args {
		if item.Type != types.Text {
			continue
		}
		converted, err := c.convert(item, value.Type)
		if err != nil || item.Op != expr.Literal || converted.IsNull() {
			return c.alternatives(args)
		}
		if spelled, err := c.convert(converted, types.Text); err != nil || !expr.Equal(spelled, item) {
			return c.alternatives(args)
		}
		typed[i] = converted
	}
	return typed
}

// defaultPartitionTest binds a comparison of a partition column with the name of the default partition. The
// column is NULL there, and that name is how Hive's scripts ask for it. For any other operation it returns nil.
func (c exprContext) defaultPartitionTest(o *ast.Operation, args []*expr.Expr) (*expr.Expr, error) {
	isDefault := func(e *expr.Expr) bool {
		return e.Op == expr.Literal && e.Type == types.Text && e.Value.Text == partition.Default
	}
	isTest := o.Op == ast.Equal || o.Op == ast.NotEqual || o.Op == ast.In && !isDefault(args[0])
	if !isTest || !slices.ContainsFunc(args, isDefault) {
		return nil, nil
	}
	rest := slices.DeleteFunc(slices.Clone(args), isDefault)
	if len(rest) == 0 || rest[0].Op != expr.Column || !c.partitionKeys[rest[0].Column] {
		return nil, nil
	}
	isNull, err := expr.NewCall("isnull", rest[0])
	switch {
	case err != nil:
		return nil, err
	case o.Op == ast.NotEqual:
		return expr.NewCall("not", isNull)
	case len(rest) == 1:
		return isNull, nil
	}
	isListed, err := c.apply(o, rest)
	if err != nil {
		return nil, err
	}
	return expr.AnyOf(isNull, isListed), nil
}
