package parser

import (
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// parser reads one statement at a time. Its grammars call back into it, so each parser has its
// own, built when first needed.
type parser struct {
	state
	grammars sync.Map // see grammarOf
}

// state is what a parser knows of the statement at hand.
type state struct {
	source *scan.Lexer
	tokens []lexer.Token
	cursor *lexer.PeekingLexer

	// err is the first error. Once it is set the input appears to have ended, so every loop
	// stops, and whatever is built from then on is thrown away.
	err error

	depth      int // of the expressions being read
	height     int // of the tallest expression finished at this depth
	queryDepth int
	joins      int
	likeCopies int // the terms that LIKE ANY has repeated

	hasFileName *bool // nil until mentionsFileName has looked

	tables    []*ast.TableName // that have been read
	withNames []string

	valueOf      func(ast.Placeholder) types.Value // nil if the statement may have no placeholder
	placeholders []ast.Placeholder                 // that have been read
}

var parsers = sync.Pool{New: func() any {
	p := new(parser)
	// Nearly every script comes to a query, whose grammars take milliseconds that another core can spend meanwhile.
	go func() {
		grammarOf[fromRule](p)
		grammarOf[queryRule](p)
	}()
	return p
}}

func parse(start state) (ast.Statement, error) {
	p := parsers.Get().(*parser)
	p.state = start
	statement := p.statement()
	if !p.peek().EOF() {
		p.unexpected(p.peek(), "")
	}
	err := p.err
	p.state = state{}
	parsers.Put(p)
	if err != nil {
		return nil, err
	}
	return statement, nil
}

func (p *parser) peek() lexer.Token { return p.ahead(0) }

// ahead returns the token n places past the cursor, or EOF if there is none.
func (p *parser) ahead(n int) lexer.Token {
	if i := p.cursor.Cursor() + n; 0 <= i && i < len(p.tokens) && p.err == nil {
		return p.tokens[i]
	}
	return p.tokens[len(p.tokens)-1]
}

func (p *parser) next() lexer.Token {
	token := p.peek()
	p.cursor.Next()
	return token
}

// sees reports whether the next tokens are these.
func (p *parser) sees(values ...string) bool {
	for i, value := range values {
		if p.ahead(i).Value != value {
			return false
		}
	}
	return true
}

// accept consumes the next tokens if they are these.
func (p *parser) accept(values ...string) bool {
	if !p.sees(values...) {
		return false
	}
	for range values {
		p.next()
	}
	return true
}

func (p *parser) expect(value string) {
	if !p.accept(value) {
		p.unexpected(p.peek(), spell(value))
	}
}

func (p *parser) fail(pos ast.Pos, format string, args ...any) {
	if p.err == nil {
		p.err = ast.Errorf(pos, format, args...)
	}
}

// text returns what token stands for, with no quotes or escapes.
func (p *parser) text(token lexer.Token) string {
	text := p.source.Text(token)
	if !utf8.ValidString(text) {
		p.fail(at(token.Pos), "this text is not UTF-8; save the script as UTF-8")
	}
	return text
}

func (p *parser) name(token lexer.Token) ast.Name {
	name := ast.Name{Pos: at(token.Pos), Text: p.text(token)}
	if name.Text == "" {
		p.fail(name.Pos, "syntax error: a name cannot be empty")
	}
	return name
}

func at(pos lexer.Position) ast.Pos { return ast.Pos(pos.Offset) }
