package bind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// This file has the advice for calls that would work in another engine, and words their refusals.

const (
	noJava   = "mrq runs no Java"
	noUnions = "there is no UNIONTYPE, so use a struct with a field for each alternative"
)

// alternativesTo says what to use for well-known functions that mrq lacks.
var alternativesTo = map[string]string{
	"reflect": noJava, "reflect2": noJava, "java_method": noJava,
	"create_union": noUnions, "extract_union": noUnions,
	"compute_stats": "use SUMMARIZE",

	"approx_top_k":        "use GROUP BY with count(*), or SUMMARIZE",
	"generate_subscripts": "use unnest(array) WITH ORDINALITY in FROM",
	"json_tuple":          "it must stand alone in a select list, or in LATERAL VIEW",
	"parse_url_tuple":     "it must stand alone in a select list, or in LATERAL VIEW",
}

func unknownFunction(call *ast.Call) error {
	if instead := alternativesTo[call.Name]; instead != "" {
		return unsupported(call.Pos, "the function "+call.Name, instead)
	}
	names := slices.Concat(aggregate.Names(), function.Names(), []string{"unnest", "explode"})
	return ast.Errorf(call.Pos, "unknown function %s%s", call.Name, suggest.Hint(call.Name, names))
}

// wantsText reports whether a call fails only because its first argument is a column that is not TEXT,
// as codes and dates are once their types have been inferred.
func wantsText(f *function.Scalar, args []*expr.Expr) bool {
	if len(args) == 0 || args[0].Op != expr.Column || f.Name == "element_at" {
		return false
	}
	given := expr.Describe(args)
	_, err := f.Resolve(given)
	given[0].Type = types.Text
	_, errAsText := f.Resolve(given)
	return err != nil && errAsText == nil
}

// checkNotObject refuses JSON to a function of maps or structs, where another engine would have inferred one of those.
func checkNotObject(call *ast.Call, args []*expr.Expr) error {
	family, _, hasFamily := strings.Cut(call.Name, "_")
	if !hasFamily || family != "map" && family != "struct" || len(args) == 0 || args[0].Type.Kind != types.KindJSON {
		return nil
	}
	return ast.Errorf(call.Pos,
		"%s takes a %s, and %s is JSON; CAST it to one, or use json_keys, json_each or json_merge_patch",
		call.Name, family, args[0])
}

// bareUnit returns the unit of a call such as date_diff(day, a, b), which other engines take without quotes.
func (c exprContext) bareUnit(call *ast.Call, f *function.Scalar) *ast.Column {
	arity := map[string]int{"date_add": 3, "date_sub": 3, "date_diff": 3, "date_part": 2, "date_trunc": 2}[f.Name]
	if arity == 0 || len(call.Args) != arity {
		return nil
	}
	if word, ok := call.Args[0].(*ast.Column); ok && word.Table == "" && c.arguments == nil {
		if months, micros := function.Unit(strings.ToLower(word.Name)); months+micros > 0 {
			if value, err := c.column(word); err != nil || value.Type != types.Text {
				return word
			}
		}
	}
	return nil
}

// asWritten has the refusal of a function's arguments name what the user wrote, which may be an alias or an operator.
func asWritten(written ast.Expr, err error) error {
	mismatch, ok := errors.AsType[*types.MismatchError](err)
	if !ok || mismatch.Function == "" || errors.Unwrap(err) != nil { // A wrapper has words of its own.
		return err
	}
	renamed := *mismatch
	switch written := written.(type) {
	case *ast.Call:
		if isNameOf(mismatch.Function, written.Name) {
			renamed.Function = cmp.Or(written.Operator, written.Name)
		}
	case *ast.Operation:
		renamed.Function = cmp.Or(operatorNames[written.Op], mismatch.Function)
	}
	return &renamed
}

// isNameOf reports whether written is the name of a scalar function or an aggregate, or an alias of it.
func isNameOf(name, written string) bool {
	if f, ok := aggregate.Lookup(written); ok {
		return f.Name == name
	}
	f, ok := function.Lookup(written)
	return ok && f.Name == name
}

// operatorNames has the operators whose functions have names that the user did not write.
var operatorNames = map[ast.Op]string{ast.Subscript: "a subscript", ast.Negate: "a minus sign"}
