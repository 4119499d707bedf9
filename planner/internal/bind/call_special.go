package bind

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mrq/internal/data/jsontext"
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// This file has the few scalar functions that an entry of the registry cannot define alone, because they depend on
// how a call is written, or on the statement or the session. An ordinary function needs no case here.
// Each of the three switches returns nil for a call that it leaves to the registry.

// specialSyntax binds the calls that have an argument which is no value: a lambda, a file, or a written interval.
func (c exprContext) specialSyntax(call *ast.Call, f *function.Scalar) (*expr.Expr, error) {
	switch f.Name {
	case string(expr.Reduce):
		return c.reduce(call, f)
	case function.ListAggregate:
		return c.listAggregate(call, f)
	}
	if function.TakesLambda(f.Name) {
		return c.withLambda(call, f)
	}
	if f.Name == "timezone" && len(call.Args) == 2 {
		return c.atTimeZone(call, f)
	}
	if f.Name == "in_file" && len(call.Args) == 2 {
		return c.inFile(call)
	}
	if unit := c.bareUnit(call, f); unit != nil {
		return nil, ast.Errorf(unit.Pos, "the unit of %s goes in quotes, as in '%s'", call.Name, unit.Name)
	}
	return c.intervalCall(call, f.Name)
}

// specialCall binds the calls that need their syntax tree as well as their bound arguments.
func (c exprContext) specialCall(call *ast.Call, f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	switch {
	case f.Name == "random" && len(args) <= 1:
		return c.random(call, args)
	case f.Name == function.StructExtract && len(args) == 2 && args[0].Type.Innermost().Kind == types.KindStruct,
		f.Name == function.StructExtract && len(args) == 2 && hasFields(args[0].Type) && args[1].Type == types.Text:
		return c.subscript(call.Pos, args[0], args[1])
	case f.Name == "element_at" && len(args) == 2 && args[0].Type.Kind == types.KindMap && c.hive:
		return c.lookUp(args[0], args[1])
	case f.Name == "element_at" && len(args) == 2 && args[0].Type.Kind == types.KindMap:
		return c.expand(call.Name, "map_extract(a, b)", args)
	case strings.HasPrefix(f.Name, "json_extract") && len(args) == 2 && args[1].Type.Kind == types.KindArray:
		return c.expand(call.Name, "CASE WHEN a IS NOT NULL THEN ["+f.Name+"(a, x) FOR x IN b] END", args)
	case strings.HasPrefix(f.Name, "from_json") && len(args) == 2 && !c.speaksHive():
		return c.fromJSON(f, jsonAsText(args[0])[0], args[1])
	case f.Name == "from_json" && len(args) == 2 && c.speaksHive():
		return c.sparkFromJSON(args[0], args[1])
	case (f.Name == "date_add" || f.Name == "date_sub") && len(args) == 2 && isIntervalValue(args[1]):
		time, err := c.movable(args[0])
		if err != nil {
			return nil, err
		}
		return c.expand(call.Name, map[string]string{"date_add": "a + b", "date_sub": "a - b"}[f.Name],
			[]*expr.Expr{time, args[1]})
	case call.Name == "array_length" && len(args) == 2 && expr.Equal(args[1], integer(1)):
		return c.function(f, args[:1])
	case f.Name == "to_char" && len(args) == 2 && args[0].Type.IsNumber():
		return nil, unsupported(call.Pos, "to_char of a number", "use format, as in format('{:,.2f}', x)")
	case f.Name == "index" && len(args) == 2 && args[0].Type.Kind == types.KindMap:
		return c.lookUp(args[0], args[1])
	case f.Name == "repeat" && len(args) == 2 && args[0].Type.Kind == types.KindArray:
		return c.expand(call.Name, "CASE WHEN a IS NOT NULL THEN flatten([a FOR x IN range(b)]) END", args)
	case f.Name == "try" && len(args) == 1:
		return expr.Simplify(&expr.Expr{Op: expr.Try, Type: args[0].Type, Args: args}), nil
	case strings.HasSuffix(f.Name, "strptime") && len(args) == 2 && args[1].Op == expr.Literal && args[1].Value.List != nil:
		return c.firstPatternThatFits(f, args[0], args[1].Value.List)
	case f.Name == "mask_hash":
		c.notes = append(c.notes, "mask_hash gives the MD5 that Hive 2 does; for that of Hive 3 or 4, use sha2(s, 256)")
	case f.Name == "field" && len(args) > 1:
		return c.field(call, args)
	case f.Name == "get_json_object" && c.hive && !c.speaksHive(): // in the definition of json_tuple
		return c.expand(call.Name, hiveFunctions[f.Name][2], args)
	}
	return nil, nil
}

