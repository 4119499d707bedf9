package parser

import (
	"cmp"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

// infixOps holds the operators that stand between two operands, by their spellings.
var infixOps = map[string]ast.Op{
	"OR": ast.Or, "AND": ast.And,
	"=": ast.Equal, "==": ast.Equal, "<>": ast.NotEqual, "!=": ast.NotEqual,
	"<": ast.Less, "<=": ast.LessEqual, ">": ast.Greater, ">=": ast.GreaterEqual,
	"||": ast.Concat, "&": ast.BitAnd, "|": ast.BitOr, "<<": ast.LeftShift, ">>": ast.RightShift,
	"+": ast.Add, "-": ast.Subtract,
	"*": ast.Multiply, "/": ast.Divide, "//": ast.IntDivide, "DIV": ast.IntDivide, "%": ast.Modulo,
}

// infixCalls holds the operators that are only another way to call a function.
var infixCalls = map[string]struct {
	function string
	level    ast.Precedence
}{
	"^": {"power", ast.LevelPower}, "**": {"power", ast.LevelPower},
	"^@": {"starts_with", ast.LevelOther},
	"->": {"json_extract", ast.LevelOther}, "->>": {"json_extract_string", ast.LevelOther},
	"~": {"regexp_full_match", ast.LevelOther}, "!~": {"regexp_full_match", ast.LevelOther},
}

func (p *parser) expression() ast.Expr { return p.climb(ast.LevelOr) }

func (p *parser) expressions() []ast.Expr {
	list := []ast.Expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
	}
	return list
}

// list reads expressions, and perhaps a comma after the last.
func (p *parser) list() []ast.Expr {
	list := p.expressions()
	p.accept(scan.TrailingComma)
	return list
}

// climb reads an operand and then every operator of the given level or tighter.
//
// It bounds both its own recursion and the height of the tree, which a + b + c + ... raises without recursion.
func (p *parser) climb(least ast.Precedence) ast.Expr {
	p.depth++
	p.limitDepth(p.depth)
	siblings := p.height
	p.height = 0
	e := p.prefix()
	for {
		p.height++
		p.limitDepth(p.height)
		level, ok := p.operatorLevel()
		if !ok || level < least {
			break
		}
		e = p.operator(e, level)
	}
	p.depth--
	p.height = max(p.height, siblings)
	return e
}

func (p *parser) limitDepth(depth int) {
	if depth > limit.ExprDepth {
		p.fail(at(p.peek().Pos), "this expression is more than %d levels deep", limit.ExprDepth)
	}
}

func (p *parser) prefix() ast.Expr {
	pos := at(p.peek().Pos)
	switch {
	case p.accept("NOT"), p.accept("!"):
		return operation(pos, ast.Not, p.climb(ast.LevelNot))
	case p.accept("+"):
		return p.climb(ast.LevelSign)
	case p.accept("~"):
		return operation(pos, ast.BitNot, p.climb(ast.LevelSign))
	case !p.accept("-"):
		return p.primary()
	case p.peek().Type == scan.Number && p.ahead(1).Value != "::":
		// The least BIGINT has no positive counterpart to negate.
		return p.number(pos, "-"+p.next().Value)
	}
	return operation(pos, ast.Negate, p.climb(ast.LevelSign))
}

// operatorLevel returns the precedence of the operator at the cursor, if there is one.
func (p *parser) operatorLevel() (ast.Precedence, bool) {
	value := p.peek().Value
	switch value {
	case ",", ")", "", scan.TrailingComma:
		return 0, false
	case ".":
		return ast.LevelPostfix, p.ahead(1).Value != "*"
	case "::", "[":
		return ast.LevelPostfix, true
	case "IS", "ISNULL", "NOTNULL":
		return ast.LevelIs, true
	case "<=>":
		return ast.LevelCompare, true
	case "NOT", "!", "BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP":
		return ast.LevelMatch, true
	case "SIMILAR":
		return ast.LevelMatch, p.sees("SIMILAR", "TO")
	case "AT":
		return ast.LevelPostfix, p.sees("AT", "TIME", "ZONE")
	case "|":
		if p.source.Hive {
			return ast.LevelHiveBitOr, true
		}
	case "&":
		if p.source.Hive {
			return ast.LevelHiveBitAnd, true
		}
	case "DIV":
		if after := p.ahead(1); after.EOF() || after.Value == "," || after.Value == scan.TrailingComma ||
			after.Value == "FROM" {
			return 0, false // an alias
		}
	}
	if op, ok := infixOps[value]; ok {
		return op.Precedence(), true
	}
	infix, ok := infixCalls[value]
	return infix.level, ok
}

