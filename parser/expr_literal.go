package parser

import (
	"math"
	"strings"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/report/display"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

func integer(pos ast.Pos, n int64) *ast.Literal {
	return &ast.Literal{Pos: pos, Value: types.IntValue(n)}
}

func textLiteral(pos ast.Pos, text string) *ast.Literal {
	return &ast.Literal{Pos: pos, Value: types.TextValue(text)}
}

func (p *parser) number(pos ast.Pos, text string) *ast.Literal {
	value, ok := parseNumber(text)
	var width types.Width
	if p.source.Hive {
		switch last := len(text) - 1; text[last] | 0x20 {
		case 'y':
			width.Bits = 8
		case 's':
			width.Bits = 16
		case 'l':
			width.Bits = 64
		case 'f':
			value, ok = types.Parse(types.Float, []byte(text[:last]))
		}
	}
	if !ok {
		p.fail(pos, "%s is not a number that mrq can read", display.Head(text, widestToken))
	}
	return &ast.Literal{Pos: pos, Value: value, Width: width}
}

// parseNumber reads a numeral as the first of BIGINT, DECIMAL and DOUBLE that holds it as written.
// Hive's suffixes are understood: 1L, 1S, 1Y, 1.5BD and 1D.
func parseNumber(text string) (types.Value, bool) {
	if value, ok := types.Parse(types.BigInt, []byte(text)); ok {
		return value, true
	}
	text = strings.ToUpper(strings.ReplaceAll(text, "_", ""))
	numeral := strings.TrimRight(text, "LSYBD")
	suffix := text[len(numeral):]
	if strings.Trim(numeral, "+-.0123456789E") != "" {
		return types.Value{}, false
	}
	whole, fraction, hasPoint := strings.Cut(strings.TrimLeft(numeral, "+-"), ".")
	digits := max(len(strings.TrimLeft(whole, "0")), min(len(whole), 1)) + len(fraction)
	exact := digits <= types.MaxPrecision && !strings.Contains(numeral, "E")

	asInteger, isInteger := types.Parse(types.BigInt, []byte(numeral))
	switch {
	case suffix == "L" || suffix == "S" || suffix == "Y" || suffix == "" && isInteger && !hasPoint:
		return asInteger, isInteger
	case exact && (suffix == "" || suffix == "BD"):
		return types.Parse(types.Decimal(digits, len(fraction)), []byte(numeral))
	case suffix == "BD":
		return parseScientificDecimal(numeral)
	case suffix == "" || suffix == "D":
		value, ok := types.Parse(types.Double, []byte(numeral))
		return value, ok && !math.IsInf(value.Float, 0)
	}
	return types.Value{}, false
}

func parseScientificDecimal(numeral string) (types.Value, bool) {
	n, ok := lexical.ScanNumeral([]byte(numeral))
	scale := max(len(n.Fraction)-n.Exponent, 0)
	precision := max(len(n.Whole)+n.Exponent, 0) + scale
	if !ok || precision > types.MaxPrecision {
		return types.Value{}, false
	}
	return types.Parse(types.Decimal(precision, scale), []byte(numeral))
}

// stringLiteral reads a string. In Hive's dialect, strings side by side are one.
func (p *parser) stringLiteral() *ast.Literal {
	first := p.next()
	parts := []string{p.text(first)}
	for p.source.Hive && p.peek().Type == scan.String {
		parts = append(parts, p.text(p.next()))
	}
	return textLiteral(at(first.Pos), strings.Join(parts, ""))
}

// typedLiteral reads the likes of DATE '2025-01-31'.
func (p *parser) typedLiteral() ast.Expr {
	pos := at(p.peek().Pos)
	declared := p.typeName()
	t, text := declared.Type, p.stringLiteral()
	if declared.subtype != "" {
		return p.cast(pos, text, declared, false)
	}
	value, ok := types.Parse(t, []byte(text.Value.Text))
	if !ok {
		p.fail(text.Pos, "%s is not a valid %s", display.Head(text.Value.SQL(), widestToken), t)
	}
	if t == types.TimestampTZ { // whose value may depend on the session's zone
		return &ast.Cast{Pos: pos, Value: text, Type: t}
	}
	return &ast.Literal{Pos: pos, Value: value}
}

// seesLiteralWithZone finds TIMESTAMP WITH TIME ZONE '...', and the same WITHOUT.
func (p *parser) seesLiteralWithZone() bool {
	return (p.sees("TIMESTAMP", "WITH", "TIME", "ZONE") || p.sees("TIMESTAMP", "WITHOUT", "TIME", "ZONE")) &&
		p.ahead(4).Type == scan.String
}
