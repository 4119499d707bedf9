package parser

import (
	"slices"
	"strings"

	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// call reads name(...), and whatever an aggregate or a window function has after it.
func (p *parser) call() ast.Expr {
	token := p.next()
	c := call(at(token.Pos), strings.ToLower(p.name(token).Text))
	p.expect("(")
	switch token.Value {
	case "CAST", "TRY_CAST":
		value := p.expression()
		p.expect("AS")
		cast := p.castTo(c.Pos, value, token.Value == "TRY_CAST")
		p.expect(")")
		return cast
	case "TRANSFORM":
		p.arguments(c)
		if p.sees(")", "USING") || p.sees(")", "ROW", "FORMAT") {
			p.fail(c.Pos, "TRANSFORM must be the whole select list, and USING takes a command in quotes")
		}
	case "COLUMNS":
		if p.sees("*") || p.ahead(1).Value == "." && p.ahead(2).Value == "*" {
			c.Args = []ast.Expr{read[starRule](p)}
		} else {
			p.arguments(c)
		}
	case "INTERVAL_YEAR_MONTH", "INTERVAL_DAY_TIME":
		parts := p.intervalOfFields(p.expression(), intervalFunctions[token.Value])
		p.expect(")")
		return &ast.Interval{Pos: c.Pos, Parts: parts}
	case "FLOOR":
		p.floorArguments(c)
	case "EXTRACT":
		p.extractArguments(c)
	case "POSITION":
		p.positionArguments(c)
	case "SUBSTRING", "SUBSTR":
		p.substringArguments(c)
	case "OVERLAY":
		p.overlayArguments(c)
	case "TRIM":
		p.trimArguments(c)
	default:
		if unnamed, ok := takeNamedArguments[c.Name]; ok && !p.sees(")") {
			p.namedArguments(c, unnamed)
		} else {
			p.arguments(c)
		}
	}
	p.expect(")")
	p.callClauses(c)
	if splitter := splitters[c.Name]; splitter != "" {
		c.Name = splitter
		return call(c.Pos, "unnest", c)
	}
	return c
}

// splitters gives, for each function that makes rows of text, the one that makes an array of it.
var splitters = map[string]string{"regexp_split_to_table": "regexp_split_to_array", "string_to_table": "string_split"}

// method reads the f(y) of x.f(y), which is f(x, y).
func (p *parser) method(first ast.Expr) ast.Expr {
	token := p.next()
	if !scan.IsName(token) {
		p.unexpected(token, "a name")
	}
	c := call(at(token.Pos), strings.ToLower(p.name(token).Text), first)
	p.expect("(")
	if !p.sees(")") {
		p.argumentsAfter(c)
	}
	p.expect(")")
	p.callClauses(c)
	return c
}

func (p *parser) arguments(c *ast.Call) {
	if c.Star = !p.sees("*", ",") && p.accept("*"); c.Star || p.sees(")") {
		return
	}
	if c.Distinct = p.accept("DISTINCT"); !c.Distinct {
		p.accept("ALL")
	}
	c.Args = []ast.Expr{p.maybeNamed(p.argument)}
	if p.accept(",") {
		p.argumentsAfter(c)
	}
	p.nullTreatment(c)
	if p.sees("ORDER") {
		c.OrderBy = read[orderByRule](p)
	}
	p.nullTreatment(c)
}

func (p *parser) nullTreatment(c *ast.Call) {
	if !p.accept("RESPECT", "NULLS") && p.accept("IGNORE", "NULLS") {
		c.IgnoreNulls = true
	}
}

func (p *parser) callClauses(c *ast.Call) {
	if c.OrderBy == nil && p.accept("WITHIN", "GROUP", "(") {
		c.OrderBy, c.WithinGroup = read[orderByRule](p), true
		p.expect(")")
	}
	if p.accept("FILTER", "(") {
		p.accept("WHERE")
		c.Filter = p.expression()
		p.expect(")")
	}
	p.nullTreatment(c)
	switch {
	case p.sees("OVER", "("):
		p.next()
		c.Over = read[windowRule](p)
	case scan.IsName(p.ahead(1)) && p.accept("OVER"):
		name := p.name(p.next())
		c.Over = &ast.Window{Pos: name.Pos, Base: name}
	}
}

// extractArguments reads: part FROM value.
func (p *parser) extractArguments(c *ast.Call) {
	part := p.next()
	if part.Type != scan.Word && part.Type != scan.String {
		p.unexpected(part, "a part of a date, such as YEAR,")
	}
	p.expect("FROM")
	name := textLiteral(at(part.Pos), strings.ToLower(p.text(part)))
	c.Name, c.Args = "date_part", []ast.Expr{name, p.expression()}
}

// positionArguments reads: needle IN text.
func (p *parser) positionArguments(c *ast.Call) {
	needle := p.climb(ast.LevelMatch + 1)
	if !p.accept(",") {
		p.expect("IN")
	}
	c.Name, c.Args = "strpos", []ast.Expr{p.expression(), needle}
}

// substringArguments reads a plain list, or: text [FROM start] [FOR length].
func (p *parser) substringArguments(c *ast.Call) {
	if c.Args = p.expressions(); len(c.Args) > 1 {
		return
	}
	if p.accept("FROM") {
		c.Args = append(c.Args, p.expression())
	} else if p.sees("FOR") {
		c.Args = append(c.Args, integer(c.Pos, 1))
	}
	if p.accept("FOR") {
		c.Args = append(c.Args, p.expression())
	}
}

// overlayArguments reads a plain list, or: text PLACING text FROM start [FOR length].
func (p *parser) overlayArguments(c *ast.Call) {
	if c.Args = p.expressions(); !p.accept("PLACING") {
		return
	}
	c.Args = append(c.Args, p.expression())
	p.expect("FROM")
	c.Args = append(c.Args, p.expression())
	if p.accept("FOR") {
		c.Args = append(c.Args, p.expression())
	}
}

var trimFunctions = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}

// trimArguments reads a plain list, or: [BOTH | LEADING | TRAILING] [characters] FROM text.
func (p *parser) trimArguments(c *ast.Call) {
	if name, ok := trimFunctions[p.peek().Value]; ok && p.ahead(1).Value != ")" && p.ahead(1).Value != "," {
		c.Name = name
		p.next()
	}
	if !p.sees("FROM") {
		c.Args = p.expressions()
	}
	if len(c.Args) <= 1 && p.accept("FROM") {
		c.Args = slices.Insert(c.Args, 0, p.expression())
	}
}
