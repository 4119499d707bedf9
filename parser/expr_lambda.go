package parser

import (
	"slices"
	"strings"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/function"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

// mostParameters is how many the lambda of list_reduce has: the value so far, an element and its place.
const mostParameters = 3

// argumentsAfter reads the arguments that follow a call's first. Only the function's name can say
// whether x -> y is a lambda or reaches into JSON.
func (p *parser) argumentsAfter(c *ast.Call) {
	for more := true; more; more = p.accept(",") {
		if p.seesLambda() && function.TakesLambda(c.Name) {
			c.Args = append(c.Args, p.lambda())
		} else {
			c.Args = append(c.Args, p.maybeNamed(p.argument))
		}
	}
}

func (p *parser) seesLambda() bool {
	switch {
	case p.sees("("):
		closing := 2
		for closing < 2*mostParameters && p.ahead(closing).Value == "," {
			closing += 2
		}
		return p.ahead(closing).Value == ")" && p.ahead(closing+1).Value == "->"
	case p.sees("LAMBDA") && scan.IsName(p.ahead(1)):
		return true
	}
	return p.ahead(1).Value == "->"
}

// lambda reads x -> body, (x, i) -> body, or lambda x, i: body.
func (p *parser) lambda() ast.Expr {
	var parameters []ast.Name
	switch {
	case p.ahead(1).Value != "->" && p.accept("LAMBDA"):
		parameters = p.parameters()
		p.expect(":")
	case p.accept("("):
		parameters = p.parameters()
		p.expect(")")
		p.expect("->")
	default:
		parameters = p.parameters()
		p.expect("->")
	}
	return p.lambdaOf(parameters, p.expression())
}

// parameters reads the names of a lambda's parameters.
func (p *parser) parameters() (names []ast.Name) {
	for more := true; more; more = len(names) < mostParameters && p.accept(",") {
		if !scan.IsName(p.peek()) {
			p.unexpected(p.peek(), "a name")
		}
		name := p.name(p.next())
		if slices.ContainsFunc(names, func(other ast.Name) bool { return strings.EqualFold(other.Text, name.Text) }) {
			p.fail(name.Pos, "two parameters cannot both be named %s", name.Text)
		}
		names = append(names, name)
	}
	return names
}

// comprehension reads the rest of [value FOR x IN array IF condition].
func (p *parser) comprehension(pos ast.Pos, value ast.Expr) ast.Expr {
	parameters := p.parameters()
	p.expect("IN")
	array := p.expression()
	if p.accept("IF") {
		if len(parameters) > 1 {
			p.fail(pos, "a comprehension with IF has no place for an element; use list_filter and list_transform")
		}
		array = call(pos, "list_filter", array, p.lambdaOf(parameters, p.expression()))
	}
	return call(pos, "list_transform", array, p.lambdaOf(parameters, value))
}

func (p *parser) lambdaOf(parameters []ast.Name, body ast.Expr) ast.Expr {
	lambda := &ast.Lambda{Pos: parameters[0].Pos, Parameters: parameters, Body: body}
	if p.err == nil && lambdaDepth(lambda) > limit.TypeDepth {
		p.fail(lambda.Pos, "lambdas are nested more than %d deep", limit.TypeDepth)
	}
	return lambda
}

func lambdaDepth(e ast.Expr) (depth int) {
	ast.Walk(e, func(e ast.Expr) bool {
		lambda, ok := e.(*ast.Lambda)
		if ok {
			depth = max(depth, 1+lambdaDepth(lambda.Body))
		}
		return !ok
	})
	return depth
}