// builtByBinder binds the functions that operators and other definitions call too, and so have no syntax tree.
func (c exprContext) builtByBinder(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	switch {
	case (f.Name == "like" || f.Name == "ilike") && len(args) == 3 && c.speaksHive():
		return c.hiveLike(f, args)
	case f.Name == "coalesce" && len(args) > 0:
		return coalesce(c.alternatives(args))
	case f.Name == "replicate_rows" && len(args) > 1:
		row, err := expr.NewCall("struct", args...)
		if err != nil {
			return nil, err
		}
		return c.expand(f.Name, "[b FOR x IN range(a)]", []*expr.Expr{args[0], row})
	case f.Name == "typeof" && len(args) == 1:
		return expr.Const(types.TextValue(args[0].Type.String())), nil
	case f.Name == "current_database" && len(args) == 0:
		return expr.Const(types.TextValue(c.catalog.CurrentDatabase())), nil
	case f.Name == "getvariable" && len(args) == 1 && args[0].Op == expr.Literal && args[0].Type == types.Text:
		return expr.Const(c.catalog.Variable(strings.ToLower(args[0].Value.Text)).InZone(c.catalog.TimeZone())), nil
	case f.Name == "now" && len(args) == 0:
		if c.now.IsZero() {
			c.now = cmp.Or(c.catalog.HiveSettings().Now, time.Now())
		}
		return c.instant(expr.Const(types.Value{Type: types.Timestamp, Int: c.now.UnixMicro()}))
	}
	return nil, nil
}

// firstPatternThatFits binds strptime or try_strptime of several patterns. Text that fits none is f's to deal with.
func (c exprContext) firstPatternThatFits(f *function.Scalar, text *expr.Expr, patterns []types.Value) (*expr.Expr, error) {
	if err := c.repeat(text, len(patterns)-1); err != nil {
		return nil, err
	}
	tries := make([]*expr.Expr, len(patterns))
	for i, pattern := range patterns {
		parse, _ := function.Lookup("try_strptime")
		if i == len(patterns)-1 {
			parse = f
		}
		var err error
		if tries[i], err = c.function(parse, []*expr.Expr{text, expr.Const(pattern)}); err != nil {
			return nil, err
		}
	}
	return coalesce(tries)
}

// inFile binds in_file(s, path) as s IN (FROM read_lines(path)), so that a long file is joined like any table.
func (c exprContext) inFile(call *ast.Call) (*expr.Expr, error) {
	lines := &ast.Select{Pos: call.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: call.Pos}}},
		From: &ast.TableFunction{Pos: call.Pos, Name: "read_lines", Args: call.Args[1:]}}
	return c.subquery(&ast.Subquery{Pos: call.Pos, Kind: ast.Any, Op: ast.Equal, Text: ast.Format(call),
		Operand: &ast.Cast{Pos: call.Pos, Value: call.Args[0], Type: types.Text},
		Query:   &ast.Query{Pos: call.Pos, Body: lines, Hive: c.hive}}, false)
}

// field binds field(x, y, ...), as an array of comparisons.
func (c exprContext) field(call *ast.Call, args []*expr.Expr) (*expr.Expr, error) {
	if err := c.repeat(args[0], len(args)-2); err != nil {
		return nil, err
	}
	tests := make([]*expr.Expr, len(args)-1)
	for i, other := range args[1:] {
		test, err := c.apply(&ast.Operation{Pos: call.Pos, Op: ast.Equal}, []*expr.Expr{args[0], other})
		if err != nil {
			return nil, err
		}
		tests[i] = test
	}
	array, err := expr.NewCall("array", tests...)
	if err != nil {
		return nil, err
	}
	return c.expand(call.Name, "coalesce(list_position(a, true), 0)", []*expr.Expr{array})
}

// sparkFromJSON binds from_json as Spark has it: malformed text gives NULL, and the schema may be written as in DDL.
func (c exprContext) sparkFromJSON(text, schema *expr.Expr) (*expr.Expr, error) {
	if schema.Op == expr.Literal && schema.Type == types.Text && !jsontext.IsValid([]byte(schema.Value.Text)) {
		t, err := c.catalog.HiveType(schema.Value.Text)
		if err != nil {
			t, err = c.catalog.HiveType("STRUCT<" + schema.Value.Text + ">")
		}
		if err != nil {
			return nil, fmt.Errorf("in the schema of from_json: %s", err.Error())
		}
		schema = expr.Const(types.NullOf(t.InZone(c.catalog.TimeZone())))
	}
	return c.expand("from_json", "from_json(CASE WHEN json_valid(a) THEN a END, b)", []*expr.Expr{text, schema})
}

// wantingBytes binds an expression whose bytes are wanted. A function that could give only text then gives a BLOB.
func (c exprContext) wantingBytes(e ast.Expr) (*expr.Expr, error) {
	if call, ok := e.(*ast.Call); ok && c.macroOf(call) == nil {
		if f, ok := function.Lookup(call.Name); ok && f.AsBytes != "" {
			renamed := *call
			renamed.Name = f.AsBytes
			return c.expr(&renamed)
		}
	}
	return c.expr(e)
}