// operator reads the operator at the cursor, whose precedence is level, and applies it to left.
func (p *parser) operator(left ast.Expr, level ast.Precedence) ast.Expr {
	switch level {
	case ast.LevelOr, ast.LevelAnd:
		return p.connective(left, level)
	case ast.LevelIs:
		return p.is(left)
	case ast.LevelCompare:
		return p.comparison(left)
	case ast.LevelMatch:
		pos := at(p.peek().Pos)
		negated := p.accept("NOT") || p.accept("!")
		return negateIf(negated, pos, p.match(pos, left, negated))
	case ast.LevelPostfix:
		return p.postfix(left)
	}
	token := p.next()
	pos, right := at(token.Pos), p.climb(level+1)
	if op, ok := infixOps[token.Value]; ok {
		return operation(pos, op, left, right)
	}
	if token.Value == "^" && p.source.Hive {
		return call(pos, "xor", left, right)
	}
	spelled := call(pos, infixCalls[token.Value].function, left, right)
	spelled.Operator = token.Value
	return negateIf(token.Value == "!~", pos, spelled)
}

// connective reads a whole run of ANDs, or of ORs, into one flat node.
func (p *parser) connective(first ast.Expr, level ast.Precedence) ast.Expr {
	token := p.peek()
	run, ok := first.(*ast.Operation)
	if op := infixOps[token.Value]; !ok || run.Op != op {
		run = operation(at(token.Pos), op, first)
	}
	for p.accept(token.Value) {
		run.Args = append(run.Args, p.climb(level+1))
	}
	return run
}

func (p *parser) postfix(left ast.Expr) ast.Expr {
	pos := at(p.peek().Pos)
	switch {
	case p.accept("::"):
		array, ok := left.(*ast.Operation)
		return p.cast(pos, left, typeReader{parser: p, maySubscript: !ok || array.Op != ast.Array}.whole(), false)
	case p.ahead(2).Value == "(" && p.accept("."):
		return p.method(left)
	case p.accept("."):
		return operation(pos, ast.Field, left, textLiteral(at(p.peek().Pos), p.fieldName()))
	case !p.accept("["):
		return p.atTimeZone(pos, left)
	}
	var first, last, step ast.Expr
	if !p.sees(":") && !p.sees("::") {
		first = p.expression()
		if p.accept("]") {
			return operation(pos, ast.Subscript, left, first)
		}
	}
	hasEnd := p.accept(":")
	if p.sees("-", ":") { // which stands for an end that is left out
		p.next()
	} else if hasEnd && !p.sees("]") && !p.sees(":") {
		last = p.expression()
	}
	if (p.accept(":") || p.accept("::")) && !p.sees("]") {
		step = p.expression()
	}
	p.expect("]")
	if step != nil { // which, going backwards, starts from the last element
		sign := call(pos, "sign", step)
		return call(pos, "list_slice", left, cmp.Or[ast.Expr](first, sign), cmp.Or[ast.Expr](last, operation(pos, ast.Negate, sign)), step)
	}
	first, last = cmp.Or[ast.Expr](first, integer(pos, 1)), cmp.Or[ast.Expr](last, integer(pos, -1))
	if p.source.Hive { // where array_slice takes a length
		return call(pos, "list_slice", left, first, last)
	}
	return call(pos, "array_slice", left, first, last)
}

func (p *parser) atTimeZone(pos ast.Pos, time ast.Expr) ast.Expr {
	p.expect("AT")
	p.expect("TIME")
	p.expect("ZONE")
	spelled := call(pos, "timezone", p.climb(ast.LevelPostfix+1), time)
	spelled.Operator = "AT TIME ZONE"
	return spelled
}

func operation(pos ast.Pos, op ast.Op, args ...ast.Expr) *ast.Operation {
	return &ast.Operation{Pos: pos, Op: op, Args: args}
}

func call(pos ast.Pos, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{Pos: pos, Name: name, Args: args}
}

func negateIf(negated bool, pos ast.Pos, e ast.Expr) ast.Expr {
	if negated {
		return operation(pos, ast.Not, e)
	}
	return e
}
