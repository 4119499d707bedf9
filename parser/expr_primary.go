package parser

import (
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// primary reads an expression that has no operator outside brackets.
func (p *parser) primary() ast.Expr {
	before, token := p.ahead(-1), p.peek()
	pos := at(token.Pos)
	switch e := p.constantOrBracket(); {
	case e != nil && p.seesBareUnit(before.Value):
		return p.bareInterval(pos, e)
	case e != nil:
		return e
	case token.Type == scan.QueryOpen:
		return p.subquery(&ast.Subquery{Pos: pos, Kind: ast.Scalar})
	case p.accept("["), p.accept("ARRAY", "["):
		return p.array(pos)
	case p.accept("{"):
		return p.structLiteral(pos)
	case p.accept("MAP", "{"):
		return p.mapLiteral(pos)
	case p.accept("NULL"):
		return &ast.Literal{Pos: pos, Value: types.NullOf(types.Null)}
	case p.accept("TRUE"), p.accept("FALSE"):
		return &ast.Literal{Pos: pos, Value: types.BoolValue(token.Value == "TRUE")}
	case p.accept("CASE"):
		return p.caseExpression(pos)
	case scan.IsName(token):
		return p.named()
	}
	p.unexpected(token, "an expression")
	return nil
}

// constantOrBracket reads a number, a string, a placeholder, an expression in brackets or a row. At anything else it
// returns nil.
func (p *parser) constantOrBracket() ast.Expr {
	token := p.peek()
	pos := at(token.Pos)
	switch {
	case token.Type == scan.Number:
		return p.number(pos, p.next().Value)
	case token.Type == scan.String:
		return p.stringLiteral()
	case p.seesPlaceholder():
		return p.placeholder()
	case token.Type == scan.QueryOpen || !p.accept("("):
		return nil
	}
	list := p.expressions()
	p.expect(")")
	if len(list) == 1 {
		return list[0]
	}
	return operation(pos, ast.Row, list...)
}

// array reads what follows an opening square bracket.
func (p *parser) array(pos ast.Pos) (e ast.Expr) {
	var elements []ast.Expr
	if !p.sees("]") {
		elements = p.list()
	}
	e = operation(pos, ast.Array, elements...)
	if len(elements) == 1 && p.accept("FOR") {
		e = p.comprehension(pos, elements[0])
	}
	p.expect("]")
	return e
}

// named reads an expression that begins with a name, or with a keyword that could also be one.
func (p *parser) named() ast.Expr {
	token, after := p.peek(), p.ahead(1)
	pos := at(token.Pos)
	switch {
	case p.seesInterval():
		return p.interval()
	case after.Type == scan.QueryOpen && p.accept("EXISTS"):
		return p.subquery(&ast.Subquery{Pos: pos, Kind: ast.Exists})
	case after.Value == "(" && p.seesCastFunction():
		return p.castFunction()
	case p.charsetLength() > 0:
		return p.charsetLiteral()
	case after.Value == "(":
		return p.call()
	case after.Type == scan.String && isTypeName(token.Value), p.seesLiteralWithZone():
		return p.typedLiteral()
	case p.accept("CURRENT_DATE"), p.accept("CURRENT_TIMESTAMP"):
		return call(pos, strings.ToLower(token.Value))
	}
	column := &ast.Column{Pos: pos, Name: p.name(p.next()).Text, Quoted: token.Type == scan.Quoted}
	for parts := 1; p.ahead(2).Value != "(" && p.accept("."); parts++ {
		if parts > mostParts {
			p.fail(pos, "a name has more than %d parts", mostParts)
		}
		column = inside(column, p.fieldName())
	}
	return column
}

func (p *parser) caseExpression(pos ast.Pos) ast.Expr {
	e := &ast.Case{Pos: pos}
	if !p.sees("WHEN") {
		e.Operand = p.expression()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		condition := p.expression()
		p.expect("THEN")
		e.Whens = append(e.Whens, ast.When{If: condition, Then: p.expression()})
	}
	if p.accept("ELSE") {
		e.Else = p.expression()
	}
	p.expect("END")
	return e
}
