package parser

import (
	"reflect"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// rule is a participle grammar that builds a Node of the syntax tree.
type rule[Node any] interface{ build(*parser) Node }

// read matches the rule R at the cursor and builds its node, or returns the zero Node after an error.
func read[R rule[Node], Node any](p *parser) (node Node) {
	matched := match[R](p)
	if p.err == nil {
		node = matched.build(p)
	}
	return node
}

// match matches the rule R at the cursor, and returns it without building its node.
func match[R any](p *parser) (none R) {
	matched, err := grammarOf[R](p).ParseFromLexer(p.cursor, participle.AllowTrailing(true))
	if err != nil {
		p.mismatch(err)
	}
	if p.err != nil {
		return none
	}
	return *matched
}

// grammarOf returns p's grammar of the rule R, and builds it if need be. Any goroutine may call it.
func grammarOf[R any](p *parser) *participle.Parser[R] {
	once, isKnown := p.grammars.Load(reflect.TypeFor[R]())
	if !isKnown {
		once, _ = p.grammars.LoadOrStore(reflect.TypeFor[R](), sync.OnceValue(func() *participle.Parser[R] {
			return participle.MustBuild[R](p.grammarOptions()...)
		}))
	}
	return once.(func() *participle.Parser[R])()
}

func (p *parser) grammarOptions() []participle.Option {
	return []participle.Option{
		participle.Lexer(scan.Definition{}),
		participle.UseLookahead(0),
		production(p, p.expression),
		production(p, func() nestedQuery { return p.query() }),
		production(p, func() fromClause { return match[fromRule](p) }, "FROM"),
		production(p, func() tableTerm {
			return match[tableTermRule](p)
		}, "TABLE", "PIVOT", "UNPIVOT", "DESCRIBE", "SUMMARIZE"),
		production(p, func() scriptList { return match[transformRule](p) }, "TRANSFORM", "MAP", "REDUCE"),
		production(p, func() axisOperand { return p.climb(ast.LevelMatch + 1) }),
		production(p, func() tableArgument { return p.maybeNamed(p.expression) }),
		productionIf(p, p.seesReader, func() readerCall { return match[readerRule](p) }),
		production(p, func() valueRows { return p.rows() }),
		production(p, func() typeName { return p.typeName() }),
		production(p, func() columnList { return p.columnList() }, "("),
	}
}

// production lets grammars fill a field of the interface type T by calling parse. If it is given
// words, it matches only where one of them is next.
func production[T any](p *parser, parse func() T, words ...string) participle.Option {
	return productionIf(p, func() bool { return words == nil || slices.Contains(words, p.peek().Value) }, parse)
}

func productionIf[T any](p *parser, applies func() bool, parse func() T) participle.Option {
	return participle.ParseTypeWith(func(branch *lexer.PeekingLexer) (none T, _ error) {
		defer func(trunk *lexer.PeekingLexer) { p.cursor = trunk }(p.cursor)
		p.cursor = branch
		if !applies() {
			return none, participle.NextMatch
		}
		node := parse()
		return node, p.err
	})
}

// buildAll builds each of rules.
func buildAll[R rule[Node], Node any](p *parser, rules []R) (nodes []Node) {
	for _, r := range rules {
		nodes = append(nodes, r.build(p))
	}
	return nodes
}
