package parser

import (
	"slices"
	"strings"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

// mostParts is room for database.table.column, and then the deepest of fields.
const mostParts = 3 + 2*limit.TypeDepth

// inside returns parent.name.
func inside(parent *ast.Column, name string) *ast.Column {
	table := strings.TrimPrefix(parent.Table+"."+parent.Name, ".")
	return &ast.Column{Pos: parent.Pos, Table: table, Name: name, Quoted: parent.Quoted, Parent: parent}
}

// fieldName reads the name of a field, which may be a reserved word.
func (p *parser) fieldName() string {
	token := p.next()
	if !scan.IsName(token) && !scan.IsWord(token) {
		p.unexpected(token, "a name")
	}
	return p.name(token).Text
}

// entries reads what follows an opening brace, and returns each key followed by its value.
func (p *parser) entries(key func() ast.Expr) (keysAndValues []ast.Expr) {
	for more := !p.sees("}"); more; more = p.accept(",") && !p.sees("}") {
		keysAndValues = append(keysAndValues, key())
		p.expect(":")
		keysAndValues = append(keysAndValues, p.expression())
	}
	p.expect("}")
	return keysAndValues
}

// structLiteral reads the rest of {'a': 1, b: 2}.
func (p *parser) structLiteral(pos ast.Pos) ast.Expr {
	return operation(pos, ast.Struct, p.entries(func() ast.Expr {
		if p.peek().Type == scan.String {
			return p.stringLiteral()
		}
		return textLiteral(at(p.peek().Pos), p.fieldName())
	})...)
}

// mapLiteral reads the rest of MAP {'x': 1}.
func (p *parser) mapLiteral(pos ast.Pos) ast.Expr {
	var keys, values []ast.Expr
	for entry := range slices.Chunk(p.entries(p.expression), 2) {
		keys, values = append(keys, entry[0]), append(values, entry[1])
	}
	return call(pos, "map", operation(pos, ast.Array, keys...), operation(pos, ast.Array, values...))
}

// maybeNamed reads an argument, which may begin with name := or name =>.
func (p *parser) maybeNamed(value func() ast.Expr) ast.Expr {
	if arrow := p.ahead(1).Value; arrow != ":=" && arrow != "=>" {
		return value()
	}
	pos := at(p.peek().Pos)
	name := textLiteral(pos, p.fieldName())
	p.next()
	return operation(pos, ast.Named, name, value())
}

// takeNamedArguments lists the functions whose arguments, from a position on, are written name := value.
// The parser makes one struct of those.
var takeNamedArguments = map[string]int{"struct_pack": 0, "struct_insert": 1, "struct_update": 1, "unnest": 1}

// namedArguments reads the arguments of one of takeNamedArguments. A column alone is named after itself.
func (p *parser) namedArguments(c *ast.Call, unnamed int) {
	named := operation(c.Pos, ast.Struct)
	for more := true; more; more = p.accept(",") {
		pos := at(p.peek().Pos)
		switch arrow := p.ahead(1).Value; {
		case arrow == ":=" || arrow == "=>":
			named.Args = append(named.Args, textLiteral(pos, p.fieldName()))
			p.next()
			named.Args = append(named.Args, p.expression())
		case len(c.Args) < unnamed || c.Name == "unnest":
			c.Args = append(c.Args, p.expression())
		default:
			column, ok := p.expression().(*ast.Column)
			if !ok {
				p.fail(pos, "%s needs a name for each field, as in name := value", c.Name)
				return
			}
			named.Args = append(named.Args, textLiteral(pos, column.Name), column)
		}
	}
	if len(named.Args) > 0 {
		c.Args = append(c.Args, named)
	}
}
