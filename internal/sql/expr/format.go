package expr

import (
	"fmt"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/function"
)

// How tightly each infix operator binds.
var precedence = map[string]int{
	"=": 4, "<>": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "<=>": 4, "like": 4, "ilike": 4,
	"||": 5, "&": 5, "|": 5, "<<": 5, ">>": 5, "+": 6, "-": 6, "*": 7, "/": 7, "//": 7, "%": 7,
}

const (
	orPrecedence = 1 + iota
	andPrecedence
	notPrecedence
	testPrecedence
	tightest = 9
)

// String spells e for people to read. Conversions between numbers are left out.
func (e *Expr) String() string {
	text, _ := e.spell()
	return text
}

// List spells expressions with commas between.
func List(list []*Expr) string { return joined(list, ", ", 0) }

func joined(list []*Expr, separator string, context int) string {
	parts := make([]string, len(list))
	for i, e := range list {
		parts[i] = e.within(context)
	}
	return strings.Join(parts, separator)
}

func (e *Expr) within(context int) string {
	text, binds := e.spell()
	if binds < context {
		return "(" + text + ")"
	}
	return text
}

func (e *Expr) spell() (text string, binds int) {
	switch e.Op {
	case Column:
		return e.Name, tightest
	case Literal:
		return function.Quote(*e.Value), tightest
	case Random:
		return "random()", tightest
	case And:
		return joined(e.Args, " AND ", notPrecedence), andPrecedence
	case Or:
		return joined(e.Args, " OR ", andPrecedence), orPrecedence
	case In:
		return fmt.Sprintf("%s IN %s", e.Args[0].within(testPrecedence+1), function.Quote(*e.Value)), testPrecedence
	case Member:
		return e.Args[0].within(tightest) + "." + types.QuoteName(e.Name), tightest
	case Fail:
		return "error", tightest
	case Transform, Filter:
		return fmt.Sprintf("%s(%s, %s -> %s)", e.Op, e.Args[0], e.Name, e.Body), tightest
	case Reduce:
		return fmt.Sprintf("%s(%s, %s -> %s, %s)", e.Op, e.Args[0], e.Name, e.Body, e.Args[1]), tightest
	case Coalesce, Try:
		return string(e.Op) + "(" + List(e.Args) + ")", tightest
	case Cast:
		if from := e.Args[0].Type; from.IsNumber() && e.Type.IsNumber() || function.IsSameText(from, e.Type) {
			return e.Args[0].spell()
		}
		return fmt.Sprintf("CAST(%s AS %s)", e.Args[0], e.Type), tightest
	case Case:
		text = "CASE"
		for i := 0; i+1 < len(e.Args); i += 2 {
			text += fmt.Sprintf(" WHEN %s THEN %s", e.Args[i], e.Args[i+1])
		}
		return fmt.Sprintf("%s ELSE %s END", text, e.Args[len(e.Args)-1]), tightest
	}
	return e.spellCall()
}

func (e *Expr) spellCall() (text string, binds int) {
	if f, ok := function.Lookup(e.Name); ok && f.StandsFor != "" {
		e = &Expr{Op: Call, Name: f.StandsFor, Args: e.Args}
	}
	switch binds, infix := precedence[e.Name]; {
	case infix && len(e.Args) == 2:
		return e.Args[0].within(binds) + " " + strings.ToUpper(e.Name) + " " + e.Args[1].within(binds+1), binds
	case e.Name == function.StructExtract:
		return e.Args[0].within(tightest) + "." + types.QuoteName(e.Args[1].Value.Text), tightest
	case e.Name == function.MapLookup:
		return e.Args[0].within(tightest) + "[" + e.Args[1].String() + "]", tightest
	case e.Name == "negate":
		return "-" + e.Args[0].within(tightest), tightest - 1
	case e.Name == "isnull":
		return e.Args[0].within(testPrecedence+1) + " IS NULL", testPrecedence
	case e.Name == "not" && e.Args[0].IsCall("isnull"):
		return e.Args[0].Args[0].within(testPrecedence+1) + " IS NOT NULL", testPrecedence
	case e.Name == "not":
		return "NOT " + e.Args[0].within(notPrecedence), notPrecedence
	}
	return e.Name + "(" + List(e.Args) + ")", tightest
}
