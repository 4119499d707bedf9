package parser

import (
	"strings"

	"mrq/internal/ast"
	"mrq/internal/types"
	"mrq/parser/internal/scan"
)

// intervalUnit returns the unit that word spells, or "".
func intervalUnit(word string) string {
	switch unit := strings.TrimSuffix(strings.ToLower(word), "s"); unit {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond":
		return unit
	case "mon":
		return "month"
	case "min":
		return "minute"
	case "sec":
		return "second"
	}
	return ""
}

// seesInterval tells an interval from a column named interval.
func (p *parser) seesInterval() bool {
	if !p.sees("INTERVAL") {
		return false
	}
	switch amount := p.ahead(1); {
	case amount.Value == "-" || amount.Value == "+":
		return intervalUnit(p.ahead(3).Value) != ""
	case scan.IsName(amount):
		return intervalUnit(p.ahead(2).Value) != ""
	default:
		return amount.Type == scan.String || amount.Type == scan.Number || amount.Value == "("
	}
}

func (p *parser) interval() ast.Expr {
	e := &ast.Interval{Pos: at(p.next().Pos)}
	for more := true; more; more = p.seesIntervalPart() {
		amount := p.climb(ast.LevelPostfix + 1)
		unit := intervalUnit(p.peek().Value)
		text, _ := amount.(*ast.Literal)
		quoted := text != nil && text.Value.Type == types.Text
		switch {
		case unit == "" && quoted:
			e.Parts = append(e.Parts, p.intervalParts(text)...)
			return e
		case unit == "":
			p.unexpected(p.peek(), "a unit such as DAY")
		case p.ahead(1).Value == "TO":
			p.fail(at(p.peek().Pos), "an interval from one unit TO another is not supported; write INTERVAL '1 year 2 months'")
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

func (p *parser) seesIntervalPart() bool {
	return (p.peek().Type == scan.Number || p.peek().Type == scan.String) && intervalUnit(p.ahead(1).Value) != ""
}

// intervalParts reads text such as '1 year 2 months' or '3 days 04:30:00'.
func (p *parser) intervalParts(text *ast.Literal) (parts []ast.IntervalPart) {
	words := strings.Fields(text.Value.Text)
	valid := len(words) > 0
	add := func(amount, unit string) {
		value, ok := parseNumber(amount)
		valid = valid && ok && unit != ""
		parts = append(parts, ast.IntervalPart{Amount: &ast.Literal{Pos: text.Pos, Value: value}, Unit: unit})
	}
	for ; len(words) >= 2; words = words[2:] {
		add(words[0], intervalUnit(words[1]))
	}
	if len(words) == 1 {
		clock := strings.TrimPrefix(words[0], "-")
		sign := strings.TrimSuffix(words[0], clock)
		fields := strings.SplitN(clock, ":", 3)
		valid = valid && len(fields) > 1
		for i, field := range fields {
			add(sign+field, []string{"hour", "minute", "second"}[i])
		}
	}
	if !valid {
		p.fail(text.Pos, "this is not an interval; write it like '3 days' or '1 year 2 months'")
	}
	return parts
}
