package bind

import (
	"cmp"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// hiveFunctions defines, in standard SQL, the functions that mean something else in Hive.
var hiveFunctions = map[string]function.ByArity{
	"split":              {2: "java_split(a, b)", 3: "java_split(a, b, c)"},
	"regexp_matches":     {2: "java_regexp_matches(a, b)"},
	"regexp_extract":     {2: "java_regexp_extract(a, b, 1)", 3: "java_regexp_extract(a, b, c)"},
	"regexp_substr":      {2: "nullif(java_regexp_extract(a, b, 0), '')"},
	"regexp_extract_all": {2: "java_regexp_extract_all(a, b)", 3: "java_regexp_extract_all(a, b, c)"},
	"regexp_count":       {2: "size(java_regexp_extract_all(a, b, 0))"},
	"regexp_replace":     {3: "java_regexp_replace(a, b, c)"},
	"get_json_object":    {2: "hive_json_object(a, b)"},
	"lower":              {1: "java_lower(a)"},
	"upper":              {1: "java_upper(a)"},
	"conv":               {3: "hive_conv(a, b, c)"},
	"chr":                {1: "if(CAST(a AS BIGINT) < 0, '', chr(CAST(a AS BIGINT) % 256))"},
	"locate":             {3: "if(c IS NULL, 0, locate(a, b, c))"},
	"lpad":               {3: "lpad(a, b, " + fillOrNull + ")"},
	"rpad":               {3: "rpad(a, b, " + fillOrNull + ")"},
	"unix_timestamp":     {2: "unix_timestamp(lenient_timestamp(a, b))"},
	"substr": {
		2: "if(b < 0 AND b < -length(a), '', substr(a, b))",
		3: "if(b < 0 AND b < -length(a), '', substr(a, if(b = 0, 1, b), if(c < 0, 0, c)))",
	},
	"trim": {1: "trim(a, ' ')"}, "ltrim": {1: "ltrim(a, ' ')"}, "rtrim": {1: "rtrim(a, ' ')"},
	"array_distinct": {1: "array_except(a, [])"},
	"array_position": {2: "if(a IS NULL OR b IS NULL, NULL, coalesce(list_position(a, b), 0))"},
	"array_append":   {2: "if(a IS NULL, NULL, list_append(a, b))"},
	"size":           {1: "coalesce(size(a), -1)"},
	"dayofweek":      {1: "dayofweek(a) + 1"},
	"date_part":      {2: "date_part(a, b) + CAST(lower(a) = 'dayofweek' AS BIGINT)"},
}

// fillOrNull is NULL where text needs padding and there is nothing to pad it with.
const fillOrNull = "if(CAST(c AS TEXT) = '' AND length(a) < b, NULL, CAST(c AS TEXT))"

// hiveAggregates maps the aggregates that mean something else in Hive to their standard names.
var hiveAggregates = map[string]string{"variance": "var_pop", "stddev": "stddev_pop"}

// speaksHive reports whether names and operators have Hive's meanings. Inside the definition of a function they
// have the standard ones, though Hive's conversions still apply.
func (c exprContext) speaksHive() bool { return c.hive && c.arguments == nil }

func (c exprContext) hiveFunction(written string, f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if e, err := c.hiveNumberFunction(written, f, args); e != nil || err != nil {
		return e, err
	}
	switch definition := cmp.Or(hiveFunctions[written][len(args)], hiveFunctions[f.Name][len(args)]); {
	case definition != "" && f.Name == "substr" && args[0].Type == types.Blob:
		return c.onBytes(written, definition, args)
	case definition != "":
		return c.expand(written, definition, args)
	case f.Name == "sort_array" && f.Expansions[len(args)] != "" && c.needsOrderKey(args[0].Type):
		return c.sortStructs(args)
	case f.Name == "unix_timestamp" && len(args) == 1 && args[0].Type == types.Text:
		read := "coalesce(CAST(a AS " + c.byZone("TIMESTAMP", "TIMESTAMPTZ") + "), lenient_timestamp(a, 'yyyy-MM-dd HH:mm:ss'))"
		return c.expand(written, "unix_timestamp("+read+")", args)
	case strings.HasSuffix(f.Name, "_utc_timestamp") && len(args) == 2 && args[0].Type.IsNumber():
		if args[0].Type == types.BigInt { // Hive counts milliseconds in an integer, and seconds in a fraction
			return c.expand(written, f.Name+"(epoch_ms(a), b)", args)
		}
		return c.expand(written, f.Name+"(make_timestamp(CAST(round(a * 1000000) AS BIGINT)), b)", args)
	case written == "array_slice" && len(args) == 3 && args[0].Type.Kind == types.KindArray:
		const slice = "if(b < 0 OR c <= 0 OR b + c > size(a), list_slice(a, 1, 0), list_slice(a, b + 1, b + c))"
		return c.expand(written, slice, args)
	case f.Name == "murmur_hash":
		return c.murmurHash(f, args)
	case f.Name == "hash":
		return expr.NewCall("java_hash", args...)
	case f.Name == "concat" || f.Name == "greatest" || f.Name == "least":
		return c.nullIfAnyIs(f, args)
	case f.Name == "concat_ws" && slices.ContainsFunc(args, func(e *expr.Expr) bool {
		return e.Type.Kind == types.KindArray
	}):
		return c.joinArrays(args)
	}
	return c.function(f, args)
}

// onBytes applies the definition of a function of text to a BLOB, in a charset that has a character for each byte.
func (c exprContext) onBytes(name, definition string, args []*expr.Expr) (*expr.Expr, error) {
	text, err := c.expand(name, "decode(a, 'ISO-8859-1')", args[:1])
	if err != nil {
		return nil, err
	}
	return c.expand(name, "encode("+definition+", 'ISO-8859-1')", slices.Concat([]*expr.Expr{text}, args[1:]))
}

func (c exprContext) nullIfAnyIs(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if f.Name == "concat" && len(args) > 1 {
		joined, err := expr.NewCall("||", args[:2]...)
		for i := 2; err == nil && i < len(args); i++ {
			joined, err = expr.NewCall("||", joined, args[i])
		}
		return joined, err
	}
	value, err := c.function(f, c.alternatives(args))
	for i := 0; err == nil && i < len(args); i++ {
		value, err = c.expand(f.Name, "if(a IS NULL, NULL, b)", []*expr.Expr{args[i], value})
	}
	return value, err
}

// hiveLike is LIKE, in whose pattern a backslash is itself unless it is before %, _ or another backslash.
func (c exprContext) hiveLike(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if !expr.Equal(args[2], expr.Const(types.TextValue(`\`))) {
		return c.expand(f.Name, "a "+f.Name+" b ESCAPE c", args)
	}
	return c.expand(f.Name, "a "+f.Name+` regexp_replace(b, '(\\[\\%_])|(\\)', '\1\2\2', 'g') ESCAPE c`, args)
}

// joinArrays is concat_ws, which in Hive takes the elements of an array one by one.
func (c exprContext) joinArrays(args []*expr.Expr) (_ *expr.Expr, err error) {
	arrays := slices.Clone(args[1:])
	for i, array := range arrays {
		if array.Type.Kind != types.KindArray {
			array, err = expr.NewCall("array", array)
		}
		if err == nil {
			arrays[i], err = c.convert(array, types.ArrayOf(types.Text))
		}
		if err != nil {
			return nil, err
		}
	}
	all, err := expr.NewCall("list_concat", arrays...)
	if err != nil {
		return nil, err
	}
	return expr.NewCall("array_to_string", all, args[0])
}

// nullForNaN adds an aggregate that in Hive is NULL, and not NaN, where its values have no spread.
func (c exprContext) nullForNaN(bound logical.Call) (*expr.Expr, error) {
	result, err := c.addAggregate(bound)
	if err != nil {
		return nil, err
	}
	return c.expand(bound.Name, "if(isnan(a), NULL, a)", []*expr.Expr{result})
}

// murmurHash tells the kernel the width that Hive declares for each integer, on which its hash depends.
func (c exprContext) murmurHash(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if _, err := f.Resolve(expr.Describe(args)); err != nil {
		return nil, err
	}
	var widths []byte
	for _, arg := range args {
		widths = append(widths, '0'+byte(cmp.Or(c.declaredColumn("", arg).Width.Bits, 64)/8))
	}
	first := []*expr.Expr{expr.Const(types.TextValue(string(widths)))}
	return expr.NewCall(function.MurmurOfWidths, slices.Concat(first, args)...)
}
