package parser

import (
	"errors"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

// typeName holds a declaredType in a grammar, where a hand-written production must be an interface.
type typeName interface{ Layout() types.Layout }

// declaredType is a type as it was written.
type declaredType struct {
	types.Type
	width   types.Width
	subtype string // see ast.Cast
	length  int
}

func isTypeName(word string) bool {
	_, err := types.Named(word)
	return err == nil
}

// typeName reads a type, in the spelling of either dialect: T[] or ARRAY<T>, MAP(K, V) or MAP<K, V>, and
// STRUCT(a T) or STRUCT<a: T>.
func (p *parser) typeName() declaredType { return typeReader{parser: p}.whole() }

func (r typeReader) whole() declaredType {
	p := r.parser
	pos := at(p.peek().Pos)
	t := r.anyType(0)
	if r.halfClosed {
		p.fail(pos, `syntax error: unexpected ">" after the type %s`, t.Type)
	}
	if err := limit.CheckType(t.Type); err != nil {
		p.fail(pos, "%v", err)
	}
	return t
}

// typeReader reads one type.
type typeReader struct {
	*parser
	halfClosed bool // a >> has been read, of which only the first half has closed a bracket
	// maySubscript is set where a subscript may follow the type, as in x::JSON[0].
	maySubscript bool
}

func (r *typeReader) anyType(depth int) (t declaredType) {
	switch {
	case depth > limit.TypeDepth:
		r.fail(at(r.peek().Pos), "%v", limit.ErrTooDeep)
	case r.accept("ARRAY", "<"):
		t = r.anyType(depth + 1)
		t = declaredType{Type: types.ArrayOf(t.Type), width: t.width}
		r.close(">")
	case r.accept("MAP", "<"):
		t = r.mapType(depth, ">")
	case r.accept("MAP", "("):
		t = r.mapType(depth, ")")
	case r.accept("STRUCT", "<"):
		t = r.structType(depth, ">")
	case r.accept("STRUCT", "("), r.accept("ROW", "("):
		t = r.structType(depth, ")")
	default:
		t = r.scalarType()
	}
	for !r.halfClosed && t.Depth() <= limit.TypeDepth {
		length, isArray := r.arrayBrackets(t, depth)
		if !isArray {
			break
		}
		t = declaredType{Type: types.ArrayOf(t.Type), width: t.width, length: length}
	}
	return t
}

// arrayBrackets reads the [] or the [n] that makes an array of t, unless it is a subscript.
func (r *typeReader) arrayBrackets(t declaredType, depth int) (length int, ok bool) {
	length, _ = strconv.Atoi(r.ahead(1).Value)
	isSubscript := r.maySubscript && depth == 0 && !t.HasFixedWidth() && t.length == 0
	if isSubscript || length < 1 || !r.sees("[", r.ahead(1).Value, "]") {
		return 0, r.accept("[", "]")
	}
	return length, r.accept("[", r.ahead(1).Value, "]")
}

func (r *typeReader) close(bracket string) {
	switch {
	case bracket == ">" && r.halfClosed:
		r.halfClosed = false
	case bracket == ">" && r.accept(">>"):
		r.halfClosed = true
	default:
		r.expect(bracket)
	}
}

func (r *typeReader) mapType(depth int, bracket string) declaredType {
	key := r.anyType(depth + 1)
	r.expect(",")
	value := r.anyType(depth + 1)
	r.close(bracket)
	return declaredType{Type: types.MapOf(key.Type, value.Type), width: types.WidthOfChildren(key.width, value.width)}
}

func (r *typeReader) structType(depth int, bracket string) declaredType {
	pos := at(r.peek().Pos)
	var fields []types.Child
	var widths []types.Width
	for more := true; more; more = !r.halfClosed && r.accept(",") {
		name := r.fieldName()
		r.accept(":")
		t := r.anyType(depth + 1)
		if !r.halfClosed && r.accept("COMMENT") {
			r.stringLiteral()
		}
		fields = append(fields, types.Child{Name: name, Type: t.Type})
		widths = append(widths, t.width)
	}
	r.close(bracket)
	if err := types.CheckFields(fields); err != nil {
		r.fail(pos, "%v", err)
	}
	return declaredType{Type: types.StructOf(fields...), width: types.WidthOfChildren(widths...)}
}

// quotedType reads the type that a string spells.
func (p *parser) quotedType(pos ast.Pos, text string) (t declaredType) {
	inner := &parser{state: state{source: &scan.Lexer{Script: text, Hive: p.source.Hive}}}
	if inner.cursor, inner.tokens, inner.err = inner.source.Statement(); inner.err == nil {
		t = inner.typeName()
		if !inner.peek().EOF() {
			inner.unexpected(inner.peek(), "")
		}
	}
	if placed, ok := errors.AsType[*ast.Error](inner.err); ok {
		p.fail(pos, "%s", placed.Message)
	} else if strings.Contains(text, ";") { // where the inner parser stopped
		p.fail(pos, `syntax error: unexpected ";"`)
	}
	return t
}

func (p *parser) scalarType() declaredType {
	token := p.peek()
	if token.Type != scan.Word {
		p.unexpected(token, "a type")
		return declaredType{}
	}
	name := token.Value
	if p.accept("CHARACTER", "VARYING") {
		name = "VARCHAR"
	} else if !p.accept("DOUBLE", "PRECISION") {
		p.next()
	}
	args := p.typeArguments()
	if token.Value == "TIMESTAMP" || token.Value == "TIME" {
		p.accept("WITHOUT", "TIME", "ZONE")
	}
	if token.Value == "TIMESTAMP" && (p.accept("WITH", "TIME", "ZONE") || p.accept("WITH", "LOCAL", "TIME", "ZONE")) {
		name = "TIMESTAMPTZ"
	} else if p.sees("WITH", "TIME", "ZONE") {
		p.fail(at(p.peek().Pos), "%s WITH TIME ZONE is not supported; %s", token.Value, onlyTimestampsHaveZones)
	} else if instead := unsupportedTypes[token.Value]; instead != "" {
		p.fail(at(token.Pos), "the type %s is not supported; %s", token.Value, instead)
	}
	return p.namedType(token, name, args)
}

// namedType returns the type that has a name and arguments in this dialect. An error is placed at token.
func (p *parser) namedType(token lexer.Token, name string, args []int) declaredType {
	t, err := types.Named(name, args...)
	if err != nil {
		p.fail(at(token.Pos), "%v", err)
	}
	if t.Kind == types.KindDecimal && args == nil && p.source.Hive {
		t = types.Decimal(10, 0)
	}
	width := types.WidthOf(name, args...)
	if t == types.Double && width.Bits == 32 && p.source.Hive {
		t = types.Float
	}
	declared := declaredType{Type: t, width: width}
	if _, ok := types.Subtypes[name]; ok {
		declared.subtype = name
	}
	return declared
}

func (p *parser) typeArguments() (args []int) {
	if p.accept("(", ")") || !p.accept("(") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		token := p.next()
		n, err := strconv.Atoi(token.Value)
		if err != nil {
			p.unexpected(token, "a whole number")
		}
		args = append(args, n)
	}
	p.expect(")")
	return args
}

// castTo reads the type to which value is cast.
func (p *parser) castTo(pos ast.Pos, value ast.Expr, try bool) ast.Expr {
	return p.cast(pos, value, p.typeName(), try)
}

func (p *parser) cast(pos ast.Pos, value ast.Expr, to declaredType, try bool) ast.Expr {
	if text, ok := value.(*ast.Literal); ok && text.Value.Type == types.Text && to.IsInterval() {
		if parts := intervalParts(text); parts != nil { // which, unlike a value, tells hours from days
			return &ast.Interval{Pos: pos, Parts: parts}
		}
	}
	cast := &ast.Cast{Pos: pos, Value: value, Type: to.Type, Try: try, Subtype: to.subtype, Length: to.length}
	if p.source.Hive {
		cast.Width = to.width
	}
	return cast
}
