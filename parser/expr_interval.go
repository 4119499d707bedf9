package parser

import (
	"slices"
	"strings"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// seesInterval tells an interval from a column named interval.
func (p *parser) seesInterval() bool {
	if !p.sees("INTERVAL") {
		return false
	}
	switch amount := p.ahead(1); {
	case amount.Value == "-" || amount.Value == "+":
		return lexical.IntervalUnit(p.ahead(3).Value) != ""
	case scan.IsName(amount) || scan.IsPlaceholder(amount):
		return lexical.IntervalUnit(p.ahead(2).Value) != ""
	default:
		return amount.Type == scan.String || amount.Type == scan.Number || amount.Value == "("
	}
}

func (p *parser) interval() ast.Expr {
	e := &ast.Interval{Pos: at(p.next().Pos)}
	for more := true; more; more = p.seesIntervalPart() {
		amount := p.intervalAmount()
		unit := lexical.IntervalUnit(p.peek().Value)
		text, _ := amount.(*ast.Literal)
		quoted := text != nil && text.Value.Type == types.Text
		switch {
		case unit == "" && quoted:
			parts := intervalParts(text)
			e.Parts = append(e.Parts, parts...)
			if parts == nil {
				p.fail(text.Pos, "this is not an interval; write it like '3 days' or '1 year 2 months'")
			}
			return e
		case unit == "":
			p.unexpected(p.peek(), "a unit such as DAY")
		case p.ahead(1).Value == "TO":
			e.Parts = append(e.Parts, p.intervalRange(amount)...)
			return e
		case quoted:
			amount = p.number(text.Pos, strings.TrimSpace(text.Value.Text))
		}
		p.next()
		if p.sees("(") && p.ahead(1).Type == scan.Number {
			p.typeArguments() // DAY (3) only says how many digits the amount may have
		}
		e.Parts = append(e.Parts, ast.IntervalPart{Amount: amount, Unit: unit})
	}
	return e
}

// intervalAmount reads what comes before a unit, and does not take the two together for an interval of their own.
func (p *parser) intervalAmount() ast.Expr {
	p.accept("+")
	if amount := p.constantOrBracket(); amount != nil {
		return amount
	}
	return p.climb(ast.LevelPostfix + 1)
}

// bareUnits are the units that Hive takes without the word INTERVAL, each in the singular or the plural.
var bareUnits = strings.Fields("YEAR MONTH DAY HOUR MINUTE SECOND")

// seesBareUnit finds the unit of Hive's 14 days, '14' days or (n) days, given the token before the amount. The interval
// must be beside a + or a -, since anywhere else the unit is more likely an alias.
func (p *parser) seesBareUnit(before string) bool {
	if !p.source.Hive || !slices.Contains(bareUnits, strings.TrimSuffix(p.peek().Value, "S")) {
		return false
	}
	after := p.ahead(1).Value
	return before == "+" || before == "-" || after == "+" || after == "-" || after == "TO"
}

// bareInterval reads the unit after an amount.
func (p *parser) bareInterval(pos ast.Pos, amount ast.Expr) ast.Expr {
	e := &ast.Interval{Pos: pos}
	if p.ahead(1).Value == "TO" {
		e.Parts = p.intervalRange(amount)
		return e
	}
	unit := p.next()
	if !p.sees(")") && !p.sees("]") {
		e.AsAlias = &ast.Item{Expr: amount, Alias: p.name(unit)}
	}
	if text, ok := amount.(*ast.Literal); ok && text.Value.Type == types.Text {
		number, isNumber := parseNumber(strings.TrimSpace(text.Value.Text))
		if isNumber {
			amount = &ast.Literal{Pos: text.Pos, Value: number}
		}
	}
	e.Parts = []ast.IntervalPart{{Amount: amount, Unit: lexical.IntervalUnit(unit.Value)}}
	return e
}

func (p *parser) seesIntervalPart() bool {
	return (p.peek().Type == scan.Number || p.peek().Type == scan.String) &&
		lexical.IntervalUnit(p.ahead(1).Value) != ""
}

// intervalParts reads text such as '1 year 2 months' or '3 days 04:30:00'. For any other it returns nil.
func intervalParts(text *ast.Literal) (parts []ast.IntervalPart) {
	written, _ := lexical.SplitInterval(text.Value.Text)
	for _, part := range written {
		amount, ok := parseNumber(part.Amount)
		if !ok {
			return nil
		}
		parts = append(parts, ast.IntervalPart{Amount: &ast.Literal{Pos: text.Pos, Value: amount}, Unit: part.Unit})
	}
	return parts
}
