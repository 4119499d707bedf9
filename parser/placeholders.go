package parser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/report/display"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

func (p *parser) seesPlaceholder() bool { return p.valueOf != nil && scan.IsPlaceholder(p.peek()) }

// placeholder reads ?, $1 or $name, and returns its value as a constant. The value is never text of the statement, so
// nothing in it can be taken for syntax.
func (p *parser) placeholder() *ast.Literal {
	token := p.next()
	read := ast.Placeholder{Pos: at(token.Pos)}
	switch name := token.Value[1:]; {
	case name == "":
		read.Number = len(p.placeholders) + 1
		read.Anonymous = true
	case '0' <= name[0] && name[0] <= '9':
		read.Number, _ = strconv.Atoi(name)
		if read.Number < 1 || read.Number > limit.Tokens {
			p.fail(read.Pos, "%s is not a placeholder; they are written ?, $name, or $1, $2 and so on",
				display.Head(token.Value, widestToken))
		}
	default:
		read.Name = strings.ToLower(name)
	}
	p.placeholders = append(p.placeholders, read)
	if first := p.placeholders[0]; first.Anonymous != read.Anonymous || (first.Name == "") != (read.Name == "") {
		p.fail(read.Pos, "a statement's placeholders must be all of one kind: ?, or $1, or $name")
	}
	if p.err != nil {
		return &ast.Literal{Pos: read.Pos}
	}
	return &ast.Literal{Pos: read.Pos, Value: p.valueOf(read), Placeholder: read.Label()}
}

// refusePlaceholders is for a definition that outlasts its statement, and so the statement's values.
func (p *parser) refusePlaceholders(definition string) {
	if len(p.placeholders) > 0 {
		p.fail(p.placeholders[0].Pos, "%s cannot have a placeholder; write the value out", definition)
	}
}

// labelled returns the script between two offsets, with each ? spelled by its number. The binder takes subqueries
// with the same text for the same one, which two that differ only in their values are not.
func (p *parser) labelled(start, end int) string {
	first, _ := slices.BinarySearchFunc(p.placeholders, ast.Pos(start), func(read ast.Placeholder, pos ast.Pos) int {
		return cmp.Compare(read.Pos, pos)
	})
	if first == len(p.placeholders) || !p.placeholders[first].Anonymous {
		return p.source.Script[start:end]
	}
	var text strings.Builder
	for _, read := range p.placeholders[first:] {
		text.WriteString(p.source.Script[start:read.Pos] + read.Label())
		start = int(read.Pos) + len("?")
	}
	return text.String() + p.source.Script[start:end]
}
