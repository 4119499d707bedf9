package parser

import (
	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

func (p *parser) is(left ast.Expr) ast.Expr {
	token := p.next()
	pos := at(token.Pos)
	if token.Value != "IS" {
		return negateIf(token.Value == "NOTNULL", pos, operation(pos, ast.IsNull, left))
	}
	negated := p.accept("NOT")
	switch {
	case p.accept("NULL"), p.accept("UNKNOWN"):
		return negateIf(negated, pos, operation(pos, ast.IsNull, left))
	case p.sees("TRUE"), p.sees("FALSE"):
		return negateIf(negated, pos, operation(pos, ast.Is, left, p.primary()))
	case p.accept("DISTINCT"):
		p.expect("FROM")
		return negateIf(!negated, pos, operation(pos, ast.NotDistinct, left, p.climb(ast.LevelIs+1)))
	}
	p.unexpected(p.peek(), "NULL, TRUE, FALSE or DISTINCT FROM")
	return nil
}

func (p *parser) comparison(left ast.Expr) ast.Expr {
	token := p.next()
	pos := at(token.Pos)
	op, ok := infixOps[token.Value]
	if !ok {
		return operation(pos, ast.NotDistinct, left, p.climb(ast.LevelCompare+1))
	}
	bracket := p.ahead(1).Value == "("
	switch {
	case bracket && (p.accept("ANY") || p.accept("SOME")):
		return p.quantified(&ast.Subquery{Pos: pos, Kind: ast.Any, Operand: left, Op: op})
	case bracket && p.accept("ALL"):
		return p.quantified(&ast.Subquery{Pos: pos, Kind: ast.All, Operand: left, Op: op})
	}
	return operation(pos, op, left, p.climb(ast.LevelCompare+1))
}

// match reads one of the operators that NOT may precede, and leaves the NOT to its caller.
func (p *parser) match(pos ast.Pos, left ast.Expr, negated bool) ast.Expr {
	operand := func() ast.Expr { return p.climb(ast.LevelMatch + 1) }
	switch {
	case p.accept("BETWEEN"):
		low := operand()
		p.expect("AND")
		return operation(pos, ast.Between, left, low, operand())
	case p.accept("IN"):
		if p.peek().Type == scan.QueryOpen {
			return p.subquery(&ast.Subquery{Pos: pos, Kind: ast.Any, Operand: left, Op: ast.Equal})
		}
		if !p.accept("(") {
			return call(pos, "contains", p.inOperand(), left)
		}
		in := operation(pos, ast.In, append([]ast.Expr{left}, p.list()...)...)
		p.expect(")")
		return in
	case p.sees("LIKE"), p.sees("ILIKE"):
		op := ast.Op(p.next().Value)
		if p.sees("ANY", "(") || p.sees("ALL", "(") {
			return p.likeEach(pos, op, left, negated)
		}
		pattern := operand()
		if p.accept("ESCAPE") {
			return operation(pos, op, left, pattern, operand())
		}
		return p.like(pos, op, left, pattern)
	case p.accept("RLIKE"), p.accept("REGEXP"):
		return call(pos, "regexp_matches", left, operand())
	case p.accept("SIMILAR", "TO"):
		return call(pos, "regexp_full_match", left, operand())
	}
	p.unexpected(p.peek(), "IN, LIKE or BETWEEN")
	return nil
}

// like builds a LIKE that states no ESCAPE. In Hive's dialect, a backslash then escapes.
func (p *parser) like(pos ast.Pos, op ast.Op, text, pattern ast.Expr) ast.Expr {
	if p.source.Hive {
		return operation(pos, op, text, pattern, textLiteral(pos, `\`))
	}
	return operation(pos, op, text, pattern)
}

// likeEach reads the ANY or ALL after LIKE, and patterns that are written out as a list or an array.
func (p *parser) likeEach(pos ast.Pos, op ast.Op, text ast.Expr, negated bool) ast.Expr {
	// Its NOT belongs to each pattern: x NOT LIKE ALL (...) is NOT (x LIKE ANY (...)).
	each := operation(pos, ast.And)
	if (p.next().Value == "ANY") != negated {
		each.Op = ast.Or
	}
	p.expect("(")
	patterns := p.list()
	p.expect(")")
	if array, ok := patterns[0].(*ast.Operation); ok && array.Op == ast.Array && len(patterns) == 1 &&
		array.Args != nil {
		patterns = array.Args
	}
	for _, pattern := range patterns {
		each.Args = append(each.Args, p.like(pos, op, text, pattern))
	}
	if len(each.Args) == 1 {
		return each.Args[0]
	}
	// The copies of text share one tree, so that nested ones would double at each level.
	p.likeCopies += len(patterns) * treeSize(text)
	if p.likeCopies > limit.Terms {
		p.fail(pos, "the statement is too large: written out, it has over %d columns and values", limit.Terms)
	}
	return each
}

func treeSize(e ast.Expr) (size int) {
	ast.Walk(e, func(ast.Expr) bool { size++; return true })
	return size
}

// inOperand reads the array, or text, that may follow IN with no brackets.
func (p *parser) inOperand() ast.Expr {
	if !p.sees("[") && !scan.IsName(p.peek()) {
		p.expect("(")
	}
	return p.climb(ast.LevelPostfix)
}

// quantified reads the bracket after x op ANY or x op ALL: a query, or an array, whose elements are its rows.
func (p *parser) quantified(e *ast.Subquery) ast.Expr {
	if p.peek().Type == scan.QueryOpen {
		return p.subquery(e)
	}
	p.expect("(")
	start := p.peek().Pos
	e.Array = p.expression()
	e.Text = p.textFrom(start.Offset)
	if p.sees(",") {
		p.fail(at(start), "ANY and ALL take a subquery or an array; for a list use IN")
	}
	p.expect(")")
	e.Query = queryOf(&ast.Select{Pos: at(start), Items: []ast.Item{{Expr: call(at(start), "unnest", e.Array)}}})
	return e
}

// subquery reads a query in brackets into e.
func (p *parser) subquery(e *ast.Subquery) ast.Expr {
	p.expect("(")
	start := p.peek().Pos.Offset
	e.Query = p.query()
	e.Text = p.textFrom(start)
	p.expect(")")
	return e
}

// textFrom returns the script from an offset through the last token read.
func (p *parser) textFrom(start int) string {
	if p.err != nil {
		return ""
	}
	return p.labelled(start, max(start, scan.End(p.ahead(-1))))
}
